"""Cross-validation of several classifiers on the same folds."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from tedlearn.errors import TedlearnError, check_count
from tedlearn.kernels.arrays import Floats
from tedlearn.learning.training import Fold, checked_classes, checked_groups, make_folds, most_folds
from tedlearn.progress import progress

DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Score:
    """One classifier's results. `tested` indexes the samples, and `predicted` follows it."""

    accuracies: Floats  # one a fold
    tested: NDArray[np.int64]
    predicted: NDArray[Any]
    fit_seconds: float  # over all folds
    predict_seconds: float

    @property
    def mean(self) -> float:
        """The mean of the folds' accuracies."""
        return float(self.accuracies.mean())

    @property
    def spread(self) -> float:
        """The standard deviation of the folds' accuracies, and 0 for one fold."""
        return float(self.accuracies.std(ddof=1)) if len(self.accuracies) > 1 else 0.0


def stratified_folds(
    y: ArrayLike, groups: ArrayLike | None = None, *, count: int | None = None, seed: int = 0
) -> list[Fold]:
    """Shuffled (train, test) indices that balance the classes and keep each group together.

    There are five folds by default, or as many as the data can fill if that is fewer.
    """
    _, codes = checked_classes(y, np.size(y))
    grouping = checked_groups(groups, len(codes))
    most = most_folds(codes, grouping)
    count = max(2, min(DEFAULT_FOLDS, most)) if count is None else count
    check_count("the number of folds", count, least=2)
    if count > most:
        grouped = grouping is not None and most == len(set(grouping))
        limit = f"there are only {most} groups" if grouped else f"no class has over {most} trees"
        raise TedlearnError(f"cannot make {count} folds: {limit}")
    return make_folds(codes, grouping, count, seed)


def evaluate(
    classifiers: Mapping[str, Any],
    X: Iterable[Any],
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    folds: int | Iterable[Fold] | None = None,
    seed: int = 0,
) -> dict[str, Score]:
    """Train and test each classifier on the same folds: a number of them, or given indices.

    >>> from tedlearn import NeighborsClassifier
    >>> trees = ["(a b)", "(a c)", "(x y z)", "(x z z)"]
    >>> evaluate({"knn": NeighborsClassifier()}, trees, list("aaxx"), folds=2)["knn"].mean
    1.0
    """
    samples, y = list(X), np.asarray(y)
    checked_classes(y, len(samples))
    if not isinstance(folds, Iterable):
        folds = stratified_folds(y, groups, count=folds, seed=seed)
    folds = list(folds)
    scores = {}
    with progress("Cross-validating", len(classifiers) * len(folds)) as advance:
        for name, classifier in classifiers.items():
            predictions, seconds = [], np.zeros(2)
            grouped = groups is not None and has_fit_parameter(classifier, "groups")
            for train, test in folds:
                extra = {"groups": np.asarray(groups)[train]} if grouped else {}
                began = time.perf_counter()
                model = clone(classifier).fit([samples[i] for i in train], y[train], **extra)
                fitted = time.perf_counter()
                predictions.append(model.predict([samples[i] for i in test]))
                seconds += fitted - began, time.perf_counter() - fitted
                advance(1)
            tests = [test for _, test in folds]
            hits = [
                np.mean(y[test] == found) for test, found in zip(tests, predictions, strict=True)
            ]
            tested, predicted = np.concatenate(tests), np.concatenate(predictions)
            scores[name] = Score(np.array(hits), tested, predicted, *seconds.tolist())
    return scores
