"""Expectation-maximisation of edit probabilities (Emms)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.distances.aligning import align_pairs, expect_pairs
from tedlearn.distances.comparison import Comparison, Measure, Normalize, Paths, Variant
from tedlearn.distances.corpus import Corpus, Trees
from tedlearn.distances.driver import Formula
from tedlearn.distances.routes import pair_distances
from tedlearn.distances.tasks import split, thread_count
from tedlearn.distances.verbs import pairwise
from tedlearn.distances.workers import Executor
from tedlearn.errors import TedlearnError, check_count, check_positive
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import Learner
from tedlearn.learning.pairs import index_pairs, nearest_same_class
from tedlearn.learning.training import TrainingSet
from tedlearn.progress import progress
from tedlearn.trees.tree import relabeled

_LEAST_PROBABILITY = 2.0**-64  # stands for 0, since costs are finite
_NEGLIGIBLE = 1e-9  # of an edit's smoothed probability: not worth an entry in the table
_NODE_PAIRS_AT_ONCE = 1 << 20


class EditProbabilities(NamedTuple):
    """A distribution over edits. Row and column 0 of `learned` are the empty symbol."""

    labels: list[str]
    learned: csr_array
    diagonal_odds: float

    def to_costs(self, smoothing: float, *, zero_diagonal: bool = False, **others: Any) -> Costs:
        """-log2 of the probabilities, after mixing in a share `smoothing` of the starting table."""
        count, entries = len(self.labels), self.learned.tocoo()
        if not entries.nnz:
            smoothing = 1.0
        unequal = smoothing / (count * self.diagonal_odds + count * (count + 1))
        equal = unequal * self.diagonal_odds
        rows, columns = entries.coords
        start = np.maximum(np.where(rows == columns, equal, unequal), _LEAST_PROBABILITY)
        learned = (1 - smoothing) * entries.data
        listed = (learned > _NEGLIGIBLE * start) & ((rows != columns) | (not zero_diagonal))
        bits = _bits((learned + start)[listed])
        other, keep = _bits(np.array([unequal, equal]))
        return Costs.from_matrix(
            self.labels,
            csr_array((bits, (rows[listed], columns[listed])), shape=entries.shape),
            insert=other,
            delete=other,
            substitute=other,
            keep=0.0 if zero_diagonal else keep,
            **others,
        )


class EditEM(Learner):
    """Learns how probable each edit is between similar trees. Its cost is -log2 of that.

    After Emms, "Trainable Tree Distance and an application to Question Categorisation".

    Parameters
    ----------
    paths : ``"best"`` counts each pair's best script, as the paper does. ``"all"`` counts every
        script by its probability, which is exact EM.
    smoothing : the starting table's share of the result: 1 - lambda in the paper.
    zero_diagonal : make keeping a label free, and measure by the best script. If False, the costs
        stay probabilities, and the distance is the stochastic one that `paths` names.
    weigh_scripts : weigh each best script by its share of its pair's all-paths sum, as the paper
        does. That favours small trees: among large ones, a few pairs take all the weight.
    diagonal_odds : the paper's d, how much likelier keeping a label starts than any other edit.
    max_iter, tol : stop after so many rounds, or once the loss falls by less than this share.
    costs : choose the training pairs, and lend their relabelings to the result. So do their node
        weights, if the diagonal is zeroed.

    Attributes
    ----------
    costs_ : the learned table, which is sparse. ``costs_.cheapest()`` lists its cheapest edits.
    probabilities_ : the table before smoothing, which model files leave out. Its `to_costs` tries
        another smoothing without a new fit.
    losses_ : the mean distance of the training pairs in bits, before each round.

    >>> learner = EditEM().fit_pairs([("(NP a cat)", "(NP the cat)")])
    >>> learner.costs_.cheapest(1).substitutions[0][:2]
    ('a', 'the')
    """

    recorded: ClassVar[dict[str, str]] = Learner.recorded | {"losses": "losses_"}

    def __init__(
        self,
        *,
        paths: Paths = "best",
        smoothing: float = 0.01,
        zero_diagonal: bool = True,
        weigh_scripts: bool = False,
        diagonal_odds: float = 3.0,
        max_iter: int = 10,
        tol: float = 1e-3,
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = False,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.paths = paths
        self.smoothing = smoothing
        self.zero_diagonal = zero_diagonal
        self.weigh_scripts = weigh_scripts
        self.diagonal_odds = diagonal_odds
        self.max_iter = max_iter
        self.tol = tol
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from each tree and its nearest in the same class, from another of `groups`."""
        self._check_options()
        data = TrainingSet.of(X, y, groups)
        measure = partial(
            pairwise,
            costs=self.costs,
            variant=self.variant,
            normalize=self.normalize,
            **self._workers(),
        )
        return self._fit(data.trees, nearest_same_class(data, measure))

    def fit_pairs(self, similar: Iterable[tuple[Any, Any]]) -> Self:
        """Learn from (a, b) pairs of trees that should be close, editing a into b."""
        self._check_options()
        return self._fit(*index_pairs(similar))

    def _distance(self) -> tuple[Measure, Formula]:
        measure, formula = super()._distance()
        return replace(measure, paths="best" if self.zero_diagonal else self.paths), formula

    def _check_options(self) -> None:
        Measure.of(self.costs, self.variant, self.paths, self.normalize)
        check_positive("diagonal_odds", self.diagonal_odds)
        check_count("max_iter", self.max_iter, least=0)
        for name, share in [("smoothing", self.smoothing), ("tol", self.tol)]:
            if not (isinstance(share, Real) and 0 <= float(share) <= 1):
                raise TedlearnError(f"{name} must be a number from 0 to 1, not {share!r}")

    def _fit(self, trees: Corpus, pairs: Longs) -> Self:
        given = as_costs(self.costs)
        labels = _alphabet(trees, given)
        table = EditProbabilities(labels, csr_array((len(labels) + 1,) * 2), self.diagonal_odds)
        losses: list[float] = []
        with progress("Estimating edit probabilities", self.max_iter) as advance:
            for _ in range(self.max_iter if len(pairs) else 0):
                costs = table.to_costs(0.0, relabelings=given.relabelings)
                counts, loss = self._count_edits(trees, pairs, costs)
                table = table._replace(learned=counts / counts.sum())
                losses.append(loss)
                if len(losses) > 1 and abs(losses[-2] - loss) < self.tol * loss:
                    break
                advance(1)
        self.trees_, self.probabilities_, self.losses_ = trees, table, np.array(losses)
        self.costs_ = table.to_costs(
            self.smoothing,
            zero_diagonal=self.zero_diagonal,
            weights=given.weights if self.zero_diagonal else None,
            relabelings=given.relabelings,
        )
        return self

    def _count_edits(self, trees: Corpus, pairs: Longs, costs: Costs) -> tuple[csr_array, float]:
        """The E-step: how often the pairs use each edit, and their mean distance."""
        options: dict[str, Any] = {"costs": costs, "variant": self.variant, "n_jobs": self.n_jobs}
        index = costs.substitute.index
        total, distances = csr_array((len(index) + 1,) * 2), np.empty(len(pairs))
        sizes = trees.sizes[trees.copies[pairs]].astype(np.float64)
        weights = np.ones(len(pairs))
        if self.paths == "best" and self.weigh_scripts:
            shares = self._distances(trees, pairs, costs, "all")
            shares -= self._distances(trees, pairs, costs, "best")
            weights = np.exp2(shares - shares.max())
        count_pairs = expect_pairs if self.paths == "all" else align_pairs
        for part in split(sizes.prod(axis=1), _NODE_PAIRS_AT_ONCE):
            found = count_pairs(trees, pairs=pairs[part], **options)
            counts, distances[part] = found.counts(), found.costs
            symbols = np.array([0, *(index[label] + 1 for label in counts.labels)])
            places = symbols[counts.sources], symbols[counts.targets]
            total += csr_array((weights[part] @ counts.matrix, places), shape=total.shape)
        return total, float(distances.mean())

    def _distances(self, trees: Corpus, pairs: Longs, costs: Costs, paths: Paths) -> Floats:
        comparison = Comparison(trees, trees, Measure(costs, self.variant, paths))
        return pair_distances(comparison, trees.copies[pairs], thread_count(self.n_jobs))


def _alphabet(trees: Corpus, costs: Costs) -> list[str]:
    """The trees' labels, and what the relabelings turn them into."""
    labels = trees.labels[0]
    images = [relabeled(labels, each) for each in costs.relabelings]
    return list(dict.fromkeys(chain(labels, *images)))


def _bits(probabilities: Floats) -> Floats:
    return np.abs(np.log2(probabilities.clip(_LEAST_PROBABILITY, 1)))
