"""A short cut for trees with many small branches, such as the bars of a melody.

Much of a sweep serves mappings that match one tree's root with an inner node of the other. Such a
mapping lies within one branch, which bounds its gain. So the sweep first leaves them out, and its
result stands if it is above that bound.
"""

from typing import NamedTuple

from tedlearn.kernels.arrays import Job, Work
from tedlearn.kernels.cells import as_gain, keeps_best
from tedlearn.kernels.compiling import inlined
from tedlearn.kernels.lanes import Cell, lane_count, larger
from tedlearn.kernels.recurrence import sweep
from tedlearn.kernels.shapes import Shape


class Targets(NamedTuple):
    """The open target, or pack of them."""

    width: int  # in nodes
    length: int  # of a row
    lanes: int  # in use
    branch: float  # the most nodes under one child of a root
    dearest: float  # the largest cost of inserting a node


@inlined
def sweep_sparingly(
    cell: Cell, job: Job, work: Work, source: int, shape: Shape, targets: Targets, keep: bool
) -> int:
    """The same result as `sweep`, and matches from which the same mapping is traced."""
    most_a_match = job.deletions.dearest[source] + targets.dearest
    bound = (larger(targets.branch, float(shape.branch)) + 0.5) * most_a_match  # half for rounding
    apart = keeps_best(cell) and not job.selkow and bound < work.deleted[0]
    for lane in range(targets.lanes * apart):
        apart &= bound < work.inserted[lane]  # else the bound will hardly be beaten
    while True:
        result = sweep(cell, job, work, source, shape, targets.width, targets.length, keep, apart)
        stands = True
        for lane in range(targets.lanes * apart):
            stands &= as_gain(cell, work.rows[result * lane_count(cell) + lane]) > bound
        if stands:
            return result
        apart = False
