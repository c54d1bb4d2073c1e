"""Costs that depend on labels alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tedlearn.costs.checks import Floats, checked_cost, checked_labels, checked_list
from tedlearn.errors import TedlearnError


def _default_of(mapping: Mapping[Any, float], what: str) -> float:
    factory = mapping.default_factory if isinstance(mapping, defaultdict) else None
    return checked_cost(factory(), what) if factory else 1.0


@dataclass(frozen=True)
class LabelCosts:
    """The cost of inserting each label, or of deleting it."""

    default: float = 1.0
    listed: Mapping[str, float] = field(default_factory=dict)
    function: Callable[[str], float] | None = None

    @classmethod
    def of(cls, given: Any, what: str) -> LabelCosts:
        """Read a number, a mapping or a callable."""
        if isinstance(given, cls):
            return given
        if isinstance(given, Mapping):
            costs = checked_list(given.values(), what).tolist()
            listed = dict(zip(checked_labels(given), costs, strict=True))
            return cls(_default_of(given, what), listed)
        return cls(function=given) if callable(given) else cls(checked_cost(given, what))

    @property
    def is_uniform(self) -> bool:
        """Whether every label costs the default."""
        return not self.listed and self.function is None

    @property
    def known(self) -> Floats:
        """The costs that are known without calling a function."""
        return np.array([] if self.function else [self.default, *self.listed.values()])

    def __call__(self, labels: Sequence[str]) -> Floats:
        if self.function is not None:
            return checked_list(map(self.function, labels), "insertion and deletion costs")
        costs = map(self.listed.get, labels, repeat(self.default))
        return np.fromiter(costs, np.float64, len(labels))


@dataclass(frozen=True, eq=False)
class Substitutions:
    """The cost of turning each label into each other: a table, vectors, a function, or none."""

    unequal: float = 1.0
    equal: float = 0.0
    labels: tuple[str, ...] = ()
    dense: Floats | None = None
    keys: NDArray[np.int64] | None = None  # a sparse table: row * len(labels) + column, sorted
    values: Floats | None = None
    vectors: Floats | None = None
    function: Callable[[str, str], float] | None = None

    @classmethod
    def of(cls, given: Any) -> Substitutions:
        """Read a number, a mapping from pairs of labels, or a callable."""
        what = "substitution costs"
        if isinstance(given, cls):
            return given
        if not isinstance(given, Mapping):
            return cls(function=given) if callable(given) else cls(checked_cost(given, what))
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in given):
            raise TedlearnError("a mapping of substitution costs needs (source, target) keys")
        labels = checked_labels(dict.fromkeys(label for pair in given for label in pair))
        index = {label: number for number, label in enumerate(labels)}
        keys = np.array([index[x] * len(labels) + index[y] for x, y in given], dtype=np.int64)
        order = np.argsort(keys)
        values = checked_list(given.values(), what)[order]
        return cls(_default_of(given, what), labels=labels, keys=keys[order], values=values)

    @property
    def is_uniform(self) -> bool:
        """Whether all that matters is whether two labels are equal."""
        return not self.labels and self.function is None

    @property
    def known(self) -> Floats:
        """The listed costs, or else the cost of unequal labels."""
        listed = self.values if self.dense is None else self.dense
        return np.array([] if self.function else [self.unequal]) if listed is None else listed

    @cached_property
    def index(self) -> dict[str, int]:
        """Each listed label's row and column."""
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def compressed_rows(self) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats]:
        """The sparse table's row starts, columns and costs."""
        if self.keys is None or self.values is None:
            return np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0)
        rows, columns = np.divmod(self.keys, len(self.labels))
        starts = np.searchsorted(rows, np.arange(len(self.labels) + 1))
        return starts, columns.astype(np.int32), self.values

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether swapping two labels is known to keep their cost."""
        if self.dense is not None:
            return bool(np.array_equal(self.dense, self.dense.T))
        if self.keys is not None and self.values is not None:
            rows, columns = np.divmod(self.keys, len(self.labels))
            return bool(np.array_equal(self.values, self.between(columns, rows)))
        return self.function is None

    @cached_property
    def least_change(self) -> float:
        """No substitution between unequal labels is known to cost less than this."""
        if self.function is not None or self.vectors is not None:
            return 0.0
        if self.dense is not None:
            listed = self.dense.ravel()[1:].reshape(-1, len(self.dense) + 1)[:, :-1]  # no diagonal
        else:
            starts, columns, values = self.compressed_rows
            listed = values[np.arange(len(starts) - 1).repeat(np.diff(starts)) != columns]
        return float(listed.min(initial=self.unequal))

    def number(
        self, *alphabets: Iterable[str], unlisted: dict[str, int] | None = None
    ) -> list[NDArray[np.int32]]:
        """Number each alphabet's labels by their rows. Others follow, and join `unlisted`."""
        index, unlisted = self.index, {} if unlisted is None else unlisted
        return [
            np.array(
                [
                    index[label]
                    if label in index
                    else unlisted.setdefault(label, len(index) + len(unlisted))
                    for label in alphabet
                ],
                dtype=np.int32,
            )
            for alphabet in alphabets
        ]

    def between(self, rows: NDArray[np.integer], columns: NDArray[np.integer]) -> Floats:
        """The cost from each numbered label to the one beside it, unless a function decides."""
        costs = np.where(rows == columns, self.equal, self.unequal)
        listed = np.flatnonzero(np.maximum(rows, columns) < len(self.labels))
        rows, columns = rows[listed].astype(np.int64), columns[listed]
        if self.dense is not None:
            costs[listed] = self.dense[rows, columns]
        elif self.vectors is not None:
            costs[listed] = np.linalg.norm(self.vectors[rows] - self.vectors[columns], axis=1)
        elif self.keys is not None and self.values is not None and len(self.keys):
            keys = rows * len(self.labels) + columns
            entries = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            found = self.keys[entries] == keys
            costs[listed[found]] = self.values[entries[found]]
        return costs

    def of_pairs(self, sources: Iterable[str], targets: Iterable[str]) -> Floats:
        """The cost from each source label to the target label beside it."""
        if self.function is None:
            return self.between(*self.number(sources, targets))
        return checked_list(map(self.function, sources, targets), "substitution costs")

    def __call__(self, sources: Sequence[str], targets: Sequence[str]) -> Floats:
        """The cost from every source label to every target label."""
        if self.function is not None:
            rows = [self.of_pairs(repeat(x, len(targets)), targets) for x in sources]
        else:
            numbers, columns = self.number(sources, targets)
            rows = [self.between(np.full_like(columns, row), columns) for row in numbers]
        return np.array(rows).reshape(len(sources), len(targets))
