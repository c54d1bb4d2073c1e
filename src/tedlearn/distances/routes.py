"""Each pair's route to its best script. Every route gives the same bits."""

from functools import partial

import numpy as np

from tedlearn.distances.comparison import Comparison
from tedlearn.distances.corpus import starts_of
from tedlearn.distances.hard_shapes import hard_pair_cells, solve_hard_pair
from tedlearn.distances.pair_lists import (
    Plan,
    all_paths_distances,
    measure_planned,
    plan_pairs,
    run_pairs,
)
from tedlearn.distances.similar_pairs import FIRST_REACH, band_cells, solve_similar_pair
from tedlearn.distances.tasks import Task, run_tasks
from tedlearn.distances.workspace import Flag
from tedlearn.kernels.arrays import Floats, Ints, Job, Longs, Work
from tedlearn.kernels.cells import ONE_REAL
from tedlearn.kernels.pairs import match_pairs

_LARGE_CELLS = 4e6  # below this, trying another route takes about as long as the plain one
_GAMBLE = 0.05  # the share of a pair's time that may go to a band that turns out too narrow
_GAMBLE_UNDER_CUTOFF = 0.5


def _take_other_routes(
    job: Job, plan: Plan, threads: int, cutoff: float, partners: Ints | None
) -> Floats:
    """Solve the pairs that a band or heavy paths solve sooner, and leave NaN for the others."""
    distances = np.full(len(plan.cells), np.nan)
    if job.selkow or plan.cells.max(initial=0) < _LARGE_CELLS:
        return distances
    cells = np.minimum(plan.cells, hard_pair_cells(plan.n, plan.m))
    is_hard = cells < plan.cells
    budgets = cells * (_GAMBLE if cutoff == np.inf else _GAMBLE_UNDER_CUTOFF)
    narrowest = band_cells(plan.n, np.abs(plan.n - plan.m) + FIRST_REACH)
    may_be_similar = (narrowest < budgets) | (cutoff < np.inf)
    starts, trace = starts_of(plan.n), partners is not None

    def solve(pair: int, stop: Flag) -> None:
        trees, solved = plan.directed[pair, :2].tolist(), None
        if may_be_similar[pair]:
            limits = {"cutoff": cutoff, "budget": budgets[pair]}
            solved = solve_similar_pair(job, trees[0], trees[1], stop, trace=trace, **limits)
        if solved is None and is_hard[pair]:
            solved = solve_hard_pair(job, trees[0], trees[1], stop, trace=trace)
        if solved is not None:
            distances[pair] = solved[0]
            if partners is not None and solved[1] is not None:
                partners[starts[pair] : starts[pair + 1]] = solved[1]

    chosen = np.flatnonzero((plan.cells >= _LARGE_CELLS) & (is_hard | may_be_similar))
    run_tasks(
        [Task(cells[k], partial(solve, k)) for k in chosen.tolist()], threads, "Comparing trees"
    )
    return distances


def best_distances(job: Job, pairs: Longs, threads: int, cutoff: float = np.inf) -> Floats:
    """Each pair's distance. One past `cutoff` may come back as inf."""
    plan = plan_pairs(ONE_REAL, job, pairs)
    distances = _take_other_routes(job, plan, threads, cutoff, None)
    plain = np.isnan(distances)
    distances[plain] = measure_planned(ONE_REAL, job, plan.take(plain), threads)
    return distances


def best_mappings(job: Job, pairs: Longs, threads: int) -> tuple[Floats, Longs, Ints]:
    """Each pair's distance, where its mapping starts, and each source node's partner or -1."""
    plan = plan_pairs(ONE_REAL, job, pairs)
    starts = starts_of(plan.n)
    partners = np.empty(starts[-1], np.int32)
    distances = _take_other_routes(job, plan, threads, np.inf, partners)
    plain = np.flatnonzero(np.isnan(distances))
    plan = plan if len(plain) == len(pairs) else plan.take(plain)

    def compute(work: Work, part: slice) -> None:
        chosen = plain[part]
        found = np.empty(len(chosen))
        match_pairs(ONE_REAL, job, work, plan.directed[part], found, starts[chosen], partners)
        distances[chosen] = found

    run_pairs(ONE_REAL, plan, threads, compute, keep=True)
    return distances, starts, partners


def relabeled_distances(comparison: Comparison, pairs: Longs, threads: int) -> Floats:
    """The distance of each pair of distinct trees, in a row for each relabeling."""
    job, measure, each = comparison.job, comparison.measure, comparison.under_each_relabeling(pairs)
    if measure.paths == "all":
        distances = all_paths_distances(job, each, threads)
    else:
        distances = best_distances(job, each, threads, measure.cutoff)
    return distances.reshape(comparison.relabelings, len(pairs))


def pair_distances(comparison: Comparison, pairs: Longs, threads: int) -> Floats:
    """The distance of each pair of distinct trees. One past the cutoff may come back as inf."""
    return relabeled_distances(comparison, pairs, threads).min(axis=0)
