"""Tai's recurrence in cubic time for any shapes (Demaine, Mozes, Rossman and Weimann, 2007).

Of two subtrees, the larger is *walked*: a forest F grows from the leaf of its heavy path, one node
at a time, on the left or on the right. Each F meets every forest of the smaller subtree,

    G(l, r) = the nodes at position l or later, and at mirrored position r or later.

While F grows on the left, the recurrence changes l alone, so the values of r are the lanes of a
vector. While it grows on the right, both trees are mirrored and l and r change places. The table
is kept in square tiles, which are transposed at each turn.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tedlearn.kernels.arrays import Ints, Longs, Numbers
from tedlearn.kernels.compiling import cell_kernel, helper, inlined
from tedlearn.kernels.lanes import Cell, lane_count, larger, load, spread, store, transpose

TOP, LEAF, SIZE, OUTER_SIZE = range(4)
_EMPTY = 0  # the row of the empty forest


class Paths(NamedTuple):
    """A tree's heavy paths, and its nodes by side (1 is mirrored) and position."""

    paths: Longs  # bottom up: the top node, the leaf, the top's size, and that of the path above
    sizes: Ints
    offsets: Longs  # a source's and a target's add up to their place among the matches
    across: Ints  # the position on the other side
    is_last_child: NDArray[np.bool_]
    rows: int  # the most that walking any of the paths keeps alive


class Tables(NamedTuple):
    """Scratch space, in the numbers of the cell."""

    stop: NDArray[np.bool_]
    matches: Numbers  # always floats
    gains: Numbers  # the matches of the current run, in the order of use, and never negative
    tiles: Numbers  # the latest F against every G
    rows: Numbers
    held: Longs  # a spare row, then a stack of the rows that F may yet go back to
    masks: Numbers  # cell k has 1 in its first k lanes, and 0 in the others


class _Run(NamedTuple):
    """Nodes that join F on one side, from position `first` down to `last`."""

    side: int
    first: int
    last: int
    leaf: int  # the positions of the heavy path's two ends
    top: int


class _Band(NamedTuple):
    """The forests G(l, r) with l from `start` to `end`, and one lane for each r from `r` on."""

    r: int
    start: int
    end: int


class _Subtree(NamedTuple):
    """One side of the smaller subtree, by position within it."""

    sizes: Ints
    offsets: Longs
    across: Ints  # counted from the whole tree's root
    back: Ints  # from the other side to this one, likewise


@cell_kernel
def match_subtrees(cell: Cell, tables: Tables, a: Paths, b: Paths) -> None:
    """Add to each match the gain of the forests below it. The trees' gain ends up in `tiles[0]`."""
    for i in range(len(a.paths)):
        for j in range(len(b.paths)):
            # The decomposition always splits the larger subtree, so it skips the other pairs.
            n, m = a.paths[i, SIZE], b.paths[j, SIZE]
            if a.paths[i, OUTER_SIZE] >= m and b.paths[j, OUTER_SIZE] > n:
                walked, path, other, other_path = (a, i, b, j) if n >= m else (b, j, a, i)
                _walk(cell, tables, walked, path, other, other.paths[other_path, TOP])


@helper
def _walk(cell: Cell, tables: Tables, a: Paths, path: int, b: Paths, root: int) -> None:
    """Complete the matches of one path's nodes with every node of the subtree at `root`."""
    top, leaf, width = a.paths[path, TOP], a.paths[path, LEAF], b.sizes[0, root]
    side, first = 0, leaf
    while not tables.stop[0]:
        last, child = _plan_run(a.sizes[side], first, leaf, top)
        start, other_start = root, b.across[side, root]
        own, other = slice(start, start + width), slice(other_start, other_start + width)
        subtree = _Subtree(
            b.sizes[side][own], b.offsets[side][own], b.across[side][own], b.across[1 - side][other]
        )
        _grow(cell, tables, a, _Run(side, first, last, leaf, top), subtree)
        if last == top:
            return
        across = a.across[side]
        top, leaf, first, root = across[top], across[leaf], across[child] - 1, other_start
        side = 1 - side


@inlined
def _plan_run(sizes: Ints, first: int, leaf: int, top: int) -> tuple[int, int]:
    """How far F can grow on this side, and the highest node of the path that it then holds."""
    child = -1
    for position in range(first, top - 1, -1):
        end = position + sizes[position]
        if end > leaf:
            if child >= 0 and end > child + sizes[child]:  # it has children on the other side
                return position + 1, child
            child = position
    return top, top


