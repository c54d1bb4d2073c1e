"""`subset_tree_kernel`: a similarity that counts shared tree fragments."""

from collections import defaultdict
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from tedlearn.distances.corpus import Corpus, Trees, as_corpora, starts_of
from tedlearn.distances.tasks import Task, run_tasks, split, task_cells, thread_count
from tedlearn.distances.workspace import Flag, check_memory
from tedlearn.errors import TedlearnError, check_choice, check_positive
from tedlearn.kernels.arrays import Floats, Ints, Longs
from tedlearn.kernels.fragments import Family, Postings, index_family, sum_fragments

_CELLS_A_MATCH = 3.0
_BAND = 128  # rows of the matrix that are mirrored or scaled at once, to stay in cache


def subset_tree_kernel(
    X: Trees,
    Y: Trees | None = None,
    *,
    decay: float = 0.4,
    normalize: bool = False,
    match_leaves: bool = False,
    n_jobs: int | None = None,
) -> Floats:
    """The kernel of Collins and Duffy (2001) between each tree of `X` and each of `Y`, or of `X`.

    It counts the pairs of equal fragments. A fragment keeps all of a node's children or none.

    Parameters
    ----------
    decay : a fragment counts for `decay` to the power of its number of productions.
    normalize : divide by the root of both trees' kernels with themselves. Zero over zero is 0.
    match_leaves : also add `decay` for each pair of equal leaves, as KeLP does.

    >>> subset_tree_kernel(["(NP (D a) (N cat))"], ["(NP (D a) (N dog))"], decay=1)
    array([[3.]])
    """
    counter = _Counter.of(decay, match_leaves, n_jobs)
    check_choice("normalize", normalize, (False, True))
    sources, targets = as_corpora(X, Y)
    check_memory(8 * len(sources) * len(targets), "this matrix")
    if not len(sources) or not len(targets):
        return np.zeros((len(sources), len(targets)))
    a, b = _Productions.of(sources), _Productions.of(targets)
    matrix = counter.cosines(a, b) if normalize else counter.matrix(a, b)
    if matrix.max() == np.inf:
        raise TedlearnError(
            "these trees share more fragments than a float can count: normalize, or lower decay"
        )
    if matrix.shape == (len(sources), len(targets)):
        return matrix
    return matrix[np.ix_(sources.copies, targets.copies)]


def largest_kernel(trees: Corpus, *, decay: float, match_leaves: bool, n_jobs: int | None) -> float:
    """The largest raw kernel among `trees`, found without their matrix. It may be infinite."""
    return float(_Counter.of(decay, match_leaves, n_jobs).diagonal(_Productions.of(trees)).max())


class _Productions:
    """A corpus's distinct trees, indexed by production: a node's label and its children's."""

    def __init__(self, corpus: Corpus) -> None:
        self.starts, self.count = corpus.starts, len(corpus.distinct)
        self.sizes: Ints = np.concatenate([tree.sizes for tree in corpus.distinct])
        self.trees = np.arange(self.count).repeat(corpus.sizes)
        self.family = Family(*np.full((4, len(self.sizes)), -1, np.int64))
        index_family(self.sizes, self.family, np.empty(len(self.sizes), np.int64))
        self.numbers, self.productions = _number_productions(corpus, self.family.parents)

        order = np.argsort(self.productions, kind="stable")
        self.keys = (self.productions * self.count + self.trees)[order]
        places = np.full(len(order) + 1, -1)  # the last stands for a root's parent
        places[order] = np.arange(len(order))
        columns = self.trees, places[self.family.parents], self.family.ranks
        self.postings = Postings(*(column[order].astype(np.int32) for column in columns))

    @classmethod
    def of(cls, corpus: Corpus) -> "_Productions":
        if cls not in corpus.cache:
            corpus.cache[cls] = cls(corpus)
        return corpus.cache[cls]

    def runs(self, productions: Longs, first_trees: Longs | int, end_trees: Longs | int) -> Longs:
        """Where the postings of each production, within a range of trees, start and end."""
        keys = productions * self.count
        return np.searchsorted(self.keys, [keys + first_trees, keys + end_trees])


