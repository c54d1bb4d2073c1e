"""What the classifiers share."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, clone

from tedlearn.costs.costs import Costs
from tedlearn.distances.comparison import Normalize, Variant
from tedlearn.distances.corpus import Corpus
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import FixedCosts, Learner, TreeEstimator
from tedlearn.learning.training import TrainingSet


class Evidence(NamedTuple):
    """Why `label` beat `rival`, the runner-up: their margin is `bias` plus the `contributions`."""

    label: Any
    rival: Any
    indices: Longs  # among the training trees, from most in favour to most against
    trees: Corpus
    contributions: Floats
    bias: float

    @classmethod
    def ranked(
        cls, leaders: Any, indices: Longs, trees: Corpus, contributions: Floats, bias: float
    ) -> "Evidence":
        """Put in order the trees that count, given the label and the rival as `leaders`."""
        order = np.argsort(-contributions, kind="stable")
        label, rival = leaders
        return cls(label, rival, indices[order], trees.take(order), contributions[order], bias)


class DistanceClassifier(ClassifierMixin, TreeEstimator):
    """A classifier on a learner's distances or, without a learner, on fixed costs."""

    recorded: ClassVar[dict[str, str]] = {"classes": "classes_"}

    classes_: NDArray[Any]
    learner: Learner | None
    costs: Costs | None
    variant: Variant
    normalize: Normalize
    random_state: int
    n_jobs: int | None

    def _new_learner(self) -> Learner:
        if self.learner is None:
            return FixedCosts(
                costs=self.costs, variant=self.variant, normalize=self.normalize, n_jobs=self.n_jobs
            )
        if not isinstance(self.learner, Learner):
            raise TedlearnError(
                f"learner must be one such as tedlearn.EditEM(), not {self.learner!r}; "
                "give fixed costs as costs="
            )
        if (self.costs, self.variant, self.normalize) != (None, "tai", False):
            raise TedlearnError("with a learner, give `costs`, `variant` and `normalize` to it")
        learner = clone(self.learner)
        return learner if self.n_jobs is None else learner.set_params(n_jobs=self.n_jobs)


def fit_learner(learner: Learner, data: TrainingSet) -> Learner:
    """Fit a learner on checked data."""
    return learner.fit(data.trees, data.codes, groups=data.groups)


def two_best(scores: Floats) -> Longs:
    """The indices of the best class and of the runner-up. The earlier wins a tie."""
    return np.argsort(-scores, kind="stable")[:2]


def with_tie_breaks(votes: Any, leads: Floats) -> Floats:
    """Each class's votes, plus under half a vote for the sum of its margins."""
    return votes + leads / (3 * (1 + np.abs(leads)))


def steadiest_best(scores: Sequence[float] | NDArray[Any]) -> int:
    """The best place on a grid, counting its neighbours too so that one lucky score cannot win."""
    return int(np.convolve(np.pad(scores, 1, mode="edge"), [1, 3, 1], mode="valid").argmax())
