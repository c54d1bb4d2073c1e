r"""The two bracket notations: s-expressions, ``(a b (c d))``, and braces, ``{a{b}{c{d}}}``.

In both, a backslash escapes a bracket, a space or a backslash, and ``\uXXXX`` is a code point.
Any other backslash stands for itself, as in the Penn Treebank's ``1\/2``.

The readers keep no positions. When one meets a fault, `_fault` goes over the text again to say
where and why.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain

from tedlearn.errors import TedlearnError
from tedlearn.text import UNPRINTABLE, excerpt, from_code_points

Preorder = tuple[list[str], list[int]]  # each node's label, and the size of its subtree

_EMPTY = r"\e"  # the empty label, which an s-expression could not show otherwise
_CHUNK = 1 << 16  # characters split into tokens at a time, to bound memory

_ESCAPED = re.compile(r"\\([(){}\\ ])")
_SPECIAL_IN_SEXPR = re.compile(rf"[()\s{UNPRINTABLE}]|\\(?![/*])")
_SPECIAL_IN_BRACES = re.compile(rf"[{{}}{UNPRINTABLE}]|\\(?![/*])|\A\s|\s\Z")
_BOUNDARY = re.compile(r"[()\s]")
_BRACE_TOKEN = re.compile(r"\{[^{}]*|\S")


def parse(text: str) -> Preorder:
    """Read exactly one tree in either notation. A lone word is a tree of one node.

    >>> parse("(a b (c d))")
    (['a', 'b', 'c', 'd'], [4, 1, 2, 1])
    """
    if not isinstance(text, str):
        raise TedlearnError(f"a tree's text must be a string, not {type(text).__name__}")
    start = text.lstrip()[:1]
    if start not in "({" and not _BOUNDARY.search(text.strip()):
        text = f"({text})"
    trees = list(parse_braces(text) if start == "{" else parse_sexprs(text))
    if not trees:
        raise TedlearnError("the text is empty: a tree looks like (a b (c d)) or {a{b}{c{d}}}")
    if len(trees) > 1:
        raise TedlearnError(f"expected one tree but found {len(trees)}: give them a common root")
    return trees[0]


def parse_sexprs(text: str) -> Iterator[Preorder]:
    """Read any number of s-expressions, dropping an unlabelled bracket around a whole tree."""
    escapes = "\\" in text
    plain = _hide_escapes(text) if escapes else text
    labels: list[str] = []
    sizes: list[int] = []
    ancestors: list[int] = []
    count, newest = 0, -1
    for token in _split(plain) if len(plain) < _CHUNK else chain.from_iterable(_chunks(plain)):
        if token == "(":
            if newest == count:  # the bracket before this one has no label
                labels.append("")
                sizes.append(1)
                count += 1
            ancestors.append(count)
            newest = count
        elif token == ")":
            if newest == count or not ancestors:
                raise _fault(text, "(", ")")
            node = ancestors.pop()
            sizes[node] = count - node
            if not ancestors:
                if node:
                    raise _fault(text, "(", ")")
                if not labels[0] and sizes[1] == count - 1:
                    del labels[0], sizes[0]
                if escapes:
                    labels = [
                        "" if label == _EMPTY else from_code_points(label) for label in labels
                    ]
                yield labels, sizes
                labels, sizes, count, newest = [], [], 0, -1
        else:
            labels.append(token)
            sizes.append(1)
            count += 1
    if labels or ancestors:
        raise _fault(text, "(", ")")


def parse_braces(text: str) -> Iterator[Preorder]:
    """Read any number of trees in brace notation. Space around a label is layout."""
    labels: list[str] = []
    sizes: list[int] = []
    ancestors: list[int] = []
    for found in _BRACE_TOKEN.finditer(_hide_escapes(text)):
        token = found[0]
        if token[0] == "{":
            ancestors.append(len(labels))
            labels.append(sys.intern(from_code_points(token[1:].strip())))
            sizes.append(1)
        elif token == "}" and ancestors:
            node = ancestors.pop()
            sizes[node] = len(labels) - node
            if not ancestors:
                yield labels, sizes
                labels, sizes = [], []
        else:
            raise _fault(text, "{", "}")
    if ancestors:
        raise _fault(text, "{", "}")


def to_sexpr(labels: Sequence[str], sizes: Sequence[int]) -> str:
    """Write one tree as an s-expression on one line.

    >>> to_sexpr(["a", "b", "c", "d"], [4, 1, 2, 1])
    '(a b (c d))'
    """
    spelled = {label: _SPECIAL_IN_SEXPR.sub(_escape, label) or _EMPTY for label in set(labels)}
    text = " ".join(
        spelled[label] + ")" * (closings - 1) if closings else "(" + spelled[label]
        for label, closings in zip(labels, count_closings(sizes), strict=True)
    )
    return text if len(labels) > 1 else f"({text})"  # of all leaves, only a root has brackets


def to_braces(labels: Sequence[str], sizes: Sequence[int]) -> str:
    """Write one tree in brace notation on one line.

    >>> to_braces(["a", "b", "c", "d"], [4, 1, 2, 1])
    '{a{b}{c{d}}}'
    """
    spelled = {label: _SPECIAL_IN_BRACES.sub(_escape, label) for label in set(labels)}
    nodes = zip(labels, count_closings(sizes), strict=True)
    return "".join("{" + spelled[label] + "}" * closings for label, closings in nodes)


def count_closings(sizes: Sequence[int]) -> list[int]:
    """How many subtrees end at each node."""
    closings = [0] * len(sizes)
    for node, size in enumerate(sizes):
        closings[node + size - 1] += 1
    return closings


def error_at(text: str, offset: int, cause: str) -> TedlearnError:
    """Return an error that gives `offset` as a line and column."""
    line = text.count("\n", 0, offset) + 1
    column = offset - text.rfind("\n", 0, offset)
    where = f"line {line}, column {column}" if "\n" in text else f"column {column}"
    return TedlearnError(f"{where}: {cause}")


def _split(text: str) -> list[str]:
    return text.replace("(", " ( ").replace(")", " ) ").split()


def _chunks(text: str) -> Iterator[Iterator[str]]:
    start = 0
    while start < len(text):
        boundary = _BOUNDARY.search(text, start + _CHUNK)
        end = boundary.start() if boundary else len(text)
        yield map(sys.intern, _split(text[start:end]))  # a corpus repeats its labels
        start = end


def _escape(found: re.Match[str]) -> str:
    return "\\" + found[0] if found[0] in "(){}\\ " else f"\\u{ord(found[0]):04x}"


def _hide_escapes(text: str) -> str:
    """Respell escaped characters as code points, so that every bracket left is structure."""
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[1]):04x}", text)


def _fault(text: str, opening: str, closing: str) -> TedlearnError:
    """Find the first fault in text that is known to have one."""
    tokens = r"\(\s*\)|[()]|[^\s()]+" if opening == "(" else r"\{[^{}]*|\}|[^\s{}]+"
    depth = root = 0
    for found in re.finditer(tokens, _ESCAPED.sub("__", text)):
        token, cause = found[0], None
        if token[0] == "(" and token[-1] == ")" and opening == "(":
            cause = r"empty brackets; write a bracket in a label as \( or \), an empty label as \e"
        elif token[0] == opening:
            root = root if depth else found.start()
            depth += 1
        elif token == closing:
            depth -= 1
            cause = f"unbalanced brackets: this '{closing}' closes nothing" if depth < 0 else None
        elif not depth or opening == "{":
            word = text[found.start() : found.end()]
            place = "follows a child" if depth else "is outside any tree"
            cause = f"{excerpt(word)} {place}; a tree looks like (a b (c d)) or {{a{{b}}{{c}}}}"
            if word.endswith(";") and not depth:
                cause += ". If this is Newick, read it from a file with the format 'newick'"
        if cause:
            return error_at(text, found.start(), cause)
    cause = f"unbalanced brackets: the tree that starts here lacks {depth} closing '{closing}'"
    if "\\" + closing in text:
        cause += rf" (\{closing} is part of a label; write a backslash as \\)"
    return error_at(text, root, cause)
