"""Choosing and checking the pairs of trees that a learner trains on."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tedlearn.distances.corpus import Corpus
from tedlearn.distances.search import Pairwise, row_blocks
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Longs
from tedlearn.learning.training import TrainingSet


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
