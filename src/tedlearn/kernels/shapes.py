"""Indexing the shapes of trees, and laying out their forests as columns."""

from typing import NamedTuple

from tedlearn.kernels.arrays import BORDER, Columns, Ints, Shapes
from tedlearn.kernels.compiling import helper, inlined, kernel


class Shape(NamedTuple):
    """One shape out of `Shapes`."""

    sizes: Ints
    levels: Ints
    outer_levels: Ints
    nodes: Ints
    height: int


@inlined
def shape_at(shapes: Shapes, tree: int, mirrored: bool) -> Shape:
    index = tree + mirrored * (len(shapes.spans) // 2)
    start, end = shapes.starts[index], shapes.starts[index + 1]
    return Shape(
        shapes.sizes[start:end],
        shapes.levels[start:end],
        shapes.outer_levels[start:end],
        shapes.nodes[start:end],
        shapes.heights[index],
    )


@kernel
def index_shapes(shapes: Shapes, ends: Ints) -> None:
    """Fill in `shapes` from its starts and its unmirrored sizes. `ends` is scratch."""
    count = len(shapes.spans) // 2
    for index in range(2 * count):
        start = shapes.starts[index]
        size = shapes.starts[index + 1] - start
        if index < count:
            _mirror(shapes, start, shapes.starts[index + count], size, ends)
        level = span = height = 0
        ends[0] = size
        for position in range(size):
            while ends[level] <= position:
                level -= 1
            shapes.outer_levels[start + position] = level
            span += level + 1
            end = position + shapes.sizes[start + position]
            if end < ends[level]:
                level += 1
                ends[level] = end
                if level > height:
                    height = level
            shapes.levels[start + position] = level
        shapes.spans[index], shapes.heights[index] = span, height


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
        depth += 1


@helper
def list_forest(
    shape: Shape, start: int, end: int, selkow: bool, columns: Columns, after: int
) -> int:
    """Write the forest from `start` to `end` into the columns past `after`; return the last.

    Tai's forests take every node. Selkow's take the roots alone, and that is all the difference.
    """
    last, position = after, start
    while position < end:
        last += 1
        position += shape.sizes[position] if selkow else 1
    position = start
    for column in range(last, after, -1):
        size = shape.sizes[position]
        columns.positions[column] = position
        columns.nodes[column] = shape.nodes[position]
        rest = column - (1 if selkow else size)
        columns.rests[column] = BORDER if rest == after else rest
        columns.opens[column] = column == after + 1
        position += size if selkow else 1
    return last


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
def list_forests(shape: Shape, selkow: bool, columns: Columns) -> int:
    """Lay out all of a target's forests, the whole tree last; return the number of columns."""
    size = len(shape.sizes)
    for node in range(size):
        columns.insides[node] = BORDER
    last = BORDER
    for above in range(size - 1, -2, -1):
        if not has_own_forest(shape, above, selkow):
            continue
        first = last + 1
        last = list_forest(shape, above + 1, forest_end(shape, above), selkow, columns, last)
        if above >= 0:
            columns.insides[shape.nodes[above]] = last
        if not selkow:
            for column in range(first + 1, last + 1):
                if columns.rests[column] == BORDER:
                    columns.insides[columns.nodes[column]] = column - 1
    return last + 1
