"""The one recurrence, for Tai and Selkow, for the best script and for all of them.

With v and w the first roots of the forests F and G:

    gain(F, G) = either of  gain(F - v, G)                                  delete v
                            gain(F, G - w)                                  insert w
                            gain(F - tree(v), G - tree(w)) and match(v, w)

    match(v, w) = the gain of the two nodes, and gain(forest below v, forest below w)

A row holds one source forest against every forest of the target.
"""

from tedlearn.kernels.arrays import BORDER, Job, Work
from tedlearn.kernels.cells import both, either, nothing, per_arithmetic
from tedlearn.kernels.compiling import helper, inlined
from tedlearn.kernels.gains import gain_row, round_costs
from tedlearn.kernels.lanes import Cell, load, store
from tedlearn.kernels.shapes import Shape, list_forest

# A ghost's column must copy its left neighbour. A maximum does so unaided; a sum must be told.
_unless_ghost = per_arithmetic(
    lambda cell, gain, present, node: gain,
    sum=lambda cell, gain, present, node: gain * load(cell, present, node),
)


@inlined
def advance(cell: Cell, work: Work, length: int, new: int, up: int, rest: int, match: int) -> None:
    """Compute the row `new` of F from the rows `up` of F - v and `rest` of F - tree(v)."""
    columns, rows = work.columns, work.rows
    gain = empty = nothing(cell)
    store(rows, new + BORDER, empty)
    for column in range(1, length):
        if columns.opens[column]:
            gain = empty
        node = columns.nodes[column]
        deleting = _unless_ghost(cell, load(cell, rows, up + column), work.slots.present, node)
        remainder = load(cell, rows, rest + columns.rests[column])
        matching = both(cell, remainder, load(cell, work.matches, match + node))
        gain = either(cell, either(cell, deleting, matching), gain)
        store(rows, new + column, gain)


@inlined
def _clear_border(cell: Cell, work: Work, length: int) -> None:
    for column in range(length):
        store(work.rows, BORDER + column, nothing(cell))


@inlined
def _place(forest: int, level: int, selkow: bool) -> int:
    """Where `held` keeps the row of the open forest at one level, as far as another level."""
    return level - 1 if selkow else level * (level - 1) // 2 + forest


@helper
def sweep(
    cell: Cell, job: Job, work: Work, source: int, shape: Shape, width: int, length: int, keep: bool
) -> int:
    """Compare a source with the target in `work`, of `width` nodes and `length` columns.

    Visits each source node once, and advances every open forest that holds it. A row is reused
    as soon as it is dead, so memory does not grow with the source's size, unless all matches are
    to be kept. Returns the cell of the rows that holds the result.
    """
    selkow, held, first_node = job.selkow, work.held, job.deletions.starts[source]
    round_costs(cell, job, work, source, width)
    _clear_border(cell, work, length)
    spare = length
    for place in range(_place(shape.height, shape.height + 1, selkow) + 1):
        held[place] = (2 + place) * length
    for position in range(len(shape.sizes) - 1, -1, -1):
        if work.stop[0]:
            break
        node, is_leaf = shape.nodes[position], shape.sizes[position] == 1
        level, outer = shape.levels[position], shape.outer_levels[position]

        gains = gain_row(cell, job, work, first_node + node, width)
        below = BORDER if is_leaf else held[_place(level, level + 1, selkow)]
        match = node * width if keep else 0
        for target in range(width):
            inside = load(cell, work.rows, below + work.columns.insides[target])
            gain = both(cell, load(cell, work.profile, gains + target), inside)
            store(work.matches, match + target, gain)

        for forest in range(outer if selkow else 0, outer + 1):
            rest = held[_place(forest, level, selkow)] if forest < level else BORDER
            up = rest if is_leaf or selkow else held[_place(forest, level + 1, selkow)]
            advance(cell, work, length, spare, up, rest, match)
            place = _place(forest, outer + 1, selkow)
            held[place], spare = spare, held[place]
    return held[0] + length - 1


@helper
def fill_table(
    cell: Cell, work: Work, selkow: bool, a: Shape, b: Shape, bounds: tuple[int, int, int, int]
) -> tuple[int, int]:
    """Recompute, from kept matches, the whole table of one forest of each tree.

    `bounds` holds each forest's start and end. Returns the table's last row and last column.
    """
    a_start, a_end, b_start, b_end = bounds
    steps = work.source_columns
    last_row = list_forest(a, a_start, a_end, selkow, steps, BORDER)
    length = list_forest(b, b_start, b_end, selkow, work.columns, BORDER) + 1
    _clear_border(cell, work, length)
    for row in range(1, last_row + 1):
        new, rest = row * length, steps.rests[row] * length
        advance(cell, work, length, new, new - length, rest, steps.nodes[row] * len(b.sizes))
    return last_row, length - 1
