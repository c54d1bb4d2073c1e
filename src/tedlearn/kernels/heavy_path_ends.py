"""Before and after the heavy paths: from costs to matches, and from matches to a result."""

import numpy as np

from tedlearn.kernels.arrays import UNBOUNDED, Ints, Job, Work
from tedlearn.kernels.compiling import cell_kernel
from tedlearn.kernels.gains import (
    close_lane,
    gain_of,
    open_lane,
    price_node,
    round_costs,
)
from tedlearn.kernels.lanes import Cell, store
from tedlearn.kernels.pairs import fill_slots, shapes_of
from tedlearn.kernels.trace import trace


@cell_kernel
def match_roots(cell: Cell, job: Job, work: Work, source: int, target: int) -> bool:
    """Start each match at the gain of its two nodes; return whether all are whole numbers."""
    first, width = job.deletions.starts[source], len(work.slots.labels)
    fill_slots(cell, job, work, target)
    open_lane(job, work, 0, source, target)
    round_costs(cell, job, work, source, width)
    whole = True
    for node in range(job.deletions.starts[source + 1] - first):
        if work.stop[0]:
            break
        price = price_node(cell, job, work, first + node, width)
        for slot in range(width):
            gain = gain_of(cell, job, work, price, slot)
            store(work.matches, node * width + slot, gain)
            whole &= gain == np.floor(gain)
    return whole


@cell_kernel
def finish_pair(
    cell: Cell, job: Job, work: Work, source: int, target: int, partners: Ints
) -> float:
    """The distance, from the gain in `work.rows[0]`. Traces the mapping, if given room for it."""
    distance = close_lane(cell, job, work, 0, 0)
    if len(partners):
        a, b = shapes_of(job, source, target, False)
        trace(cell, work, job.selkow, a, b, UNBOUNDED, partners)
    return distance
