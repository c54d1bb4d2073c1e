"""The two bracket notations: s-expressions and braces."""

import re
from collections.abc import Sequence

from tedlearn.errors import TedlearnError


def parse(text: str) -> tuple[list[str], list[int]]:
    """Return one tree's labels and subtree sizes in preorder."""
    if text.lstrip().startswith("{"):
        text = text.replace("{", "(").replace("}", ")")
    labels: list[str] = []
    sizes: list[int] = []
    open_nodes: list[int] = []
    for token in re.findall(r"\(?[^\s()]+|\)", text):
        if token == ")":
            node = open_nodes.pop()
            sizes[node] = len(labels) - node
            continue
        if token[0] == "(":
            open_nodes.append(len(labels))
        labels.append(token.lstrip("("))
        sizes.append(1)
    if open_nodes:
        raise TedlearnError("unbalanced brackets")
    return labels, sizes


def to_sexpr(labels: Sequence[str], sizes: Sequence[int]) -> str:
    """Write one tree as an s-expression."""
    closing = [0] * len(labels)
    words = []
    for node, (label, size) in enumerate(zip(labels, sizes, strict=True)):
        bracketed = size > 1 or node == 0
        closing[node + size - 1] += bracketed
        words.append("(" * bracketed + label + ")" * closing[node])
    return " ".join(words)
