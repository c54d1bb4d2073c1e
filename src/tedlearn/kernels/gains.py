"""From costs to gains. The recurrence sees costs only as the gain of matching two nodes."""

import math
from typing import Any

import numpy as np

from tedlearn.kernels.arrays import (
    BY_MAX,
    GHOST,
    RAW,
    Floats,
    Ints,
    Job,
    LabelPrices,
    NodePrices,
    Numbers,
    Slots,
    Work,
)
from tedlearn.kernels.cells import as_gain, per_arithmetic
from tedlearn.kernels.compiling import helper, inlined, kernel
from tedlearn.kernels.lanes import Cell, Value, lane_count, larger, load, spread, store

NodePrice = tuple[Any, ...]  # what `gain_of` needs to know of a source node


@helper
def price_substitutions(
    prices: LabelPrices, label: int, others: Ints, count: int, out: Numbers
) -> None:
    """Write the cost of turning `label` into each of the first `count` others."""
    if label < len(prices.dense):
        for index in range(count):
            other = np.uintp(others[index])
            is_listed = other < np.uintp(prices.dense.shape[1])
            out[index] = prices.dense[label, other] if is_listed else prices.unequal
        return
    equal, unequal = prices.equal, prices.unequal  # read here, or the loop gathers them
    for index in range(count):
        out[index] = equal if others[index] == label else unequal
    if label < len(prices.vectors):
        for index in range(count):
            if others[index] < len(prices.vectors):
                out[index] = _vector_cost(prices, label, others[index])
    elif label + 1 < len(prices.row_starts):
        first, end = prices.row_starts[label], prices.row_starts[label + 1]
        for index in range(count if first < end else 0):
            entry = _search(prices.row_labels, first, end - first, others[index])
            if prices.row_labels[entry] == others[index]:
                out[index] = prices.row_costs[entry]


@kernel
def tabulate(prices: LabelPrices, rows: Ints, columns: Ints, row: Floats, out: LabelPrices) -> None:
    """Fill a dense table with the cost from each of `rows` to each of `columns`."""
    for index in range(len(rows)):
        price_substitutions(prices, rows[index], columns, len(columns), row)
        for column in range(len(columns)):
            out.dense[index, column] = row[column]


@inlined
def _vector_cost(prices: LabelPrices, label: int, other: int) -> float:
    squared = 0.0
    for axis in range(prices.vectors.shape[1]):
        gap = prices.vectors[label, axis] - prices.vectors[other, axis]
        squared += gap * gap
    return math.sqrt(squared)


@inlined
def _search(labels: Ints, first: int, count: int, label: int) -> int:
    """The last of `count` sorted entries that is at most `label`, or else the first."""
    while count > 1:
        half = count >> 1
        first += half if labels[first + half] <= label else 0
        count -= half
    return first


def _fill_whole_slot(cell: Cell, slots: Slots, prices: NodePrices, slot: int, node: int) -> None:
    slots.labels[slot] = prices.labels[max(node, 0)] | (node >> 31)  # GHOST, without a branch


def _fill_real_slot(cell: Cell, slots: Slots, prices: NodePrices, slot: int, node: int) -> None:
    real = max(node, 0)
    slots.labels[slot], slots.weights[slot] = prices.labels[real], prices.weights[real]
    slots.costs[slot] = prices.costs[real] if node != GHOST else -np.inf


def _fill_sum_slot(cell: Cell, slots: Slots, prices: NodePrices, slot: int, node: int) -> None:
    slots.labels[slot], slots.present[slot] = prices.labels[max(node, 0)], node != GHOST
    slots.insertions[slot] = np.exp2(prices.costs[node]) if node != GHOST else 0.0


# Put a target node, or a ghost that nothing can gain by matching, into a slot.
fill_slot = per_arithmetic(_fill_real_slot, whole=_fill_whole_slot, sum=_fill_sum_slot)


@inlined
def forget_profile(work: Work) -> None:
    """Empty the cache of substitutions, which holds for one target or pack."""
    for line in range(len(work.profile_labels)):
        work.profile_labels[line] = GHOST


@inlined
def open_lane(job: Job, work: Work, lane: int, source: int, target: int) -> None:
    """Note the totals of one lane's pair."""
    work.deleted[lane] = job.deletions.totals[source]
    work.inserted[lane] = job.insertions.totals[target]
    work.grid[lane] = 2 * larger(job.deletions.ceilings[source], job.insertions.ceilings[target])


