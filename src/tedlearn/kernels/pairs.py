"""Distances and best mappings of given pairs, one pair at a time.

Each row of `pairs` is a source (counted across relabelings), a target, and whether to mirror.
"""

from tedlearn.kernels.arrays import UNBOUNDED, Floats, Ints, Job, Longs, Work
from tedlearn.kernels.compiling import cell_kernel, helper, inlined
from tedlearn.kernels.gains import close_lane, fill_slot, forget_profile, open_lane
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.recurrence import open_target
from tedlearn.kernels.roots import Targets, sweep_sparingly
from tedlearn.kernels.shapes import Shape, shape_at
from tedlearn.kernels.trace import trace


@inlined
def shapes_of(job: Job, source: int, target: int, mirrored: bool) -> tuple[Shape, Shape]:
    tree = source % (len(job.sources.spans) >> 1)
    return shape_at(job.sources, tree, mirrored), shape_at(job.targets, target, mirrored)


@helper
def fill_slots(cell: Cell, job: Job, work: Work, target: int) -> None:
    """Make one tree the target whose prices `work` holds."""
    first = job.insertions.starts[target]
    for slot in range(job.insertions.starts[target + 1] - first):
        fill_slot(cell, work.slots, job.insertions, slot, first + slot)
    forget_profile(work)


@inlined
def measure(cell: Cell, job: Job, work: Work, pairs: Longs, pair: int, keep: bool) -> float:
    """One pair's distance. With `keep`, every match stays in `work`."""
    source, target = pairs[pair, 0], pairs[pair, 1]
    a, b = shapes_of(job, source, target, pairs[pair, 2] == 1)
    length = open_target(cell, job, work, b)
    if pair == 0 or target != pairs[pair - 1, 1]:
        fill_slots(cell, job, work, target)
    open_lane(job, work, 0, source, target)
    targets = Targets(len(b.sizes), length, 1, float(b.branch), job.insertions.dearest[target])
    result = sweep_sparingly(cell, job, work, source, a, targets, keep)
    return close_lane(cell, job, work, 0, result)


@cell_kernel
def measure_pairs(cell: Cell, job: Job, work: Work, pairs: Longs, out: Floats) -> None:
    """Write each pair's distance."""
    for pair in range(len(pairs)):
        out[pair] = measure(cell, job, work, pairs, pair, False)


@cell_kernel
def match_pairs(
    cell: Cell, job: Job, work: Work, pairs: Longs, out: Floats, starts: Longs, partners: Ints
) -> None:
    """Write each pair's distance and, from its start, the partner of each source node."""
    for pair in range(len(pairs)):
        out[pair] = measure(cell, job, work, pairs, pair, True)
        a, b = shapes_of(job, pairs[pair, 0], pairs[pair, 1], False)
        trace(cell, work, job.selkow, a, b, UNBOUNDED, partners[starts[pair] :])
