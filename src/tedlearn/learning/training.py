"""Labelled training trees, and the folds inside them on which options are chosen."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from tedlearn.distances.corpus import Corpus, Trees, as_corpus
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Longs

_INNER_FOLDS = 5
_ENOUGH_HELD_OUT = 450  # trees; more folds than that takes would change few choices

Fold = tuple[Longs, Longs]


class TrainingSet(NamedTuple):
    """Checked training data. `codes` index `classes`."""

    trees: Corpus
    classes: NDArray[Any]
    codes: Longs
    groups: Longs | None

    @classmethod
    def of(cls, trees: Trees, y: ArrayLike | None, groups: ArrayLike | None) -> TrainingSet:
        """Check what a user passed to `fit`."""
        corpus = as_corpus(trees)
        return cls(corpus, *checked_classes(y, len(corpus)), checked_groups(groups, len(corpus)))

    def take(self, indices: Longs) -> TrainingSet:
        """Some of the trees, with the same numbering of classes."""
        groups = None if self.groups is None else self.groups[indices]
        return TrainingSet(self.trees.take(indices), self.classes, self.codes[indices], groups)

    def distinct_examples(self) -> tuple[Longs, Longs]:
        """Where each distinct pair of a tree and its class first occurs, and how often."""
        examples = self.trees.copies * len(self.classes) + self.codes
        return np.unique(examples, return_index=True, return_counts=True)[1:]

    def inner_folds(self, seed: int) -> Iterator[Fold]:
        """Yield (kept, held out) indices until enough trees were held out; none if too few."""
        count = min(_INNER_FOLDS, most_folds(self.codes, self.groups))
        held_out = 0
        for kept, held in make_folds(self.codes, self.groups, count, seed) if count > 1 else ():
            if len(set(self.codes[kept])) > 1:
                yield kept, held
                held_out += len(held)
            if held_out >= _ENOUGH_HELD_OUT:
                return


def checked_classes(y: ArrayLike | None, count: int) -> tuple[NDArray[Any], Longs]:
    """The sorted classes, of which there must be two, and each tree's index among them."""
    if y is None:
        raise TedlearnError("training needs a class label for each tree")
    classes, codes = _encode(y, count, "class label")
    if len(classes) < 2:
        found = (
            f"every tree has the single class {classes.tolist()[0]!r}"
            if count
            else "there are no trees"
        )
        raise TedlearnError(f"training needs at least two classes, but {found}")
    return classes, codes


def checked_groups(groups: ArrayLike | None, count: int) -> Longs | None:
    """Each tree's group as a number."""
    return None if groups is None else _encode(groups, count, "group")[1]


def _encode(given: ArrayLike, count: int, what: str) -> tuple[NDArray[Any], Longs]:
    values = np.asarray(given)
    if values.shape != (count,):
        raise TedlearnError(
            f"{count} trees need one {what} each, not an array of shape {values.shape}"
        )
    try:
        distinct, codes = np.unique(values, return_inverse=True)
    except TypeError:
        raise TedlearnError(f"a {what} is missing, or they mix text with numbers") from None
    if (distinct != distinct).any():
        raise TedlearnError(f"a {what} is missing (NaN)")
    return distinct, codes


def most_folds(codes: Longs, groups: Longs | None) -> int:
    """How many folds the largest class, and the groups, can fill."""
    largest = int(np.bincount(codes).max())
    return largest if groups is None else min(largest, len(set(groups)))


def make_folds(codes: Longs, groups: Longs | None, count: int, seed: int) -> list[Fold]:
    """Shuffled folds that balance the classes and keep each group together."""
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # it joins fewer folds
        folds = splitter(count, shuffle=True, random_state=seed).split(codes, codes, groups)
        return [(kept, held) for kept, held in folds if len(held)]


def sample_by_class(codes: Longs, most: int | None, rng: np.random.Generator) -> Longs:
    """At most `most` sorted indices, drawn as evenly from the classes as their sizes allow."""
    if most is None or len(codes) <= most:
        return np.arange(len(codes))
    shuffled = rng.permutation(len(codes))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    turns = np.arange(len(codes)) - np.searchsorted(codes[by_class], codes[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[: max(most, len(set(codes)))]])
