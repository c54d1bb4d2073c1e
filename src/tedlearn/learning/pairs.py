"""Choosing and checking the pairs of trees that a learner trains on."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tedlearn.distances.blocks import Pairwise, row_blocks
from tedlearn.distances.corpus import Corpus
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Longs
from tedlearn.learning.training import TrainingSet

MOST_PAIRS = 10_000_000


def all_pairs(count: int) -> Longs:
    """Every ordered pair, each tree with itself too, as in the paper."""
    if count**2 > MOST_PAIRS:
        raise TedlearnError(
            f"{count:,} trees make {count**2:,} pairs, and the limit is {MOST_PAIRS:,}: "
            "set `pairs_per_tree`"
        )
    return np.indices((count, count)).reshape(2, -1).T


def sample_pairs(codes: Longs, per_tree: int, rng: np.random.Generator) -> Longs:
    """Give each tree about `per_tree` random partners, half of them of its own class."""
    by_class = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    first, size = (sizes.cumsum() - sizes)[codes, None], sizes[codes, None]
    draws = len(codes), (per_tree + 1) // 2
    inside = first + rng.integers(size, size=draws)
    outside = (first + size + rng.integers(len(codes) - size, size=draws)) % len(codes)
    partners = by_class[np.hstack([inside, outside])]
    keys = np.unique(np.arange(len(codes))[:, None] * len(codes) + partners)
    pairs = np.column_stack(np.divmod(keys, len(codes)))
    return pairs[pairs[:, 0] != pairs[:, 1]]


def nearest_same_class(data: TrainingSet, measure: Pairwise) -> Longs:
    """Pair each tree with its nearest in the same class, as (tree, neighbour) indices.

    A copy would teach nothing, so repeats within a class count once. The neighbour comes from
    another group if the class has one. Earlier trees win ties.
    """
    pairs = [np.zeros((0, 2), np.int64)]
    for code in np.unique(data.codes):
        members = np.flatnonzero(data.codes == code)
        members = members[np.sort(np.unique(data.trees.copies[members], return_index=True)[1])]
        if len(members) < 2:
            continue
        several_groups = data.groups is not None and np.ptp(data.groups[members]) > 0
        groups = data.groups[members] if data.groups is not None and several_groups else members
        trees = data.trees.take(members)
        for rows, block in row_blocks(measure, trees, trees):
            block[groups[rows, None] == groups] = np.inf
            pairs.append(np.column_stack([members[rows], members[block.argmin(axis=1)]]))
    return np.concatenate(pairs)


def index_pairs(given: Iterable[Any]) -> tuple[Corpus, Longs]:
    """The trees of a user's (a, b) pairs, and the pairs as indices into them."""
    trees: list[Any] = []
    for number, pair in enumerate(given):
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise TedlearnError(f"give a list of (a, b) pairs of trees: item {number} is no pair")
        trees.extend(pair)
    if not trees:
        raise TedlearnError("there are no pairs to learn from")
    return Corpus(trees), np.arange(len(trees)).reshape(-1, 2)
