"""Costs, turned into the arrays that price two corpora's nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tedlearn.costs.checks import check_range
from tedlearn.costs.costs import Costs
from tedlearn.costs.tables import LabelCosts, Substitutions
from tedlearn.distances.corpus import Corpus, encode_labels, starts_of
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Floats, Ints, LabelPrices, Longs, NodePrices
from tedlearn.trees.tree import Tree

MOST_CALLS = 200_000_000  # of a substitution callable: minutes of Python, and 1.6 GB

_NO_TABLE = np.zeros((0, 0))


class Side(NamedTuple):
    """One corpus under some costs. Its prices number labels by their place in `alphabet`."""

    trees: Sequence[Tree]
    alphabet: list[str]
    prices: NodePrices


def node_prices(starts: Longs, labels: Ints, weights: Floats, costs: Floats) -> NodePrices:
    """Add each tree's totals to its nodes' prices."""
    trees = np.arange(len(starts) - 1).repeat(np.diff(starts))
    totals = np.bincount(trees, costs).astype(np.float64)  # added in order, as kernels do
    ceilings = np.ldexp(np.sign(totals), np.frexp(totals)[1])
    dearest = np.maximum.reduceat(costs, starts[:-1])
    return NodePrices(starts, labels, weights, costs, totals, ceilings, dearest)


def price_side(corpus: Corpus, costs: Costs, source: bool) -> Side:
    """Price the deletion of each source, under each relabeling, or the insertion of each target."""
    trees, starts = corpus.distinct, corpus.starts
    if source and costs.relabelings:
        trees = [tree.relabel(each) for each in costs.relabelings for tree in trees]
        starts = starts_of(np.tile(corpus.sizes, len(costs.relabelings)))
        alphabet, labels = encode_labels(trees)
        weights = _weights(trees, costs, len(labels))
    else:
        alphabet, labels = corpus.labels
        weights = corpus.latest("weights", costs, _weights, trees, costs, len(labels))
    by_label: LabelCosts = costs.delete if source else costs.insert
    prices = node_prices(starts, labels, weights, by_label(alphabet)[labels] * weights)
    if costs.weights is not None or by_label.function is not None:  # `Costs` could not see these
        substitutions = costs.substitute.known[: 0 if costs.weights else None]
        check_range(prices.costs, prices.costs, substitutions)
    return Side(trees, alphabet, prices)


def _weights(trees: Sequence[Tree], costs: Costs, nodes: int) -> Floats:
    if costs.weights is None or not trees:
        return np.ones(nodes)
    return np.concatenate([costs.weigh(tree) for tree in trees])


class Numbered(NamedTuple):
    """A side whose prices number labels as a table of substitutions does."""

    prices: NodePrices
    numbers: Ints  # of the side's alphabet
    unlisted: dict[str, int]


def number_side(side: Side, substitute: Substitutions, unlisted: dict[str, int]) -> Numbered:
    """Renumber a side's labels, given the unlisted labels that already have numbers."""
    unlisted = dict(unlisted)
    (numbers,) = substitute.number(side.alphabet, unlisted=unlisted)
    return Numbered(side.prices._replace(labels=numbers[side.prices.labels]), numbers, unlisted)


def label_prices(substitute: Substitutions) -> LabelPrices:
    """A table of substitutions as kernels take it."""
    return LabelPrices(
        float(substitute.equal),
        float(substitute.unequal),
        _NO_TABLE if substitute.dense is None else substitute.dense,
        *substitute.compressed_rows,
        _NO_TABLE if substitute.vectors is None else substitute.vectors,
    )


def check_calls(calls: int) -> None:
    """Refuse to run a callable on too many pairs of labels."""
    if calls > MOST_CALLS:
        raise TedlearnError(
            f"a callable for `substitute` would run on {calls:,} pairs of labels, "
            f"and the limit is {MOST_CALLS:,}: give a mapping, or use Costs.from_vectors"
        )


def call_for_labels(
    substitute: Substitutions, sources: Side, targets: Side, pairs: Longs | None
) -> LabelPrices:
    """Run a callable once for each pair of labels that can meet."""
    calls = len(sources.alphabet) * len(targets.alphabet)
    a, b = sources.prices, targets.prices
    meetings = (
        calls if pairs is None else np.diff(a.starts)[pairs[:, 0]] @ np.diff(b.starts)[pairs[:, 1]]
    )
    check_calls(int(min(calls, meetings)))
    if pairs is None or calls <= meetings:
        return label_prices(Substitutions(dense=substitute(sources.alphabet, targets.alphabet)))
    width = len(targets.alphabet)
    met = [
        np.add.outer(_labels_of(a, source) * width, _labels_of(b, target)).ravel()
        for source, target in pairs
    ]
    rows, columns = np.divmod(np.unique(np.concatenate([np.zeros(0, np.int64), *met])), width)
    costs = substitute.of_pairs(
        map(sources.alphabet.__getitem__, rows), map(targets.alphabet.__getitem__, columns)
    )
    return label_prices(Substitutions())._replace(
        row_starts=np.searchsorted(rows, np.arange(len(sources.alphabet) + 1)),
        row_labels=columns.astype(np.int32),
        row_costs=costs,
    )


def _labels_of(prices: NodePrices, tree: int) -> Longs:
    return prices.labels[prices.starts[tree] : prices.starts[tree + 1]].astype(np.int64)
