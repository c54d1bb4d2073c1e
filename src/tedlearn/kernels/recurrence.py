"""The one recurrence, for Tai and Selkow, for the best script and for all of them.

With v and w the first roots of the forests F and G:

    gain(F, G) = either of  gain(F - v, G)                                  delete v
                            gain(F, G - w)                                  insert w
                            gain(F - tree(v), G - tree(w)) and match(v, w)

    match(v, w) = the gain of the two nodes, and gain(forest below v, forest below w)

A row holds one source forest against forests of the target.
"""

from tedlearn.kernels.arrays import BORDER, UNBOUNDED, Columns, Job, Numbers, Work
from tedlearn.kernels.cells import both, either, keeps_best, nothing, per_arithmetic
from tedlearn.kernels.compiling import helper, inlined
from tedlearn.kernels.gains import NodePrice, gain_of, price_node, round_costs
from tedlearn.kernels.lanes import Cell, Value, lane_count, load, rarely, store
from tedlearn.kernels.shapes import Shape, list_forests

Window = tuple[int, int]  # the first column, and one past the last

_NOT_KEPT = -1

# A ghost's column must copy its left neighbour. A maximum does so unaided; a sum must be told.
_unless_ghost = per_arithmetic(
    lambda cell, gain, present, node: gain,
    sum=lambda cell, gain, present, node: gain * load(cell, present, node),
)


@inlined
def read(cell: Cell, rows: Numbers, row: int, column: int, window: Window) -> Value:
    """A row's cell, or nothing outside the window where the row was computed.

    Vector loads are what bounds the speed, so they are skipped. Scalars are spared the branch.
    """
    inside = (window[0] <= column) & (column < window[1])
    if lane_count(cell) == 1:
        return load(cell, rows, (row + column) * inside)
    return load(cell, rows, row + column) if inside else nothing(cell)


@inlined
def advance(
    cell: Cell,
    work: Work,
    matches: Numbers,
    offsets: tuple[int, int, int, int],
    window: Window,
    rest_window: Window,
) -> None:
    """Compute a window of the row of F.

    `offsets` locates that row, the rows of F - v and of F - tree(v), and v's matches.
    """
    columns, rows, (new, up, rest, match) = work.columns, work.rows, offsets
    gain = empty = nothing(cell)
    for column in range(window[0], window[1]):
        if rarely(columns.opens[column]):
            gain = empty
        node = columns.nodes[column]
        deleting = empty if lane_count(cell) > 1 and up == BORDER else load(cell, rows, up + column)
        deleting = _unless_ghost(cell, deleting, work.slots.present, node)
        remainder = read(cell, rows, rest, columns.rests[column], rest_window)
        matching = both(cell, remainder, load(cell, matches, match + node))
        gain = either(cell, either(cell, deleting, matching), gain)
        store(rows, new + column, gain)


@inlined
def _window_of(cell: Cell, row: int) -> Window:
    """Where a row of the sweep is worth loading."""
    if lane_count(cell) == 1:
        return -UNBOUNDED, UNBOUNDED
    return (UNBOUNDED if row == BORDER else 1), UNBOUNDED


@inlined
def _place(forest: int, level: int, selkow: bool) -> int:
    """Where `held` keeps the row of the open forest at one level, as far as another level."""
    return level - 1 if selkow else (level * (level - 1) >> 1) + forest


@inlined
def open_target(cell: Cell, job: Job, work: Work, shape: Shape) -> int:
    """Lay out a target, or a pack of them, for `sweep`; return the length of a row."""
    length = list_forests(shape, job.selkow, keeps_best(cell), work.columns)
    for column in range(length):
        store(work.rows, BORDER + column, nothing(cell))
    return length


@inlined
def _match(
    cell: Cell,
    job: Job,
    work: Work,
    price: NodePrice,
    targets: Window,
    below: int,
    inside_window: Window,
    continues_chain: bool,
    kept: int,
) -> None:
    """Match one source node with target nodes, which for Selkow are those of some columns.

    `below` is the row of the forest below the node, and `kept` its place among the kept matches.
    """
    columns, best = work.columns, work.best_matches
    if below == BORDER and kept == _NOT_KEPT and not job.selkow:  # a leaf's loop is far simpler
        for target in range(targets[1]):
            store(best, target, gain_of(cell, job, work, price, target))
        return
    for index in range(targets[0], targets[1]):
        target = columns.nodes[index] if job.selkow else index
        inside = read(cell, work.rows, below, columns.insides[target], inside_window)
        match = both(cell, gain_of(cell, job, work, price, target), inside)
        if kept != _NOT_KEPT:
            store(work.matches, kept + target, match)
        if continues_chain:
            match = either(cell, match, load(cell, best, target))
        store(best, target, match)


