"""Indexing the shapes of trees, and laying out their forests as columns."""

from typing import Any, NamedTuple

from tedlearn.kernels.arrays import BORDER, Columns, Ints, Shapes
from tedlearn.kernels.compiling import helper, inlined, kernel


class Shape(NamedTuple):
    """One shape out of `Shapes`."""

    sizes: Ints
    levels: Ints
    outer_levels: Ints
    depths: Ints
    nodes: Ints
    height: int
    branch: int


@inlined
def shape_at(shapes: Shapes, tree: int, mirrored: bool) -> Shape:
    index = tree + mirrored * (len(shapes.spans) >> 1)
    start, end = shapes.starts[index], shapes.starts[index + 1]
    return Shape(
        shapes.sizes[start:end],
        shapes.levels[start:end],
        shapes.outer_levels[start:end],
        shapes.depths[start:end],
        shapes.nodes[start:end],
        shapes.heights[index],
        shapes.branches[index],
    )


@kernel
def index_shapes(shapes: Shapes, ends: Ints) -> None:
    """Fill in `shapes` from its starts and its unmirrored sizes. `ends` is scratch."""
    fill_shapes(shapes, ends)


@helper
def fill_shapes(shapes: Shapes, ends: Ints) -> None:
    count = len(shapes.spans) >> 1
    for index in range(2 * count):
        start = shapes.starts[index]
        size = shapes.starts[index + 1] - start
        if index < count:
            _mirror(shapes, start, shapes.starts[index + count], size, ends)
        level = span = height = branch = 0
        ends[0] = size
        for position in range(size):
            while ends[level] <= position:
                level -= 1
            shapes.outer_levels[start + position] = level
            span += level + 1
            end = position + shapes.sizes[start + position]
            if position and end - position > branch:
                branch = end - position
            if end < ends[level]:
                level += 1
                ends[level] = end
                if level > height:
                    height = level
            shapes.levels[start + position] = level
        shapes.spans[index], shapes.heights[index], shapes.branches[index] = span, height, branch


@inlined
def _mirror(shapes: Shapes, start: int, mirror_start: int, size: int, ends: Ints) -> None:
    depth = 0
    for node in range(size):
        while depth and ends[depth - 1] <= node:
            depth -= 1
        end = ends[depth] = node + shapes.sizes[start + node]
        position = size - end + depth  # ancestors and nodes to the right now come first
        shapes.nodes[start + node] = shapes.nodes[mirror_start + position] = node
        shapes.sizes[mirror_start + position] = end - node
        shapes.depths[start + node] = shapes.depths[mirror_start + position] = depth
        depth += 1


@inlined
def live_rows(height: Any, selkow: bool) -> Any:
    """How many rows a source of this height keeps alive. Python calls this on arrays."""
    return 2 + (height + 1 if selkow else (height + 1) * (height + 2) >> 1)


@inlined
def _next_listed(shape: Shape, position: int, end: int, selkow: bool, chains: bool) -> int:
    size = shape.sizes[position]
    if selkow:
        return position + size
    while chains and 1 < size < end - position and shape.sizes[position + 1] == size - 1:
        position, size = position + 1, size - 1
    return position + 1


@helper
def list_forest(
    shape: Shape, start: int, end: int, selkow: bool, chains: bool, columns: Columns, after: int
) -> int:
    """Write the forest from `start` to `end` into the columns past `after`; return the last.

    Tai's forests take every node. Selkow's take the roots alone, and that is all the difference.
    With `chains`, a chain of only children takes one column, unless it reaches the end.
    """
    last, position = after, start
    while position < end:
        last, position = last + 1, _next_listed(shape, position, end, selkow, chains)
    position = start
    for column in range(last, after, -1):
        columns.positions[column], columns.places[position] = position, column
        position = _next_listed(shape, position, end, selkow, chains)
    for column in range(after + 1, last + 1):
        position = columns.positions[column]
        rest = position + shape.sizes[position]
        columns.rests[column] = columns.places[rest] if rest < end else BORDER
        columns.nodes[column], columns.opens[column] = shape.nodes[position], column == after + 1
    return last


@inlined
def node_above(shape: Shape, position: int, end: int) -> int:
    """The node that has exactly the forest from `position` to `end` below it, or else -1."""
    above = position - 1
    if above < 0 or above + shape.sizes[above] != end:
        return -1
    return shape.nodes[above]


@inlined
def has_own_forest(shape: Shape, position: int, selkow: bool) -> bool:
    """Whether the forest below a node is not just the tail of the forest below its parent.

    Position -1 is above the root: the whole tree is its forest.
    """
    if position < 0:
        return True
    is_last_child = shape.levels[position] == shape.outer_levels[position]
    return shape.sizes[position] > 1 and (selkow or not is_last_child)


@inlined
def forest_end(shape: Shape, position: int) -> int:
    """Where the forest below a position ends."""
    return position + shape.sizes[position] if position >= 0 else len(shape.sizes)


@helper
def list_forests(shape: Shape, selkow: bool, chains: bool, columns: Columns) -> int:
    """Lay out all of a target's forests; return the number of columns.

    Selkow's go by depth. Tai's end with the whole tree, whose first columns are its last branch.
    """
    size, count = len(shape.sizes), 0
    for position in range(size - 1, -1, -1):
        below = shape.sizes[position] - 1
        columns.chained[count + 1] = shape.nodes[position]  # it stays only if it is counted
        count += chains and not selkow and below > 0 and shape.sizes[position + 1] == below
        columns.insides[position], columns.depth_starts[position + 1] = BORDER, size + 1
    columns.chained[0], columns.depth_starts[size + 1] = count, size + 1
    last = BORDER
    for index in range(size + 1):
        above = (columns.positions[index] if index else -1) if selkow else size - 1 - index
        if not has_own_forest(shape, above, selkow):
            continue
        first, end = last + 1, forest_end(shape, above)
        depth = shape.depths[above + 1]
        columns.depth_starts[depth] = min(columns.depth_starts[depth], first) if depth else first
        last = list_forest(shape, above + 1, end, selkow, chains, columns, last)
        columns.insides[shape.nodes[above] if above >= 0 else size] = last
        for column in range(first, first if selkow else last):
            node = node_above(shape, columns.positions[column], end)
            if node >= 0:
                columns.insides[node] = column
    return last + 1
