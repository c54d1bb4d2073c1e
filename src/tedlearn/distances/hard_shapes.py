"""Pairs such as two zigzags, on which the usual recurrence takes quartic time."""

import numpy as np

from tedlearn.distances.workspace import Flag, Needs, aligned, allocate, check_memory
from tedlearn.kernels.arrays import Floats, Ints, Job, Longs, Shapes, Work
from tedlearn.kernels.cells import MANY_WORDS, ONE_REAL, REALS, lanes_of, number_type
from tedlearn.kernels.heavy_path_ends import finish_pair, match_roots
from tedlearn.kernels.heavy_paths import SIZE, Paths, Tables, match_subtrees
from tedlearn.kernels.lanes import Cell

_SETUP_CELLS = 2e6  # more than setting up takes, so that a small saving never costs a compilation
_CELLS_A_MATCH = 15
_CELLS_A_LANE = 0.15


def hard_pair_cells(n: Longs, m: Longs) -> Floats:
    """About how long `solve_hard_pair` takes on trees of `n` and `m` nodes, whatever the shapes."""
    return _SETUP_CELLS + (_CELLS_A_MATCH + _CELLS_A_LANE * np.minimum(n, m)) * n * m


def solve_hard_pair(
    job: Job, source: int, target: int, stop: Flag, *, trace: bool
) -> tuple[float, Ints | None]:
    """One pair's Tai distance in cubic time and, with `trace`, each source node's partner or -1.

    `source` is counted across relabelings. Once `stop` is set, the result means nothing.
    """
    m = int(job.targets.starts[target + 1] - job.targets.starts[target])
    a = _heavy_paths(job.sources, source % (len(job.sources.spans) // 2), stride=m)
    b = _heavy_paths(job.targets, target, stride=1)
    n = a.sizes.shape[1]
    traced = (n + 1) * (m + 1) if trace else 1
    numbers = traced + n * m + sum(_table_sizes(REALS, a, b))
    check_memory(8 * numbers, f"comparing trees of {n:,} and {m:,} nodes")

    work = allocate(ONE_REAL, Needs(n, m, m + 1, 0, traced, n * m), stop)
    whole = match_roots(ONE_REAL, job, work, source, target)
    fits = whole and work.deleted[0] + work.inserted[0] <= np.iinfo(number_type(MANY_WORDS)).max
    work.rows[0] = _best_gain(MANY_WORDS if fits else REALS, work, a, b)
    partners = np.empty(n if trace else 0, np.int32)
    distance = finish_pair(ONE_REAL, job, work, source, target, partners)
    return distance, partners if trace else None


def _table_sizes(cell: Cell, a: Paths, b: Paths) -> tuple[int, int, int]:
    """How many numbers the gains, the tiles and the rows take."""
    lanes, n, m = lanes_of(cell), a.sizes.shape[1], b.sizes.shape[1]
    width = min(n, m) + -min(n, m) % lanes
    return n * m, width * width, max(a.rows, b.rows) * (width + 1) * lanes


def _best_gain(cell: Cell, work: Work, a: Paths, b: Paths) -> float:
    """Complete the matches in `work`, and return the gain of the whole trees."""
    lanes, dtype, count = lanes_of(cell), number_type(cell), max(a.rows, b.rows)
    gains, tiles, rows = (aligned(size, dtype) for size in _table_sizes(cell, a, b))
    row_numbers = len(rows) // count
    rows[:row_numbers] = 0
    held = np.arange(1, count, dtype=np.int64) * (row_numbers // lanes)
    masks = np.tri(lanes + 1, lanes, -1, dtype).ravel()
    match_subtrees(cell, Tables(work.stop, work.matches, gains, tiles, rows, held, masks), a, b)
    return float(tiles[0])


def _heavy_paths(shapes: Shapes, tree: int, stride: int) -> Paths:
    """Index one tree, whose nodes lie `stride` apart among the matches."""
    sides = [tree, tree + len(shapes.spans) // 2]
    starts = shapes.starts[sides]
    places = starts[:, None] + np.arange(shapes.sizes[starts[0]])
    nodes, sizes = shapes.nodes[places], shapes.sizes[places]
    paths = _decompose(sizes[0].tolist())
    # Only a subtree off the path stacks rows, one for each of its levels.
    stacked = min(paths[:-1, SIZE].max(initial=0), shapes.heights[sides].max())
    return Paths(
        paths,
        sizes,
        nodes.astype(np.int64) * stride,
        np.array([np.argsort(nodes[1]), nodes[1]], np.int32),
        shapes.levels[places] == shapes.outer_levels[places],
        4 + int(stacked),
    )


def _decompose(sizes: list[int]) -> Longs:
    """Split a tree into paths that follow the largest child. A leaf off a path needs none."""
    paths, tops = [], [(0, np.iinfo(np.int64).max)]
    for top, outer_size in tops:
        node = top
        while sizes[node] > 1:
            child, children = node + 1, []
            while child < node + sizes[node]:
                children.append(child)
                child += sizes[child]
            node = max(children, key=sizes.__getitem__)
            tops += [(each, sizes[top]) for each in children if each != node and sizes[each] > 1]
        paths.append((top, node, sizes[top], outer_size))
    return np.array(paths[::-1], np.int64)
