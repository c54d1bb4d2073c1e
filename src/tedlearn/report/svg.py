"""Trees and alignments as SVG: nodes and branches while they fit, and an outline beyond that."""

from collections.abc import Iterable, Sequence
from itertools import islice

from markupsafe import Markup

from tedlearn.distances.alignment import Alignment
from tedlearn.report import canvas
from tedlearn.report.canvas import LEGEND_HEIGHT, MARGIN, element, text_width
from tedlearn.report.layout import place
from tedlearn.report.outline import Cell, Row, alignment_rows, tree_rows
from tedlearn.report.steps import SIGNS, Step, counted, describe, figure, shown, steps_of
from tedlearn.trees.tree import Tree

_MOST_NODES, _MOST_DEPTH, _MOST_WIDTH = 200, 16, 1500  # for nodes and branches
_LABEL_CELLS = 20
_NODE_HEIGHT, _LEVEL_HEIGHT, _NODE_GAP = 20, 36, 8
_NAME_HEIGHT = 24
_ROW_HEIGHT, _INDENT = 22, 14
_ROW_LABEL_CELLS = 36

Drawn = tuple[list[Markup], float, float]  # the parts, and their right and lower edges


def tree_svg(tree: Tree, *, most_rows: int = 40) -> Markup:
    """Draw a tree. A large one becomes an outline of the `most_rows` nodes nearest to the root.

    >>> tree_svg(Tree.parse("(a b c)")).count("<text")
    3
    """
    drawn = None
    if _is_small(tree):
        drawn = _diagram([tree], [Step("keep", node, None) for node in range(tree.size)], [])
    parts, width, height = drawn or _outline(list(tree_rows(tree, most_rows)), [])
    title = f"A tree of {counted(tree.size, 'node')}"
    return canvas.picture(parts, width + MARGIN, height + MARGIN, title=title)


def alignment_svg(
    alignment: Alignment, *, names: Sequence[str] = ("source", "target"), most_rows: int = 150
) -> Markup:
    """Draw two trees and their mapping. Large ones become an outline of the first edits.

    >>> from tedlearn import align
    >>> "1 deletion" in alignment_svg(align("(a b c)", "(a b)"))
    True
    """
    trees, steps = [alignment.relabeled, alignment.target], steps_of(alignment)
    drawn = _diagram(trees, steps, names) if all(map(_is_small, trees)) else None
    parts, width, height = drawn or _outline(
        _first_rows(alignment_rows(trees, steps), steps, most_rows), names
    )
    key, key_width = canvas.legend(steps, alignment.cost, height + LEGEND_HEIGHT - 6)
    size = max(width, key_width) + MARGIN, height + LEGEND_HEIGHT + MARGIN
    return canvas.picture([*parts, key], *size, title="Two trees and the edits between them")


def _is_small(tree: Tree) -> bool:
    return tree.size <= _MOST_NODES and int(tree.depths.max()) <= _MOST_DEPTH


def _diagram(trees: Sequence[Tree], steps: list[Step], names: Sequence[str]) -> Drawn | None:
    """Trees one above the other, with a line between matched nodes; None if that is too wide."""
    labels = [[shown(label, _LABEL_CELLS) for label in tree.labels] for tree in trees]
    widths = [[_node_width(label) + _NODE_GAP for label in side] for side in labels]
    centres, width = place(trees, widths, steps)
    if width > _MOST_WIDTH:
        return None
    parts, points, top, right = [], [], float(MARGIN), MARGIN + width
    for number, (tree, xs) in enumerate(zip(trees, centres, strict=True)):
        if names:
            top += 14 * number
            name, end = canvas.heading(names[number], MARGIN, top + 6)
            parts.append(name)
            top, right = top + _NAME_HEIGHT, max(right, end)
        ys = (top + _NODE_HEIGHT / 2 + _LEVEL_HEIGHT * tree.depths).tolist()
        points.append([(MARGIN + x, y) for x, y in zip(xs, ys, strict=True)])
        parts.append(_branches(tree, points[-1]))
        top = max(ys) + _NODE_HEIGHT / 2
    links, boxes = [], []
    for step in steps:
        present = [(side, node) for side, node in enumerate(step.nodes) if node is not None]
        words = _words(step, [trees[side].labels[node] for side, node in present])
        nodes = [_node(labels[side][node], *points[side][node]) for side, node in present]
        boxes.append(canvas.step_group(step, words, *nodes))
        if len(present) == 2:
            (x1, y1), (x2, y2) = (points[side][node] for side, node in present)
            middle = (y1 + y2) / 2
            curve = f"M{x1:.0f} {y1:.0f}C{x1:.0f} {middle:.0f} {x2:.0f} {middle:.0f} "
            link = element("path", class_="link", d=f"{curve}{x2:.0f} {y2:.0f}")
            links.append(element("g", link, class_=step.kind))
    return [*links, *parts, *boxes], right, top


