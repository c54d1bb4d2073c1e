"""`nearest` and `within`: exact search that never holds the whole matrix."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tedlearn.costs.costs import Costs
from tedlearn.distances.blocks import NOBODY, check_neighbours, nearest_by, row_blocks
from tedlearn.distances.comparison import (
    Comparison,
    Measure,
    Normalize,
    Paths,
    Variant,
    checked_cutoff,
)
from tedlearn.distances.corpus import Corpus, Trees, as_corpora, ranges, starts_of
from tedlearn.distances.driver import Formula
from tedlearn.distances.matrices import is_symmetric, measured_matrix
from tedlearn.distances.portable import portable
from tedlearn.distances.routes import pair_distances
from tedlearn.distances.screening import Screen
from tedlearn.distances.tiles import Grid, Tile
from tedlearn.distances.workers import Executor, run_tiles, tile_threads
from tedlearn.distances.workspace import check_memory
from tedlearn.kernels.arrays import Floats, Longs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_TREES_A_NEIGHBOUR = 500  # for bounds to repay the distances that set their limit
_BYTES_AN_ENTRY = 64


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
    executor: Executor | None = None,
) -> tuple[Floats, Longs]:
    """The distances from each query to its `k` nearest trees in `corpus`, and their indices.

    Earlier trees win ties. The options are those of `pairwise`. A neighbour past `cutoff` has the
    distance inf and the index -1.

    >>> nearest(["(a b)"], ["(x y z)", "(a c)", "(a b)"], 2)
    (array([[0., 1.]]), array([[2, 1]]))
    """
    measure = Measure.of(costs, variant, paths, normalize, cutoff)
    return nearest_under(queries, corpus, k, measure, n_jobs=n_jobs, executor=executor)


def nearest_under(
    queries: Trees,
    corpus: Trees,
    k: int,
    measure: Measure,
    formula: Formula = measured_matrix,
    *,
    n_jobs: int | None,
    executor: Executor | None,
) -> tuple[Floats, Longs]:
    """`nearest` by any formula."""
    (sources, targets), threads = as_corpora(queries, corpus), tile_threads(n_jobs, executor)
    check_neighbours(k, targets)
    if executor is None or not len(sources):
        return _nearest(k, formula, measure, threads, sources, targets)

    measure = portable(measure, sources, targets)
    grid = Grid(sources, targets, measure, packed=formula is measured_matrix, wide=True)
    distances = np.full((len(sources.distinct), k), np.inf)
    indices = np.full(distances.shape, NOBODY)

    def merge(tile: Tile, result: tuple[Floats, Longs]) -> None:
        rows, columns = grid.rows[tile.row_block], grid.columns[tile.column_block]
        far = np.hstack([distances[rows], result[0]])
        near = np.hstack([indices[rows], columns[result[1]]])
        best = np.lexsort((near, far))[:, :k]
        distances[rows], indices[rows] = (np.take_along_axis(a, best, 1) for a in (far, near))

    run_tiles(grid, partial(_nearest, k, formula, measure, threads), executor, merge)
    rows, ranks = np.nonzero(np.isfinite(distances))
    pairs = np.column_stack([rows, indices[rows, ranks]])
    return _by_query(sources, *_least(sources, targets, pairs, distances[rows, ranks], k))


def _nearest(
    k: int, formula: Formula, measure: Measure, threads: int, sources: Corpus, targets: Corpus
) -> tuple[Floats, Longs]:
    k = min(k, len(targets))  # a tile may hold fewer

    def matrix(some: Corpus, others: Corpus) -> Floats:
        return formula(some, others, measure, threads)

    few = len(targets.distinct) < _LEAST_TREES_A_NEIGHBOUR * k or len(sources) < 16
    if few or measure.paths == "all" or formula is not measured_matrix:
        return nearest_by(matrix, sources, targets, k)
    comparison = Comparison(sources, targets, measure)

    def limits_of(first: int, bounds: Floats) -> Floats:
        """The k-th distance among the likeliest few, which the true k-th cannot exceed."""
        likeliest = np.argpartition(bounds, 2 * k, axis=1)[:, : 2 * k]
        rows = first + np.arange(len(bounds)).repeat(2 * k)
        found = pair_distances(comparison, np.column_stack([rows, likeliest.ravel()]), 1)
        return np.sort(found.reshape(likeliest.shape))[:, k - 1 : k]

    pairs, crowded = Screen(comparison).survivors(limits_of, threads)
    found = pair_distances(comparison, pairs, threads)
    found[found > measure.cutoff] = np.inf
    distances, indices = _least(sources, targets, pairs, found, k)
    rest = sources.take(sources.originals[crowded])
    distances[crowded], indices[crowded] = nearest_by(matrix, rest, targets, k)
    return _by_query(sources, distances, indices)


def _least(
    sources: Corpus, targets: Corpus, pairs: Longs, found: Floats, k: int
) -> tuple[Floats, Longs]:
    """Each distinct source's `k` nearest trees, among the repeats of its targets in `pairs`."""
    pairs, found = _with_repeats(targets, pairs, found, 1, k)
    order = np.lexsort((pairs[:, 1], found, pairs[:, 0]))
    ranks = np.arange(len(order)) - np.searchsorted(pairs[order, 0], pairs[order, 0])
    chosen, ranks = order[ranks < k], ranks[ranks < k]
    distances = np.full((len(sources.distinct), k), np.inf)
    indices = np.full(distances.shape, NOBODY)
    distances[pairs[chosen, 0], ranks] = found[chosen]
    indices[pairs[chosen, 0], ranks] = pairs[chosen, 1]
    return distances, indices


