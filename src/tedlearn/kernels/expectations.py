"""The probability, over all scripts, that each two nodes are matched: one backward pass.

Probability flows from the last cell of the outermost table to the cells that it was summed from,
in proportion to their shares. What flows into match(v, w) is the probability that v maps to w,
and it flows on into the table of the forests below them.
"""

import numpy as np

from tedlearn.kernels.arrays import BORDER, UNBOUNDED, Floats, Job, Longs, Work
from tedlearn.kernels.cells import both, share
from tedlearn.kernels.compiling import cell_kernel, inlined
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.pairs import measure, shapes_of
from tedlearn.kernels.shapes import Shape, forest_end, has_own_forest, node_above
from tedlearn.kernels.tables import fill_table


@cell_kernel
def expect_pairs(
    cell: Cell, job: Job, work: Work, pairs: Longs, out: Floats, matched: Floats, flow: Floats
) -> None:
    """Write each pair's distance, and into `matched` its table of source by target nodes.

    A pair whose sum overflowed gets the distance -inf, and a table that means nothing.
    """
    first = 0
    for pair in range(len(pairs)):
        out[pair] = measure(cell, job, work, pairs, pair, True)
        a, b = shapes_of(job, pairs[pair, 0], pairs[pair, 1], True)
        table = matched[first : first + len(a.sizes) * len(b.sizes)]
        first += len(table)
        for entry in range(len(table)):
            table[entry] = 0
        # In preorder, so that a match has all of its flow before the table below it is reached.
        for v in range(-1, len(a.sizes)):
            if out[pair] == -np.inf or work.stop[0] or not has_own_forest(a, v, job.selkow):
                continue
            for w in range(-1, len(b.sizes)):
                if has_own_forest(b, w, job.selkow):
                    _flow_back(cell, work, job.selkow, a, b, v, w, table, flow)


@inlined
def _flow_back(
    cell: Cell,
    work: Work,
    selkow: bool,
    a: Shape,
    b: Shape,
    v: int,
    w: int,
    matched: Floats,
    flow: Floats,
) -> None:
    """Send the flow back through the table of the forests below the positions `v` and `w`."""
    outermost = v < 0 and w < 0
    if (
        selkow
        and not outermost
        and (v < 0 or w < 0 or matched[a.nodes[v] * len(b.sizes) + b.nodes[w]] == 0)
    ):
        return  # these forests never meet
    a_end, b_end = forest_end(a, v), forest_end(b, w)
    table = fill_table(cell, work, selkow, a, b, (v + 1, a_end, w + 1, b_end), UNBOUNDED, False)
    last_row, last_column = table.last_row, table.last_column
    steps, columns, sums = work.source_columns, work.columns, work.rows
    length, width = last_column + 1, len(b.sizes)
    for entry in range((last_row + 1) * length):
        flow[entry] = 0
    flow[last_row * length + last_column] = outermost

    for row in range(last_row, BORDER, -1):
        row_above = node_above(a, steps.positions[row], a_end)
        for column in range(last_column, BORDER, -1):
            here = row * length + column
            if row_above >= 0:
                column_above = node_above(b, columns.positions[column], b_end)
                if column_above >= 0:
                    flow[here] += matched[row_above * width + column_above]
            rest = steps.rests[row] * length + columns.rests[column]
            match = steps.nodes[row] * width + columns.nodes[column]
            amount, whole = flow[here], sums[here]
            matching = amount * share(cell, both(cell, sums[rest], work.matches[match]), whole)
            flow[here - length] += amount * share(cell, sums[here - length], whole)
            flow[here - 1] += amount * share(cell, sums[here - 1], whole)
            flow[rest] += matching
            matched[match] += matching
