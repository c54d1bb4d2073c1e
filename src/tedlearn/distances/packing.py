"""Embedding similar-shaped trees in common supertrees, so that one pass serves a whole pack.

Trees meet in a tournament. Each round merges couples along their largest common top-down part,
so packs double in size until they fill the lanes.
"""

from typing import NamedTuple

import numpy as np

from tedlearn.costs.tables import Substitutions
from tedlearn.distances.corpus import ranges, shapes_of, starts_of
from tedlearn.distances.pair_lists import best_mappings
from tedlearn.distances.pricing import label_prices, node_prices
from tedlearn.kernels.arrays import GHOST, RAW, Ints, Job, Longs, Packs, Shapes
from tedlearn.kernels.supertrees import merge_trees


class _Round(NamedTuple):
    """Supertrees so far, and where the trees and their nodes are in them."""

    shapes: Shapes
    owners: Longs  # each tree's supertree
    lanes: Longs
    places: Longs  # each node's place among all the supertrees' nodes


def pack_trees(shapes: Shapes, trees: Longs, lanes: int, threads: int) -> Packs:
    """Pack some of the trees that `shapes` describes, at most `lanes` to a pack."""
    sizes = np.diff(shapes.starts)[trees]
    nodes = ranges(shapes.starts[trees], sizes)
    chosen = shapes_of(starts_of(sizes), shapes.sizes[nodes])
    now = _Round(chosen, np.arange(len(trees)), np.zeros_like(trees), np.arange(len(nodes)))
    for _ in range(lanes.bit_length() - 1):
        now = _merge(now, _choose_couples(now.shapes), threads)
    count = len(now.shapes.spans) // 2
    members = np.full((count, lanes), GHOST, np.int32)
    members[now.owners, now.lanes] = trees
    occupants = np.full((now.shapes.starts[count], lanes), GHOST, np.int32)
    occupants[now.places, now.lanes.repeat(sizes)] = nodes
    return Packs(now.shapes, members, occupants.ravel())


def _choose_couples(shapes: Shapes) -> Longs:
    """Pair neighbours in order of cost. An odd one out, the costliest, is paired with itself."""
    spans = shapes.spans.reshape(2, -1)
    order = np.argsort(spans[spans.sum(axis=1).argmin()], kind="stable")
    return np.append(order, order[-1:] if len(order) % 2 else order[:0]).reshape(-1, 2)


def _overlap_job(shapes: Shapes) -> Job:
    """Selkow's distance where matching is free, so that the most nodes are matched."""
    count = len(shapes.spans) // 2
    ones = np.ones(shapes.starts[count])
    prices = node_prices(shapes.starts[: count + 1], np.zeros(len(ones), np.int32), ones, ones)
    return Job(shapes, shapes, prices, prices, label_prices(Substitutions()), True, RAW)


def _merge(now: _Round, couples: Longs, threads: int) -> _Round:
    shapes = now.shapes
    sizes = np.diff(shapes.starts)
    _, mapping_starts, partners = best_mappings(_overlap_job(shapes), couples, threads)
    shared = np.add.reduceat(partners >= 0, mapping_starts[:-1])
    starts = starts_of(sizes[couples].sum(axis=1) - shared)
    merged: Ints = np.empty(starts[-1], np.int32)
    places = np.empty(len(shapes.sizes) // 2, np.int64)
    open_nodes = np.empty((sizes.max(), 3), np.int64)
    merge_trees(shapes.starts, shapes.sizes, couples, partners, merged, places, open_nodes)

    owners, shifts = np.empty((2, len(sizes) // 2), np.int64)
    owners[couples] = np.arange(len(couples))[:, None]
    shifts[couples[:, 1]] = np.bincount(now.owners)[couples[:, 0]]
    shifts[couples[:, 0]] = 0
    lanes = now.lanes + shifts[now.owners]
    return _Round(shapes_of(starts, merged), owners[now.owners], lanes, places[now.places])
