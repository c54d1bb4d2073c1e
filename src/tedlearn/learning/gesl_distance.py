"""GESL's e_C: what learned costs charge for the unit-cost script between two trees."""

from dataclasses import replace

import numpy as np

from tedlearn.costs.costs import UNIT_COSTS, Costs
from tedlearn.distances.batches import Alignments
from tedlearn.distances.comparison import Measure
from tedlearn.distances.corpus import Corpus
from tedlearn.kernels.arrays import Floats
from tedlearn.progress import progress

_NODES_AT_ONCE = 1 << 24


def unit_costs(costs: Costs) -> Costs:
    """Unit costs with the node weights and relabelings of `costs`."""
    if costs.weights is None and not costs.relabelings:
        return UNIT_COSTS
    return Costs(weights=costs.weights, relabelings=costs.relabelings)


def script_costs(sources: Corpus, targets: Corpus, measure: Measure, threads: int) -> Floats:
    """e_C from every source to every target, where C is the measure's costs."""
    unit = replace(measure, costs=unit_costs(measure.costs))
    out = np.empty((len(sources.distinct), len(targets.distinct)))
    step = max(1, _NODES_AT_ONCE // max(1, int(sources.sizes.sum())))
    with progress("Comparing trees", out.shape[1]) as advance:
        for first in range(0, out.shape[1], step):
            some = targets.originals[first : first + step]
            pairs = np.column_stack([np.tile(sources.originals, len(some)), some.repeat(len(out))])
            scripts = Alignments(sources, targets, pairs, unit, threads)
            edit_costs = scripts.reprice(measure.costs) / scripts.normalizers
            out[:, first : first + step] = edit_costs.reshape(len(some), len(out)).T
            advance(step)
    return out[np.ix_(sources.copies, targets.copies)]
