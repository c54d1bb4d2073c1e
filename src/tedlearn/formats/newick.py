"""Newick, the notation of phylogenies: ``(a:0.1,(b,c)d)e;``."""

import math
import re
from collections.abc import Iterator

from tedlearn.text import UNPRINTABLE, excerpt, from_code_points, to_code_points
from tedlearn.trees.notation import error_at
from tedlearn.trees.tree import Tree, from_valid

# A comment, a quoted label, a plain one (real files put apostrophes in them), or one character.
_TOKEN = re.compile(r"\[[^\]]*\]|(?:'[^']*')+|[^()\[\],:;'\s][^()\[\],:;]*|\S")
_NEEDS_QUOTES = re.compile(r"[()\[\],:;'\s\\]|\A[#*]")  # or it could start a comment line
_NEEDS_CODE_POINT = re.compile(rf"[{UNPRINTABLE}]|\\(?=u[0-9a-fA-F]{{4}})")
_UNPAIRED = {
    "'": "this quote is never closed",
    "[": "this comment is never closed",
    "]": "this ']' closes no comment",
}

# What has been read of the current node.
_NOTHING, _CHILDREN, _LABEL, _COLON, _LENGTH = range(5)


def parse_newick(text: str) -> Iterator[Tree]:
    """Read each tree. Branch lengths become the attribute ``length``."""
    labels, sizes, lengths = [""], [1], [math.nan]
    ancestors: list[int] = []
    node, stage, start = 0, _NOTHING, 0
    for found in _TOKEN.finditer(text):
        token, cause = found[0], None
        if token in _UNPAIRED:
            cause = _UNPAIRED[token]
        elif token[0] == "[":
            continue
        elif stage == _COLON:
            try:
                lengths[node], stage = float(token.replace("\n", "")), _LENGTH
            except ValueError:
                cause = f"expected a branch length after ':', found {excerpt(token)}"
        elif token == "(" and stage != _NOTHING:
            before = f"the label {excerpt(labels[node])}" if stage == _LABEL else "a whole node"
            cause = f"'(' follows {before}: remove that, or add the missing ',' or ';'"
        elif token in ",)" and not ancestors:
            cause = f"unbalanced brackets: this '{token[0]}' is outside all of them"
        elif token in ("(", ","):
            if token == "(":
                start = start if ancestors else found.start()
                ancestors.append(node)
            node, stage = len(labels), _NOTHING
            labels.append("")
            sizes.append(1)
            lengths.append(math.nan)
        elif token == ")":
            node, stage = ancestors.pop(), _CHILDREN
            sizes[node] = len(labels) - node
        elif token == ";":
            if ancestors:
                break
            if stage != _NOTHING:
                yield _tree(labels, sizes, lengths)
            labels, sizes, lengths, stage = [""], [1], [math.nan], _NOTHING
        elif token == ":" and stage != _LENGTH:
            stage = _COLON
        elif stage <= _CHILDREN:
            labels[node], stage = _label(token), _LABEL
        else:
            cause = f"expected ',', ')' or ';', found {excerpt(token)}"
        if cause:
            raise error_at(text, found.start(), cause)
    if ancestors:
        cause = f"unbalanced brackets: the tree that starts here lacks {len(ancestors)} closing ')'"
        raise error_at(text, start, cause)
    if stage != _NOTHING:
        # People leave out the last ';', but without a comma either this is hardly Newick.
        if stage == _COLON or "," not in text[start:] or len(labels) == 1:
            raise error_at(text, len(text.rstrip()), "a Newick tree must end with ';'")
        yield _tree(labels, sizes, lengths)


def to_newick(tree: Tree) -> str:
    """Write one tree on one line, with the attribute ``length`` as branch lengths."""
    endings = [_quoted(label) for label in tree.labels]
    if "length" in tree.attributes:
        for node, length in enumerate(tree.attributes["length"].tolist()):
            endings[node] += "" if math.isnan(length) else f":{length!r}"
    sizes = tree.sizes.tolist()
    words, ancestors = [], []
    for node, size in enumerate(sizes):
        if size > 1:
            words.append("(")
            ancestors.append(node)
            continue
        words.append(endings[node] or "''")
        while ancestors and ancestors[-1] + sizes[ancestors[-1]] == node + 1:
            words.append(")" + endings[ancestors.pop()])
        words.append("," if ancestors else ";")
    return "".join(words)


def _tree(labels: list[str], sizes: list[int], lengths: list[float]) -> Tree:
    tree = from_valid(labels, sizes)
    return tree if all(map(math.isnan, lengths)) else tree.with_attributes(length=lengths)


def _label(token: str) -> str:
    token = token.replace("\n", "")  # programs wrap long lines anywhere, even inside a name
    return from_code_points(token[1:-1].replace("''", "'")) if token[0] == "'" else token.strip()


def _quoted(label: str) -> str:
    label = to_code_points(label, _NEEDS_CODE_POINT)
    return "'" + label.replace("'", "''") + "'" if _NEEDS_QUOTES.search(label) else label
