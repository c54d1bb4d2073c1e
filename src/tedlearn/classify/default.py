"""The default classifier: a weighted vote of training trees under a learned edit distance."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.base import fit_learner
from tedlearn.classify.kernel import Evidence
from tedlearn.costs.costs import Costs
from tedlearn.distances.comparison import Normalize, Variant
from tedlearn.distances.corpus import Trees, as_corpus
from tedlearn.distances.search import row_blocks
from tedlearn.errors import TedlearnError, check_count
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import TreeEstimator
from tedlearn.learning.neighborhood import NeighborhoodCosts
from tedlearn.learning.ridge import Votes, fit_gain, fit_votes
from tedlearn.learning.training import TrainingSet, sample_by_class

_USUAL_GAIN = 6.0  # where there are too few trees to hold any out
_FAMILIAR_SHARE = 0.98  # of held-out trees


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """Learns edit costs with `NeighborhoodCosts`, and lets the training trees vote.

    A tree's vote falls off with its edit distance from the query, and has a learned weight for or
    against each class (kernel ridge regression). No option needs tuning.

    Parameters
    ----------
    costs, variant, normalize, max_steps : as in `NeighborhoodCosts`.
    max_landmarks : how many training trees may vote. With more than that, the rest still teach.

    Attributes
    ----------
    learner_, classes_ : the fitted learner, and the classes.
    trees_, codes_ : the training trees, and each one's index in `classes_`.
    landmarks_ : the indices of the training trees that vote.
    radius_ : the distance beyond which a query resembles no training tree.

    >>> model = TreeClassifier().fit(["(a b)", "(a c)", "(x y z)", "(x z z)"], list("aaxx"))
    >>> model.predict(["(x y)"]).tolist(), model.unfamiliar(["(x z y)", "(p q r s)"]).tolist()
    (['x'], [False, True])
    """

    recorded: ClassVar[dict[str, str]] = {
        "classes": "classes_",
        "learner": "learner_",
        "trees": "trees_",
        "tree_classes": "codes_",
        "landmarks": "landmarks_",
        "landmark_trees": "landmark_trees_",
        "votes": "votes_",
        "usual_similarities": "usual_similarities_",
        "gain": "gain_",
        "radius": "radius_",
    }

    def __init__(
        self,
        *,
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = True,
        max_steps: int = 120,
        max_landmarks: int = 4000,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.max_steps = max_steps
        self.max_landmarks = max_landmarks
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. Inner folds keep each of `groups` together."""
        check_count("max_landmarks", self.max_landmarks, least=2)
        data, options = TrainingSet.of(X, y, groups), self.get_params()
        if len(data.classes) > options.pop("max_landmarks"):
            raise TedlearnError(
                f"{len(data.classes):,} classes are more than max_landmarks "
                f"({self.max_landmarks:,}): raise it, or use NeighborsClassifier"
            )
        self.learner_ = fit_learner(NeighborhoodCosts(**options), data)
        self.trees_, self.classes_, self.codes_ = data.trees, data.classes, data.codes
        rng = np.random.default_rng(self.random_state)
        if len(data.trees) <= self.max_landmarks:
            self.landmarks_, self.landmark_trees_ = np.arange(len(data.trees)), data.trees
            among = self.learner_.pairwise(data.trees)
            self._calibrate(data, self.landmarks_, among)
            votes = fit_votes(among, data.codes, len(data.classes))
        else:
            sample = np.sort(rng.permutation(len(data.trees))[: self.max_landmarks])
            trees = data.trees.take(sample)
            among = self.learner_.pairwise(trees)
            self._calibrate(data, sample, among)
            rough = fit_votes(among, data.codes[sample], len(data.classes))
            misses = np.empty(len(data.trees))
            for rows, block in row_blocks(self.learner_.pairwise, data.trees, trees):
                wanted = data.codes[rows, None] == np.arange(len(data.classes))
                misses[rows] = ((rough.scores(block) - wanted) ** 2).sum(axis=1)
            misses[sample] *= 4
            misses[sample_by_class(data.codes, self.max_landmarks // 4, rng)] = np.inf
            order = np.argsort(-misses, kind="stable")
            firsts = np.sort(np.unique(data.trees.copies[order], return_index=True)[1])
            self.landmarks_ = np.sort(order[firsts[: self.max_landmarks]])
            self.landmark_trees_ = data.trees.take(self.landmarks_)
            among = self.learner_.pairwise(self.landmark_trees_)
            votes = fit_votes(among, data.codes, len(data.classes), self._blocks(data.trees))
        self.votes_ = list(votes)
        self.usual_similarities_ = np.exp(-votes.decay * among).mean(axis=0)
        return self

    def predict(self, X: Trees) -> NDArray[Any]:
        """Each tree's class."""
        winners = self._scores(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Trees) -> Floats:
        """Each class's probability, calibrated on held-out training trees."""
        return softmax(self._scores(X) * self.gain_, axis=1)

    def unfamiliar(self, X: Trees) -> NDArray[np.bool_]:
        """Whether each tree lies farther from all training trees than held-out ones tend to."""
        check_is_fitted(self)
        blocks = row_blocks(self.learner_.pairwise, as_corpus(X), self.trees_)
        return np.concatenate([block.min(axis=1) > self.radius_ for _, block in blocks])

    def evidence(self, tree: Any) -> Evidence:
        """The training trees that decided between a tree's class and the runner-up.

        A tree contributes its weight times how much more it resembles this tree than others.
        """
        check_is_fitted(self)
        votes, distances = Votes(*self.votes_), self.learner_.pairwise([tree], self.landmark_trees_)
        scores = votes.scores(distances)[0]
        best, rival = np.argsort(-scores, kind="stable")[:2]
        unusual = np.exp(-votes.decay * distances[0]) - self.usual_similarities_
        contributions = self.gain_ * unusual * (votes.weights[:, best] - votes.weights[:, rival])
        order = np.argsort(-contributions, kind="stable")
        bias = self.gain_ * (scores[best] - scores[rival]) - contributions.sum()
        return Evidence(
            self.classes_[best],
            self.classes_[rival],
            self.landmarks_[order],
            self.landmark_trees_.take(order),
            contributions[order],
            float(bias),
        )

    def _blocks(self, X: Trees) -> Iterator[tuple[slice, Floats]]:
        check_is_fitted(self)
        return row_blocks(self.learner_.pairwise, as_corpus(X), self.landmark_trees_)

    def _scores(self, X: Trees) -> Floats:
        return np.concatenate([Votes(*self.votes_).scores(block) for _, block in self._blocks(X)])

    def _calibrate(self, data: TrainingSet, sample: Longs, among: Floats) -> None:
        """Set the gain and the radius by trees that neither the costs nor the votes have seen."""
        folds = [self.learner_.held_out_]
        if not self.learner_.steps_:
            folds = [held for _, held in data.inner_folds(self.random_state)]
        scores, truths, nearest, codes = [], [], [], data.codes[sample]
        for fold in folds:
            held = np.isin(sample, fold)
            if held.any() and not held.all():
                votes = fit_votes(among[np.ix_(~held, ~held)], codes[~held], len(data.classes))
                distances = among[np.ix_(held, ~held)]
                scores.append(votes.scores(distances))
                truths.append(codes[held])
                nearest.append(distances.min(axis=1))
        if scores:
            self.gain_ = fit_gain(np.concatenate(scores), np.concatenate(truths))
            self.radius_ = float(np.quantile(np.concatenate(nearest), _FAMILIAR_SHARE))
        else:
            self.gain_, self.radius_ = _USUAL_GAIN, float(among.mean())
