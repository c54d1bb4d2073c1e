"""What every learner offers once it is fitted, and the learner that learns nothing."""

import copy
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.distances.aligning import align_pairs
from tedlearn.distances.alignment import Alignment
from tedlearn.distances.comparison import Measure, Normalize, Variant
from tedlearn.distances.corpus import Corpus, Trees, as_corpus
from tedlearn.distances.driver import Formula, whole_matrix
from tedlearn.distances.matrices import measured_matrix
from tedlearn.distances.matrix_file import FilePath
from tedlearn.distances.search import nearest_under
from tedlearn.distances.workers import Executor, lent_executor
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.records import Recorded
from tedlearn.trees.convert import as_tree


class TreeEstimator(Recorded, BaseEstimator):
    """A scikit-learn estimator whose samples are trees.

    Clones share its `executor`, if it has one. Pickles and model files leave that out.
    """

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | {"executor": None} if "executor" in state else state

    def __sklearn_clone__(self) -> Self:
        twin = BaseEstimator.__sklearn_clone__(copy.copy(self))  # copied without the executor
        return twin.set_params(executor=self.executor) if hasattr(self, "executor") else twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, False
        return tags


class Learner(TransformerMixin, TreeEstimator):
    """Learns `costs_` from `trees_`. Classifiers compare trees through its methods alone."""

    recorded: ClassVar[dict[str, str]] = {"costs": "costs_", "trees": "trees_"}

    costs_: Costs
    trees_: Corpus
    variant: Variant
    normalize: Normalize
    n_jobs: int | None
    executor: Executor | None

    def pairwise(
        self,
        X: Trees,
        Y: Trees | None = None,
        *,
        out: FilePath | None = None,
        overwrite: bool = False,
    ) -> Floats:
        """The learned distance from each tree of `X` to each of `Y`, or of `X` again.

        `out` and `overwrite` are those of `tedlearn.pairwise`.
        """
        return whole_matrix(
            X, Y, *self._distance(), **self._workers(), out=out, overwrite=overwrite
        )

    def nearest(self, queries: Trees, corpus: Trees, k: int = 1) -> tuple[Floats, Longs]:
        """`tedlearn.nearest` under the learned distance."""
        return nearest_under(queries, corpus, k, *self._distance(), **self._workers())

    def align(self, a: Any, b: Any) -> Alignment:
        """The edits behind the learned distance from `a` to `b`. Its cost is not normalised."""
        return align_pairs([as_tree(a)], [as_tree(b)], **self._options())[0]

    def transform(self, X: Trees) -> Floats:
        """The distances to the training trees, for estimators that take precomputed ones."""
        check_is_fitted(self)
        return self.pairwise(X, self.trees_)

    def settled(self) -> Self:
        """An unfitted copy with the options that this fit chose, to refit without choosing."""
        return clone(self)

    def _distance(self) -> tuple[Measure, Formula]:
        """What `pairwise` computes. Workers get this, and not the learner with all its trees."""
        check_is_fitted(self)
        return Measure.of(self.costs_, self.variant, normalize=self.normalize), measured_matrix

    def _workers(self) -> dict[str, Any]:
        executor = lent_executor.get() if self.executor is None else self.executor
        return {"n_jobs": self.n_jobs, "executor": executor}

    def _options(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {
            "costs": self.costs_,
            "variant": self.variant,
            "normalize": self.normalize,
            "n_jobs": self.n_jobs,
        }


class FixedCosts(Learner):
    """Keeps the costs that it is given, unit costs by default.

    >>> FixedCosts().fit(["(a b)", "(a c d)"]).transform(["(a)"])
    array([[1., 2.]])
    """

    def __init__(
        self,
        *,
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = False,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(self, X: Trees, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Remember the trees."""
        self.costs_, self.trees_ = as_costs(self.costs), as_corpus(X)
        return self