@inlined
def _climb_chains(cell: Cell, work: Work) -> None:
    """Give each target node that has an only child the better of their two matches."""
    chained, best = work.columns.chained, work.best_matches
    for index in range(1, chained[0] + 1):
        node = chained[index]
        store(best, node, either(cell, load(cell, best, node), load(cell, best, node + 1)))


@inlined
def _part(columns: Columns, shape: Shape, width: int) -> tuple[int, int, int]:
    """Where inner forests' columns end, the whole target's begin, and the source's last branch."""
    inner_end = top_first = columns.depth_starts[0] + 0  # widened, like the others
    for node in range(1, width):
        if columns.insides[node] >= inner_end:
            inner_end = columns.insides[node] + 1
    last_branch = 1
    while last_branch + shape.sizes[last_branch] < len(shape.sizes):
        last_branch += shape.sizes[last_branch]
    return inner_end, top_first, last_branch


@helper
def sweep(
    cell: Cell,
    job: Job,
    work: Work,
    source: int,
    shape: Shape,
    width: int,
    length: int,
    keep: bool,
    apart: bool,
) -> int:
    """Compare a source with the open target, of `width` nodes; return the result's cell.

    Visits each source node once, and advances every open forest that holds it. A row is reused
    as soon as it is dead, so memory does not grow with the source's size, unless all matches are
    to be kept.

    A chain of only children leaves the same rest whichever of them is matched. So for the best
    script it is one step, with the best of its matches, in each forest but its own.

    With `apart`, nothing is matched below a root that is matched with an inner node. The forest
    below either root then meets only the other's, and inner forests only inner ones.
    """
    selkow, held, columns = job.selkow, work.held, work.columns
    chains = keeps_best(cell) and not selkow
    round_costs(cell, job, work, source, width)
    inner_end, top_first, last_branch = length, 1, 0
    if apart:
        inner_end, top_first, last_branch = _part(columns, shape, width)
    spare, chain_is_bare = length, True
    for place in range(_place(shape.height, shape.height + 1, selkow) + 1):
        held[place] = (2 + place) * length
    for position in range(len(shape.sizes) - 1, -1, -1):
        node, size = shape.nodes[position], shape.sizes[position]
        level, outer = shape.levels[position], shape.outer_levels[position]
        first, end = 1, length
        if selkow:  # only nodes of equal depth can match
            depth = min(shape.depths[position], width)
            first, end = columns.depth_starts[depth], columns.depth_starts[depth + 1]
        if work.stop[0] or first == end:
            continue

        price = price_node(cell, job, work, job.deletions.starts[source] + node, width)
        below = BORDER if size == 1 else held[_place(level, level + 1, selkow)]
        continues_chain = chains and size > 1 and shape.sizes[position + 1] == size - 1
        kept = node * width if keep and lane_count(cell) == 1 else _NOT_KEPT
        inside = (1, inner_end) if position else (top_first, length)
        if size == 1:
            inside = length, length
        targets = (first, end) if selkow else (0, width)
        _match(cell, job, work, price, targets, below, inside, continues_chain, kept)
        _climb_chains(cell, work)

        chain_is_bare = size == 1 or (continues_chain and chain_is_bare)
        is_only_child = chains and position > 0 and shape.sizes[position - 1] == size + 1
        for forest in range(outer if selkow or is_only_child else 0, outer + 1):
            rest = held[_place(forest, level, selkow)] if forest < level else BORDER
            up, place = rest, _place(forest, outer + 1, selkow)
            if not (selkow or chain_is_bare):  # `up` is read for the last time, so it is reused
                deeper = _place(forest, level + 1, selkow)
                held[deeper], spare = spare, held[deeper]
                up = spare
            store(work.rows, spare + BORDER, nothing(cell))
            window = first, (end if selkow or forest == 0 else inner_end)
            if apart and forest == 0 and position <= last_branch:
                window = top_first, end
            offsets = spare, up, rest, 0
            advance(cell, work, work.best_matches, offsets, window, _window_of(cell, rest))
            held[place], spare = spare, held[place]
    return held[0] + columns.insides[width]
