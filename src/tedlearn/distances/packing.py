"""Embedding similar-shaped trees in common supertrees, so that one pass serves a whole pack.

Trees meet in a tournament. Each round merges couples along their largest common top-down part,
so packs double in size until they fill the lanes.

What is merged is a tree's *outline*. For Selkow, whose ghosts must be whole subtrees, that is the
tree itself. For Tai it is looser, and packs far tighter: each chain of last children becomes one
bracket, which holds the chain's nodes as leaves, and between them the brackets of the other
children. A leaf of an outline stands for a node that is the ancestor of the rest of its bracket.
"""

from typing import NamedTuple

import numpy as np

from tedlearn.costs.checks import LARGEST
from tedlearn.costs.tables import Substitutions
from tedlearn.distances.corpus import ranges, shapes_of, starts_of
from tedlearn.distances.pricing import label_prices, node_prices
from tedlearn.distances.routes import best_mappings
from tedlearn.kernels.arrays import GHOST, RAW, Floats, Ints, Job, Longs, Packs, Shapes
from tedlearn.kernels.supertrees import merge_trees

_DEEPEST_FEATURE = 6


class _Outlines(NamedTuple):
    """The merged outlines so far, and where the first round's went."""

    starts: Longs
    sizes: Ints
    columns: Floats  # how many columns each entry adds to a row: none for a bracket
    owners: Longs  # for each tree, its outline
    lanes: Longs
    places: Longs  # for each entry of the first round, where it is now


def pack_trees(
    shapes: Shapes, trees: Longs, lanes: int, selkow: bool, mirrored: bool, threads: int
) -> Packs:
    """Pack some of the trees that `shapes` describes, at most `lanes` to a pack."""
    lengths = np.diff(shapes.starts)[trees]
    positions = ranges(shapes.starts[trees + mirrored * (len(shapes.spans) // 2)], lengths)
    starts, sizes = starts_of(lengths), shapes.sizes[positions]
    entries, columns = np.arange(len(positions)), np.ones(len(positions))
    if not selkow:
        opens = shapes.levels[positions] > shapes.outer_levels[positions]
        opens[starts[:-1]] = True
        entries, brackets, sizes = _bracket(sizes, opens)
        starts = np.append(entries[starts[:-1]] - 1, len(sizes))
        columns = np.bincount(entries, shapes.outer_levels[positions] + 1).astype(np.float64)
    now = _Outlines(
        starts, sizes, columns, np.arange(len(trees)), np.zeros_like(trees), np.arange(len(sizes))
    )
    for _ in range(lanes.bit_length() - 1):
        now = _merge_couples(now, threads)

    nodes_before = starts_of(now.columns > 0)
    nodes = nodes_before[now.places[entries]]
    subtrees = now.places[entries if selkow else brackets]
    supertree_sizes = np.empty(nodes_before[-1], np.int32)
    supertree_sizes[nodes] = nodes_before[subtrees + now.sizes[subtrees]] - nodes
    members = np.full((len(now.starts) - 1, lanes), GHOST, np.int32)
    members[now.owners, now.lanes] = trees
    occupants = np.full((len(supertree_sizes), lanes), GHOST, np.int32)
    first_nodes = shapes.starts[trees].repeat(lengths)
    occupants[nodes, now.lanes.repeat(lengths)] = first_nodes + shapes.nodes[positions]
    supertrees = shapes_of(nodes_before[now.starts], supertree_sizes)
    return Packs(supertrees, mirrored, members, occupants.ravel())


def _bracket(sizes: Ints, opens: np.ndarray) -> tuple[Longs, Longs, Ints]:
    """Each node's entry in the outlines, the entry of its bracket, and the outlines' sizes."""
    entries = np.arange(len(sizes)) + opens.cumsum()
    lasts = np.arange(len(sizes)) + sizes - 1
    bracket_by_last = np.empty_like(entries)
    bracket_by_last[lasts[opens]] = entries[opens] - 1
    outline_sizes = np.ones(entries[-1] + 1, np.int32)
    outline_sizes[entries[opens] - 1] = entries[lasts[opens]] - entries[opens] + 2
    return entries, bracket_by_last[lasts], outline_sizes


def _overlap_job(now: _Outlines) -> Job:
    """Selkow's distance between outlines, as the number of columns that they do not share."""
    shapes = shapes_of(now.starts, now.sizes)
    prices = node_prices(now.starts, (now.columns > 0).astype(np.int32), now.columns, now.columns)
    kinds_never_mix = label_prices(Substitutions(unequal=LARGEST))
    return Job(shapes, shapes, prices, prices, kinds_never_mix, False, True, RAW)


def _choose_couples(now: _Outlines, shapes: Shapes) -> Longs:
    """Pair outlines that look alike: neighbouring leaves of a k-d tree over their features.

    The features are an outline's columns at each depth, and its largest part. An odd one out is
    paired with itself.
    """
    count, entries = len(now.starts) - 1, slice(len(now.sizes))
    depths = shapes.depths[entries].clip(max=_DEEPEST_FEATURE)
    cells = np.arange(count).repeat(np.diff(now.starts)) * (_DEEPEST_FEATURE + 1) + depths
    features = np.bincount(cells, now.columns, count * (_DEEPEST_FEATURE + 1)).reshape(count, -1)
    features[:, 0] = 2 * np.maximum.reduceat(now.sizes * (depths == 1), now.starts[:-1])
    order = ranks = np.arange(count)
    for bits in range((count - 1).bit_length(), 1, -1):
        boxes, firsts, ordered = ranks >> bits, ranks[:: 1 << bits], features[order]
        means = np.add.reduceat(ordered, firsts) / np.bincount(boxes)[:, None]
        widest = np.add.reduceat((ordered - means[boxes]) ** 2, firsts).argmax(axis=1)
        order = order[np.lexsort((ordered[ranks, widest[boxes]], boxes))]
    return np.append(order, order[count - count % 2 :]).reshape(-1, 2)


def _merge_couples(now: _Outlines, threads: int) -> _Outlines:
    job = _overlap_job(now)
    couples, lengths = _choose_couples(now, job.sources), np.diff(now.starts)
    _, mapping_starts, partners = best_mappings(job, couples, threads)
    shared = np.add.reduceat(partners >= 0, mapping_starts[:-1])
    starts = starts_of(lengths[couples].sum(axis=1) - shared)
    sizes, places = np.empty(starts[-1], np.int32), np.empty(len(now.sizes), np.int64)
    open_nodes = np.empty((lengths.max(), 3), np.int64)
    merge_trees(now.starts, now.sizes, couples, partners, sizes, places, open_nodes)
    columns = np.empty(len(sizes))
    columns[places] = now.columns

    owners, shifts = np.empty((2, len(lengths)), np.int64)
    owners[couples] = np.arange(len(couples))[:, None]
    shifts[couples[:, 1]] = np.bincount(now.owners)[couples[:, 0]]
    shifts[couples[:, 0]] = 0
    lanes = now.lanes + shifts[now.owners]
    return _Outlines(starts, sizes, columns, owners[now.owners], lanes, places[now.places])
