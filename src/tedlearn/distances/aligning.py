"""`align`, `expected_counts`, and their batched forms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tedlearn.costs.costs import Costs, Operation, as_costs
from tedlearn.distances.alignment import Alignment, matched_pairs
from tedlearn.distances.batches import Alignments, Expectations
from tedlearn.distances.comparison import Measure, Normalize, Variant
from tedlearn.distances.corpus import Corpus, Trees, as_corpora
from tedlearn.distances.small_pairs import solve_small
from tedlearn.distances.tasks import thread_count
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Longs
from tedlearn.trees.convert import as_tree


def align(a: Any, b: Any, *, costs: Costs | None = None, variant: Variant = "tai") -> Alignment:
    """A cheapest way to edit `a` into `b`.

    Ties are broken by one rule: reading both trees in preorder, match the next two nodes if that
    is optimal, else delete if that is, else insert.

    >>> found = align("(S (NP she) runs)", "(S (NP he) runs)")
    >>> print(found.script)
    substitute 'she' -> 'he' at node 2 (cost 1)
    """
    a, b = as_tree(a), as_tree(b)
    if solved := solve_small(a, b, costs, variant, False, True):
        return Alignment(a, b, solved[0], matched_pairs(solved[1].tolist()), as_costs(costs))
    return align_pairs([a], [b], costs=costs, variant=variant, n_jobs=1)[0]


def align_pairs(
    X: Trees,
    Y: Trees | None = None,
    *,
    pairs: ArrayLike | None = None,
    costs: Costs | None = None,
    variant: Variant = "tai",
    normalize: Normalize = False,
    n_jobs: int | None = None,
) -> Alignments:
    """Align each tree of `X` with the one beside it in `Y`, or else the given index `pairs`.

    `normalize` only decides how the costs' relabelings, if any, are compared.

    >>> found = align_pairs(["(a b)", "(a c)", "(a)"], pairs=[(0, 1), (0, 2)])
    >>> counts = found.counts()
    >>> counts.operations, counts.matrix.toarray().tolist()
    ([('a', 'a'), ('b', None), ('b', 'c')], [[1.0, 0.0, 1.0], [1.0, 1.0, 0.0]])
    """
    measure = Measure.of(costs, variant, "best", normalize)
    return Alignments(*_checked_pairs(X, Y, pairs), measure, thread_count(n_jobs))


def expected_counts(
    a: Any, b: Any, *, costs: Costs, variant: Variant = "tai"
) -> dict[Operation, float]:
    """How often each operation is used, on average over all scripts from `a` to `b`.

    The costs are -log2 of the operations' probabilities.

    >>> quarters = Costs.from_matrix(["a"], [[0, 2], [2, 2]])
    >>> round(expected_counts("(a)", "(a)", costs=quarters)["a", "a"], 3)
    0.667
    """
    found = expect_pairs([as_tree(a)], [as_tree(b)], costs=costs, variant=variant, n_jobs=1)
    counts = found.counts()
    return dict(zip(counts.operations, counts.matrix.toarray()[0].tolist(), strict=True))


def expect_pairs(
    X: Trees,
    Y: Trees | None = None,
    *,
    pairs: ArrayLike | None = None,
    costs: Costs,
    variant: Variant = "tai",
    n_jobs: int | None = None,
) -> Expectations:
    """`expected_counts` for many pairs, which are given as to `align_pairs`."""
    measure = Measure.of(costs, variant, "all")
    return Expectations(*_checked_pairs(X, Y, pairs), measure, thread_count(n_jobs))


def _checked_pairs(
    X: Trees, Y: Trees | None, pairs: ArrayLike | None
) -> tuple[Corpus, Corpus, Longs]:
    sources, targets = as_corpora(X, Y)
    if pairs is None:
        if Y is None or len(sources) != len(targets):
            raise TedlearnError("give two equally long lists of trees, or index `pairs`")
        return sources, targets, np.arange(len(sources)).repeat(2).reshape(-1, 2)
    indices = np.asarray(pairs)
    if indices.size == 0:
        return sources, targets, np.zeros((0, 2), np.int64)
    if indices.ndim != 2 or indices.shape[1] != 2 or indices.dtype.kind not in "iu":
        raise TedlearnError("pairs must be a list of (source index, target index)")
    if indices.min() < 0 or (indices.max(axis=0) >= (len(sources), len(targets))).any():
        raise TedlearnError("pairs holds an index that no tree has")
    return sources, targets, indices.astype(np.int64, copy=False)
