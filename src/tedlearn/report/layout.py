"""Where to draw the nodes of one tree, or of two so that matched nodes line up."""

from collections.abc import Sequence

from tedlearn.report.steps import Step
from tedlearn.trees.tree import Tree


class _Pen:
    """Gives each subtree its own stretch of the width, moving through a tree in preorder."""

    def __init__(self, tree: Tree, widths: Sequence[float]) -> None:
        self.parents, self.sizes = tree.parents.tolist(), tree.sizes.tolist()
        self.widths = list(widths)
        self.position = 0.0
        self.centres = [0.0] * tree.size
        self.open_nodes: list[tuple[int, float, list[int]]] = []  # with left edge and children
        for node, parent in enumerate(self.parents):
            if node and self.sizes[parent] == self.sizes[node] + 1:  # an only child
                self.widths[node] = max(self.widths[node], self.widths[parent])

    def enter(self, node: int, width: float) -> None:
        if self.open_nodes:
            self.open_nodes[-1][2].append(node)
        self.widths[node] = width
        self.open_nodes.append((node, self.position, []))

    def finish_before(self, node: int) -> None:
        while self.open_nodes and (done := self.open_nodes[-1][0]) + self.sizes[done] <= node:
            _, left, children = self.open_nodes.pop()
            half = self.widths[done] / 2
            self.position = max(self.position, left + 2 * half)
            middle = (self.centres[children[0]] + self.centres[children[-1]]) / 2 if children else 0
            self.centres[done] = min(max(middle, left + half), self.position - half)


def place(
    trees: Sequence[Tree], widths: Sequence[Sequence[float]], steps: Sequence[Step]
) -> tuple[list[list[float]], float]:
    """The middle of each node of each tree, given the room that each needs, and the whole width."""
    pens = [_Pen(tree, needed) for tree, needed in zip(trees, widths, strict=True)]
    for step in steps:
        moving = [(pen, n) for pen, n in zip(pens, step.nodes, strict=False) if n is not None]
        for pen, node in moving:
            pen.finish_before(node)
        position = max(pen.position for pen, _ in moving)
        width = max(pen.widths[node] for pen, node in moving)
        for pen, node in moving:
            pen.position = position
            pen.enter(node, width)
    for pen in pens:
        pen.finish_before(len(pen.sizes))
    return [pen.centres for pen in pens], max(pen.position for pen in pens)
