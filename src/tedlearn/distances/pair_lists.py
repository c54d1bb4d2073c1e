"""Running the one-pair kernels over lists of pairs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tedlearn.distances.comparison import Comparison
from tedlearn.distances.corpus import ranges, starts_of
from tedlearn.distances.tasks import Task, run_tasks, split, task_cells
from tedlearn.distances.workspace import (
    Flag,
    Needs,
    allocate,
    check_memory,
    column_counts,
    row_counts,
)
from tedlearn.kernels.arrays import Floats, Ints, Job, Longs, Work
from tedlearn.kernels.cells import ONE_LOGSUM, ONE_REAL, ONE_SUM
from tedlearn.kernels.expectations import expect_pairs
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.pairs import match_pairs, measure_pairs

_BYTES_A_PROBABILITY = 64  # with the indices that summing by label takes
_PAIR_CELLS = 500  # what setting up a pair costs


def sizes_of(job: Job, pairs: Longs) -> tuple[Longs, Longs]:
    """The sizes of each pair's source and target."""
    return np.diff(job.deletions.starts)[pairs[:, 0]], np.diff(job.insertions.starts)[pairs[:, 1]]


def run_pairs(
    cell: Cell,
    job: Job,
    pairs: Longs,
    threads: int,
    compute: Callable[[Work, Longs, slice], None],
    *,
    keep: bool = False,
) -> None:
    """Call `compute` on runs of pairs, each given its direction. `keep` makes room for a trace."""
    sources, targets = pairs[:, 0] % (len(job.sources.spans) // 2), pairs[:, 1]
    columns = column_counts(job.targets, job.selkow)[:, targets]
    rows = row_counts(job.sources, job.selkow)[:, sources]
    cells = column_counts(job.sources, job.selkow)[:, sources] * columns.astype(np.float64)
    if cell is ONE_REAL:
        mirrored = rows[1] < rows[0] if job.selkow else cells[1] < cells[0]
    else:  # The sum over scripts is defined from the right, and differs from the left.
        mirrored = np.ones(len(pairs), np.bool_)
    columns, rows, cells = (np.where(mirrored, *each[::-1]) for each in (columns, rows, cells))
    directed = np.column_stack([pairs, mirrored])
    n, m = sizes_of(job, pairs)
    row_cells, match_cells = rows * columns, m
    if keep:
        row_cells, match_cells = np.maximum(row_cells, (n + 1) * (m + 1)), n * m

    def run(part: slice, stop: Flag) -> None:
        each = (n, m, columns, rows, row_cells, match_cells)
        needs = Needs(*(int(need[part].max()) for need in each))
        compute(allocate(cell, needs, stop), directed[part], part)

    cells = (cells + _PAIR_CELLS) * (2 if keep else 1) * (20 if cell is ONE_LOGSUM else 1)
    parts = split(cells, task_cells(cells.sum(), threads))
    tasks = [Task(cells[part].sum(), partial(run, part)) for part in parts]
    run_tasks(tasks, threads, "Aligning trees" if keep else "Comparing trees")


def _measure(cell: Cell, job: Job, pairs: Longs, threads: int) -> Floats:
    distances = np.empty(len(pairs))

    def compute(work: Work, directed: Longs, part: slice) -> None:
        measure_pairs(cell, job, work, directed, distances[part])

    run_pairs(cell, job, pairs, threads, compute)
    if cell is ONE_SUM and (overflowed := np.isneginf(distances)).any():
        distances[overflowed] = _measure(ONE_LOGSUM, job, pairs[overflowed], threads)
    return distances


def _under_each_relabeling(comparison: Comparison, pairs: Longs, threads: int) -> Floats:
    cell = ONE_SUM if comparison.measure.paths == "all" else ONE_REAL
    distances = _measure(cell, comparison.job, comparison.under_each_relabeling(pairs), threads)
    return distances.reshape(comparison.relabelings, len(pairs))


def pair_distances(comparison: Comparison, pairs: Longs, threads: int) -> Floats:
    """The distance of each pair of distinct trees."""
    return _under_each_relabeling(comparison, pairs, threads).min(axis=0)


def relabel_best(comparison: Comparison, pairs: Longs, threads: int) -> Longs:
    """Renumber each pair's source as under the first relabeling that is best for the pair."""
    if comparison.relabelings == 1:
        return pairs
    best = _under_each_relabeling(comparison, pairs, threads).argmin(axis=0)
    return pairs + np.outer(best, [len(comparison.sources.distinct), 0])


def best_mappings(job: Job, pairs: Longs, threads: int) -> tuple[Floats, Longs, Ints]:
    """Each pair's distance, where its mapping starts, and each source node's partner or -1."""
    distances, starts = np.empty(len(pairs)), starts_of(sizes_of(job, pairs)[0])
    partners = np.empty(starts[-1], np.int32)

    def compute(work: Work, directed: Longs, part: slice) -> None:
        pending = np.empty_like(work.source_columns.nodes)
        mappings = partners[starts[part.start] : starts[part.stop]]
        match_pairs(ONE_REAL, job, work, directed, distances[part], mappings, pending)

    run_pairs(ONE_REAL, job, pairs, threads, compute, keep=True)
    return distances, starts, partners


def match_probabilities(
    job: Job, pairs: Longs, threads: int, cell: Cell = ONE_SUM
) -> tuple[Floats, Floats]:
    """Each pair's all-paths distance, and in turn their tables of source by target nodes."""
    table_sizes = np.multiply(*sizes_of(job, pairs))
    starts = starts_of(table_sizes)
    check_memory(starts[-1] * _BYTES_A_PROBABILITY, "the expected counts of these pairs")
    distances, matched = np.empty(len(pairs)), np.empty(starts[-1])

    def compute(work: Work, directed: Longs, part: slice) -> None:
        tables = matched[starts[part.start] : starts[part.stop]]
        expect_pairs(cell, job, work, directed, distances[part], tables, np.empty_like(work.rows))

    run_pairs(cell, job, pairs, threads, compute, keep=True)
    if (overflowed := np.isneginf(distances)).any():
        entries = ranges(starts[:-1][overflowed], table_sizes[overflowed])
        distances[overflowed], matched[entries] = match_probabilities(
            job, pairs[overflowed], threads, ONE_LOGSUM
        )
    return distances, matched
