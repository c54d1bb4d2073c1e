"""Other libraries' trees. They are recognised by their classes' names, so none is imported."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from tedlearn.errors import TedlearnError
from tedlearn.trees.building import from_adjacency, from_nodes, from_parents
from tedlearn.trees.tree import Tree

Label = Callable[[Any], object] | None
Expanded = tuple[str, Iterable[Any]]

# Fields whose content could be mistaken for a neighbour's: `if a: b; c` and `if a: b else: c`.
_NAMED_FIELDS = frozenset(
    [
        "orelse",
        "finalbody",
        "upper",
        "step",
        "decorator_list",
        "returns",
        "posonlyargs",
        "vararg",
        "kwonlyargs",
        "kwarg",
    ]
)
_IGNORED_FIELDS = frozenset(["ctx", "kind", "type_comment", "type_ignores", "simple"])


def from_object(value: Any, label: Label = None) -> Tree | None:
    """Convert a known kind of tree, or return None. `label` replaces the usual labels."""
    for kind in type(value).__mro__:
        convert = _CONVERTERS.get((kind.__module__.partition(".")[0], kind.__name__))
        if convert:
            return convert(value, label)
    if hasattr(value, "children"):  # zss, apted, anytree and most hand-made classes
        for name in ("label", "name"):
            if label or hasattr(value, name):
                return from_nodes(value, _by_attributes(name, label))
    return None


def from_ast(root: ast.AST, label: Label = None) -> Tree:
    """Nodes are labelled by type, with names and constants as leaves unless `label` is given."""

    def expand(node: Any) -> Expanded:
        if not isinstance(node, ast.AST):
            return (node, ()) if isinstance(node, str) else node
        name = str(label(node)) if label else type(node).__name__
        if isinstance(node, ast.Constant):
            return name, () if label else [_constant(node.value)]
        children: list[Any] = []
        for field, content in ast.iter_fields(node):
            if field in _IGNORED_FIELDS or (field == "level" and not content):
                continue
            items = [
                item if isinstance(item, ast.AST) else str(item)
                for item in (content if isinstance(content, list) else [content])
                if isinstance(item, ast.AST) or not (item is None or label)
            ]
            children += [(field, items)] if items and field in _NAMED_FIELDS else items
        return name, children

    return from_nodes(root, expand)


def from_element(root: Any, label: Label = None) -> Tree:
    """Elements are labelled by tag, with attributes and text as children unless `label` is."""

    def expand(node: Any) -> Expanded:
        if isinstance(node, str | tuple):
            return (node, ()) if isinstance(node, str) else node
        if label:
            return str(label(node)), [child for child in node if isinstance(child.tag, str)]
        children: list[Any] = sorted(
            ("@" + local_name(name), [str(value)]) for name, value in node.attrib.items()
        )
        pieces = [node.text or ""]
        for child in node:
            if isinstance(child.tag, str):  # not a comment or a processing instruction
                children += [*_text_leaf(pieces), child]
                pieces = []
            pieces.append(child.tail or "")
        return local_name(node.tag), children + _text_leaf(pieces)

    return from_nodes(root.getroot() if hasattr(root, "getroot") else root, expand)


def local_name(tag: object) -> str:
    """Return an XML name without its namespace."""
    return str(tag).rpartition("}")[2]


def _text_leaf(pieces: list[str]) -> list[str]:
    text = " ".join("".join(pieces).split())
    return [text] if text else []


def _constant(value: object) -> str:
    # Python refuses to write very long integers in decimal.
    return hex(value) if isinstance(value, int) and value.bit_length() > 2000 else repr(value)


def _from_nltk(root: Any, label: Label) -> Tree:
    def expand(node: Any) -> Expanded:
        if isinstance(node, list):
            inner: Any = node
            return str(label(inner) if label else inner.label()), inner
        # A chunker's leaves are (word, tag) pairs.
        return "/".join(map(str, node)) if isinstance(node, tuple) else str(node), ()

    wrapped = root.label() == "" and len(root) == 1
    return from_nodes(root[0] if wrapped else root, expand)


def _from_spacy(value: Any, label: Label) -> Tree:
    if not value.doc.has_annotation("DEP"):
        raise TedlearnError("this spaCy text is not parsed: use a pipeline that has a parser")
    tokens = list(value.subtree if hasattr(value, "head") else value)
    labels = [str(label(token)) if label else token.text for token in tokens]
    position = {token.i: node for node, token in enumerate(tokens)}
    heads = [-1 if token.head.i == token.i else position.get(token.head.i, -1) for token in tokens]
    return from_dependencies(labels, heads)


def from_dependencies(labels: list[str], heads: list[int]) -> Tree:
    """Build a sentence from each word's head, or -1. Several roots go under an unlabelled one."""
    if heads.count(-1) > 1:
        heads = [len(labels) if head < 0 else head for head in heads]
        return from_parents([*labels, ""], [*heads, -1])
    return from_parents(labels, heads)


def _from_networkx(graph: Any, label: Label) -> Tree:
    if not graph.is_directed():
        raise TedlearnError("an undirected graph has no root: pass networkx.bfs_tree(graph, root)")
    position = {node: index for index, node in enumerate(graph)}
    labels = [str(label(node) if label else graph.nodes[node].get("label", node)) for node in graph]
    return from_adjacency(labels, [[position[child] for child in graph[node]] for node in graph])


def _by_attributes(name: str, label: Label) -> Callable[[Any], Expanded]:
    def attribute(node: Any, name: str) -> Any:
        if not hasattr(node, name):
            raise TedlearnError(
                f"a {type(node).__name__} in this tree has no .{name}: "
                "use as_tree(root, label=..., children=...) to say how to walk it"
            )
        value = getattr(node, name)
        return value() if callable(value) else value

    def expand(node: Any) -> Expanded:
        children = attribute(node, "children")
        text = str(label(node) if label else attribute(node, name))
        return text, () if children is None else children

    return expand


_CONVERTERS: dict[tuple[str, str], Callable[[Any, Label], Tree]] = {
    ("ast", "AST"): from_ast,
    ("lxml", "_Element"): from_element,
    ("lxml", "_ElementTree"): from_element,
    ("networkx", "Graph"): _from_networkx,
    ("nltk", "Tree"): _from_nltk,
    ("spacy", "Doc"): _from_spacy,
    ("spacy", "Span"): _from_spacy,
    ("spacy", "Token"): _from_spacy,
    ("xml", "Element"): from_element,
    ("xml", "ElementTree"): from_element,
}
