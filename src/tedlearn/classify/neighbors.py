"""Classification by the votes of the nearest training trees."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.base import (
    DistanceClassifier,
    Evidence,
    fit_learner,
    steadiest_best,
    two_best,
)
from tedlearn.costs.costs import Costs
from tedlearn.distances.blocks import nearest_by
from tedlearn.distances.comparison import Normalize, Variant
from tedlearn.distances.corpus import Corpus, Trees, as_corpus
from tedlearn.errors import check_choice, check_count
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import Learner
from tedlearn.learning.training import TrainingSet

Votes = Literal["dudani", "equal"]

_CANDIDATES = (1, 3, 5, 7, 10, 15, 20, 30, 50)
_TIE_BREAK = 1e-9


class NeighborsClassifier(DistanceClassifier):
    """k nearest neighbours under a learned or a fixed edit distance.

    Parameters
    ----------
    learner : learns the distance. Without one, `costs`, `variant` and `normalize` fix it.
    n_neighbors : k, or ``"auto"`` to choose it on folds inside the training data.
    votes : ``"dudani"`` weighs a neighbour at distance d by (d_k - d) / (d_k - d_1), after Dudani
        (1976). A tied vote goes to the class with the nearest tree.

    Attributes
    ----------
    learner_, n_neighbors_, classes_ : the fitted learner, the k in use, and the classes.

    >>> model = NeighborsClassifier().fit(["(a b)", "(a c)", "(x y z)"], ["a", "a", "x"])
    >>> model.predict(["(x y)"]).tolist()
    ['x']
    """

    recorded: ClassVar[dict[str, str]] = DistanceClassifier.recorded | {
        "learner": "learner_",
        "trees": "trees_",
        "tree_classes": "codes_",
        "neighbors": "n_neighbors_",
    }

    def __init__(
        self,
        learner: Learner | None = None,
        *,
        n_neighbors: int | Literal["auto"] = "auto",
        votes: Votes = "dudani",
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = False,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.n_neighbors = n_neighbors
        self.votes = votes
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. Inner folds keep each of `groups` together."""
        check_choice("votes", self.votes, ("dudani", "equal"))
        if self.n_neighbors != "auto":
            check_count("n_neighbors", self.n_neighbors)
        data = TrainingSet.of(X, y, groups)
        self.learner_ = fit_learner(self._new_learner(), data)
        k = self._choose_k(data) if self.n_neighbors == "auto" else self.n_neighbors
        self.trees_, self.classes_, self.codes_ = data.trees, data.classes, data.codes
        self.n_neighbors_ = min(int(k), len(data.trees))
        return self

    def kneighbors(self, X: Trees) -> tuple[Floats, Longs]:
        """The distances to each tree's neighbours, and their indices among the training trees."""
        check_is_fitted(self)
        return nearest_by(self.learner_.pairwise, as_corpus(X), self.trees_, self.n_neighbors_)

    def predict_proba(self, X: Trees) -> Floats:
        """Each class's share of the votes or, for a tree with no neighbours, of all the trees."""
        distances, indices = self.kneighbors(X)
        shares = vote_shares(distances, self.codes_[indices], len(self.classes_), self.votes)
        shares[self._is_unrelated(distances[:, 0])] = self._class_shares()
        return shares

    def predict(self, X: Trees) -> NDArray[Any]:
        """Each tree's class."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def evidence(self, tree: Any) -> Evidence:
        """The voters for a tree's class and for the runner-up, and the runner-up's nearest tree."""
        check_is_fitted(self)
        distances = self.learner_.pairwise([tree], self.trees_)[0]
        if self._is_unrelated(distances.min()):
            priors, nobody = self._class_shares(), np.zeros(0, np.int64)
            best, rival = two_best(priors)
            leaders, bias = self.classes_[[best, rival]], float(priors[best] - priors[rival])
            return Evidence.ranked(leaders, nobody, Corpus([]), np.zeros(0), bias)
        order, k = np.argsort(distances, kind="stable"), self.n_neighbors_
        codes, weights = self.codes_[order], np.zeros(len(order))
        weights[:k] = vote_weights(distances[None, order[:k]], self.votes)[0]
        shares = np.bincount(codes, weights)
        best = shares.argmax()
        nearest_rival = np.where(codes == best, -1, shares[codes]).argmax()
        heard = (weights > 0) & np.isin(codes, (best, codes[nearest_rival]))
        heard[nearest_rival] = True
        votes = np.where(codes == best, weights, -weights)[heard]
        indices, leaders = order[heard], self.classes_[[best, codes[nearest_rival]]]
        return Evidence.ranked(leaders, indices, self.trees_.take(indices), votes, 0)

    def _is_unrelated(self, nearest: Floats) -> NDArray[np.bool_]:
        """Whether even the nearest tree shares nothing, so that only their order would choose."""
        return nearest >= getattr(self.learner_, "unrelated", np.inf)

    def _class_shares(self) -> Floats:
        return np.bincount(self.codes_) / len(self.codes_)

    def _choose_k(self, data: TrainingSet) -> int:
        correct = np.zeros(len(_CANDIDATES))
        for fold in data.inner_folds(self.random_state):
            kept, held = map(data.take, fold)
            # Refitted, since a learner's distances flatter the trees that it saw.
            learner = fit_learner(self.learner_.settled(), kept)
            most = min(_CANDIDATES[-1], len(kept.trees))
            distances, indices = nearest_by(learner.pairwise, held.trees, kept.trees, most)
            for place, k in enumerate(_CANDIDATES):
                codes = kept.codes[indices[:, :k]]
                shares = vote_shares(distances[:, :k], codes, len(data.classes), self.votes)
                correct[place] += np.count_nonzero(shares.argmax(axis=1) == held.codes)
        return _CANDIDATES[steadiest_best(correct)]


def vote_weights(distances: Floats, votes: Votes) -> Floats:
    """Each neighbour's share of the vote, given each row's distances in order."""
    weights = np.ones_like(distances)
    if votes == "dudani":
        span = distances[:, -1:] - distances[:, :1]
        np.divide(distances[:, -1:] - distances, span, out=weights, where=span > 0)
    weights *= 1 + _TIE_BREAK * 0.5 ** np.arange(distances.shape[1])
    return weights / weights.sum(axis=1, keepdims=True)


def vote_shares(distances: Floats, codes: Longs, class_count: int, votes: Votes) -> Floats:
    """Each class's share of the vote, given each row's neighbours in order."""
    shares = np.zeros((len(codes), class_count))
    np.add.at(shares, (np.arange(len(codes))[:, None], codes), vote_weights(distances, votes))
    return shares
