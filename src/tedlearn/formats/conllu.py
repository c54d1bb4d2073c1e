"""CoNLL-U, the format of Universal Dependencies: a node for each word, under its head."""

import re
from collections.abc import Iterator
from itertools import groupby

from tedlearn.errors import TedlearnError
from tedlearn.formats.source import naming
from tedlearn.text import excerpt
from tedlearn.trees.objects import from_dependencies
from tedlearn.trees.tree import Tree

_COLUMNS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7}
_HEAD = 6
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token's range, or an empty node
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(\S.*)")


def parse_conllu(text: str, node_label: str | None) -> Iterator[tuple[str | None, Tree]]:
    """Yield each sentence's id and tree. `node_label` names columns, as in ``upos+deprel``."""
    names = (node_label or "form").lower().split("+")
    if not set(names) <= set(_COLUMNS):
        raise TedlearnError(
            f"CoNLL-U nodes cannot be labelled by {node_label!r}: "
            f"choose from {', '.join(_COLUMNS)}, or join several with '+'"
        )
    columns = [_COLUMNS[name] for name in names]
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    for filled, block in groupby(lines, key=lambda line: bool(line[1])):
        if not filled:
            continue
        sentence_id, words = _sentence(block)
        if words:
            labels = ["/".join([fields[column] for column in columns]) for _, fields in words]
            heads = _heads(words)
            with naming(f"line {words[0][0]}"):
                tree = from_dependencies(labels, heads)
            yield sentence_id, tree


def _sentence(lines: Iterator[tuple[int, str]]) -> tuple[str | None, list[tuple[int, list[str]]]]:
    sentence_id = None
    words: list[tuple[int, list[str]]] = []
    for number, line in lines:
        if line[0] == "#":
            found = _SENTENCE_ID.match(line)
            sentence_id = found[1] if found else sentence_id
            continue
        fields = line.split("\t")
        if len(fields) != 10:
            raise TedlearnError(
                f"line {number}: CoNLL-U has 10 columns separated by tabs, not {len(fields)}"
            )
        if fields[0] == str(len(words) + 1):
            words.append((number, fields))
        elif not _NOT_A_WORD.fullmatch(fields[0]):
            raise TedlearnError(
                f"line {number}: expected word {len(words) + 1}, found {excerpt(fields[0])}; "
                "words are numbered in order, and an empty line ends a sentence"
            )
    return sentence_id, words


def _heads(words: list[tuple[int, list[str]]]) -> list[int]:
    position = {str(number): number - 1 for number in range(len(words) + 1)}
    for number, fields in words:
        if fields[_HEAD] not in position:
            raise TedlearnError(
                f"line {number}: the head {excerpt(fields[_HEAD])} is not 0 or a word's number"
            )
    return [position[fields[_HEAD]] for _, fields in words]
