"""Counting the tree fragments that two trees share (Collins and Duffy, 2001).

Only nodes with the same production share fragments. So the targets' nodes are sorted by
production, and a source node meets its whole run of them in one row. Its largest child goes
first, which keeps the rows alive at once logarithmic in the tree's size.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tedlearn.kernels.arrays import Floats, Ints, Longs
from tedlearn.kernels.compiling import inlined, kernel


class Family(NamedTuple):
    """For the nodes of consecutive trees in preorder: their kin, and when to visit them."""

    parents: Longs  # -1 for a root
    ranks: Longs  # among siblings
    visits: Longs  # the nodes in a postorder that takes each largest child first
    rows: Longs  # twice the number of other children on the way down, plus the depth's parity


class Postings(NamedTuple):
    """The targets' nodes, sorted by production and then by tree."""

    trees: Ints
    parents: Ints  # as places in this order
    ranks: Ints


@kernel
def index_family(sizes: Ints, family: Family, firsts: Longs) -> None:
    """Fill `family`, whose parents start as -1. `firsts` holds each subtree's first visit."""
    parents, ranks, visits, rows = family
    for node in range(len(sizes)):
        if parents[node] < 0:
            firsts[node], ranks[node], rows[node] = node, 0, 0
        visits[firsts[node] + sizes[node] - 1] = node
        end, largest, child, rank = node + sizes[node], node + 1, node + 1, 0
        while child < end:
            parents[child], ranks[child] = node, rank
            if sizes[child] > sizes[largest]:
                largest = child
            child, rank = child + sizes[child], rank + 1
        child = node + 1
        while child < end:
            firsts[child], rows[child] = firsts[node], rows[node] ^ 1
            if child != largest:
                firsts[child] += child - node - 1 + (sizes[largest] if child < largest else 0)
                rows[child] += 2
            child += sizes[child]


@inlined
def _add_logs(x: float, y: float) -> float:
    return max(x, y) + math.log1p(math.exp(-abs(x - y)))


@kernel
def sum_fragments(
    visits: Longs,
    sizes: Ints,
    family: Family,
    runs: Longs,
    offsets: Longs,
    targets: Postings,
    decay: float,
    logs: bool,
    rows: Floats,
    out: Floats,
    stop: NDArray[np.bool_],
) -> None:
    """Add what each visited node shares with its run of targets to ``out[offset + target]``.

    With `logs`, `decay` and `out` are natural logarithms.
    """
    for node in visits:
        if stop[0]:
            return
        first, count = runs[0, node], runs[1, node] - runs[0, node]
        row, parent = rows[family.rows[node]], family.parents[node]
        above, first_above, count_above = row, 0, 0
        if parent >= 0:
            above, first_above = rows[family.rows[parent]], runs[0, parent]
            count_above = runs[1, parent] - first_above
            if family.rows[node] == family.rows[parent] ^ 1:  # the first child to be visited
                for k in range(count_above):
                    above[k] = decay
        if sizes[node] == 1:  # a leaf extends no fragment of its parent
            count_above = 0
            for k in range(count):
                row[k] = decay
        rank, sums = family.ranks[node], out[offsets[node] :]
        trees, parents = targets.trees[first:], targets.parents[first:]
        ranks = targets.ranks[first:]
        for k in range(count):
            shared, tree, place = row[k], np.uint32(trees[k]), np.uint64(parents[k] - first_above)
            sums[tree] = _add_logs(sums[tree], shared) if logs else sums[tree] + shared
            if (place < np.uint64(count_above)) & (ranks[k] == rank):
                above[place] = (
                    above[place] + _add_logs(0.0, shared) if logs else above[place] * (1 + shared)
                )
