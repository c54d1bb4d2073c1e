"""Whole tables of one source forest against one target forest, from kept matches.

A *reach* limits a table to a band: the cells whose two positions are at most that far apart.
A script with at most so many insertions, and at most so many deletions, never leaves the band
(Touzet, 2007). Cells outside count as gaining nothing, which is always possible.
"""

from typing import NamedTuple

from tedlearn.kernels.arrays import BORDER, UNBOUNDED, Work
from tedlearn.kernels.cells import both, nothing
from tedlearn.kernels.compiling import helper, inlined
from tedlearn.kernels.lanes import Cell, load, store
from tedlearn.kernels.recurrence import Window, advance
from tedlearn.kernels.shapes import Shape, list_forest, node_above


class Table(NamedTuple):
    """Where a table's cells are in the rows: at ``origin + row * stride + column``."""

    last_row: int
    last_column: int
    origin: int
    stride: int
    skew: int  # the column, less the row, where the two positions are equal
    reach: int


@inlined
def window_of(table: Table, row: int) -> Window:
    """The columns of a row that are in the band."""
    middle = row + table.skew
    return max(1, middle - table.reach), min(table.last_column, middle + table.reach) + 1


@inlined
def match_row(node: int, width: int, reach: int) -> int:
    """Where a source node's kept matches are, counted from target node 0."""
    return node * width if reach == UNBOUNDED else (2 * node + 1) * reach


@helper
def fill_table(
    cell: Cell,
    work: Work,
    selkow: bool,
    a: Shape,
    b: Shape,
    bounds: tuple[int, int, int, int],
    reach: int,
    completes: bool,
) -> Table:
    """Fill the table of two forests, given as the start and end of each.

    If it `completes` them, matches of nodes directly above its forests hold only the nodes' own
    gain so far, and get the rest from this table.
    """
    (a_start, a_end, b_start, b_end), steps, columns = bounds, work.source_columns, work.columns
    last_row = list_forest(a, max(a_start, b_start - reach), a_end, selkow, False, steps, 0)
    last_column = list_forest(b, max(b_start, a_start - reach), b_end, selkow, False, columns, 0)
    skew, stride = b_end - a_end, min(last_column + 1, 2 * reach + 2)
    origin = 0 if stride > last_column else reach + 1 - skew
    table, width = Table(last_row, last_column, origin, stride, skew, reach), len(b.sizes)

    store(work.rows, BORDER, nothing(cell))
    for column in range(window_of(table, 0)[0], window_of(table, 0)[1] + 1):
        store(work.rows, origin + column, nothing(cell))
    for row in range(1, last_row + 1):
        new, rest, window = origin + row * stride, steps.rests[row], window_of(table, row)
        match = match_row(steps.nodes[row], width, reach)
        offsets = new, new - stride, origin + rest * stride, match
        advance(cell, work, work.matches, offsets, window, window_of(table, rest))
        store(work.rows, new + window[1], nothing(cell))  # the next row reads one cell further
        v = node_above(a, steps.positions[row], a_end) if completes else -1
        for column in range(window[0], window[1] if v >= 0 else 0):
            w = node_above(b, columns.positions[column], b_end)
            if w >= 0:
                entry, inside = match_row(v, width, reach) + w, load(cell, work.rows, new + column)
                store(work.matches, entry, both(cell, load(cell, work.matches, entry), inside))
    return table
