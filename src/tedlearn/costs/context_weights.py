"""Node weights that are shared through a node's label and surroundings."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.kernels.contexts import CONTEXTS, LINKS, NOBODY, RARE, describe_nodes
from tedlearn.trees.tree import Tree

LOG_BOUND = 4.0  # no weight is scaled by more than e to this power, or less than its inverse


@dataclass(frozen=True, eq=False, repr=False)
class ContextWeights:
    """Scales each node's weight by a bounded product of one factor for each of its contexts.

    The contexts are its label, its relatives' labels, its place in the tree and its attributes.
    `NeighborhoodCosts` makes these.
    """

    symbols: Mapping[str, int]  # labels that share a symbol share their factors
    edges: Mapping[str, Floats]  # between the ranges into which each attribute falls
    logs: Floats  # of the factors: by inner node or leaf, by context, and by symbol or range
    start: Callable[[Tree], ArrayLike] | None = None  # the weights that are scaled

    def __call__(self, tree: Tree) -> Floats:
        summed = self.logs.take(self.cells(tree)).sum(axis=1)
        factors = np.exp(LOG_BOUND * np.tanh(summed / LOG_BOUND))
        return factors if self.start is None else factors * self.start(tree)

    def cells(self, tree: Tree) -> Longs:
        """For each node and context, an index into the flattened `logs`."""
        sizes = tree.sizes
        _, contexts, width = self.logs.shape
        symbols = [*map(self.symbols.get, tree.labels, repeat(RARE)), NOBODY, NOBODY]
        cells = np.zeros((len(sizes), contexts), np.int64)
        links = np.empty((LINKS, len(symbols)), np.int32)
        describe_nodes(np.array(symbols, np.int32), sizes, links, cells)
        for context, (name, edges) in enumerate(self.edges.items(), len(CONTEXTS)):
            if (values := tree.attributes.get(name)) is not None:
                cells[:, context] = 1 + edges.searchsorted(values)
        cells += np.arange(0, contexts * width, width)
        cells[sizes == 1] += contexts * width
        return cells

    def to_record(self) -> dict[str, Any]:
        """The fields of a model file."""
        return vars(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> ContextWeights:
        """Undo `to_record`."""
        return cls(**record)

    def __repr__(self) -> str:
        return f"<weights by context, over {len(self.symbols)} labels>"
