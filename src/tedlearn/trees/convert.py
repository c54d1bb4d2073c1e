"""Whatever a user passes as a tree, as a `Tree`."""

from collections.abc import Iterable
from typing import Any

from tedlearn.errors import TedlearnError
from tedlearn.trees.tree import Tree


def as_tree(value: Any) -> Tree:
    """Return `value` as a tree."""
    if isinstance(value, Tree):
        return value
    if isinstance(value, str):
        return Tree.parse(value)
    raise TedlearnError(f"a {type(value).__name__} is not a tree")


def as_trees(values: Iterable[Any]) -> list[Tree]:
    """Return a collection of trees as a list."""
    return [as_tree(value) for value in values]
