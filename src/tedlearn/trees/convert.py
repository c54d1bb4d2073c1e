"""Whatever a user passes as a tree, as a `Tree`."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from tedlearn.errors import TedlearnError
from tedlearn.text import excerpt
from tedlearn.trees.building import from_adjacency, from_nodes, from_parents
from tedlearn.trees.objects import from_object
from tedlearn.trees.tree import Tree

_FROM_A_FILE = "To read a file, use tedlearn.read(path)"


def as_tree(
    value: Any,
    *,
    label: Callable[[Any], object] | None = None,
    children: Callable[[Any], Iterable[Any] | None] | None = None,
) -> Tree:
    """Return `value` as a `Tree`.

    It may be a tree, a string in either bracket notation, a pair ``(labels, parents)`` or
    ``(labels, adjacency lists)``, or a tree of nltk, spaCy, ast, ElementTree, lxml, networkx, zss
    or apted. `label` is a function from a node to its label. With `children`, a function from a
    node to its children, `value` may be the root of anything.

    >>> as_tree((["a", "b", "c"], [-1, 0, 0]))
    Tree.parse('(a b c)')
    >>> as_tree(["+", [1], [2]], label=lambda node: node[0], children=lambda node: node[1:])
    Tree.parse('(+ 1 2)')
    """
    if label is None and children is None:
        if isinstance(value, Tree):
            return value
        if isinstance(value, str):
            return _from_text(value)
    if not all(given is None or callable(given) for given in (label, children)):
        raise TedlearnError("label and children must be functions that take a node")
    if children is not None:
        return _from_functions(value, label or str, children)
    tree = from_object(value, label)
    if tree is not None:
        return tree
    if label is not None:
        raise TedlearnError(f"to walk a {type(value).__name__}, give children= as well as label=")
    if _is_pair_of_arrays(value):
        return _from_arrays(*value)
    raise TedlearnError(_why_not_a_tree(value))


def as_trees(values: Iterable[Any]) -> list[Tree]:
    """Return a list, array, Series or other collection of trees as a list of `Tree`.

    >>> as_trees(["(a b)", "{c}"])
    [Tree.parse('(a b)'), Tree.parse('(c)')]
    """
    if type(values) is not list:
        values = _items(values)
    trees: list[Tree] = []
    try:
        for value in values:
            trees.append(value if type(value) is Tree else as_tree(value))
    except TedlearnError as error:
        raise TedlearnError(f"item {len(trees)} of the trees: {error}") from None
    return trees


def _items(values: Any) -> Iterable[Any]:
    kind = type(values).__name__
    if isinstance(values, str | bytes | os.PathLike):
        raise TedlearnError(
            f"expected a collection of trees, not one {kind}: put it in a list. {_FROM_A_FILE}"
        )
    if isinstance(values, Mapping):
        raise TedlearnError(f"expected a collection of trees, not a {kind}: pass its .values()")
    if isinstance(values, Set):
        raise TedlearnError(f"a {kind} of trees has no order to give results in: pass a list")
    if hasattr(values, "shape"):
        array = np.asarray(values, dtype=object)
        if not array.ndim or array.shape[1:] not in ((), (1,)):
            raise TedlearnError(f"expected one column of trees, not the shape {array.shape}")
        return array.ravel()
    if isinstance(values, Tree) or from_object(values) is not None:
        raise TedlearnError("expected a collection of trees, not a single tree: put it in a list")
    if not isinstance(values, Iterable):
        hint = ": pass its .trees" if hasattr(values, "trees") else ""
        raise TedlearnError(f"expected a collection of trees, not a {kind}{hint}")
    return values


def _from_text(text: str) -> Tree:
    # A bare word is far more often a file name or a missing value than a tree of one node.
    if text.lstrip()[:1] not in "({":
        raise TedlearnError(
            f"{excerpt(text)} is not a tree, which starts with a bracket: "
            "(a b (c d)), {a{b}{c{d}}}, or (a) for a single node"
        )
    return Tree.parse(text)


def _from_functions(
    root: Any, label: Callable[[Any], object], children: Callable[[Any], Iterable[Any] | None]
) -> Tree:
    def expand(node: Any) -> tuple[str, Iterable[Any]]:
        below = children(node)
        return str(label(node)), () if below is None else below

    return from_nodes(root, expand)


def _is_pair_of_arrays(value: Any) -> bool:
    return (
        isinstance(value, tuple)
        and len(value) == 2
        and all(isinstance(part, list | tuple) or np.ndim(part) == 1 for part in value)
    )


def _from_arrays(labels: Iterable[object], links: Iterable[Any]) -> Tree:
    names, links = list(map(str, labels)), list(links)
    try:
        if links and isinstance(links[0], Iterable):
            return from_adjacency(names, [list(map(operator.index, row)) for row in links])
        return from_parents(names, [-1 if up is None else operator.index(up) for up in links])
    except TypeError:
        raise TedlearnError(
            "in a pair (labels, links), the links must be whole numbers: "
            "each node's parent (-1 for the root), or each node's list of children"
        ) from None


def _why_not_a_tree(value: Any) -> str:
    kind = type(value).__name__
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return f"the tree is missing ({value})"
    if isinstance(value, os.PathLike):
        return f"a path is not a tree. {_FROM_A_FILE}"
    if isinstance(value, Mapping):
        return (
            f"a {kind} is not a tree, as it does not say which keys hold labels and children. Use "
            'as_tree(root, label=lambda node: node["name"], children=lambda node: '
            'node.get("children")), or read JSON with tedlearn.read(path)'
        )
    return (
        f"a value of type {kind} is not a tree. Pass a Tree or a string such as '(a b (c d))', "
        "or convert it with as_tree(root, label=..., children=...)"
    )
