"""The cheapest edits that a table of costs lists."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tedlearn.costs.checks import Floats
from tedlearn.costs.tables import LabelCosts, Substitutions
from tedlearn.errors import check_count

Entries = tuple[NDArray[np.int64], NDArray[np.int64], Floats]  # rows, columns and costs


class Cheapest(NamedTuple):
    """Edits as ``(source, target, cost)``, cheapest first. None is the empty symbol."""

    substitutions: list[tuple[str, str, float]]
    insertions: list[tuple[None, str, float]]
    deletions: list[tuple[str, None, float]]


def cheapest_edits(
    substitute: Substitutions, insert: LabelCosts, delete: LabelCosts, n: int
) -> Cheapest:
    """Up to `n` listed edits of each kind. Ties keep the table's order."""
    check_count("n", n, least=0)
    return Cheapest(
        _cheapest_substitutions(substitute, n),
        [(None, label, cost) for label, cost in _cheapest_labels(insert, n)],
        [(label, None, cost) for label, cost in _cheapest_labels(delete, n)],
    )


def _cheapest_labels(costs: LabelCosts, n: int) -> list[tuple[str, float]]:
    least = heapq.nsmallest(n, costs.listed.items(), key=lambda entry: entry[1])
    return [(label, float(cost)) for label, cost in least]


def _cheapest_substitutions(table: Substitutions, n: int) -> list[tuple[str, str, float]]:
    if len(table.labels) < 2 or not n:
        return []
    rows, columns, costs = _candidates(table, n)
    shown = np.flatnonzero(rows < columns if table.is_symmetric else rows != columns)
    shown = shown[np.argsort(costs[shown], kind="stable")[:n]]
    return [(table.labels[rows[k]], table.labels[columns[k]], float(costs[k])) for k in shown]


def _candidates(table: Substitutions, n: int) -> Entries:
    """Entries in the table's order, among which are its `n` cheapest off the diagonal."""
    if table.keys is not None and table.values is not None:
        return *np.divmod(table.keys, len(table.labels)), table.values
    # Each of the n cheapest pairs starts at one of the 2n labels with the cheapest way out.
    sources = np.sort(np.argsort(_cheapest_ways_out(table), kind="stable")[: 2 * n])
    everyone, columns, costs = np.arange(len(table.labels)), [], []
    for source in sources:
        row = table.between(np.full_like(everyone, source), everyone)
        columns.append(np.sort(np.argsort(row, kind="stable")[: 2 * n + 1]))
        costs.append(row[columns[-1]])
    return sources.repeat(len(columns[0])), np.concatenate(columns), np.concatenate(costs)


def _cheapest_ways_out(table: Substitutions) -> Floats:
    """The least cost of turning each label into another."""
    if table.dense is not None:
        return np.array([np.delete(row, own).min() for own, row in enumerate(table.dense)])
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=1).fit(table.vectors).kneighbors()[0][:, 0]
