"""`nearest` and `within`: exact search that never holds the whole matrix."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from tedlearn.costs.costs import Costs
from tedlearn.distances.comparison import Normalize, Paths, Variant
from tedlearn.distances.corpus import Corpus, Trees, as_corpora
from tedlearn.distances.verbs import pairwise
from tedlearn.errors import TedlearnError, check_count
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.progress import progress

Pairwise = Callable[[Corpus, Corpus], Floats]

_BLOCK_ENTRIES = 1 << 22


def row_blocks(
    measure: Pairwise, queries: Corpus, corpus: Corpus
) -> Iterator[tuple[slice, Floats]]:
    """The matrix that `measure` gives, a few rows at a time."""
    step = max(1, _BLOCK_ENTRIES // max(1, len(corpus)))
    if len(queries) <= step:
        yield slice(0, len(queries)), measure(queries, corpus)
        return
    with progress("Comparing trees", len(queries)) as advance:
        for first in range(0, len(queries), step):
            rows = slice(first, first + step)
            yield rows, measure(Corpus(queries.trees[rows]), corpus)
            advance(step)


def smallest(block: Floats, k: int) -> tuple[Floats, Longs]:
    """Each row's `k` least entries in order, and their columns. Earlier columns win ties."""
    kth = np.partition(block, k - 1, axis=1)[:, k - 1 : k]
    rows, columns = np.nonzero(block <= kth)
    order = np.lexsort((block[rows, columns], rows))
    firsts = np.searchsorted(rows, np.arange(len(block)))
    chosen = columns[order[firsts[:, None] + np.arange(k)]]
    return np.take_along_axis(block, chosen, axis=1), chosen


def nearest_by(measure: Pairwise, queries: Corpus, corpus: Corpus, k: int) -> tuple[Floats, Longs]:
    """`nearest` under any function that gives a matrix of distances, such as a learner's."""
    check_count("k", k)
    if k > len(corpus):
        raise TedlearnError(f"cannot find {k} neighbours among {len(corpus)} trees")
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    for rows, block in row_blocks(measure, queries, corpus):
        distances[rows], indices[rows] = smallest(block, k)
    return distances, indices


def nearest(
    queries: Trees,
    corpus: Trees,
    k: int = 1,
    *,
    costs: Costs | None = None,
    variant: Variant = "tai",
    paths: Paths = "best",
    normalize: Normalize = False,
    cutoff: float | None = None,
    n_jobs: int | None = None,
) -> tuple[Floats, Longs]:
    """The distances from each query to its `k` nearest trees in `corpus`, and their indices.

    Earlier trees win ties. The options are those of `pairwise`.

    >>> nearest(["(a b)"], ["(x y z)", "(a c)", "(a b)"], 2)
    (array([[0., 1.]]), array([[2, 1]]))
    """
    options: dict[str, Any] = {"costs": costs, "variant": variant, "paths": paths}
    measure = partial(pairwise, **options, normalize=normalize, cutoff=cutoff, n_jobs=n_jobs)
    return nearest_by(measure, *as_corpora(queries, corpus), k)
