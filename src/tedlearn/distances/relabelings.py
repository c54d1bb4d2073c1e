"""Finding the relabeling under which each of some pairs is closest."""

from dataclasses import replace

import numpy as np

from tedlearn.distances.comparison import Comparison
from tedlearn.distances.corpus import Corpus
from tedlearn.distances.matrices import measured_matrix
from tedlearn.distances.routes import relabeled_distances
from tedlearn.kernels.arrays import Longs

_LEAST_PAIRS = 5_000
_LEAST_SHARE = 0.5  # of all pairs among their trees, for the whole matrix to be quicker


def relabel_best(comparison: Comparison, pairs: Longs, threads: int) -> Longs:
    """Renumber each pair's source as under the first relabeling that is best for the pair."""
    if comparison.relabelings == 1:
        return pairs
    best = _by_matrices(comparison, pairs, threads)
    if best is None:
        best = relabeled_distances(comparison, pairs, threads).argmin(axis=0)
    return pairs + np.outer(best, [len(comparison.sources.distinct), 0])


def _by_matrices(comparison: Comparison, pairs: Longs, threads: int) -> Longs | None:
    """Each pair's best relabeling from a packed matrix for each, or None if that is slower."""
    measure = comparison.measure
    if len(pairs) < _LEAST_PAIRS or measure.costs.substitute.function is not None:
        return None
    used_sources, rows = np.unique(pairs[:, 0], return_inverse=True)
    used_targets, columns = np.unique(pairs[:, 1], return_inverse=True)
    if len(pairs) < _LEAST_SHARE * len(used_sources) * len(used_targets):
        return None
    sources = Corpus(comparison.sources.distinct[tree] for tree in used_sources)
    targets = Corpus(comparison.targets.distinct[tree] for tree in used_targets)
    least, best = np.full(len(pairs), np.inf), np.zeros(len(pairs), np.int64)
    for turn, relabeling in enumerate(measure.costs.relabelings):
        only = replace(measure, costs=measure.costs.replace(relabelings=[relabeling]))
        distances = measured_matrix(sources, targets, only, threads)[rows, columns]
        best[distances < least] = turn
        least = np.minimum(least, distances)
    return best
