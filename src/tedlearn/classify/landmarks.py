"""The sparse linear classifier of Bellet et al. (2016), on similarities to reasonable points."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.base import (
    DistanceClassifier,
    Evidence,
    fit_learner,
    steadiest_best,
    two_best,
    with_tie_breaks,
)
from tedlearn.classify.sparse_svm import solve_path
from tedlearn.costs.costs import Costs
from tedlearn.distances.comparison import Normalize, Variant
from tedlearn.distances.corpus import Corpus, Trees, as_corpus
from tedlearn.distances.tasks import thread_count
from tedlearn.errors import check_count, check_positive
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import Learner
from tedlearn.learning.training import TrainingSet, sample_by_class
from tedlearn.progress import progress

_PENALTIES = (3.0, 1.0, 0.3, 0.1, 0.03, 0.01)


@dataclass
class Separators:
    """Linear classifiers that share a learner, one for each of some pairs of classes."""

    learner: Learner
    span: float  # the largest training distance
    indices: Longs  # of the reasonable points among the training trees
    points: Corpus
    codes: Longs  # the points' classes
    class_pairs: Longs
    weights: Floats  # 1 by pair of classes by point; positive favours the second class

    def similarities(self, trees: Corpus) -> Floats:
        """Each tree's similarity to each reasonable point."""
        return _similarities(self.learner, self.learner.pairwise(trees, self.points), self.span)

    def to_record(self) -> dict[str, Any]:
        """The fields of a model file."""
        return vars(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Undo `to_record`."""
        return cls(**record)


class _Task(NamedTuple):
    """The training trees of some classes, compared by a learner that was fitted on them."""

    learner: Learner
    span: float
    members: Longs  # indices among all training trees
    codes: Longs
    landmarks: Longs  # indices among the members
    similarities: Floats  # by member and landmark


class LandmarkClassifier(DistanceClassifier):
    """A vote of sparse linear classifiers, one for each pair of classes.

    Each weighs a tree's similarities to some training trees, the landmarks. The penalty leaves
    few weights, and new trees are compared with those *reasonable points* alone.

    Parameters
    ----------
    learner : learns the distance. Without one, `costs`, `variant` and `normalize` fix it.
    penalty : the paper's lambda, or ``"auto"`` to choose it on folds inside the training data.
    per_class_pair : fit a learner for each pair of classes, instead of one for all.
    max_landmarks : how many training trees are candidates, drawn evenly by class; None for all.

    Attributes
    ----------
    reasonable_points_ : the indices of the training trees that have a weight.
    learner_, penalty_, classes_ : the fitted learner, the lambda in use, and the classes.

    >>> model = LandmarkClassifier().fit(["(a b)", "(a c)", "(x y z)", "(x z z)"], list("aaxx"))
    >>> model.predict(["(x y)"]).tolist()
    ['x']
    """

    recorded: ClassVar[dict[str, str]] = DistanceClassifier.recorded | {
        "separators": "separators_",
        "penalty": "penalty_",
    }

    def __init__(
        self,
        learner: Learner | None = None,
        *,
        penalty: float | Literal["auto"] = "auto",
        per_class_pair: bool = False,
        max_landmarks: int | None = 1000,
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = False,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.penalty = penalty
        self.per_class_pair = per_class_pair
        self.max_landmarks = max_landmarks
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. Inner folds keep each of `groups` together."""
        if self.penalty != "auto":
            check_positive("penalty", self.penalty)
        if self.max_landmarks is not None:
            check_count("max_landmarks", self.max_landmarks)
        data = TrainingSet.of(X, y, groups)
        everyone = tuple(range(len(data.classes)))
        scopes = list(combinations(everyone, 2)) if self.per_class_pair else [everyone]
        tasks = [self._task(data, scope) for scope in scopes]
        penalty = self._choose_penalty(data, tasks) if self.penalty == "auto" else self.penalty
        path = [*(larger for larger in _PENALTIES if larger > penalty), penalty]
        self.separators_ = [self._separate(data, task, path) for task in tasks]
        self.classes_, self.penalty_ = data.classes, float(penalty)
        return self

    @property
    def learner_(self) -> Learner:
        """The fitted learner, if one serves all classes."""
        if len(self.separators_) > 1:
            raise AttributeError("each pair of classes has its own learner: see `separators_`")
        return self.separators_[0].learner

    @property
    def reasonable_points_(self) -> Longs:
        """The indices of the training trees that new trees are compared with."""
        return np.unique(np.concatenate([each.indices for each in self.separators_]))

    def decision_function(self, X: Trees) -> Floats:
        """Each class's votes, plus a fraction for its margins; one score for two classes."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Trees) -> NDArray[Any]:
        """Each tree's class."""
        winners = self._scores(X).argmax(axis=1)
        return self.classes_[winners]

    def evidence(self, tree: Any) -> Evidence:
        """The reasonable points that decided between a tree's class and the runner-up."""
        leaders = two_best(self._scores([tree])[0])
        each, weights = self.separator(*leaders)
        # Counted from the least similarity, so that being far from a point is no argument.
        contributions = weights * (each.similarities(Corpus([tree]))[0] + 1)
        heard = np.flatnonzero(weights)
        witnesses = each.indices[heard], each.points.take(heard), contributions[heard]
        return Evidence.ranked(self.classes_[leaders], *witnesses, -float(weights.sum()))

    def separator(self, first: int, second: int) -> tuple[Separators, Floats]:
        """What tells two classes apart, by their indices, and its weights in the first's favour."""
        return next(
            (each, each.weights[0, place] * np.sign(first - second))
            for each in self.separators_
            for place in np.flatnonzero(np.isin(each.class_pairs, (first, second)).all(axis=1))
        )

    def _scores(self, X: Trees) -> Floats:
        check_is_fitted(self)
        trees = as_corpus(X)
        margins = [each.weights[0] @ each.similarities(trees).T for each in self.separators_]
        pairs = [each.class_pairs for each in self.separators_]
        return _vote(np.concatenate(pairs), np.concatenate(margins), len(self.classes_))

    def _task(self, data: TrainingSet, scope: tuple[int, ...]) -> _Task:
        members = np.flatnonzero(np.isin(data.codes, scope))
        part, rng = data.take(members), np.random.default_rng(self.random_state)
        learner = fit_learner(self._new_learner(), part)
        landmarks = sample_by_class(part.codes, self.max_landmarks, rng)
        distances = learner.pairwise(part.trees, part.trees.take(landmarks))
        span = float(distances.max()) or 1.0
        similarities = _similarities(learner, distances, span)
        return _Task(learner, span, members, part.codes, landmarks, similarities)

    def _choose_penalty(self, data: TrainingSet, tasks: list[_Task]) -> float:
        """The folds share one matrix: refitting the learner would take most of the time."""
        correct = np.zeros(len(_PENALTIES))
        for fold, _ in data.inner_folds(self.random_state):
            for task in tasks:
                kept = np.isin(task.members, fold)
                if kept.all() or len(set(task.codes[kept])) < 2:
                    continue
                pairs, weights = self._solve(task, kept, _PENALTIES)
                for place, margins in enumerate(weights @ task.similarities[~kept].T):
                    winners = _vote(pairs, margins, len(data.classes)).argmax(axis=1)
                    correct[place] += np.count_nonzero(winners == task.codes[~kept])
        return _PENALTIES[steadiest_best(correct) if correct.any() else -1]

    def _separate(self, data: TrainingSet, task: _Task, path: Sequence[float]) -> Separators:
        pairs, weights = self._solve(task, np.ones(len(task.codes), np.bool_), path)
        used = weights[-1].any(axis=0)
        points = data.take(indices := task.members[task.landmarks[used]])
        weights = weights[-1:, :, used]
        return Separators(
            task.learner, task.span, indices, points.trees, points.codes, pairs, weights
        )

    def _solve(
        self, task: _Task, kept: NDArray[np.bool_], penalties: Sequence[float]
    ) -> tuple[Longs, Floats]:
        """The kept trees' pairs of classes, and equation 2's weights by penalty, pair and point."""

        def solve(pair: tuple[int, int]) -> Floats:
            rows = kept & np.isin(task.codes, pair)
            columns, signs = rows[task.landmarks], np.where(task.codes[rows] == pair[1], 1.0, -1.0)
            weights = np.zeros((len(penalties), len(columns)))
            block = task.similarities[np.ix_(rows, columns)]
            weights[:, columns] = solve_path(block, signs, penalties)
            return weights

        pairs = list(combinations(np.unique(task.codes[kept]).tolist(), 2))
        return np.array(pairs), np.stack(_map(solve, pairs, self.n_jobs), axis=1)


def _similarities(learner: Learner, distances: Floats, span: float) -> Floats:
    """The learner's own similarity, or else the distances scaled to [-1, 1]."""
    if hasattr(learner, "to_similarity"):
        return learner.to_similarity(distances)
    return np.maximum(1 - 2 * distances / span, -1)


def _vote(class_pairs: Longs, margins: Floats, class_count: int) -> Floats:
    """Each tree's score for each class, given the margins by pair of classes and tree."""
    votes, leads = np.zeros((2, margins.shape[1], class_count))
    for (first, second), margin in zip(class_pairs, margins, strict=True):
        votes[:, first] += margin < 0
        votes[:, second] += margin > 0
        leads[:, first] -= margin
        leads[:, second] += margin
    return with_tie_breaks(votes, leads)


def _map(solve: Callable[[Any], Floats], pairs: list[Any], n_jobs: int | None) -> list[Floats]:
    pool, solved = ThreadPoolExecutor(thread_count(n_jobs)), []
    try:
        with progress("Fitting linear classifiers", len(pairs)) as advance:
            for weights in pool.map(solve, pairs):
                solved.append(weights)
                advance(1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return solved
