"""Going through a matrix a few rows at a time, under any function that gives one."""

from collections.abc import Callable, Iterator

import numpy as np

from tedlearn.distances.corpus import Corpus
from tedlearn.errors import TedlearnError, check_count
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.progress import progress

Pairwise = Callable[[Corpus, Corpus], Floats]

NOBODY = -1  # the index of a neighbour past the cutoff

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


def check_neighbours(k: int, corpus: Corpus) -> None:
    """Refuse a `k` that the corpus cannot supply."""
    check_count("k", k)
    if k > len(corpus):
        raise TedlearnError(f"cannot find {k} neighbours among {len(corpus)} trees")


def nearest_by(measure: Pairwise, queries: Corpus, corpus: Corpus, k: int) -> tuple[Floats, Longs]:
    """`nearest` under any function that gives a matrix of distances, such as a learner's."""
    check_neighbours(k, corpus)
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    for rows, block in row_blocks(measure, queries, corpus):
        distances[rows], indices[rows] = smallest(block, k)
    indices[np.isinf(distances)] = NOBODY
    return distances, indices
