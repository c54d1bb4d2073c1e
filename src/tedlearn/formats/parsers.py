"""Which format a file has, and the parser for each."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tedlearn.errors import TedlearnError, check_choice
from tedlearn.formats import documents, json_trees
from tedlearn.formats.conllu import parse_conllu
from tedlearn.formats.newick import parse_newick
from tedlearn.formats.source import decode, suffix
from tedlearn.trees import notation
from tedlearn.trees.building import sorted_tree
from tedlearn.trees.convert import as_tree
from tedlearn.trees.tree import Tree, from_valid

FORMATS = {
    "sexpr": (".sexpr", ".sexp", ".ptb", ".mrg", ".penn", ".psd"),
    "braces": (".braces", ".brace"),
    "newick": (".nwk", ".newick", ".new", ".nhx"),
    "conllu": (".conllu", ".conll"),
    "xml": (".xml", ".xhtml", ".svg"),
    "html": (".html", ".htm"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "python": (".py", ".pyi"),
    "tsv": (".tsv", ".tab"),
    "csv": (".csv",),
}
TABLES = ("tsv", "csv")

_BY_SUFFIX = {extension: name for name, extensions in FORMATS.items() for extension in extensions}
_DOCUMENTS = {
    "xml": documents.parse_xml,
    "html": documents.parse_html,
    "python": documents.parse_python,
}
# Comment lines before the first tree; the Penn Treebank's start with *x*.
_PREAMBLE = re.compile(r"(?:\s*(?:[#;]|\*x\*).*)*\s*")
# A comma against a subtree. Read as an s-expression, it would pass for part of a label.
_NEWICK_COMMA = re.compile(r",(?:\(|(?<=[^\\]\),))")
_JSON_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:')


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read files. `tedlearn.read` describes each option."""

    format: str | None = None
    node_label: str | None = None
    sort_children: bool = False
    tree_column: str | None = None
    part: int | str | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            check_choice("format", self.format, list(FORMATS))


def format_by_name(path: Path) -> str | None:
    """Return the format that a file's extension stands for."""
    return _BY_SUFFIX.get(suffix(path))


def format_by_content(content: bytes) -> str:
    """Tell apart the formats that share extensions such as ``.txt`` and ``.tree``."""
    head = content[: 2**16].decode("utf-8-sig", errors="replace").replace("\r", "\n")
    head = _without_preamble(head).lstrip()
    start = head[:1]
    if _JSON_OBJECT.match(head):  # which would often pass for a tree in braces
        raise TedlearnError("this may be JSON or braces: name the format json, jsonl or braces")
    if start == "{":
        return "braces"
    if start == "[" or (start == "(" and content.rstrip().endswith(b";")):
        return "newick"
    if start == "(" and _NEWICK_COMMA.search(head):
        raise TedlearnError("this may be Newick without its ';': name the format newick or sexpr")
    return "sexpr" if start in "(" else "tsv"


def parse(content: bytes, format: str, options: Options) -> list[tuple[str | None, Tree]]:
    """Return the trees in any format but a table, each with the id that the file gives it."""
    if options.node_label and format != "conllu" and format not in _DOCUMENTS:
        raise TedlearnError(f"the format {format!r} has no choice of node label")
    if format in ("json", "jsonl"):  # sorting leaves arrays alone, as their order has meaning
        parse_values = json_trees.parse_json if format == "json" else json_trees.parse_json_lines
        return [(None, tree) for tree in parse_values(decode(content), options.sort_children)]
    found: Iterable[tuple[str | None, Tree]]
    if format == "conllu":
        found = parse_conllu(decode(content), options.node_label)
    elif format in _DOCUMENTS:
        found = [(None, _DOCUMENTS[format](content, options.node_label))]
    elif format == "newick":
        found = ((None, tree) for tree in parse_newick(_without_preamble(decode(content))))
    else:
        parse_brackets = notation.parse_braces if format == "braces" else notation.parse_sexprs
        text = _without_preamble(decode(content))
        found = ((None, from_valid(labels, sizes)) for labels, sizes in parse_brackets(text))
    return [(name, sorted_tree(tree) if options.sort_children else tree) for name, tree in found]


def parse_cell(cell: str, options: Options) -> Tree:
    """Read the one tree in a table's cell: an s-expression, braces or Newick."""
    if cell.startswith("(") and not cell.endswith(";") and _NEWICK_COMMA.search(cell):
        raise TedlearnError(
            "end a Newick tree with ';', or put spaces around a comma that is a label"
        )
    trees = list(parse_newick(cell)) if cell.endswith(";") else [as_tree(cell)]
    if len(trees) != 1:
        raise TedlearnError(f"expected one tree but found {len(trees)}")
    tree = trees[0].relabel(sys.intern)  # a corpus repeats its labels, so store each once
    return sorted_tree(tree) if options.sort_children else tree


def _without_preamble(text: str) -> str:
    """Blank the opening comments, keeping the line numbers."""
    found = _PREAMBLE.match(text)
    preamble = found[0].rstrip() if found else ""
    return "\n" * preamble.count("\n") + text[len(preamble) :]
