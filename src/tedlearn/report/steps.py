"""An alignment as a list of steps, and the words that every view uses for it."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len, set_cell_size

from tedlearn.distances.alignment import Alignment
from tedlearn.text import printable

Kind = Literal["keep", "substitute", "delete", "insert"]

SIGNS: dict[str, str] = {"keep": " ", "substitute": "~", "delete": "-", "insert": "+"}
_NOUNS = {"substitute": "substitution", "delete": "deletion", "insert": "insertion"}


class Step(NamedTuple):
    """What happens to a node of the source, of the target, or to a matched pair."""

    kind: Kind
    source: int | None
    target: int | None
    cost: float = 0.0

    @property
    def nodes(self) -> tuple[int | None, int | None]:
        """The node on each side."""
        return self.source, self.target


def steps_of(alignment: Alignment) -> list[Step]:
    """One step for every node, in preorder. A label that the relabeling alone changes is kept."""
    edits = {
        (v, w): Step("keep" if kind == "relabel" else kind, v, w, cost)
        for kind, v, w, _, _, cost, *_ in alignment.script
    }
    return [edits.get(pair) or Step("keep", *pair) for pair in alignment.steps()]


def tally(steps: list[Step]) -> dict[str, str]:
    """How many edits there are of each kind that occurs, in words."""
    counts = Counter[str](step.kind for step in steps)
    return {kind: counted(counts[kind], noun) for kind, noun in _NOUNS.items() if counts[kind]}


def counted(count: int, noun: str) -> str:
    """A number and its noun.

    >>> counted(1200, "node")
    '1,200 nodes'
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float) -> str:
    """A cost in three digits, or all of those before the point.

    >>> figure(0.12345), figure(2.0), figure(12345.6)
    ('0.123', '2', '12,346')
    """
    if 0 < abs(value) < 0.001:
        return "≈0"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def shown(label: object, width: int = 200) -> str:
    r"""A user's text as it is shown: harmless, visible, and at most `width` cells wide.

    >>> print(shown("\x1b[2J"), shown(""), shown("abcdef", 4))
    \x1b[2J "" abc…
    """
    # XML allows neither of the last two code points of the first plane.
    text = printable(str(label)[: 4 * width]).replace("\ufffe", r"\ufffe")
    text = text.replace("\uffff", r"\uffff")
    if not text or text != text.strip():
        text = f'"{text}"'
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def describe(old: str | None, new: str | None) -> str:
    """One edit in a few characters.

    >>> describe("who", "where"), describe("who", None)
    ('who → where', 'delete who')
    """
    if old is None or new is None:
        return f"insert {shown(new, 30)}" if old is None else f"delete {shown(old, 30)}"
    return f"keep {shown(old, 30)}" if old == new else f"{shown(old, 30)} → {shown(new, 30)}"


def training_id(ids: Sequence[str], index: int) -> str:
    """A training tree's id or, for a model that was saved without ids, its number from 0."""
    return ids[index] if index < len(ids) else f"#{index}"
