"""Trees as indented rows, side by side, with the dull stretches folded. Any size and depth fits."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from tedlearn.report.steps import Step, counted
from tedlearn.trees.tree import Tree

_LEVELS = 16  # the indentation starts again after this many
_UNFOLDED_ROWS = 40
_CONTEXT_ROWS = 1
_CONTEXT_ANCESTORS = 4
_CONTEXT_CHARACTERS = 8


class Cell(NamedTuple):
    """One tree's part of a row. `guides` has one of "│├└ " a level, after `skipped` levels."""

    skipped: int
    guides: str
    label: str | None


class Row(NamedTuple):
    """A step with a cell for each tree or, if `step` is None, a `note` on the rows left out."""

    step: Step | None
    cells: list[Cell]
    note: str = ""


class _Side:
    def __init__(self, tree: Tree) -> None:
        self.labels, self.parents = tree.labels, tree.parents.tolist()
        self.depths, ends = tree.depths.tolist(), np.arange(tree.size) + tree.sizes
        self.is_last = (ends == ends[tree.parents]).tolist()

    def cell(self, node: int, *, present: bool) -> Cell:
        """The cell of a node or, if it is not `present`, of a row just above it."""
        if node >= len(self.labels):
            return Cell(0, "", None)
        depth, label = self.depths[node], self.labels[node] if present else None
        skipped = max(0, depth - 1) // _LEVELS * _LEVELS
        guides = ["│" if not present else "└" if self.is_last[node] else "├"] if depth else []
        while len(guides) < depth - skipped:
            node = self.parents[node]
            guides.append(" " if self.is_last[node] else "│")
        return Cell(skipped, "".join(reversed(guides)), label)


def alignment_rows(trees: Sequence[Tree], steps: list[Step], *, fold: bool = True) -> Iterator[Row]:
    """The rows of two aligned trees. If they are long, only those around the edits."""
    sides = [_Side(tree) for tree in trees]
    if not fold or len(steps) <= _UNFOLDED_ROWS:
        return _rows(sides, steps, [True] * len(steps), "")
    visible = np.zeros(len(steps), bool)
    edited = [place for place, step in enumerate(steps) if step.kind != "keep"]
    for place in [0, *edited]:
        visible[max(0, place - _CONTEXT_ROWS) : place + _CONTEXT_ROWS + 1] = True
    for number, side in enumerate(sides):
        places = [place for place, step in enumerate(steps) if step.nodes[number] is not None]
        nodes = {steps[place].nodes[number] for place in edited}
        for _ in range(_CONTEXT_ANCESTORS):
            nodes = {side.parents[node] for node in nodes if node}
            visible[[places[node] for node in nodes if node]] = True
    return _rows(sides, steps, visible.tolist(), "unchanged node")


def tree_rows(tree: Tree, most: int) -> Iterator[Row]:
    """The rows of about `most` nodes nearest to the root."""
    visible = np.zeros(tree.size, bool)
    visible[np.argsort(tree.depths, kind="stable")[:most]] = True
    steps = [Step("keep", node, None) for node in range(tree.size)]
    return _rows([_Side(tree)], steps, visible.tolist(), "more node")


def _rows(sides: list[_Side], steps: list[Step], visible: list[bool], noun: str) -> Iterator[Row]:
    upcoming = [0] * len(sides)
    for is_visible, group in groupby(zip(visible, steps, strict=True), key=lambda pair: pair[0]):
        run = [step for _, step in group]
        if not is_visible and len(run) > 1:
            cells = [side.cell(n, present=False) for side, n in zip(sides, upcoming, strict=True)]
            yield Row(None, cells, counted(len(run), noun))
            upcoming = [node + len(run) for node in upcoming]  # folded steps are all kept nodes
            continue
        for step in run:
            cells = []
            for number, side in enumerate(sides):
                present = step.nodes[number] is not None
                cells.append(side.cell(upcoming[number], present=present))
                upcoming[number] += present
            yield Row(step, _contrasted(cells) if step.kind == "substitute" else cells)


def _contrasted(cells: list[Cell]) -> list[Cell]:
    """Skip a long start that two labels share, or they would look the same once cut to fit."""
    old, new = (cell.label or "" for cell in cells)
    shared = sum(1 for _ in takewhile(bool, map(eq, old, new)))
    if shared <= 3 * _CONTEXT_CHARACTERS:
        return cells
    return [
        cell._replace(label="…" + label[shared - _CONTEXT_CHARACTERS :])
        for cell, label in zip(cells, (old, new), strict=True)
    ]
