"""Tracing the best mapping through kept matches."""

from tedlearn.kernels.arrays import BORDER, UNMATCHED, Ints, Work
from tedlearn.kernels.compiling import helper
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.recurrence import read
from tedlearn.kernels.shapes import Shape
from tedlearn.kernels.tables import fill_table, match_row, window_of


@helper
def trace(
    cell: Cell, work: Work, selkow: bool, a: Shape, b: Shape, reach: int, partners: Ints
) -> None:
    """Walk both trees in preorder: match if that is optimal, else delete if that is, else insert.

    Matches are exact, so they are the same whichever way they were computed. Ties are not, so
    the shapes must be unmirrored.
    """
    steps, columns, gains, width = work.source_columns, work.columns, work.rows, len(b.sizes)
    pending, waiting = steps.insides, 0  # matched nodes whose descendants are still to be traced
    for node in range(len(a.sizes)):
        partners[node] = UNMATCHED
    bounds = 0, len(a.sizes), 0, width
    while not work.stop[0]:
        table = fill_table(cell, work, selkow, a, b, bounds, reach, False)
        row, column = table.last_row, table.last_column
        while row != BORDER and column != BORDER:
            v, w, here = steps.nodes[row], columns.nodes[column], table.origin + row * table.stride
            gain = gains[here + column]
            rest_row, rest_column = steps.rests[row], columns.rests[column]
            rest = table.origin + rest_row * table.stride
            remainder = read(cell, gains, rest, rest_column, window_of(table, rest_row))
            if gain == remainder + work.matches[match_row(v, width, reach) + w]:
                partners[v] = w
                if not selkow and rest_row == BORDER and rest_column == BORDER:
                    row, column = row - 1, column - 1  # this table holds their descendants too
                    continue
                if a.sizes[v] > 1 and b.sizes[w] > 1:
                    pending[waiting] = v
                    waiting += 1
                row, column = rest_row, rest_column
            elif gain == gains[here - table.stride + column]:
                row -= 1
            else:
                column -= 1
        if waiting == 0:
            return
        waiting -= 1
        v = pending[waiting]
        bounds = v + 1, v + a.sizes[v], partners[v] + 1, partners[v] + b.sizes[partners[v]]