def _round_costs(cell: Cell, job: Job, work: Work, source: int, width: int) -> None:
    """Round each pair's costs to the last bit of its total, so that no sum of them is rounded.

    The result then does not depend on the order of the sums, hence not on the pack or direction.
    """
    grid, zero = load(cell, work.grid, 0), spread(cell, 0)
    deleted = inserted = zero
    for node in range(job.deletions.starts[source], job.deletions.starts[source + 1]):
        deleted = deleted + (spread(cell, job.deletions.costs[node]) + grid - grid)
    for node in range(width):
        rounded = load(cell, work.slots.costs, node) + grid - grid
        store(work.slots.insertions, node, rounded)
        inserted = inserted + larger(rounded, zero)
    store(work.deleted, 0, deleted)
    store(work.inserted, 0, inserted)


round_costs = per_arithmetic(
    lambda cell, job, work, source, width: None, real=_round_costs, logsum=_round_costs
)


@inlined
def close_lane(cell: Cell, job: Job, work: Work, lane: int, result: int) -> float:
    """One lane's distance, from the cell `result` of the rows. It is -inf after an overflow."""
    deleted, inserted = work.deleted[lane], work.inserted[lane]
    gain = as_gain(cell, work.rows[result * lane_count(cell) + lane])
    if not gain < np.inf:
        return -np.inf
    distance = deleted + inserted - gain
    if job.normalize == RAW or distance == 0:
        return distance
    return distance / (larger(deleted, inserted) if job.normalize == BY_MAX else deleted + inserted)


@inlined
def price_node(cell: Cell, job: Job, work: Work, node: int, width: int) -> NodePrice:
    """Price a source node, and see that the profile holds its label against every slot."""
    label = job.deletions.labels[node]
    line = label & (len(work.profile_labels) - 1)
    if work.profile_labels[line] != label:
        work.profile_labels[line] = label
        slots = width * lane_count(cell)
        _fill_profile(cell, job, work, label, slots, work.profile[line * slots :])
    return node_price(cell, job, work, node, line * width)


def _profile_costs(cell: Cell, job: Job, work: Work, label: int, count: int, out: Numbers) -> None:
    price_substitutions(job.substitutions, label, work.slots.labels, count, out)


def _profile_gains(cell: Cell, job: Job, work: Work, label: int, count: int, out: Numbers) -> None:
    """Whole cells serve uniform costs, whose gains depend only on whether labels are equal."""
    replacing = job.deletions.costs[0] + job.insertions.costs[0]
    equal = np.uint16(replacing - job.substitutions.equal)
    unequal = np.uint16(replacing - job.substitutions.unequal)
    labels = work.slots.labels
    for slot in range(count):
        out[slot] = equal if labels[slot] == label else unequal * (labels[slot] != GHOST)


def _profile_odds(cell: Cell, job: Job, work: Work, label: int, count: int, out: Numbers) -> None:
    price_substitutions(job.substitutions, label, work.slots.labels, count, out)
    usual = np.exp2(-job.substitutions.unequal)
    for slot in range(count):
        out[slot] = usual if out[slot] == job.substitutions.unequal else np.exp2(-out[slot])


_fill_profile = per_arithmetic(_profile_costs, whole=_profile_gains, sum=_profile_odds)


def _real_price(cell: Cell, job: Job, work: Work, node: int, row: int) -> NodePrice:
    grid, weight = load(cell, work.grid, 0), spread(cell, job.deletions.weights[node])
    return row, spread(cell, job.deletions.costs[node]) + grid - grid, weight, grid


def _real_gain(cell: Cell, job: Job, work: Work, price: NodePrice, target: int) -> Value:
    row, deletion, weight, grid = price
    substitution = load(cell, work.profile, row + target)
    if job.weighted:
        substitution = substitution * larger(weight, load(cell, work.slots.weights, target))
    return deletion + load(cell, work.slots.insertions, target) - (substitution + grid - grid)


def _sum_gain(cell: Cell, job: Job, work: Work, price: NodePrice, target: int) -> Value:
    row, deletion = price
    replacing = deletion * load(cell, work.slots.insertions, target)
    return replacing * load(cell, work.profile, row + target)


# A source node whose substitutions start at `row` of the profile.
node_price = per_arithmetic(
    _real_price,
    whole=lambda cell, job, work, node, row: (row,),
    sum=lambda cell, job, work, node, row: (row, spread(cell, np.exp2(job.deletions.costs[node]))),
)
# The gain of matching that node with a target node.
gain_of = per_arithmetic(
    _real_gain,
    whole=lambda cell, job, work, price, target: load(cell, work.profile, price[0] + target),
    sum=_sum_gain,
)
