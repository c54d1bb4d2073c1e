"""The numbers that `NeighborhoodCosts` adjusts, and the costs that they stand for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import ne

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer

from tedlearn.costs.context_weights import LOG_BOUND, ContextWeights
from tedlearn.costs.costs import Costs
from tedlearn.costs.tables import Substitutions
from tedlearn.distances.corpus import Corpus
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.kernels.contexts import CONTEXTS, MOST_COUNTED, RARE
from tedlearn.learning.slopes import CostSlopes
from tedlearn.trees.tree import Relabeling, Tree, relabeled

Point = dict[str, Floats]

_LEAST_TREES = 12  # that must hold a label before it gets factors of its own
_MOST_SYMBOLS = 5000
_ATTRIBUTE_RANGES = 8
_DIMENSIONS = 8
_MOST_CHARACTERS = 100
# Uniform substitutions begin dearer, unless spelled alike. From cheap ones, descent goes astray.
_OFFSET, _SPELLING = 1.0, 2.0
_LARGEST_TABLE = 1000  # labels


class Parameters:
    """Maps a point to costs, and slopes of those costs back to the point.

    Descent begins at `first`.
    """

    def __init__(self, start: Costs, trees: Corpus, rng: np.random.Generator) -> None:
        counts = Counter(chain.from_iterable(dict.fromkeys(tree.labels) for tree in trees.distinct))
        common = [label for label, n in counts.most_common(_MOST_SYMBOLS) if n >= _LEAST_TREES]
        symbols, edges = _symbols(common, start.relabelings), _attribute_edges(trees.distinct)
        width = 1 + max([MOST_COUNTED, *symbols.values()])
        logs = np.zeros((2, len(CONTEXTS) + len(edges), width))
        self.start, self.weights = start, ContextWeights(symbols, edges, logs, start.weights)
        table = start.substitute
        self.substitutions: _Kept
        if table.vectors is not None:
            self.substitutions = _StretchedVectors(table)
        elif table.function is None and len(table.labels) <= _LARGEST_TABLE:
            self.substitutions = _Embedded(table, counts, start.relabelings, rng)
        else:
            self.substitutions = _Kept(table)
        self.first = {"logs": logs, **self.substitutions.first}

    def costs(self, point: Point) -> Costs:
        """The costs at a point."""
        weights = replace(self.weights, logs=point["logs"])
        return self.start.replace(weights=weights, substitute=self.substitutions.at(point))

    def gradient(self, point: Point, trees: Corpus, slopes: CostSlopes) -> Point:
        """The slopes at a point, given those of its costs on some trees."""
        logs, cells = point["logs"], np.concatenate(list(map(self.weights.cells, trees.distinct)))
        by_sum = slopes.nodes * (1 - np.tanh(logs.take(cells).sum(axis=1) / LOG_BOUND) ** 2)
        by_cell = np.bincount(cells.ravel(), by_sum.repeat(cells.shape[1]), logs.size).astype(float)
        return {"logs": by_cell.reshape(logs.shape), **self.substitutions.gradient(point, slopes)}


class _Kept:
    """Substitution costs that stay as they are."""

    def __init__(self, start: Substitutions) -> None:
        self.start, self.first = start, Point()

    def at(self, point: Point) -> Substitutions:
        return self.start

    def gradient(self, point: Point, slopes: CostSlopes) -> Point:
        return {}


class _StretchedVectors(_Kept):
    """A user's label vectors, stretched along each axis, so that unseen labels follow suit."""

    def __init__(self, start: Substitutions) -> None:
        assert start.vectors is not None
        self.start, self.vectors = start, start.vectors
        self.first = {"stretches": np.zeros(self.vectors.shape[1])}

    def at(self, point: Point) -> Substitutions:
        return replace(self.start, vectors=self.vectors * np.exp(point["stretches"]))

    def gradient(self, point: Point, slopes: CostSlopes) -> Point:
        x, y = self.start.number(slopes.sources, slopes.targets)
        listed = np.maximum(x, y) < len(self.vectors)
        gaps = (self.vectors[x[listed]] - self.vectors[y[listed]]) * np.exp(point["stretches"])
        squares = (gaps**2).sum(axis=1, keepdims=True)
        shares = gaps**2 / np.where(squares > 0, squares, 1)
        return {"stretches": slopes.substitutions[listed] @ shares}


