"""The subset tree kernel as a distance, for the classifiers that take a learner."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tedlearn.costs.costs import UNIT_COSTS
from tedlearn.distances.alignment import Alignment
from tedlearn.distances.comparison import Measure
from tedlearn.distances.corpus import Corpus, Trees, as_corpus
from tedlearn.distances.driver import Formula
from tedlearn.distances.tree_kernel import subset_tree_kernel
from tedlearn.distances.workers import Executor
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Floats
from tedlearn.learning.base import Learner


class KernelDistance(Learner):
    """One minus the normalised subset tree kernel, in a learner's place. It learns nothing.

    >>> from tedlearn import NeighborsClassifier
    >>> model = NeighborsClassifier(KernelDistance()).fit(["(a (b c))", "(x (y z))"], ["a", "x"])
    >>> model.predict(["(q (y z))"]).tolist()
    ['x']
    """

    unrelated = 1.0  # the distance between trees that share no fragment

    def __init__(
        self,
        *,
        decay: float = 0.4,
        match_leaves: bool = False,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.decay = decay
        self.match_leaves = match_leaves
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(self, X: Trees, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Remember the trees."""
        self.trees_ = as_corpus(X)
        return self

    def align(self, a: Any, b: Any) -> Alignment:
        """Refuse, since no edits lie behind this distance."""
        raise TedlearnError("the subset tree kernel counts shared fragments, so it has no edits")

    def _distance(self) -> tuple[Measure, Formula]:
        formula = partial(_kernel_distances, decay=self.decay, match_leaves=self.match_leaves)
        return Measure(UNIT_COSTS), formula


def _kernel_distances(
    sources: Corpus, targets: Corpus, measure: Measure, threads: int, **options: Any
) -> Floats:
    cosines = subset_tree_kernel(sources, targets, normalize=True, n_jobs=threads, **options)
    return np.subtract(1, cosines, out=cosines)
