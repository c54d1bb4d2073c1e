"""Carrying slopes back from distances to costs, through the best alignments."""

from typing import NamedTuple

import numpy as np

from tedlearn.distances.batches import Alignments
from tedlearn.distances.comparison import Comparison, Measure
from tedlearn.distances.corpus import Corpus
from tedlearn.kernels.arrays import Floats, Longs


class CostSlopes(NamedTuple):
    """Slopes with respect to the logarithms of node weights and of substitution costs."""

    nodes: Floats  # for each node of the distinct trees
    sources: list[str]
    targets: list[str]
    substitutions: Floats  # for each source label and the target label beside it


def steep_pairs(slopes: Floats, count: float, rng: np.random.Generator) -> tuple[Longs, Floats]:
    """About `count` pairs, drawn by their slopes' sizes, and slopes that stand for all pairs."""
    folded = np.triu(slopes + slopes.T, 1)
    chances = np.minimum(1, np.abs(folded) * (count / (np.abs(folded).sum() or 1.0)))
    drawn = rng.random(chances.shape) < chances
    return np.argwhere(drawn), folded[drawn] / chances[drawn]


def cost_slopes(
    trees: Corpus, pairs: Longs, slopes: Floats, measure: Measure, threads: int
) -> CostSlopes:
    """The gradient of the sum of the pairs' distances, each times its slope.

    An edit's cost is proportional to the weight of one node, so that cost is also its slope.
    """
    found = Alignments(trees, trees, pairs, measure, threads)
    priced = Comparison(trees, trees, measure)
    sides = priced.source_side, priced.target_side
    a, b = (side.prices for side in sides)
    sources = trees.copies[pairs[:, 0]] + found.relabelings * len(trees.distinct)
    targets = trees.copies[pairs[:, 1]]
    a_share, b_share = _normalizer_shares(a.totals[sources], b.totals[targets], measure)
    if measure.normalize:
        totals = a_share * a.totals[sources] + b_share * b.totals[targets]
        totals[totals == 0] = np.inf
        slopes = slopes / totals
        a_share, b_share = (share * found.costs / totals for share in (a_share, b_share))

    owners, v, w, _ = found.matches
    v, w, matched = a.starts[sources][owners] + v, b.starts[targets][owners] + w, slopes[owners]
    width = len(sides[1].alphabet)
    kinds, kind = np.unique(a.labels[v].astype(np.int64) * width + b.labels[w], return_inverse=True)
    x, y = (
        [side.alphabet[label] for label in labels.tolist()]
        for side, labels in zip(sides, np.divmod(kinds, width), strict=True)
    )
    paid = matched * measure.costs.substitute.of_pairs(x, y)[kind]
    paid *= np.maximum(a.weights[v], b.weights[w])
    a_pays = (1 + np.sign(a.weights[v] - b.weights[w])) / 2

    by_node = np.zeros(trees.starts[-1])
    for side, members, share, nodes, pays in [
        (a, sources, a_share, v, a_pays),
        (b, targets, b_share, w, 1 - a_pays),
    ]:
        alone = np.bincount(members, slopes * (1 - share), len(side.totals))
        own = side.costs * alone.repeat(np.diff(side.starts))
        own += np.bincount(nodes, paid * pays - matched * side.costs[nodes], len(own))
        by_node += own.reshape(-1, len(by_node)).sum(axis=0)  # over the relabelings
    return CostSlopes(by_node, x, y, np.bincount(kind, paid, len(kinds)).astype(float))


def _normalizer_shares(deleted: Floats, inserted: Floats, measure: Measure) -> Floats:
    """How much each tree's total counts in what a pair's distance is divided by."""
    if measure.normalize == "max":
        return (1 + np.sign([deleted - inserted, inserted - deleted])) / 2
    return np.full((2, len(deleted)), float(measure.normalize))