def _branches(tree: Tree, points: list[tuple[float, float]]) -> Markup:
    half = _NODE_HEIGHT / 2
    lines = (
        f"M{points[parent][0]:.1f} {points[parent][1] + half:.0f}L{x:.1f} {y - half:.0f}"
        for (x, y), parent in zip(points[1:], tree.parents[1:].tolist(), strict=True)
    )
    return element("path", d="".join(lines))


def _node_width(label: str) -> float:
    return text_width(label) + 12


def _node(label: str, x: float, y: float) -> Markup:
    width, height = _node_width(label), _NODE_HEIGHT
    box = element("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, rx=5)
    return box + element("text", label, class_="label centred", x=x, y=y)


def _words(step: Step, labels: Sequence[str]) -> str:
    if step.kind == "keep":
        return shown(labels[0])
    return describe(
        None if step.source is None else labels[0], None if step.target is None else labels[-1]
    )


def _first_rows(rows: Iterable[Row], steps: list[Step], most: int) -> list[Row]:
    first = list(islice(rows, most + 1))
    if len(first) <= most:
        return first
    drawn = sum(row.step is not None and row.step.kind != "keep" for row in first[:most])
    left = sum(step.kind != "keep" for step in steps) - drawn
    rest = counted(left, "more edit") if left else "no more edits"
    return [*first[:most], Row(None, [Cell(0, "", None)] * 2, rest)]


def _outline(rows: list[Row], names: Sequence[str]) -> Drawn:
    """Trees side by side, with matched nodes on one row."""
    parts, lefts = [], []
    top, right = MARGIN + (_NAME_HEIGHT if names else 0), float(MARGIN + (20 if names else 0))
    for side in range(len(rows[0].cells)):
        lefts.append(right + 40 * side)
        ends = [
            lefts[-1] + _indent(row.cells[side]) + text_width(_row_text(row, side)) for row in rows
        ]
        if names:
            name, end = canvas.heading(names[side], lefts[-1], MARGIN + 6)
            parts.append(name)
            ends.append(end)
        right = max(ends)
    width = right + (70 if names else 0)
    for number, row in enumerate(rows):
        y = top + (number + 0.5) * _ROW_HEIGHT
        drawn = [_cell(row, side, left, y) for side, left in enumerate(lefts)]
        if row.step is None:
            parts += drawn
            continue
        if row.step.kind != "keep":
            band = element("rect", x=MARGIN, y=y - 10, width=width - MARGIN, height=20, rx=4)
            sign = element("text", SIGNS[row.step.kind], x=MARGIN + 6, y=y)
            drawn = [band, sign, *drawn, element("text", figure(row.step.cost), x=right + 18, y=y)]
        labels = [cell.label for cell in row.cells if cell.label is not None]
        parts.append(canvas.step_group(row.step, _words(row.step, labels), *drawn))
    return parts, width, top + len(rows) * _ROW_HEIGHT


def _row_text(row: Row, side: int) -> str:
    label = row.cells[side].label
    return f"… {row.note}" if row.note else "" if label is None else shown(label, _ROW_LABEL_CELLS)


def _indent(cell: Cell) -> float:
    return (text_width(f"+{cell.skipped} ") if cell.skipped else 0) + _INDENT * len(cell.guides)


def _cell(row: Row, side: int, left: float, y: float) -> Markup:
    cell, half = row.cells[side], _ROW_HEIGHT // 2
    start = left + _indent(cell)
    strokes = {
        " ": "",
        "│": f"v{2 * half}",
        "├": f"v{2 * half}m0 -{half}h7",
        "└": f"v{half}h7",
    }
    lines = "".join(
        f"M{start - _INDENT * level + 4:.0f} {y - half:.0f}{strokes[guide]}"
        for level, guide in enumerate(reversed(cell.guides), 1)
    )
    text = element(
        "text", _row_text(row, side), class_="label" if row.step else "aside", x=start, y=y
    )
    depth = element("text", f"+{cell.skipped}", class_="aside", x=left, y=y) if cell.skipped else ""
    return element("path", d=lines) + text + depth
