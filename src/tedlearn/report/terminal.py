"""Alignments and explanations as lines for a terminal. Signs carry all that the colours say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from click import style
from rich.cells import cell_len

from tedlearn.distances.alignment import Alignment
from tedlearn.report.outline import Cell, alignment_rows
from tedlearn.report.steps import SIGNS, describe, figure, shown, steps_of, tally, training_id

if TYPE_CHECKING:
    from tedlearn.classify.explanations import Explanation

_COLOURS = {"keep": None, "substitute": "yellow", "delete": "red", "insert": "green"}
_GUIDES = {"│": "│ ", "├": "├─", "└": "└─", " ": "  "}
_LEAST_LABEL_WIDTH = 12
_FRAME_WIDTH = 16  # the sign, the gaps and the cost


def diff_lines(
    alignment: Alignment, *, names: Sequence[str], width: int = 100, fold: bool = True
) -> Iterator[str]:
    """The two trees side by side, one row a step, and then the sum of the edits."""
    steps = steps_of(alignment)
    rows = list(alignment_rows([alignment.relabeled, alignment.target], steps, fold=fold))
    room = max(_LEAST_LABEL_WIDTH, (width - _FRAME_WIDTH) // 2)
    texts = [[_cell_text(cell, row.note, room) for cell in row.cells] for row in rows]
    headings = [shown(name, room) for name in names]
    widths = [
        max(cell_len(heading), *(cell_len("".join(parts)) for parts in column))
        for heading, column in zip(headings, zip(*texts, strict=True), strict=True)
    ]
    titles = (_padded(heading, size) for heading, size in zip(headings, widths, strict=True))
    yield "  " + style("   ".join([*titles, "cost"]), bold=True)
    for row, cells in zip(rows, texts, strict=True):
        kind, cost = (row.step.kind, row.step.cost) if row.step else ("keep", 0)
        columns = [
            style(guides, dim=True)
            + style(label, fg=_COLOURS[kind], dim=row.step is None or None)
            + " " * (size - cell_len(guides + label))
            for (guides, label), size in zip(cells, widths, strict=True)
        ]
        price = figure(cost) if cost or kind != "keep" else ""
        yield f"{style(SIGNS[kind], fg=_COLOURS[kind])} {'   '.join([*columns, price])}".rstrip()
    counts = ", ".join(style(words, fg=_COLOURS[kind]) for kind, words in tally(steps).items())
    yield ""
    yield f"{style(f'Cost {alignment.cost:.6g}', bold=True)}: {counts or 'no edits'}"


def explanation_lines(
    explanation: Explanation, *, name: str, ids: Sequence[str], remark: str = "", width: int = 100
) -> Iterator[str]:
    """An answer, the training trees for and against it, and its alignment with the first."""
    answer = style(shown(explanation.label), bold=True, fg="cyan")
    yield f"{style(shown(name, width // 2), bold=True)}: {answer}{remark}"
    if explanation.caveat:
        yield from ("", f"  {explanation.caveat}")
        return
    witnesses = [*explanation.supporting, *explanation.opposing]
    table = [("", "training tree", "class", "distance", "weight")] + [
        (
            "for" if place < len(explanation.supporting) else "against",
            shown(training_id(ids, each.index), 40),
            shown(each.label, 30),
            figure(each.distance),
            figure(each.weight),
        )
        for place, each in enumerate(witnesses)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    yield ""
    for place, cells in enumerate(table):
        line = "  ".join(map(_padded, cells, widths)).rstrip()
        yield "  " + (line if place else style(line, dim=True))
    if explanation.edits:
        yield ""
        yield f"  The runner-up, {shown(explanation.rival, 30)}, would need:"
        for edit in explanation.edits:
            cost = style(f"(cost {figure(edit.cost)})", dim=True)
            yield f"    {describe(edit.old, edit.new)} {cost}"
    if explanation.supporting:
        first = explanation.supporting[0]
        yield ""
        names = ["query", training_id(ids, first.index)]
        lines = diff_lines(first.alignment, names=names, width=width - 2)
        yield from (f"  {line}".rstrip() for line in lines)


def _cell_text(cell: Cell, note: str, room: int) -> tuple[str, str]:
    guides = (f"+{cell.skipped} " if cell.skipped else "") + "".join(
        _GUIDES[guide] for guide in cell.guides
    )
    if cell.label is None:
        return (guides, f"… {note}") if note else (guides.rstrip(), "")
    return guides, shown(cell.label, max(_LEAST_LABEL_WIDTH, room - len(guides)))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
