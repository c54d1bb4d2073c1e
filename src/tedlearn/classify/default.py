"""The default classifier: a weighted vote of training trees under a learned edit distance."""

from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.base import Evidence, fit_learner, two_best
from tedlearn.classify.electorate import Electorate, remembering
from tedlearn.costs.costs import Costs
from tedlearn.distances.blocks import Pairwise
from tedlearn.distances.comparison import Normalize, Variant
from tedlearn.distances.corpus import Trees, as_corpus
from tedlearn.distances.workers import Executor
from tedlearn.kernels.arrays import Floats
from tedlearn.learning.base import TreeEstimator
from tedlearn.learning.neighborhood import NeighborhoodCosts
from tedlearn.learning.ridge import RIDGES, clearly_lower, fit_gain, log_losses
from tedlearn.learning.training import TrainingSet, sample_by_class

_USUAL_GAIN = 5.0  # times the logarithm of the classes, where no tree can be held out
_FAMILIAR_SHARE = 0.98  # of the held-out trees that were recognised
_NOISY_SHARE = 0.15  # of held-out mistakes, past which the sharp vote must prove itself
_LEAST_FOR_A_RADIUS = 10
_SHORT_OF_STRANGERS = 0.9
_MOST_HELD_OUT = 600


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """Learns edit costs with `NeighborhoodCosts`, and lets the training trees vote.

    A tree's vote falls off with its edit distance from the query, and has a learned weight for or
    against each class (kernel ridge regression). No option needs tuning.

    Parameters
    ----------
    costs, variant, normalize, max_steps : as in `NeighborhoodCosts`.

    Attributes
    ----------
    learner_, classes_ : the fitted learner, and the classes.
    trees_, codes_ : the training trees, and each one's index in `classes_`.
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
        "electorate": "electorate_",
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
        random_state: int = 0,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.max_steps = max_steps
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. Inner folds keep each of `groups` together."""
        data = TrainingSet.of(X, y, groups)
        self.learner_ = fit_learner(NeighborhoodCosts(**self.get_params()), data)
        self.trees_, self.classes_, self.codes_ = data.trees, data.classes, data.codes
        measure = remembering(self.learner_.pairwise, data.trees)
        self.electorate_ = Electorate.of(measure, data, self._calibrate(measure, data))
        return self

    def predict(self, X: Trees) -> NDArray[Any]:
        """Each tree's class."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Trees) -> Floats:
        """Each class's probability, calibrated on held-out training trees."""
        return self.assess(X)[0]

    def unfamiliar(self, X: Trees) -> NDArray[np.bool_]:
        """Whether each tree lies farther from all training trees than held-out ones tend to."""
        return self.assess(X)[1]

    def assess(self, X: Trees) -> tuple[Floats, NDArray[np.bool_]]:
        """Both `predict_proba` and `unfamiliar`, in the time of one."""
        check_is_fitted(self)
        scores, nearest = self.electorate_.poll(self.learner_.pairwise, as_corpus(X))
        return softmax(self.gain_ * scores, axis=1), nearest > self.radius_

    def evidence(self, tree: Any) -> Evidence:
        """The training trees that decided between a tree's class and the runner-up.

        A tree contributes its weight times how much more it resembles this tree than it does the
        other voters. With the bias, the contributions add up to the two classes' log-odds.
        """
        check_is_fitted(self)
        distances = self.learner_.pairwise([tree], self.electorate_.trees)[0]
        voters, votes = self.electorate_.voters_for(self.learner_.pairwise, distances)
        scores = self.gain_ * votes.scores(distances[voters])
        best, rival = leaders = two_best(scores)
        unusual = np.exp(-votes.decay * distances[voters]) - votes.usual_similarities
        contributions = self.gain_ * unusual * (votes.weights[:, best] - votes.weights[:, rival])
        indices = self.electorate_.indices[voters]
        bias = float(scores[best] - scores[rival] - contributions.sum())
        witnesses = indices, self.trees_.take(indices), contributions
        return Evidence.ranked(self.classes_[leaders], *witnesses, bias)

    def _calibrate(self, measure: Pairwise, data: TrainingSet) -> float:
        """Set the gain and the radius, and choose the ridge, by trees that nothing has seen."""
        # The learner held out the first of these folds, and learned from the others.
        folds = islice(data.inner_folds(self.random_state), 1 if self.learner_.steps_ else None)
        rng = np.random.default_rng(self.random_state)
        parts = [
            (data.take(kept), data.take(rng.permutation(held)[:_MOST_HELD_OUT]))
            for kept, held in folds
        ]
        ridge, nearest = RIDGES[0], np.zeros(0)
        self.gain_ = _USUAL_GAIN * float(np.log(len(data.classes)))
        if parts:
            codes = np.concatenate([held.codes for _, held in parts])
            scores, nearest = _rehearse(measure, parts, ridge)
            if np.mean(scores.argmax(axis=1) != codes) > _NOISY_SHARE:
                smoother, _ = _rehearse(measure, parts, RIDGES[1])
                if not clearly_lower(log_losses(scores, codes), log_losses(smoother, codes), 2):
                    ridge, scores = RIDGES[1], smoother
            self.gain_ = fit_gain(scores, codes)
            # Neither a repeat nor a mistake shows how far a new tree lies from its own class.
            nearest = nearest[(nearest > 0) & (scores.argmax(axis=1) == codes)]
        if len(nearest) >= _LEAST_FOR_A_RADIUS:
            self.radius_ = float(np.quantile(nearest, _FAMILIAR_SHARE))
        else:  # Too few examples of a class: stay short of where other classes begin.
            sample = data.take(sample_by_class(data.codes, _MOST_HELD_OUT, rng)[:_MOST_HELD_OUT])
            strangers = sample.codes[:, None] != sample.codes
            apart = np.where(strangers, measure(sample.trees, sample.trees), np.inf).min(axis=1)
            self.radius_ = _SHORT_OF_STRANGERS * float(np.median(apart))
        return ridge


def _rehearse(
    measure: Pairwise, parts: list[tuple[TrainingSet, TrainingSet]], ridge: float
) -> tuple[Floats, Floats]:
    """The scores that each kept part gives its held-out trees, and their nearest distances."""
    polls = [Electorate.of(measure, kept, ridge).poll(measure, held.trees) for kept, held in parts]
    scores, nearest = map(np.concatenate, zip(*polls, strict=True))
    return scores, nearest
