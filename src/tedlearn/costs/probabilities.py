"""Checking that costs are the negated base-2 logarithms of probabilities."""

from collections.abc import Sequence

import numpy as np

from tedlearn.costs.checks import Floats
from tedlearn.costs.costs import Costs
from tedlearn.errors import TedlearnError

_ROUNDING = 1e-6


def check_probabilities(
    costs: Costs, sources: Sequence[str], targets: Sequence[str], called: Floats
) -> None:
    """Refuse costs whose operations have a total probability above 1.

    The total is over the labels that the table of substitutions lists, or else over those given.
    `called` holds what a callable for substitutions returned.
    """
    need = 'paths="all" needs costs that are probabilities, as -log2(p), such as EditEM learns'
    table = costs.substitute
    if costs.weights is not None or table.vectors is not None:
        raise TedlearnError(f"{need}; node weights and label vectors give none")
    if table.labels:
        defaults = costs.insert.default, costs.delete.default, table.equal, table.unequal
        unlisted = next((x for x in (*sources, *targets) if x not in table.index), None)
        if unlisted is not None and _mass(np.array(defaults)) > 1:
            raise TedlearnError(
                f"{need}; they do not list {unlisted!r}, and their defaults are none"
            )
        sources = targets = table.labels
    total = _mass(costs.delete(sources)) + _mass(costs.insert(targets))
    if table.function is not None:
        total += _mass(called)
    elif table.dense is not None:
        total += _mass(table.dense)
    else:
        starts, columns, listed = table.compressed_rows
        rows = np.arange(len(table.labels)).repeat(np.diff(starts))
        equal = len({*sources} & {*targets}) - np.count_nonzero(rows == columns)
        unequal = len(sources) * len(targets) - len(listed) - equal
        total += _mass(listed) + equal * 2.0**-table.equal + unequal * 2.0**-table.unequal
    if total > 1 + _ROUNDING:
        raise TedlearnError(f"{need}; these add up to {total:.4g}, which is more than 1")


def _mass(costs: Floats) -> float:
    return float(np.exp2(-costs).sum())
