"""Running the one-pair kernels over lists of pairs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tedlearn.distances.corpus import ranges, starts_of
from tedlearn.distances.tasks import run_split
from tedlearn.distances.workspace import (
    Flag,
    Needs,
    allocate,
    check_memory,
    column_counts,
    row_counts,
)
from tedlearn.kernels.arrays import Floats, Job, Longs, Work
from tedlearn.kernels.cells import ONE_LOGSUM, ONE_REAL, ONE_SUM
from tedlearn.kernels.expectations import expect_pairs
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.pairs import measure_pairs

_BYTES_A_PROBABILITY = 64  # with the indices that summing by label takes
_PAIR_CELLS = 500  # what setting up a pair costs
_CELLS_A_LOGARITHM = 20


class Plan(NamedTuple):
    """For each pair: its direction, and the time and space that it takes in that direction."""

    directed: Longs  # the source, the target, and whether to mirror
    n: Longs
    m: Longs
    columns: Longs
    rows: Longs
    cells: Floats

    def take(self, index: Longs | Flag | slice) -> "Plan":
        """The plan for some of the pairs."""
        return Plan(*(field[index] for field in self))  # type: ignore[arg-type]


def sizes_of(job: Job, pairs: Longs) -> tuple[Longs, Longs]:
    """The sizes of each pair's source and target."""
    return np.diff(job.deletions.starts)[pairs[:, 0]], np.diff(job.insertions.starts)[pairs[:, 1]]


def plan_pairs(cell: Cell, job: Job, pairs: Longs) -> Plan:
    """Give each pair the direction in which it is quicker."""
    sources, targets = pairs[:, 0] % max(1, len(job.sources.spans) // 2), pairs[:, 1]
    columns = column_counts(job.targets, job.selkow).take(targets, axis=1)
    rows = row_counts(job.sources, job.selkow).take(sources, axis=1)
    cells = (
        column_counts(job.sources, job.selkow).astype(np.float64).take(sources, axis=1) * columns
    )
    if cell is ONE_REAL:
        mirrored = rows[1] < rows[0] if job.selkow else cells[1] < cells[0]
    else:  # The sum over scripts is defined from the right, and differs from the left.
        mirrored = np.ones(len(pairs), np.bool_)
    columns, rows, cells = (np.where(mirrored, each[1], each[0]) for each in (columns, rows, cells))
    cells = (cells + _PAIR_CELLS) * (_CELLS_A_LOGARITHM if cell is ONE_LOGSUM else 1)
    return Plan(np.column_stack([pairs, mirrored]), *sizes_of(job, pairs), columns, rows, cells)


def run_pairs(
    cell: Cell,
    plan: Plan,
    threads: int,
    compute: Callable[[Work, slice], None],
    *,
    keep: bool = False,
) -> None:
    """Call `compute` on runs of the planned pairs. `keep` makes room for whole tables."""

    def run(part: slice, stop: Flag) -> None:
        _, n, m, columns, rows, _ = plan.take(part)
        tables = int(((n + 1) * (m + 1)).max()) * keep
        sizes = (int(each.max()) for each in (n, m, columns, rows))
        needs = Needs(*sizes, max(int((rows * columns).max()), tables), tables)  # type: ignore[call-arg]
        compute(allocate(cell, needs, stop), part)

    description = "Aligning trees" if keep else "Comparing trees"
    tracing = plan.n * plan.m * (1 + np.minimum(plan.n, plan.m) / 64)  # cubic on left combs
    run_split(plan.cells + keep * tracing, run, threads, description)


def measure_planned(cell: Cell, job: Job, plan: Plan, threads: int) -> Floats:
    """Each planned pair's distance by the plain recurrence."""
    distances = np.empty(len(plan.directed))

    def compute(work: Work, part: slice) -> None:
        measure_pairs(cell, job, work, plan.directed[part], distances[part])

    run_pairs(cell, plan, threads, compute)
    return distances


def all_paths_distances(job: Job, pairs: Longs, threads: int, cell: Cell = ONE_SUM) -> Floats:
    """Each pair's all-paths distance, in logarithms where the plain sum overflows."""
    distances = measure_planned(cell, job, plan_pairs(cell, job, pairs), threads)
    if (overflowed := np.isneginf(distances)).any():
        distances[overflowed] = all_paths_distances(job, pairs[overflowed], threads, ONE_LOGSUM)
    return distances


def match_probabilities(
    job: Job, pairs: Longs, threads: int, cell: Cell = ONE_SUM
) -> tuple[Floats, Floats]:
    """Each pair's all-paths distance, and in turn their tables of source by target nodes."""
    plan = plan_pairs(cell, job, pairs)
    starts = starts_of(plan.n * plan.m)
    check_memory(starts[-1] * _BYTES_A_PROBABILITY, "the expected counts of these pairs")
    distances, matched = np.empty(len(pairs)), np.empty(starts[-1])

    def compute(work: Work, part: slice) -> None:
        tables, flow = matched[starts[part.start] : starts[part.stop]], np.empty_like(work.rows)
        expect_pairs(cell, job, work, plan.directed[part], distances[part], tables, flow)

    run_pairs(cell, plan, threads, compute, keep=True)
    if (overflowed := np.isneginf(distances)).any():
        entries = ranges(starts[:-1][overflowed], np.diff(starts)[overflowed])
        distances[overflowed], matched[entries] = match_probabilities(
            job, pairs[overflowed], threads, ONE_LOGSUM
        )
    return distances, matched
