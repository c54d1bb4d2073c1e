"""A short cut for one small pair under costs that depend on labels alone."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import count
from operator import itemgetter
from struct import Struct
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.distances.comparison import NORMALIZERS, Measure, Normalize, Variant
from tedlearn.distances.pricing import label_prices, node_prices
from tedlearn.distances.workspace import Needs, allocate
from tedlearn.kernels.arrays import Floats, Job, Longs, NodePrices, Shapes, Work
from tedlearn.kernels.cells import ONE_REAL
from tedlearn.kernels.pinning import Pinned
from tedlearn.kernels.small import TOO_LARGE, match_small, measure_small
from tedlearn.trees.tree import Tree

_MOST_NODES = 400
_MOST_COLUMNS = 3_000  # so that a call holds the GIL for ten milliseconds at most
_MOST_ROWS = 300
_MOST_UNLISTED = 50_000


class _Small(NamedTuple):
    cell: Any
    job: Job
    work: Work
    pairs: Longs
    deletions: Floats  # by label, and last for labels that the costs do not list
    insertions: Floats


class _Ready(NamedTuple):
    small: Pinned
    numbers: dict[str, int]  # numbers each new label as it is looked up
    most_numbers: int


_ready: WeakKeyDictionary[Costs, dict[Any, _Ready | None]] = WeakKeyDictionary()


def solve_small(
    a: Tree, b: Tree, costs: Costs | None, variant: Variant, normalize: Normalize, trace: bool
) -> tuple[float, Any] | None:
    """The distance, and with `trace` each source node's partner; None if this is no such pair."""
    (a_labels, a_sizes, _), (b_labels, b_sizes, _) = a.flat, b.flat
    if len(a_labels) > _MOST_NODES or len(b_labels) > _MOST_NODES:
        return None
    costs = as_costs(costs)
    try:
        ready = _ready[costs][variant, normalize]
    except (KeyError, TypeError):
        ready = _prepare(Measure.of(costs, variant, "best", normalize))
        _ready.setdefault(costs, {})[variant, normalize] = ready
    if ready is None:
        return None
    small, numbers, most_numbers = ready
    if len(numbers) > most_numbers:  # start afresh next time, or the labels would pile up
        _ready.pop(costs, None)
    labels = a_labels + b_labels
    packed = _packer(len(labels))(*itemgetter(*labels)(numbers))
    if trace:
        partners = np.empty(len(a_labels), np.int32)
        cost = match_small(small, packed + a_sizes + b_sizes, partners)
    else:
        cost, partners = measure_small(small, packed + a_sizes + b_sizes), None
    return None if cost == TOO_LARGE else (cost, partners)


@cache
def _packer(length: int) -> Callable[..., bytes]:
    return Struct(f"{length}i").pack


def _prepare(measure: Measure) -> _Ready | None:
    costs = measure.costs
    parts = costs.insert, costs.delete, costs.substitute
    if costs.weights is not None or costs.relabelings or any(part.function for part in parts):
        return None
    labels = costs.labels
    (sources, deletions), (targets, insertions) = _room(), _room()
    options = False, measure.variant == "selkow", NORMALIZERS[measure.normalize]
    job = Job(sources, targets, deletions, insertions, label_prices(costs.substitute), *options)
    by_label = [np.append(part(labels), part.default) for part in (costs.delete, costs.insert)]
    small = _Small(ONE_REAL, job, _shared_work(), np.zeros((1, 3), np.int64), *by_label)
    numbers = defaultdict(count(len(labels)).__next__, zip(labels, count()))
    return _Ready(Pinned(small), numbers, len(labels) + _MOST_UNLISTED)


def _room() -> tuple[Shapes, NodePrices]:
    """Arrays for one tree of the largest size."""
    per_node = np.zeros((5, 2 * _MOST_NODES), np.int32)
    shapes = Shapes(np.zeros(3, np.int64), *per_node, *np.zeros((3, 2), np.int64))
    labels, starts = np.zeros(_MOST_NODES, np.int32), np.array([0, _MOST_NODES])
    return shapes, node_prices(starts, labels, *np.ones((2, _MOST_NODES)))


@cache
def _shared_work() -> Work:
    cells = (_MOST_NODES + 1) ** 2
    needs = Needs(_MOST_NODES, _MOST_NODES, _MOST_COLUMNS, _MOST_ROWS, 2 * cells, cells)
    work = allocate(ONE_REAL, needs, np.zeros(1, np.bool_))
    return work._replace(profile_labels=work.profile_labels[:32])
