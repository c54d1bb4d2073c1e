"""The Tai distance of similar trees: only the tables, and the cells, within a band."""

import numpy as np

from tedlearn.kernels.arrays import Ints, Job, Work
from tedlearn.kernels.compiling import cell_kernel, inlined
from tedlearn.kernels.gains import (
    close_lane,
    gain_of,
    node_price,
    open_lane,
    price_substitutions,
    round_costs,
)
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.pairs import fill_slots, shapes_of
from tedlearn.kernels.shapes import Shape, forest_end, has_own_forest
from tedlearn.kernels.tables import fill_table, match_row
from tedlearn.kernels.trace import trace

_NO_FOREST = -1


@inlined
def _index_forests(shape: Shape, starts: Ints) -> None:
    """For each position, where the forest that ends there starts."""
    for end in range(len(shape.sizes) + 1):
        starts[end] = _NO_FOREST
    for above in range(-1, len(shape.sizes)):
        if has_own_forest(shape, above, False):
            starts[forest_end(shape, above)] = above + 1


@cell_kernel
def measure_band(
    cell: Cell, job: Job, work: Work, source: int, target: int, reach: int, most_cells: int
) -> float:
    """The least cost of a script within the band, or inf once `most_cells` were computed.

    The trees' sizes must differ by at most `reach`.
    """
    a, b = shapes_of(job, source, target, False)
    width = len(b.sizes)
    fill_slots(cell, job, work, target)
    open_lane(job, work, 0, source, target)
    round_costs(cell, job, work, source, width)
    for v in range(len(a.sizes)):
        node = job.deletions.starts[source] + v
        first, end = max(0, v - reach), min(width, v + reach + 1)
        label, others = job.deletions.labels[node], work.slots.labels[first:]
        price_substitutions(job.substitutions, label, others, end - first, work.profile[first:])
        price = node_price(cell, job, work, node, 0)
        for w in range(first, end):
            work.matches[match_row(v, width, reach) + w] = gain_of(cell, job, work, price, w)

    a_starts, b_starts = work.source_columns.insides, work.columns.insides
    _index_forests(a, a_starts)
    _index_forests(b, b_starts)
    result = 0
    for a_end in range(len(a.sizes) + 1):  # a forest ends before those that hold it
        for b_end in range(max(0, a_end - reach), min(width, a_end + reach) + 1):
            a_start, b_start = a_starts[a_end], b_starts[b_end]
            if (
                min(a_start, b_start) == _NO_FOREST
                or a_start - reach >= b_end
                or b_start - reach >= a_end
            ):
                continue
            bounds = a_start + 0, a_end, b_start + 0, b_end  # widened, so one version compiles
            table = fill_table(cell, work, False, a, b, bounds, reach, True)
            result = table.origin + table.last_row * table.stride + table.last_column
            most_cells -= table.last_row * (table.stride + 8)
            if most_cells < 0 or work.stop[0]:
                return np.inf
    return close_lane(cell, job, work, 0, result)


@cell_kernel
def trace_band(
    cell: Cell, job: Job, work: Work, source: int, target: int, reach: int, partners: Ints
) -> None:
    """Trace the mapping that `measure_band` just found, which must be known to be optimal."""
    a, b = shapes_of(job, source, target, False)
    trace(cell, work, False, a, b, reach, partners)
