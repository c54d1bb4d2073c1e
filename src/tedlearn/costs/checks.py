"""What counts as a cost."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError

Floats = NDArray[np.float64]

LARGEST = 1e100  # leaves room to multiply by weights and to add, without overflow
_WIDEST_RATIO = 1e9


def as_numbers(values: Any, what: str) -> Floats:
    """Return `values` as an array of floats."""
    try:
        return np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise TedlearnError(f"{what} must be numbers: {error}") from None


def checked_costs(values: Any, what: str) -> Floats:
    """Return `values` as an array, or say why they are not costs."""
    costs = as_numbers(values, what)
    if costs.size and not 0 <= costs.min() <= costs.max() <= LARGEST:
        bad = costs[~((costs >= 0) & (costs <= LARGEST))][0]
        fault = "NaN" if np.isnan(bad) else f"negative ({bad:g})" if bad < 0 else f"{bad:g}"
        raise TedlearnError(
            f"{what} must be finite, non-negative and at most {LARGEST:g}, but one is {fault}"
        )
    return costs


def checked_list(values: Iterable[Any], what: str) -> Floats:
    """Return costs that were given one by one."""
    costs = checked_costs(list(values), what)
    if costs.ndim != 1:
        raise TedlearnError(f"{what} must be single numbers, not lists or arrays")
    return costs


def checked_cost(value: Any, what: str) -> float:
    """Return `value` as one cost, or say why it is none."""
    cost = checked_costs(value, what)
    if cost.ndim:
        raise TedlearnError(f"{what} must be a number, a mapping or a callable")
    return float(cost)


def check_range(insert: Floats, delete: Floats, substitute: Floats) -> None:
    """Refuse a cost of insertion or deletion beside which the usual costs would be rounded away."""
    dearest = max(insert.max(initial=0), delete.max(initial=0))
    if dearest > _WIDEST_RATIO:
        positive = [costs[costs > 0] for costs in (insert, delete, substitute)]
        usual = min(np.quantile(each, 0.5, method="lower") for each in positive if len(each))
        if dearest > _WIDEST_RATIO * usual:
            raise TedlearnError(
                f"beside an insertion or deletion that costs {dearest:g}, costs of {usual:g} would "
                f"be lost to rounding: to forbid an edit, give it {1e6 * usual:g}"
            )


def checked_labels(labels: Any) -> tuple[str, ...]:
    """Return the labels that a table of costs lists."""
    listed = tuple(labels)
    for label in listed:
        if not isinstance(label, str):
            raise TedlearnError(f"labels are strings, but the costs list {label!r}")
    if len(set(listed)) < len(listed):
        raise TedlearnError("the costs list a label twice")
    return tuple(map(str, listed))