def _number_productions(corpus: Corpus, parents: Longs) -> tuple[dict[tuple[str, ...], int], Longs]:
    """A number for each distinct production, and each node's."""
    alphabet, labels = corpus.labels
    nodes, children = np.arange(len(labels)), np.flatnonzero(parents >= 0)
    heads = np.concatenate([nodes, parents[children]])
    spelled = labels[np.concatenate([nodes, children])[np.argsort(heads, kind="stable")]]
    words = tuple(np.array(alphabet, dtype=object)[spelled])
    numbers: dict[tuple[str, ...], int] = defaultdict(count().__next__)
    spans = pairwise(starts_of(np.bincount(heads)).tolist())
    productions = np.array([numbers[words[start:end]] for start, end in spans], np.int64)
    return dict(numbers), productions


class _Counter(NamedTuple):
    """Counts shared fragments, or with `logs` finds the counts' logarithms."""

    decay: float
    match_leaves: bool
    threads: int
    logs: bool = False

    @classmethod
    def of(cls, decay: float, match_leaves: bool, n_jobs: int | None) -> "_Counter":
        check_positive("decay", decay)
        if decay > 1:
            raise TedlearnError(f"decay must be at most 1, not {decay!r}")
        return cls(float(decay), bool(match_leaves), thread_count(n_jobs))

    def matrix(self, a: _Productions, b: _Productions) -> Floats:
        if a is b:
            runs = b.runs(a.productions, a.trees, b.count)
        else:
            in_b = np.array([b.numbers.get(each, -1) for each in a.numbers], np.int64)
            runs = b.runs(in_b, 0, b.count).take(a.productions, axis=1)
        sums = self._sum(a, b, runs, a.trees * b.count, a.count * b.count)
        matrix = sums.reshape(a.count, b.count)
        for first in range(0, a.count if a is b else 0, _BAND):
            band, end = slice(first, first + _BAND), first + _BAND
            matrix[end:, band] = matrix[band, end:].T
            matrix[band, band] = np.maximum(matrix[band, band], matrix[band, band].T)
        return matrix

    def diagonal(self, a: _Productions) -> Floats:
        runs = a.runs(a.productions, a.trees, a.trees + 1)
        return self._sum(a, a, runs, np.zeros_like(a.trees), a.count)

    def cosines(self, a: _Productions, b: _Productions) -> Floats:
        own = self.diagonal(a), self.diagonal(b)
        if max(each.max() for each in own) == np.inf:
            return self._replace(logs=True).cosines(a, b)
        matrix = self.matrix(a, b)
        if self.logs:
            rows, columns = (np.where(each > -np.inf, each / 2, 0) for each in own)
        else:
            rows, columns = (np.where(each > 0, np.sqrt(each), 1) for each in own)
        for first in range(0, a.count, _BAND):
            band, scales = matrix[first : first + _BAND], rows[first : first + _BAND, None]
            cosines = np.exp(band - (scales + columns)) if self.logs else band / (scales * columns)
            np.minimum(cosines, 1, out=band)
        return matrix

    def _sum(
        self, a: _Productions, b: _Productions, runs: Longs, offsets: Longs, length: int
    ) -> Floats:
        if not self.match_leaves:
            runs[:, a.sizes == 1] = 0
        out = np.full(length, -np.inf) if self.logs else np.zeros(length)
        decay, widths = float(np.log(self.decay)) if self.logs else self.decay, runs[1] - runs[0]

        def run(trees: slice, stop: Flag) -> None:
            nodes = slice(a.starts[trees.start], a.starts[trees.stop])
            rows = np.empty((a.family.rows[nodes].max() + 1, widths[nodes].max()))
            sources = a.family.visits[nodes], a.sizes, a.family, runs, offsets
            sum_fragments(*sources, b.postings, decay, self.logs, rows, out, stop)

        cells = np.add.reduceat(widths + 1, a.starts[:-1]) * _CELLS_A_MATCH
        parts = split(cells, task_cells(cells.sum(), self.threads))
        tasks = [Task(cells[part].sum(), partial(run, part)) for part in parts]
        run_tasks(tasks, self.threads, "Comparing trees")
        return out
