"""Alignments as JSON values."""

from typing import Any

from tedlearn.distances.alignment import Alignment
from tedlearn.distances.scripts import Edit


def edit_record(edit: Edit) -> dict[str, Any]:
    """An edit's kind, its nodes and labels on each side, and its cost."""
    return {key: getattr(edit, key) for key in ("kind", "source", "target", "old", "new", "cost")}


def alignment_record(alignment: Alignment) -> dict[str, Any]:
    """The cost, the two trees, the matched nodes and the edits. Nodes are numbered in preorder."""
    return {
        "cost": alignment.cost,
        "source": str(alignment.source),
        "target": str(alignment.target),
        "pairs": alignment.pairs,
        "edits": list(map(edit_record, alignment.script)),
    }