def _by_query(sources: Corpus, distances: Floats, indices: Longs) -> tuple[Floats, Longs]:
    indices[np.isinf(distances)] = NOBODY
    return distances[sources.copies], indices[sources.copies]


def within(
    X: Trees,
    radius: float,
    Y: Trees | None = None,
    *,
    costs: Costs | None = None,
    variant: Variant = "tai",
    paths: Paths = "best",
    normalize: Normalize = False,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> csr_array:
    """The entries of `pairwise` that are at most `radius`, as a sparse array that stores its zeros.

    >>> close = within(["(a b)", "(a c)", "(x y z)"], 1)
    >>> close.nnz, float(close[0, 1])
    (5, 1.0)
    """
    from scipy.sparse import csr_array

    measure = Measure.of(costs, variant, paths, normalize, checked_cutoff(radius))
    (sources, targets), threads = as_corpora(X, Y), tile_threads(n_jobs, executor)
    close = _ClosePairs()
    if executor is None or not len(sources) or not len(targets):
        close.add(*_within(measure, threads, sources, targets))
    else:
        measure = portable(measure, sources, targets)
        grid = Grid(sources, targets, measure, symmetric=is_symmetric(sources, targets, measure))

        def collect(tile: Tile, result: tuple[Longs, Floats]) -> None:
            rows = grid.rows[tile.row_block][result[0][:, 0]]
            columns = grid.columns[tile.column_block][result[0][:, 1]]
            close.add(np.column_stack([rows, columns]), result[1])
            if tile.mirrored:
                close.add(np.column_stack([columns, rows]), result[1])

        run_tiles(grid, partial(_within, measure, threads), executor, collect)
    pairs, found = _with_repeats(sources, *_with_repeats(targets, *close.joined(), 1), 0)
    return csr_array((found, tuple(pairs.T)), shape=(len(sources), len(targets)))


def _within(
    measure: Measure, threads: int, sources: Corpus, targets: Corpus
) -> tuple[Longs, Floats]:
    """The pairs of distinct trees within the measure's cutoff, and their distances."""
    close, radius, crowded = _ClosePairs(), measure.cutoff, np.arange(len(sources.distinct))
    if measure.paths == "best" and len(sources) and len(targets):
        comparison = Comparison(sources, targets, measure)
        pairs, crowded = Screen(comparison).survivors(lambda first, bounds: radius, threads)
        found = pair_distances(comparison, pairs, threads)
        close.add(pairs[found <= radius], found[found <= radius])
    matrix = partial(measured_matrix, measure=measure, threads=threads)
    is_original = np.bincount(targets.originals, minlength=len(targets)) > 0
    for rows, block in row_blocks(matrix, sources.take(sources.originals[crowded]), targets):
        row, column = np.nonzero((block <= radius) & is_original)
        close.add(np.column_stack([crowded[rows][row], targets.copies[column]]), block[row, column])
    return close.joined()


class _ClosePairs:
    """Pairs and their distances, gathered up to the limit on memory."""

    def __init__(self) -> None:
        self.pairs, self.found, self.count = [np.zeros((0, 2), np.int64)], [np.zeros(0)], 0

    def add(self, pairs: Longs, found: Floats) -> None:
        self.count += len(found)
        check_memory(_BYTES_AN_ENTRY * self.count, "a radius so large")
        self.pairs.append(pairs)
        self.found.append(found)

    def joined(self) -> tuple[Longs, Floats]:
        return np.concatenate(self.pairs), np.concatenate(self.found)


def _with_repeats(
    corpus: Corpus, pairs: Longs, found: Floats, axis: int, most: int | None = None
) -> tuple[Longs, Floats]:
    """Turn one column of `pairs` from distinct trees into the trees that repeat them, at `most`."""
    counts = np.bincount(corpus.copies, minlength=1)
    repeats = counts[pairs[:, axis]].clip(0, most)
    check_memory(_BYTES_AN_ENTRY * repeats.sum(), "a result with so many repeated trees")
    trees = np.argsort(corpus.copies, kind="stable")[
        ranges(starts_of(counts)[pairs[:, axis]], repeats)
    ]
    pairs = pairs.repeat(repeats, axis=0)
    pairs[:, axis] = trees
    return pairs, found.repeat(repeats)