class _Embedded(_Kept):
    """Starting costs, each scaled by 2 sigmoid(offset - how alike its two labels are).

    Labels are alike by their spelling, and by the product of their embeddings. That product is
    averaged over the relabelings, so that all of them share what is learned.
    """

    def __init__(
        self,
        start: Substitutions,
        counts: Counter[str],
        relabelings: Sequence[Relabeling],
        rng: np.random.Generator,
    ) -> None:
        frequent = (label for label, _ in counts.most_common(_LARGEST_TABLE))
        labels = tuple(dict.fromkeys([*start.labels, *frequent]))[:_LARGEST_TABLE]
        self.likeness = np.pad(_likeness(labels), (0, 1))
        self.table = start(labels, labels)
        self.start = Substitutions(start.unequal, start.equal, labels)
        images = [relabeled(labels, each) for each in relabelings] or [labels]
        self.images = np.array([self._rows(each) for each in images])
        embeddings = rng.normal(scale=0.1, size=(len(labels), _DIMENSIONS))
        self.embedded = np.array([[counts[label] >= _LEAST_TREES] for label in labels])
        self.first = {
            "offset": np.full(1, _OFFSET * start.is_uniform),
            "spelling": np.full(1, _SPELLING * start.is_uniform),
            "embeddings": embeddings * self.embedded,
        }

    def at(self, point: Point) -> Substitutions:
        spread = self._spread(point)
        factors = 2 * self._sigmoid(point, self.likeness, spread @ spread.T)
        dense = self.table * factors[:-1, :-1]
        np.fill_diagonal(dense, self.table.diagonal())
        return replace(self.start, unequal=self.start.unequal * factors[-1, -1], dense=dense)

    def gradient(self, point: Point, slopes: CostSlopes) -> Point:
        x, y, spread = self._rows(slopes.sources), self._rows(slopes.targets), self._spread(point)
        products = np.einsum("ij,ij->i", spread[x], spread[y])
        by_pair = slopes.substitutions * list(map(ne, slopes.sources, slopes.targets))
        by_pair *= 1 - self._sigmoid(point, self.likeness[x, y], products)
        table = coo_array((by_pair, (x, y)), shape=self.likeness.shape)
        by_spread = -(table @ spread + table.T @ spread)[:-1] / len(self.images)
        by_embedding = np.zeros((len(spread), _DIMENSIONS))
        np.add.at(by_embedding, self.images.T, by_spread.reshape(*self.images.T.shape, _DIMENSIONS))
        return {
            "offset": by_pair.sum().reshape(1),
            "spelling": -np.vdot(by_pair, self.likeness[x, y]).reshape(1),
            "embeddings": by_embedding[:-1] * self.embedded,
        }

    def _rows(self, labels: Iterable[str]) -> Longs:
        """Each label's row. All unlisted labels share a last one, whose embedding is zero."""
        index = self.start.index
        return np.array([index.get(label, len(index)) for label in labels], np.int64)

    def _spread(self, point: Point) -> Floats:
        """For each row, the embeddings of its label's images side by side."""
        padded = np.pad(point["embeddings"], ((0, 1), (0, 0)))
        rows = np.pad(self.images.T, ((0, 1), (0, 0)), constant_values=-1)
        return padded[rows].reshape(len(padded), -1)

    def _sigmoid(self, point: Point, likeness: Floats, products: Floats) -> Floats:
        return expit(point["offset"] - point["spelling"] * likeness - products / len(self.images))


def _likeness(labels: Sequence[str]) -> Floats:
    """The share of their runs of two or three characters that each two labels have in common."""
    runs = CountVectorizer(analyzer="char", ngram_range=(2, 3), binary=True)
    found = runs.fit_transform([f"<{label[:_MOST_CHARACTERS]}>" for label in labels])
    shared = (found @ found.T).toarray()
    return 2 * shared / np.add.outer(shared.diagonal(), shared.diagonal())


def _symbols(common: Sequence[str], relabelings: Sequence[Relabeling]) -> dict[str, int]:
    """Number the labels. Those that a relabeling turns into each other share a number."""
    images = [*common, *chain.from_iterable(relabeled(common, each) for each in relabelings)]
    index = {label: number for number, label in enumerate(dict.fromkeys(images))}
    ends = np.array([index[label] for label in images], np.int64)
    links = np.ones(len(ends)), (np.resize(np.arange(len(common)), len(ends)), ends)
    _, orbits = connected_components(coo_array(links, shape=(len(index), len(index))))
    return dict(zip(index, (orbits + RARE + 1).tolist(), strict=True))


def _attribute_edges(trees: Sequence[Tree]) -> dict[str, Floats]:
    """Cut each attribute that all the trees carry into ranges of equally many nodes."""
    edges, shares = {}, np.arange(1, _ATTRIBUTE_RANGES) / _ATTRIBUTE_RANGES
    for name in trees[0].attributes:
        if all(name in tree.attributes for tree in trees):
            values = np.sort(np.concatenate([tree.attributes[name] for tree in trees]))
            edges[name] = values[(shares * len(values)).astype(np.int64)]
    return edges
