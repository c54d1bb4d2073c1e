"""`Costs`: what each insertion, deletion and substitution costs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tedlearn.costs.checks import (
    Floats,
    as_numbers,
    check_range,
    checked_cost,
    checked_costs,
    checked_labels,
)
from tedlearn.costs.listing import Cheapest, cheapest_edits
from tedlearn.costs.tables import LabelCosts, Substitutions
from tedlearn.errors import TedlearnError
from tedlearn.trees.tree import Relabeling, Tree

Operation = tuple[str | None, str | None]  # None is the empty symbol
PerLabel = float | Mapping[str, float] | Callable[[str], float] | LabelCosts
PerPair = float | Mapping[tuple[str, str], float] | Callable[[str, str], float] | Substitutions
Weights = Callable[[Tree], ArrayLike]

_TABLE_FIELDS = ("unequal", "equal", "dense", "keys", "values", "vectors")


class Costs:
    """Finite, non-negative edit costs. They need not be symmetric or metric.

    Each of `insert`, `delete` and `substitute` is a number, a mapping or a callable on labels.
    Under a number or a mapping, keeping a label is free. What a mapping lacks costs 1, or a
    `defaultdict`'s default. A mapping for `substitute` has ``(source, target)`` keys.

    `weights` maps a tree to one number a node, which scales that node's insertion or deletion.
    A substitution is scaled by the larger weight of its two nodes. With `relabelings`, a distance
    is the least over those relabelings of the first tree.

    >>> costs = Costs(delete={"NP": 0.5}, substitute=2)
    >>> costs("NP", None), costs("VP", None), costs("NP", "VP"), costs("NP", "NP")
    (0.5, 1.0, 2.0, 0.0)
    """

    def __init__(
        self,
        *,
        insert: PerLabel = 1.0,
        delete: PerLabel = 1.0,
        substitute: PerPair = 1.0,
        weights: Weights | None = None,
        relabelings: Iterable[Relabeling] | None = None,
    ) -> None:
        self.insert = LabelCosts.of(insert, "insertion costs")
        self.delete = LabelCosts.of(delete, "deletion costs")
        self.substitute = Substitutions.of(substitute)
        check_range(self.insert.known, self.delete.known, self.substitute.known)
        if weights is not None and not callable(weights):
            raise TedlearnError("weights must be a callable from a tree to one number a node")
        self.weights = weights
        self.relabelings = tuple(
            dict(each) if isinstance(each, Mapping) else each for each in relabelings or ()
        )
        if not all(isinstance(each, dict) or callable(each) for each in self.relabelings):
            raise TedlearnError("relabelings must be a list of mappings or callables on labels")

    @classmethod
    def from_matrix(
        cls,
        labels: Sequence[str],
        matrix: Any,
        *,
        insert: float = 1.0,
        delete: float = 1.0,
        substitute: float = 1.0,
        keep: float = 0.0,
        weights: Weights | None = None,
        relabelings: Iterable[Relabeling] | None = None,
    ) -> Costs:
        """Take costs from a matrix whose row and column 0 stand for the empty symbol.

        The matrix is dense, or a SciPy sparse array whose stored entries, zeros too, are costs.
        `insert`, `delete`, `substitute` and `keep` price whatever it lacks.

        >>> Costs.from_matrix(["a"], [[0, 2], [3, 0]])("a", None)
        3.0
        """
        labels = checked_labels(labels)
        count = len(labels)
        own_labels = tuple(getattr(matrix, "columns", ()))[1:]
        if own_labels != labels and set(own_labels) == set(labels):
            raise TedlearnError("the labels are not in the order of the data frame's columns")
        sparse = hasattr(matrix, "tocsr")
        matrix = matrix.tocsr().sorted_indices().tocoo() if sparse else as_numbers(matrix, "costs")
        if matrix.shape != (count + 1, count + 1):
            raise TedlearnError(
                f"{count} labels and the empty symbol need a {count + 1} x {count + 1} matrix, "
                f"not one of shape {matrix.shape}"
            )
        table: dict[str, Any]
        if sparse:
            rows, columns = (axis.astype(np.int64) - 1 for axis in matrix.coords)
            values = checked_costs(matrix.data, "costs")
            insertions = np.flatnonzero((rows < 0) & (columns >= 0))
            deletions = np.flatnonzero((columns < 0) & (rows >= 0))
            inserted = {labels[columns[entry]]: values[entry] for entry in insertions}
            deleted = {labels[rows[entry]]: values[entry] for entry in deletions}
            inner = (rows >= 0) & (columns >= 0)
            table = {"keys": (rows * count + columns)[inner], "values": values[inner]}
        else:
            # The corner stands for no edit, so it may hold anything, such as -log2(0).
            top_row = checked_costs(matrix[0, 1:], "costs")
            left_column = checked_costs(matrix[1:, 0], "costs")
            inserted = dict(zip(labels, top_row.tolist(), strict=True))
            deleted = dict(zip(labels, left_column.tolist(), strict=True))
            table = {"dense": checked_costs(matrix[1:, 1:].copy(), "costs")}
        unequal = checked_cost(substitute, "substitution costs")
        equal = checked_cost(keep, "costs of keeping a label")
        return cls(
            insert=LabelCosts(checked_cost(insert, "insertion costs"), inserted),
            delete=LabelCosts(checked_cost(delete, "deletion costs"), deleted),
            substitute=Substitutions(unequal, equal, labels, **table),
            weights=weights,
            relabelings=relabelings,
        )

    @classmethod
    def from_vectors(
        cls, labels: Sequence[str], vectors: ArrayLike, *, substitute: float = 1.0, **others: Any
    ) -> Costs:
        """Price a substitution by the Euclidean distance between its labels' vectors.

        `substitute` prices unequal labels that lack a vector. The other options are those of
        `Costs`.

        >>> Costs.from_vectors(["a", "b"], [[0, 0], [0.3, 0.4]])("a", "b")
        0.5
        """
        labels = checked_labels(labels)
        vectors = as_numbers(vectors, "label vectors").copy()
        checked_costs(np.abs(vectors), "the sizes of label vectors")
        if vectors.ndim != 2 or len(vectors) != len(labels):
            raise TedlearnError(f"{len(labels)} labels need as many vectors, one a row")
        unequal = checked_cost(substitute, "substitution costs")
        return cls(substitute=Substitutions(unequal, 0.0, labels, vectors=vectors), **others)

    def replace(self, **changes: Any) -> Costs:
        """Return these costs with some of the constructor's options changed."""
        return Costs(**vars(self) | changes)

    def __call__(self, source: str | None, target: str | None) -> float:
        """One operation's cost before any weights. None is the empty symbol."""
        return float(self.of([(source, target)])[0])

    def of(self, operations: Sequence[Operation]) -> Floats:
        """Many operations' costs before any weights."""
        x, y = np.array(operations, dtype=object).reshape(-1, 2).T
        has_x, has_y = np.array([[label is not None for label in side] for side in (x, y)], bool)
        costs = np.zeros(len(operations))
        costs[has_x & ~has_y] = self.delete(x[has_x & ~has_y])
        costs[has_y & ~has_x] = self.insert(y[has_y & ~has_x])
        costs[has_x & has_y] = self.substitute.of_pairs(x[has_x & has_y], y[has_x & has_y])
        return costs

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that these costs list."""
        listed = (*self.substitute.labels, *self.delete.listed, *self.insert.listed)
        return tuple(dict.fromkeys(listed))

    @property
    def is_symmetric(self) -> bool:
        """Whether the distance from a to b is known to equal that from b to a."""
        return self.insert == self.delete and not self.relabelings and self.substitute.is_symmetric

    def to_matrix(self, labels: Sequence[str] | None = None) -> Floats:
        """The dense matrix that `from_matrix` takes, over `labels` or else the listed labels."""
        labels = self.labels if labels is None else labels
        matrix = np.zeros((len(labels) + 1, len(labels) + 1))
        matrix[0, 1:], matrix[1:, 0] = self.insert(labels), self.delete(labels)
        matrix[1:, 1:] = self.substitute(labels, labels)
        return matrix

    def cheapest(self, n: int = 10) -> Cheapest:
        """The `n` cheapest `substitutions`, `insertions` and `deletions` that these costs list.

        Keeping a label is no substitution, and a symmetric table shows each pair once. Defaults
        and callables list nothing.

        >>> Costs(substitute={("a", "the"): 0.2, ("is", "was"): 0.1}).cheapest(1).substitutions
        [('is', 'was', 0.1)]
        """
        return cheapest_edits(self.substitute, self.insert, self.delete, n)

    def weigh(self, tree: Tree) -> Floats:
        """Each node's weight."""
        if self.weights is None:
            return np.ones(tree.size)
        weights = checked_costs(self.weights(tree), "node weights")
        if weights.shape != (tree.size,):
            raise TedlearnError(f"a tree of {tree.size} nodes got weights of shape {weights.shape}")
        return weights

    def to_record(self) -> dict[str, Any]:
        """The fields of a model file, which refuses any callable among them."""
        table = self.substitute
        return {
            "insert": self.insert.function or [self.insert.default, self.insert.listed],
            "delete": self.delete.function or [self.delete.default, self.delete.listed],
            "substitute": table.function or {name: getattr(table, name) for name in _TABLE_FIELDS},
            "labels": table.labels,
            "weights": self.weights,
            "relabelings": self.relabelings,
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Costs:
        """Undo `to_record`."""
        return cls(
            insert=LabelCosts(*record["insert"]),
            delete=LabelCosts(*record["delete"]),
            substitute=Substitutions(labels=tuple(record["labels"]), **record["substitute"]),
            weights=record["weights"],
            relabelings=record["relabelings"],
        )

    def __deepcopy__(self, memo: Any) -> Costs:
        return self  # never changed, and scikit-learn's clone would copy a large table each time

    def __repr__(self) -> str:
        parts = [
            f"{name}={number:g}" if is_uniform else f"{name}=<by label>"
            for name, is_uniform, number in [
                ("insert", self.insert.is_uniform, self.insert.default),
                ("delete", self.delete.is_uniform, self.delete.default),
                ("substitute", self.substitute.is_uniform, self.substitute.unequal),
            ]
        ]
        parts += [f"weights={self.weights!r}"] if self.weights else []
        parts += [f"relabelings=<{len(self.relabelings)}>"] if self.relabelings else []
        return f"Costs({', '.join(parts)})"


UNIT_COSTS = Costs()


def as_costs(costs: Costs | None) -> Costs:
    """The costs that an option stands for: unit costs for None."""
    if costs is None:
        return UNIT_COSTS
    if not isinstance(costs, Costs):
        raise TedlearnError(f"costs must be a tedlearn.Costs, not a {type(costs).__name__}")
    return costs
