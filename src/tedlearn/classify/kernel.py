"""Support vector machines on the subset tree kernel."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.base import Evidence, two_best, with_tie_breaks
from tedlearn.distances.blocks import row_blocks
from tedlearn.distances.corpus import Corpus, Trees, as_corpus
from tedlearn.distances.tree_kernel import largest_kernel, subset_tree_kernel
from tedlearn.errors import TedlearnError, check_choice, check_positive
from tedlearn.kernels.arrays import Floats
from tedlearn.learning.base import TreeEstimator
from tedlearn.learning.training import TrainingSet

_LARGEST_RAW_KERNEL = 1e6  # libsvm keeps kernels in single precision, beside margins near 1
_MOST_TREES = 20_000  # their matrix takes 3.2 GB


class KernelClassifier(ClassifierMixin, TreeEstimator):
    """A vote of support vector machines on the subset tree kernel, one for each pair of classes.

    Training holds the whole kernel matrix, so it takes up to 20,000 distinct trees.

    Parameters
    ----------
    C : the SVM's penalty on errors.
    decay, match_leaves : as in `subset_tree_kernel`.
    normalize : ``"auto"`` keeps the raw counts, as Emms does, unless one passes a million. They
        grow exponentially with a tree's size.

    Attributes
    ----------
    support_, support_trees_ : the training trees that have a weight, by index and themselves.
    normalize_, classes_ : whether the kernel is normalised, and the classes.

    >>> model = KernelClassifier().fit(["(S (N cats) (V purr))", "(S (N dogs) (V bark))"], [0, 1])
    >>> model.predict(["(S (N foxes) (V bark))"]).tolist()
    [1]
    """

    recorded: ClassVar[dict[str, str]] = {
        "classes": "classes_",
        "normalize": "normalize_",
        "support": "support_",
        "support_trees": "support_trees_",
        "support_classes": "codes_",
        "weights": "weights_",
        "biases": "biases_",
    }

    def __init__(
        self,
        *,
        C: float = 2.0,
        decay: float = 0.4,
        normalize: bool | Literal["auto"] = "auto",
        match_leaves: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.decay = decay
        self.normalize = normalize
        self.match_leaves = match_leaves
        self.n_jobs = n_jobs

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. Nothing is chosen on folds, so `groups` is unused."""
        check_positive("C", self.C)
        check_choice("normalize", self.normalize, ("auto", False, True))
        data = TrainingSet.of(X, y, groups)
        kept, repeats = data.distinct_examples()  # a repeat is one example with a larger penalty
        if len(kept) > _MOST_TREES:
            raise TedlearnError(
                f"the kernel's SVM holds a matrix of all pairs, so it trains on up to "
                f"{_MOST_TREES:,} distinct trees, not {len(kept):,}: take a sample, or use the "
                "default method or nearest neighbours"
            )
        trees, codes = data.trees.take(kept), data.codes[kept]
        largest = largest_kernel(trees, **self._options())
        self.normalize_ = (
            largest > _LARGEST_RAW_KERNEL if self.normalize == "auto" else bool(self.normalize)
        )
        if not self.normalize_ and largest > float(np.finfo(np.float32).max):
            raise TedlearnError("these trees share too many fragments for an SVM: normalize")
        svm = SVC(C=self.C, kernel="precomputed")
        svm.fit(self._kernel(trees, trees), codes, sample_weight=repeats)

        self.classes_, self.codes_ = data.classes, codes[svm.support_]
        self.support_, self.support_trees_ = kept[svm.support_], trees.take(svm.support_)
        # Row r of the weights holds each support tree's weight for its own class against class r.
        count = len(data.classes)
        self.weights_ = np.zeros((count, len(self.support_)))
        self.weights_.T[np.arange(count) != self.codes_[:, None]] = np.abs(svm.dual_coef_.T).ravel()
        biases = np.zeros((count, count))
        biases[np.triu_indices(count, 1)] = -svm.intercept_ if count == 2 else svm.intercept_
        self.biases_ = biases - biases.T
        return self

    def decision_function(self, X: Trees) -> Floats:
        """Each class's votes, plus under half a vote for its lead; one margin for two classes."""
        check_is_fitted(self)
        trees, count = as_corpus(X), len(self.classes_)
        scores = np.empty((len(trees), count))
        for rows, block in row_blocks(self._kernel, trees, self.support_trees_):
            scores[rows] = self._scores(block)
        return scores[:, 1] if count == 2 else scores

    def predict(self, X: Trees) -> NDArray[Any]:
        """Each tree's class."""
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0) * 1]

    def evidence(self, tree: Any) -> Evidence:
        """The support trees that decided between a tree's class and the runner-up."""
        check_is_fitted(self)
        shared = self._kernel(Corpus([tree]), self.support_trees_)
        best, rival = leaders = two_best(self._scores(shared)[0])
        contributions = shared[0] * self._against_each(best).toarray()[rival]
        heard = np.flatnonzero(contributions)
        witnesses = self.support_[heard], self.support_trees_.take(heard), contributions[heard]
        return Evidence.ranked(self.classes_[leaders], *witnesses, float(self.biases_[best, rival]))

    def _kernel(self, X: Corpus, Y: Corpus) -> Floats:
        return subset_tree_kernel(X, Y, normalize=self.normalize_, **self._options())

    def _options(self) -> dict[str, Any]:
        return {"decay": self.decay, "match_leaves": self.match_leaves, "n_jobs": self.n_jobs}

    def _against_each(self, code: int) -> csr_array:
        """The signed weights of the SVMs between one class and each other, as sparse rows."""
        count, everyone = len(self.classes_), np.arange(len(self.codes_))
        own = np.flatnonzero(self.codes_ == code)
        rows = np.concatenate([np.arange(count).repeat(len(own)), self.codes_])
        columns = np.concatenate([np.tile(own, count), everyone])
        weights = np.concatenate([self.weights_[:, own].ravel(), -self.weights_[code]])
        return csr_array((weights, (rows, columns)), shape=self.weights_.shape)

    def _scores(self, shared: Floats) -> Floats:
        """Each class's score, given kernels with the support trees. For two classes, its margin."""
        by_support, scores = shared.T.copy(), []
        for code, biases in enumerate(self.biases_):
            margins = self._against_each(code) @ by_support + biases[:, None]
            votes, lead = np.count_nonzero(margins > 0, axis=0), margins.sum(axis=0)
            scores.append(lead if len(biases) == 2 else with_tie_breaks(votes, lead))
        return np.column_stack(scores)
