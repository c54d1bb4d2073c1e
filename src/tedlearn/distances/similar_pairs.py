"""Large pairs that are only a few edits apart, which a band around the diagonal solves."""

from typing import Any

import numpy as np

from tedlearn.distances.workspace import MOST_BYTES, Flag, Needs, allocate
from tedlearn.kernels.arrays import BY_MAX, RAW, Floats, Ints, Job, Longs, NodePrices, Shapes
from tedlearn.kernels.band import measure_band, trace_band
from tedlearn.kernels.cells import ONE_REAL

FIRST_REACH = 12
_GROWTH = 4
_SMALL_SIZES = 12
_CELLS_A_BAND_CELL = 3
_ROUNDING = 1e-9


def band_cells(n: Any, reach: Any) -> Any:
    """About what a band costs on ordinary shapes."""
    return 10.0 * _CELLS_A_BAND_CELL * n * reach


def solve_similar_pair(
    job: Job, source: int, target: int, stop: Flag, *, trace: bool, cutoff: float, budget: float
) -> tuple[float, Ints | None] | None:
    """One pair's Tai distance, inf past `cutoff`, or None if `budget` cells do not settle it.

    A band's result is the cost of some script. It is the least once the band is known to hold
    every script that cheap, which follows from how many nodes such a script can afford to lose.
    """
    deletions, insertions = _sums(job.deletions, source), _sums(job.insertions, target)
    n, m = len(deletions), len(insertions)
    totals = deletions[-1], insertions[-1]
    scale = 1.0 if job.normalize == RAW else max(totals) if job.normalize == BY_MAX else sum(totals)

    def reach_for(distance: float) -> int:
        cost = distance * (scale or 1.0) + _ROUNDING * sum(totals)
        return int(max(each.searchsorted(cost, "right") for each in (deletions, insertions)))

    enough = reach_for(cutoff)
    if enough < abs(n - m):
        return np.inf, None
    unlike = np.abs(_size_counts(job.sources, source) - _size_counts(job.targets, target)).sum()
    reach = min(enough, max(abs(n - m) + FIRST_REACH, int(unlike) // 2))
    while (cells := (n + 2) * (2 * reach + 3)) < MOST_BYTES // 16 and band_cells(n, reach) < budget:
        work = allocate(ONE_REAL, Needs(n, m, m + 1, 0, cells + m, cells + m), stop)
        most_cells = int(budget / _CELLS_A_BAND_CELL)
        distance = measure_band(ONE_REAL, job, work, source, target, reach, most_cells)
        if distance == np.inf:
            return None
        enough = min(enough, reach_for(distance))
        if reach >= enough:
            partners = np.empty(n, np.int32) if trace else None
            if partners is not None:
                trace_band(ONE_REAL, job, work, source, target, reach, partners)
            return distance if distance <= cutoff else np.inf, partners
        reach = min(enough, _GROWTH * reach + 1)
    return None


def _size_counts(shapes: Shapes, tree: int) -> Longs:
    """How many subtrees have each small size. An edit changes few, so they hint at the reach."""
    tree %= len(shapes.spans) // 2
    sizes = shapes.sizes[shapes.starts[tree] : shapes.starts[tree + 1]]
    return np.bincount(np.minimum(sizes, _SMALL_SIZES), minlength=_SMALL_SIZES + 1)


def _sums(prices: NodePrices, tree: int) -> Floats:
    """The least cost of one of a tree's nodes, of two, and so on."""
    return np.sort(prices.costs[prices.starts[tree] : prices.starts[tree + 1]]).cumsum()
