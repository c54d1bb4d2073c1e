"""Good Edit Similarity Learning (Bellet, Bernabeu, Habrard and Sebban, 2016)."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.distances.aligning import align_pairs
from tedlearn.distances.alignment import Alignment
from tedlearn.distances.batches import Alignments
from tedlearn.distances.blocks import row_blocks
from tedlearn.distances.comparison import Measure, Normalize, Variant
from tedlearn.distances.corpus import Corpus, Trees
from tedlearn.distances.driver import Formula
from tedlearn.distances.workers import Executor
from tedlearn.errors import TedlearnError, check_count, check_positive
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning import gesl_choice
from tedlearn.learning.base import Learner
from tedlearn.learning.gesl_distance import script_costs, unit_costs
from tedlearn.learning.gesl_pairs import CountedPairs
from tedlearn.learning.guarantees import Bound, Goodness, margin_violation, theorem_1
from tedlearn.learning.pairs import all_pairs, index_pairs, sample_pairs
from tedlearn.learning.training import TrainingSet
from tedlearn.trees.convert import as_tree

_GAP = 5e-4
_MOST_CHECKS = 2_000


class GESL(Learner):
    """Learns costs C under which K = 2 exp(-e_C) - 1 is a good similarity for linear classifiers.

    e_C prices the *unit-cost* script of two trees by C. It is what `pairwise` and `align` give,
    and it is not the edit distance under `costs_`. `GESL.paper` sets the options as published.

    Parameters
    ----------
    beta, eta : the penalty and the margin, or ``"auto"`` to choose inside the training data.
    pairs_per_tree : how many random partners each tree gets; None for all pairs.
    balanced : let similar pairs and dissimilar pairs weigh the same in total.
    centered : pull C towards scaled unit costs, not towards 0.
    temperature : a linear classifier gets 2 exp(-e_C / temperature) - 1. The paper's is 1.
    normalize : divide e_C by the trees' summed size or, with ``"max"``, by the larger size.
    costs : its node weights and relabelings are kept; its other costs play no part.

    Attributes
    ----------
    costs_, beta_, eta_, b1_, b2_ : the solution, and the options that gave it.
    loss_, objective_ : the training loss, and that plus the penalty.

    >>> gesl = GESL().fit(["(a b)", "(a c)", "(x b)", "(x c)"], list("aaxx"))
    >>> gesl.costs_("b", "c") < gesl.costs_("a", "x")
    True
    """

    recorded: ClassVar[dict[str, str]] = Learner.recorded | {
        **{name: f"{name}_" for name in ("beta", "eta", "b1", "b2", "loss", "objective")},
        "has_bound": "has_bound_",
    }

    def __init__(
        self,
        *,
        beta: float | Literal["auto"] = "auto",
        eta: float | Literal["auto"] = "auto",
        pairs_per_tree: int | None = 40,
        balanced: bool = True,
        centered: bool = True,
        temperature: float = 4.0,
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = False,
        random_state: int = 0,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.beta = beta
        self.eta = eta
        self.pairs_per_tree = pairs_per_tree
        self.balanced = balanced
        self.centered = centered
        self.temperature = temperature
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.executor = executor

    @classmethod
    def paper(cls, **options: Any) -> Self:
        """The published program: all pairs, unweighted, and a penalty on the size of C."""
        published = cls(pairs_per_tree=None, balanced=False, centered=False, temperature=1.0)
        return published.set_params(**options)

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. Inner folds keep each of `groups` together."""
        data, seed = TrainingSet.of(X, y, groups), self.random_state
        if self.pairs_per_tree is None:
            indices = all_pairs(len(data.trees))
        else:
            check_count("pairs_per_tree", self.pairs_per_tree)
            indices = sample_pairs(data.codes, self.pairs_per_tree, np.random.default_rng(seed))

        def align(pairs: Longs) -> Alignments:
            return self._scripts(data.trees, data.trees, pairs)

        self._solve(
            data.trees,
            indices,
            np.equal(*data.codes[indices.T]),
            lambda pairs: gesl_choice.class_trials(
                pairs, indices, data, align, self.to_similarity, seed
            ),
        )
        departures = self.pairs_per_tree, self.balanced, self.centered, self.normalize
        self.has_bound_ = not any(departures) and self.costs_.weights is None
        return self

    def fit_pairs(self, similar: Sequence[Any], dissimilar: Sequence[Any]) -> Self:
        """Learn from ``(a, b)`` pairs of trees that should be close, and pairs that should not."""
        given = [*similar, *dissimilar]
        if not 0 < len(similar) < len(given):
            raise TedlearnError("GESL needs (a, b) pairs of trees, both similar and dissimilar")
        self._solve(
            *index_pairs(given),
            np.arange(len(given)) < len(similar),
            lambda pairs: gesl_choice.pair_trials(pairs, self.random_state),
        )
        self.has_bound_ = False
        return self

    def align(self, a: Any, b: Any) -> Alignment:
        """The unit-cost script from `a` to `b`, priced by the learned costs."""
        check_is_fitted(self)
        scripts = self._scripts([as_tree(a)], [as_tree(b)], None)
        return replace(scripts[0], cost=float(scripts.reprice(self.costs_)[0]), costs=self.costs_)

    def to_similarity(self, edit_costs: Floats) -> Floats:
        """What a linear classifier gets in place of e_C."""
        return _k(edit_costs / self.temperature)

    def similarity(self, X: Trees, Y: Trees | None = None) -> Floats:
        """K_C between trees, from -1 to 1."""
        return _k(self.pairwise(X, Y))

    def goodness(
        self,
        X: Trees,
        y: ArrayLike,
        *,
        gamma: float | None = None,
        reasonable: ArrayLike | None = None,
    ) -> Goodness:
        """How good the similarity is on labelled trees.

        `gamma` defaults to the margin that eta stands for, and `reasonable` to every index.
        """
        check_is_fitted(self)
        gamma = math.tanh(self.eta_ / 2) if gamma is None else gamma
        data = points = TrainingSet.of(X, y, None)
        if reasonable is not None:
            points = data.take(np.arange(len(data.codes))[np.asarray(reasonable)])
        violation = sum(
            margin_violation(block, data.codes[rows, None] == points.codes, gamma)
            for rows, block in row_blocks(self.similarity, data.trees, points.trees)
        )
        epsilon = violation / (len(data.codes) * len(points.codes))
        return Goodness(epsilon, gamma, len(points.codes) / len(data.codes))

    def bound(self, *, delta: float = 0.05) -> Bound:
        """Theorem 1's bound on the true loss, which says so when it is vacuous."""
        check_is_fitted(self)
        if not self.has_bound_:
            raise TedlearnError("Theorem 1 holds for the published program: use GESL.paper().fit")
        sample = {"trees": len(self.trees_), "largest": int(self.trees_.sizes.max())}
        return theorem_1(self.loss_, **sample, beta=self.beta_, eta=self.eta_, delta=delta)

    def settled(self) -> Self:
        """An unfitted copy with the beta and eta that this fit chose."""
        return super().settled().set_params(beta=self.beta_, eta=self.eta_)

    def _distance(self) -> tuple[Measure, Formula]:
        return super()._distance()[0], script_costs

    def _scripts(self, sources: Trees, targets: Trees, pairs: Longs | None) -> Alignments:
        options: dict[str, Any] = {"variant": self.variant, "normalize": self.normalize}
        unit = unit_costs(as_costs(self.costs))
        return align_pairs(sources, targets, pairs=pairs, costs=unit, **options, n_jobs=self.n_jobs)

    def _solve(
        self,
        trees: Corpus,
        indices: Longs,
        similar: NDArray[np.bool_],
        trials: Callable[[CountedPairs], Iterable[gesl_choice.Trial]],
    ) -> None:
        check_positive("temperature", self.temperature)
        for name, value in [("beta", self.beta), ("eta", self.eta)]:
            if value != "auto" and (name, value) != ("eta", 0):
                check_positive(name, value)
        scripts, unit = self._scripts(trees, trees, indices), unit_costs(as_costs(self.costs))
        pairs = CountedPairs(scripts, similar, unit, balanced=self.balanced, centered=self.centered)
        beta, eta = gesl_choice.choose(pairs, list(pairs.grid(self.beta, self.eta)), trials(pairs))
        found = pairs.program().solve(beta, eta, gap=_GAP, most_checks=_MOST_CHECKS)
        if found.gap > _GAP:
            message = f"GESL stopped up to {found.gap:.2%} above its optimum: try a larger beta"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.costs_, self.trees_ = pairs.as_costs(found.costs), trees
        self.beta_, self.eta_, self.b1_, self.b2_ = beta, eta, found.b2 + eta, found.b2
        self.loss_, self.objective_ = float(found.loss), float(found.objective)


def _k(edit_costs: Floats) -> Floats:
    return 2 * np.exp(-edit_costs) - 1
