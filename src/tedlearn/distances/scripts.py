"""Edit scripts: lists of edits that can be applied and inverted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from tedlearn.errors import TedlearnError
from tedlearn.trees.convert import as_tree
from tedlearn.trees.tree import Tree

Kind = Literal["delete", "insert", "substitute", "relabel", "keep"]

_OPPOSITES: dict[Kind, Kind] = {"delete": "insert", "insert": "delete"}


class Edit(NamedTuple):
    """One operation. `source` and `target` are preorder indices in the two trees.

    A ``"relabel"`` changes a label by the costs' relabeling alone. A ``"keep"`` is listed only
    where keeping a label costs something.
    """

    kind: Kind
    source: int | None
    target: int | None
    old: str | None
    new: str | None
    cost: float
    # Where a deleted node was in the first tree, or an inserted node is in the second.
    parent: int = -1
    size: int = 1

    def __str__(self) -> str:
        node = self.target if self.source is None else self.source
        labels = " -> ".join(repr(label) for label in (self.old, self.new) if label is not None)
        return f"{self.kind} {labels} at node {node} (cost {self.cost:.6g})"


@dataclass(frozen=True)
class Script:
    """The edits that turn one tree into another, in the preorder of both."""

    edits: tuple[Edit, ...]
    source_size: int

    @property
    def cost(self) -> float:
        """The sum of the edits' costs."""
        return sum((edit.cost for edit in self.edits), 0.0)

    def invert(self) -> Script:
        """The script that undoes this one. Each edit keeps the cost of the one that it undoes."""
        edits = tuple(
            Edit(_OPPOSITES.get(kind, kind), target, source, new, old, cost, parent, size)
            for kind, source, target, old, new, cost, parent, size in self.edits
        )
        growth = sum((edit.source is None) - (edit.target is None) for edit in self.edits)
        return Script(edits, self.source_size + growth)

    def apply(self, tree: Any) -> Tree:
        """Edit `tree`, which must have the nodes that the edits name."""
        tree = as_tree(tree)
        edited = {edit.source: edit for edit in self.edits if edit.source is not None}
        inserted = {edit.target: edit for edit in self.edits if edit.source is None}
        if tree.size != self.source_size or any(tree.labels[v] != edited[v].old for v in edited):
            raise TedlearnError("this script was made for another tree")

        labels: list[Any] = []
        parents: list[int] = []
        open_insertions: list[tuple[int, int]] = []  # each one's index, and its subtree's end

        def add_insertions() -> None:
            while edit := inserted.get(len(labels)):
                open_insertions.append((len(labels), len(labels) + edit.size))
                labels.append(edit.new)
                parents.append(edit.parent)
            while open_insertions and open_insertions[-1][1] <= len(labels):
                open_insertions.pop()

        heirs = {-1: -1}  # for each node, the new index of itself or its nearest kept ancestor
        for node, (label, parent) in enumerate(
            zip(tree.labels, tree.parents.tolist(), strict=True)
        ):
            new = edited[node].new if node in edited else label
            if new is None:
                heirs[node] = heirs[parent]
                continue
            add_insertions()
            heirs[node] = len(labels)
            labels.append(new)
            parents.append(max(heirs[parent], open_insertions[-1][0] if open_insertions else -1))
        add_insertions()

        sizes = [1] * len(labels)
        for node in range(len(labels) - 1, 0, -1):
            sizes[parents[node]] += sizes[node]
        return Tree.from_preorder(labels, sizes)

    def __len__(self) -> int:
        return len(self.edits)

    def __iter__(self) -> Iterator[Edit]:
        return iter(self.edits)

    def __getitem__(self, index: int) -> Edit:
        return self.edits[index]

    def __str__(self) -> str:
        return "\n".join(map(str, self.edits))
