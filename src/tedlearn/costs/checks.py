"""What counts as a cost."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError

LARGEST = 1e100  # leaves room to multiply by weights and to add, without overflow


def checked_costs(values: Any, what: str) -> NDArray[np.float64]:
    """Return `values` as an array, or say why they are not costs."""
    try:
        costs = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise TedlearnError(f"{what} must be numbers: {error}") from None
    if costs.size and not 0 <= costs.min() <= costs.max() <= LARGEST:
        bad = costs[~((costs >= 0) & (costs <= LARGEST))][0]
        fault = "NaN" if np.isnan(bad) else f"negative ({bad:g})" if bad < 0 else f"{bad:g}"
        raise TedlearnError(
            f"{what} must be finite, non-negative and at most {LARGEST:g}, but one is {fault}"
        )
    return costs


def checked_cost(value: Any, what: str) -> float:
    """Return `value` as one cost, or say why it is none."""
    cost = checked_costs(value, what)
    if cost.ndim:
        raise TedlearnError(f"{what} must be a number, a mapping or a callable")
    return float(cost)


def checked_labels(labels: Any) -> tuple[str, ...]:
    """Return the labels that a table of costs lists."""
    listed = tuple(labels)
    for label in listed:
        if not isinstance(label, str):
            raise TedlearnError(f"labels are strings, but the costs list {label!r}")
    if len(set(listed)) < len(listed):
        raise TedlearnError("the costs list a label twice")
    return tuple(map(str, listed))
