"""Finding the few pairs that can be close, by bounds that hold for the given costs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tedlearn.distances.comparison import Comparison
from tedlearn.distances.tasks import Task, run_tasks
from tedlearn.distances.workspace import Flag
from tedlearn.kernels.arrays import Bags, Floats, Longs, NodePrices
from tedlearn.kernels.bounds import BUCKETS, bound_rows

_BLOCK_ENTRIES = 1 << 18
_CELLS_A_BOUND = 4
_BLOCKS_A_TASK = 8
_MOST_SURVIVORS = 0.04  # of a row; for more, whole packs are quicker than single pairs


class Screen:
    """Lower bounds between the distinct trees of a comparison."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, job = comparison, comparison.job
        least = comparison.measure.costs.substitute.least_change
        self.bags = _bags(job.deletions, least), _bags(job.insertions, least)
        self.shape = len(comparison.sources.distinct), len(comparison.targets.distinct)

    def bounds(self, first: int, count: int) -> Floats:
        """The bounds from `count` consecutive sources to every target."""
        comparison = self.comparison
        each = np.empty((comparison.relabelings, count, self.shape[1]))
        for turn, out in enumerate(each):
            bound_rows(*self.bags, first + turn * self.shape[0], comparison.job.normalize, out)
        return each[0] if len(each) == 1 else each.min(axis=0)

    def survivors(
        self, limits_of: Callable[[int, Floats], Floats | float], threads: int
    ) -> tuple[Longs, Longs]:
        """The pairs whose bounds are within their source's limit, and the sources with too many.

        `limits_of` takes the first source of a block and the block's bounds.
        """
        count, width = self.shape
        step = max(1, _BLOCK_ENTRIES // width)
        found: dict[int, Longs] = {}
        crowded = np.ones(count, np.bool_)

        def run(firsts: range, stop: Flag) -> None:
            for first in firsts:
                bounds = self.bounds(first, min(step, count - first))
                close = bounds <= limits_of(first, bounds)
                too_many = np.count_nonzero(close, axis=1) > _MOST_SURVIVORS * width + 1
                close[too_many], crowded[first : first + step] = False, too_many
                found[first] = first * width + np.flatnonzero(close)

        blocks = range(0, count, step)
        run(blocks[:1], np.zeros(1, np.bool_))
        if not crowded[:step].all() or step < 8:  # else these costs or trees defeat the bounds
            parts = [blocks[k : k + _BLOCKS_A_TASK] for k in range(1, len(blocks), _BLOCKS_A_TASK)]
            cells = step * width * _CELLS_A_BOUND
            run_tasks(
                [Task(cells * len(part), partial(run, part)) for part in parts],
                threads,
                "Screening trees",
            )
        entries = np.concatenate([found[first] for first in sorted(found)])
        return np.column_stack(np.divmod(entries, width)), np.flatnonzero(crowded)


def _bags(prices: NodePrices, least_change: float) -> Bags:
    sizes, firsts = np.diff(prices.starts), prices.starts[:-1]
    buckets = np.arange(len(sizes)).repeat(sizes) * BUCKETS + prices.labels % BUCKETS
    counts = np.bincount(buckets, minlength=len(sizes) * BUCKETS).clip(max=255).astype(np.uint8)
    least_loss = np.minimum.reduceat(prices.costs, firsts)
    least_swap = least_change * np.minimum.reduceat(prices.weights, firsts)
    filled = counts.reshape(-1, BUCKETS).sum(axis=1, dtype=np.float64)
    return Bags(
        counts,
        filled,
        sizes.astype(np.float64),
        prices.totals,
        least_loss,
        np.minimum(least_loss, least_swap),
    )
