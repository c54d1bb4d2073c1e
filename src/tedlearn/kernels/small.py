"""One small pair in one call, where Python's share of the time would otherwise be the most.

The job is made once, with room for one source and one target, and is refilled for each pair.
"""

import math
from typing import Any

from tedlearn.kernels.arrays import UNBOUNDED, Floats, Ints, NodePrices, Shapes
from tedlearn.kernels.compiling import helper, quick_kernel
from tedlearn.kernels.lanes import int32_at, larger
from tedlearn.kernels.pairs import measure, shapes_of
from tedlearn.kernels.shapes import fill_shapes, live_rows
from tedlearn.kernels.trace import trace

TOO_LARGE = -1.0


@helper
def _refill(
    shapes: Shapes, prices: NodePrices, by_label: Floats, data: bytes, first: int, scratch: Ints
) -> int:
    """Load the tree whose labels start at `first`; return where they end."""
    first_size, total, dearest = first + (len(data) >> 3), 0.0, 0.0
    size = int32_at(data, first_size)
    for node in range(size):
        label = prices.labels[node] = int32_at(data, first + node)
        shapes.sizes[node] = int32_at(data, first_size + node)
        prices.costs[node] = by_label[min(label, len(by_label) - 1)]
        total, dearest = total + prices.costs[node], larger(dearest, prices.costs[node])
    prices.starts[1], shapes.starts[1], shapes.starts[2] = size, size, 2 * size
    prices.totals[0], prices.dearest[0] = total, dearest
    prices.ceilings[0] = math.ldexp(1.0, math.frexp(total)[1]) if total else 0.0
    fill_shapes(shapes, scratch)
    return first + size


@helper
def _load_pair(small: Any, data: bytes) -> bool:
    """Load both trees and choose their direction; return whether the scratch space holds them."""
    job, work, first = small.job, small.work, 0
    for side in (
        (job.sources, job.deletions, small.deletions),
        (job.targets, job.insertions, small.insertions),
    ):
        first = _refill(side[0], side[1], side[2], data, first, work.columns.nodes)
    steps, columns = job.sources.spans, job.targets.spans
    mirrored = small.pairs[0, 2] = 1 if steps[1] * columns[1] < steps[0] * columns[0] else 0
    length, rows = columns[mirrored] + 1, live_rows(job.sources.heights[mirrored], job.selkow)
    is_quick = max(length, steps[mirrored]) < len(work.columns.nodes)
    return is_quick and rows <= len(work.held) and rows * length <= len(work.rows)


@quick_kernel
def measure_small(small: Any, data: bytes) -> float:
    """The distance. `data` holds both trees' numbered labels, then both trees' sizes, as int32."""
    if not _load_pair(small, data):
        return TOO_LARGE
    return measure(small.cell, small.job, small.work, small.pairs, 0, False)


@quick_kernel
def match_small(small: Any, data: bytes, partners: Ints) -> float:
    """Like `measure_small`, and write each source node's partner."""
    if not _load_pair(small, data):
        return TOO_LARGE
    cost = measure(small.cell, small.job, small.work, small.pairs, 0, True)
    a, b = shapes_of(small.job, 0, 0, False)
    trace(small.cell, small.work, small.job.selkow, a, b, UNBOUNDED, partners)
    return cost
