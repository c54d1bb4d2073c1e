"""JSON and JSON Lines: any value as a tree, or a tree spelled out as labels and children."""

import json
from collections.abc import Iterable
from typing import Any

from tedlearn.errors import TedlearnError
from tedlearn.trees.building import from_nodes
from tedlearn.trees.notation import count_closings
from tedlearn.trees.tree import Tree

MAX_DEPTH = 400  # of a written tree: JSON parsers recurse, twice for each level


class _Object(list[tuple[str, Any]]):
    """An object's members, in order and with any repeated keys."""


def parse_json(text: str, sort_keys: bool) -> list[Tree]:
    """Read one value. An array of spelled-out trees gives each of them."""
    value = _load(text, 1)
    if type(value) is list and value:
        trees = [tree for tree in map(_spelled_out, value) if tree]
        if len(trees) == len(value):
            return trees
    return [_spelled_out(value) or _from_value(value, sort_keys)]


def parse_json_lines(text: str, sort_keys: bool) -> list[Tree]:
    """Read one value a line."""
    lines = enumerate(text.split("\n"), 1)
    values = (_load(line, number) for number, line in lines if line.strip())
    return [_spelled_out(value) or _from_value(value, sort_keys) for value in values]


def to_json(tree: Tree) -> str:
    """Spell one tree out as nested ``{"label": ..., "children": [...]}``, on one line."""
    if tree.depths.max() > MAX_DEPTH:
        raise TedlearnError(f"JSON cannot hold a tree over {MAX_DEPTH} deep: write s-expressions")
    words = []
    for label, closings in zip(tree.labels, count_closings(tree.sizes.tolist()), strict=True):
        quoted = json.dumps(label, ensure_ascii=not label.isprintable())
        words.append(f'{{"label": {quoted}, "children": [' + "]}" * closings)
        words.append(", " if closings else "")
    return "".join(words[:-1])


def _load(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_Object)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        hint = "; for one value a line, use the format 'jsonl'" * (error.msg == "Extra data")
        raise TedlearnError(f"{where}: not valid JSON: {error.msg}{hint}") from None
    except ValueError:
        raise TedlearnError(f"line {first_line}: this JSON has a number too long to read") from None
    except RecursionError:
        raise TedlearnError(
            f"line {first_line}: this JSON is nested too deeply; s-expressions have no such limit"
        ) from None


def _spelled_out(root: Any) -> Tree | None:
    """Return the tree, if every node holds just a ``label`` or ``name``, and ``children``."""

    def expand(node: Any) -> tuple[str, Iterable[Any]]:
        members = dict(node) if isinstance(node, _Object) else {}
        children = members.pop("children", None if node is root else [])
        label = members.pop("label" if "label" in members else "name", None)
        if members or not isinstance(label, str) or type(children) is not list:
            raise LookupError
        return label, children

    try:
        return from_nodes(root, expand)
    except LookupError:
        return None


def _from_value(root: Any, sort_keys: bool) -> Tree:
    def expand(node: Any) -> tuple[str, Iterable[Any]]:
        if isinstance(node, _Object):
            return "{}", sorted(node, key=lambda member: member[0]) if sort_keys else node
        if isinstance(node, tuple):
            return node[0], node[1:]
        if isinstance(node, list):
            return "[]", node
        return f'"{node}"' if isinstance(node, str) else json.dumps(node), ()

    return from_nodes(root, expand)
