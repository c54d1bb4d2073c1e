"""All distances between two corpora: packs where they pay, and pair by pair for the rest."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from tedlearn.distances.comparison import Comparison, Measure
from tedlearn.distances.corpus import Corpus, ranges, starts_of
from tedlearn.distances.packing import pack_trees
from tedlearn.distances.routes import pair_distances
from tedlearn.distances.tasks import Task, run_tasks, split, task_cells
from tedlearn.distances.workspace import Flag, Needs, allocate, column_counts, row_counts
from tedlearn.kernels.arrays import GHOST, Floats, Job, Longs, Matrix, Packs
from tedlearn.kernels.cells import BYTES, MANY_BYTES, REALS, SUMS, WORDS, lanes_of, number_type
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.packed import measure_packs

_LEAST_PACKED_PAIRS = 1_000
_LEAST_PACKED_TARGETS = 4
MOST_PACKED_COLUMNS = 10_000  # of one tree; rows of wider packs would fall out of every cache
_MOST_PACKED_ROWS = 600
_FEW_SOURCES = 4
_RARE = 0.03
_PAIRS_AT_ONCE = 1 << 20


def measured_matrix(sources: Corpus, targets: Corpus, measure: Measure, threads: int) -> Floats:
    """The distance from every source to every target, each distinct pair computed once."""
    out = np.empty((len(sources), len(targets)))
    if not out.size:
        return out
    comparison = Comparison(sources, targets, measure)
    symmetric = is_symmetric(sources, targets, measure)
    groups, loose_sources, loose_targets = _plan(comparison, threads)

    order = np.flatnonzero(~loose_sources)
    if symmetric and groups:
        order = np.concatenate([packs.members[packs.members != GHOST] for _, packs in groups])
    matrix = Matrix(out, order.astype(np.int64), sources.originals, targets.originals, symmetric)
    tasks: list[Task] = []
    job = comparison.tabulated(threads) if groups else comparison.job
    first_member = 0
    for cell, packs in groups:
        # Under symmetry, a pack skips the sources that earlier packs hold.
        counts = np.count_nonzero(packs.members != GHOST, axis=1) * symmetric
        firsts = first_member + counts.cumsum() - counts
        first_member += counts.sum()
        tasks += _pack_tasks(job, cell, packs, firsts, matrix, threads)
    run_tasks(tasks, threads, "Comparing trees")

    for pairs in _loose_pairs(loose_sources, loose_targets, symmetric):
        _fill_pairs(comparison, pairs, symmetric, threads, out)
    _redo_overflows(comparison, symmetric, threads, out)
    fill_repeats(sources, targets, out)
    if measure.cutoff < np.inf:
        out[out > measure.cutoff] = np.inf
    return out


def is_symmetric(sources: Corpus, targets: Corpus, measure: Measure) -> bool:
    """Whether a matrix is known to equal its transpose."""
    return sources is targets and measure.paths == "best" and measure.costs.is_symmetric


def _plan(comparison: Comparison, threads: int) -> tuple[list[tuple[Cell, Packs]], Flag, Flag]:
    """Pack the targets by the narrowest cell that holds their gains; say which trees stay loose."""
    job, targets = comparison.job, comparison.targets
    steps, columns = (column_counts(shapes, job.selkow) for shapes in (job.sources, job.targets))
    as_given, as_mirrored = steps.sum(axis=1, dtype=np.float64) * columns.sum(axis=1)
    mirrored = bool(as_mirrored < as_given or comparison.measure.paths == "all")
    loose_sources = steps[int(mirrored)] > MOST_PACKED_COLUMNS
    loose_sources |= row_counts(job.sources, job.selkow)[int(mirrored)] > _MOST_PACKED_ROWS
    loose_targets = columns[int(mirrored)] > MOST_PACKED_COLUMNS
    if comparison.sources is targets:
        loose_targets = loose_sources
    pairs = len(job.deletions.totals) * len(job.insertions.totals)
    if (
        pairs < _LEAST_PACKED_PAIRS
        or len(loose_targets) < _LEAST_PACKED_TARGETS
        or loose_sources.all()
    ):
        return [], loose_sources, np.ones_like(loose_targets)
    groups, waiting = [], ~loose_targets
    for cell, most_nodes in _cells(comparison):
        # An overflow takes two large trees. Where such pairs are rare, redoing some costs less.
        large = [
            np.count_nonzero(side.sizes > most_nodes) for side in (comparison.sources, targets)
        ]
        if large[0] * large[1] < _RARE * len(loose_sources) * len(loose_targets):
            most_nodes *= 2
        trees = np.flatnonzero(waiting & (targets.sizes <= most_nodes))
        waiting[trees] = False
        if len(trees):
            layout = lanes_of(cell), job.selkow, mirrored
            key = layout, trees.tobytes()
            if key not in targets.cache:
                targets.cache[key] = pack_trees(job.targets, trees, *layout, threads)
            groups.append((cell, targets.cache[key]))
        if not waiting.any():
            break
    return groups, loose_sources, loose_targets


def _cells(comparison: Comparison) -> Iterator[tuple[Cell, float]]:
    """The cells that can serve, narrowest first, each with the largest target that it holds."""
    costs = comparison.measure.costs
    if comparison.measure.paths == "all":
        yield SUMS, np.inf
        return
    parts = costs.insert, costs.delete, costs.substitute
    if costs.weights is None and all(part.is_uniform for part in parts):
        insert, delete, table = costs.insert.default, costs.delete.default, costs.substitute
        given = insert, delete, table.equal, table.unequal
        gains = [insert + delete - cost for cost in given[2:]]
        if min(gains) >= 0 and all(cost % 1 == 0 and cost < 2**16 for cost in given):
            is_query = len(comparison.sources.distinct) < _FEW_SOURCES
            for cell in (MANY_BYTES if is_query else BYTES, WORDS):
                yield cell, (np.iinfo(number_type(cell)).max - 1) // max(*gains, 1)
    yield REALS, np.inf


def _pack_tasks(
    job: Job, cell: Cell, packs: Packs, firsts: Longs, matrix: Matrix, threads: int
) -> list[Task]:
    """Cut the work into strips of one pack and some sources, from each pack's first source on."""
    way, sources = int(packs.mirrored), matrix.sources
    widths, columns = np.diff(packs.shapes.starts), column_counts(packs.shapes, job.selkow)[0]
    rows = int(row_counts(job.sources, job.selkow)[way, sources].max())
    relabelings = len(job.deletions.totals) // len(matrix.rows)
    done = starts_of(column_counts(job.sources, job.selkow)[way, sources] * relabelings)
    cells = (done[-1] - done[firsts]) * columns.astype(np.float64)
    each = task_cells(cells.sum(), threads)

    pieces = np.ceil(cells / each).astype(np.int64)
    owners, piece = np.arange(len(cells)).repeat(pieces), ranges(np.zeros_like(pieces), pieces)
    left = len(sources) - firsts[owners]
    ends = [firsts[owners] + left * (piece + end) // pieces[owners] for end in (0, 1)]
    strips, costs = np.column_stack([owners, *ends]), cells[owners] / pieces[owners]

    def run(part: slice, stop: Flag) -> None:
        width, length = int(widths[owners[part]].max()), int(columns[owners[part]].max())
        work = allocate(cell, Needs(0, width, length, rows, length * rows, 0), stop)
        measure_packs(cell, job, work, packs, strips[part], matrix)

    return [Task(costs[part].sum(), partial(run, part)) for part in split(costs, each)]


def _loose_pairs(loose_sources: Flag, loose_targets: Flag, symmetric: bool) -> Iterator[Longs]:
    """The pairs that no pack serves, a bounded number at a time."""
    for sources, targets in [
        (np.arange(len(loose_sources)), np.flatnonzero(loose_targets)),
        (np.flatnonzero(loose_sources & (not symmetric)), np.flatnonzero(~loose_targets)),
    ]:
        count = len(sources) * len(targets)
        for first in range(0, count, _PAIRS_AT_ONCE):
            target, source = np.divmod(
                np.arange(first, min(first + _PAIRS_AT_ONCE, count)), len(sources)
            )
            pairs = np.column_stack([sources[source], targets[target]])
            if symmetric:
                pairs = pairs[(pairs[:, 0] <= pairs[:, 1]) | ~loose_targets[pairs[:, 0]]]
            yield pairs


def _fill_pairs(
    comparison: Comparison, pairs: Longs, symmetric: bool, threads: int, out: Floats
) -> None:
    rows = comparison.sources.originals[pairs[:, 0]]
    columns = comparison.targets.originals[pairs[:, 1]]
    out[rows, columns] = distances = pair_distances(comparison, pairs, threads)
    if symmetric:
        out[columns, rows] = distances


def _redo_overflows(comparison: Comparison, symmetric: bool, threads: int, out: Floats) -> None:
    """Sums can overflow anywhere, and whole numbers only between two trees of some size."""
    least = 0 if comparison.measure.paths == "all" else next(_cells(comparison))[1]
    sources, targets = (
        np.flatnonzero(each.sizes > least) for each in (comparison.sources, comparison.targets)
    )
    rows, columns = comparison.sources.originals[sources], comparison.targets.originals[targets]
    if overflowed := [targets[np.isneginf(out[row, columns])] for row in rows if len(columns)]:
        counts = list(map(len, overflowed))
        pairs = np.column_stack([sources.repeat(counts), np.concatenate(overflowed)])
        _fill_pairs(comparison, pairs, symmetric, threads, out)


def fill_repeats(sources: Corpus, targets: Corpus, out: Any) -> None:
    """Copy entries from trees to their repeats. `out` gets and sets whole rows."""
    if len(targets.distinct) < len(targets):
        columns = targets.originals[targets.copies]
        for row in sources.originals:
            out[row] = out[row][columns]
    rows = sources.originals[sources.copies]
    for row in np.flatnonzero(rows != np.arange(len(rows))):
        out[row] = out[rows[row]]