@inlined
def _grow(cell: Cell, tables: Tables, a: Paths, run: _Run, b: _Subtree) -> None:
    """Add a run of nodes to F, for one band of tiles after another."""
    lanes, width, rows = lane_count(cell), len(b.sizes), tables.rows
    for step in range(run.first + 1 - run.last):
        offset = a.offsets[run.side, run.first - step]
        for column in range(width):
            match = tables.matches[np.uintp(offset + b.offsets[column])]
            tables.gains[np.uintp(step * width + column)] = larger(match, 0.0)
    count = (width + lanes - 1) // lanes
    for index in range(count - 1, -1, -1):
        if tables.stop[0]:
            return
        band, row = _plan_band(b, index * lanes, lanes, run.last == run.top), tables.held[1]
        first, stride = (index, count) if run.side else (index * count, 1)
        tiles = range(band.start // lanes, (band.end + lanes - 1) // lanes)
        if run.first == run.leaf:
            for column in range(band.start, band.end):
                store(rows, row + column, spread(cell, 0))
        else:
            for tile in tiles:
                place = (first + tile * stride) * lanes
                transpose(cell, tables.tiles, place, rows, row + tile * lanes)
        row = _grow_band(cell, tables, a, run, b, band)
        for column in range(band.end, tiles.stop * lanes):
            store(rows, row + column, spread(cell, 0))
        for tile in tiles:
            place = (first + tile * stride) * lanes
            for column in range(lanes):
                store(tables.tiles, place + column, load(cell, rows, row + tile * lanes + column))


@inlined
def _plan_band(b: _Subtree, r: int, lanes: int, is_last_run: bool) -> _Band:
    """Leave out the empty forests and, once no turn follows, those that no match depends on."""
    start = rightmost = b.back[r] - b.back[0]
    for mirrored in range(max(r - 1, 0), min(r + lanes - 1, len(b.sizes))):
        start = min(start, b.back[mirrored] - b.back[0])
    return _Band(r, start if is_last_run else 0, rightmost + b.sizes[rightmost])


@inlined
def _grow_band(cell: Cell, tables: Tables, a: Paths, run: _Run, b: _Subtree, band: _Band) -> int:
    """Take the row on the stack through a run; return the last row."""
    held, depth = tables.held, 1
    for step in range(run.first + 1 - run.last):
        position, gains = run.first - step, tables.gains[step * len(b.sizes) :]
        size, up = a.sizes[run.side, position], held[depth]
        if position + size > run.leaf:  # on the path, so F becomes this node's subtree
            _complete_matches(cell, tables, a.offsets[run.side, position], b, band.r, up, gains)
            rest = _EMPTY
        else:
            depth -= size > 1
            rest = held[depth]
            depth += a.is_last_child[run.side, position]
        _advance(cell, tables, b, band, held[0], up, rest, gains)
        held[depth], held[0] = held[0], held[depth]
    return held[depth]


@inlined
def _complete_matches(
    cell: Cell, tables: Tables, offset: int, b: _Subtree, r: int, below: int, gains: Numbers
) -> None:
    """Add the gains of the forests below nodes, for those forests that lie in this band.

    The other matches that the band needs are complete, because later bands go first.
    """
    lanes = lane_count(cell)
    for mirrored in range(max(r, 1), min(r + lanes, len(b.sizes))):
        column = b.back[mirrored - 1] - b.back[0]
        if b.sizes[column] > 1:
            place = offset + b.offsets[column]
            tables.matches[place] += tables.rows[(below + column + 1) * lanes + mirrored - r]
            gains[column] = larger(tables.matches[place], 0.0)


@inlined
def _advance(
    cell: Cell,
    tables: Tables,
    b: _Subtree,
    band: _Band,
    new: int,
    up: int,
    rest: int,
    gains: Numbers,
) -> None:
    """Compute the row `new` of F from the rows `up` of F - v and `rest` of F - tree(v)."""
    rows, gain, before = tables.rows, spread(cell, 0), b.across[0] + band.r - 1
    store(rows, new + band.end, gain)
    store(rows, up + band.end, gain)
    for column in range(band.end - 1, band.start - 1, -1):
        at = np.uintp(column)
        holding = min(max(b.across[at] - before, 0), lane_count(cell))  # lanes whose G has w
        match = spread(cell, gains[at]) * load(cell, tables.masks, holding)
        remainder = load(cell, rows, rest + min(column + b.sizes[at], band.end))
        gain = larger(larger(load(cell, rows, up + column), remainder + match), gain)
        store(rows, new + column, gain)
