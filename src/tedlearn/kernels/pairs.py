"""Distances and best mappings of given pairs, one pair at a time.

Each row of `pairs` is a source (counted across relabelings), a target, and whether to mirror.
"""

from tedlearn.kernels.arrays import BORDER, UNMATCHED, Floats, Ints, Job, Longs, Work
from tedlearn.kernels.compiling import cell_kernel, helper, inlined
from tedlearn.kernels.gains import close_lane, fill_slot, forget_profile, open_lane
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.recurrence import fill_table, sweep
from tedlearn.kernels.shapes import Shape, list_forests, shape_at


@inlined
def shapes_of(job: Job, source: int, target: int, mirrored: bool) -> tuple[Shape, Shape]:
    tree = source % (len(job.sources.spans) // 2)
    return shape_at(job.sources, tree, mirrored), shape_at(job.targets, target, mirrored)


@helper
def measure(cell: Cell, job: Job, work: Work, pairs: Longs, pair: int, keep: bool) -> float:
    """One pair's distance. With `keep`, every match stays in `work`."""
    source, target = pairs[pair, 0], pairs[pair, 1]
    a, b = shapes_of(job, source, target, pairs[pair, 2] == 1)
    width = len(b.sizes)
    length = list_forests(b, job.selkow, work.columns)
    if pair == 0 or target != pairs[pair - 1, 1]:
        for slot in range(width):
            fill_slot(cell, job, work, slot, job.insertions.starts[target] + slot)
        forget_profile(work)
    open_lane(job, work, 0, source, target)
    return close_lane(cell, job, work, 0, sweep(cell, job, work, source, a, width, length, keep))


@cell_kernel
def measure_pairs(cell: Cell, job: Job, work: Work, pairs: Longs, out: Floats) -> None:
    """Write each pair's distance."""
    for pair in range(len(pairs)):
        out[pair] = measure(cell, job, work, pairs, pair, False)


@cell_kernel
def match_pairs(
    cell: Cell, job: Job, work: Work, pairs: Longs, out: Floats, partners: Ints, pending: Ints
) -> None:
    """Write each pair's distance, and the target node that each of its source nodes maps to."""
    first = 0
    for pair in range(len(pairs)):
        out[pair] = measure(cell, job, work, pairs, pair, True)
        # Matches are exact, so they are the same in both directions. Ties are not: trace in one.
        a, b = shapes_of(job, pairs[pair, 0], pairs[pair, 1], False)
        _trace(cell, work, job.selkow, a, b, partners[first:], pending)
        first += len(a.sizes)


@inlined
def _trace(
    cell: Cell, work: Work, selkow: bool, a: Shape, b: Shape, partners: Ints, pending: Ints
) -> None:
    """Walk both trees in preorder: match if that is optimal, else delete if that is, else insert.

    `pending` stacks the matched source nodes whose descendants are still to be traced.
    """
    steps, columns, gains, width = work.source_columns, work.columns, work.rows, len(b.sizes)
    for node in range(len(a.sizes)):
        partners[node] = UNMATCHED
    bounds, waiting = (0, len(a.sizes), 0, width), 0
    while not work.stop[0]:
        row, column = fill_table(cell, work, selkow, a, b, bounds)
        length = column + 1
        while row != BORDER and column != BORDER:
            v, w, gain = steps.nodes[row], columns.nodes[column], gains[row * length + column]
            rest_row, rest_column = steps.rests[row], columns.rests[column]
            if gain == gains[rest_row * length + rest_column] + work.matches[v * width + w]:
                partners[v] = w
                if not selkow and rest_row == BORDER and rest_column == BORDER:
                    row, column = row - 1, column - 1  # this table holds their descendants too
                    continue
                if a.sizes[v] > 1 and b.sizes[w] > 1:
                    pending[waiting] = v
                    waiting += 1
                row, column = rest_row, rest_column
            elif gain == gains[(row - 1) * length + column]:
                row -= 1
            else:
                column -= 1
        if waiting == 0:
            return
        waiting -= 1
        v = pending[waiting]
        w = partners[v]
        bounds = (v + 1, v + a.sizes[v], w + 1, w + b.sizes[w])
