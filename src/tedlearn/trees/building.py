"""Building a `Tree` from linked nodes or from parent links, without recursion."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tedlearn.errors import TedlearnError
from tedlearn.trees.tree import Tree, check_size, from_valid

Expand = Callable[[Any], tuple[str, Iterable[Any]]]  # a node's label and children


def from_nodes(root: Any, expand: Expand) -> Tree:
    """Walk linked nodes. A node that is reached twice is two nodes; a cycle is an error."""
    labels: list[str] = []
    sizes: list[int] = []
    # Holding each inner node keeps its id from being reused during the walk.
    seen: dict[object, tuple[int, Any]] = {}
    path: list[tuple[int, Iterator[Any]]] = [(-1, iter([root]))]
    while path:
        parent, siblings = path[-1]
        for node in siblings:
            key = (node,) if type(node) in (int, str) else id(node)
            if key in seen:
                first = seen[key][0]
                if not sizes[first]:
                    raise TedlearnError(f"not a tree: there is a cycle through {labels[first]!r}")
                check_size(len(labels) + sizes[first])
                labels += labels[first : first + sizes[first]]
                sizes += sizes[first : first + sizes[first]]
                continue
            label, children = expand(node)
            labels.append(label)
            if type(children) in (tuple, list) and not children:
                sizes.append(1)
                continue
            check_size(len(labels))
            seen[key] = len(sizes), node
            path.append((len(sizes), iter(children)))
            sizes.append(0)  # marks the node as unfinished
            break
        else:
            path.pop()
            if path:
                sizes[parent] = len(labels) - parent
    return from_valid(labels, sizes)


def from_parents(labels: Sequence[str], parents: Sequence[int]) -> Tree:
    """Build a tree from each node's parent, -1 for the root. Siblings keep their order."""
    return from_adjacency(labels, _children_of(parents))


def from_adjacency(labels: Sequence[str], children: Sequence[Sequence[int]]) -> Tree:
    """Build a tree from the list of each node's children."""
    if len(labels) != len(children):
        raise TedlearnError(f"there are {len(labels)} labels for {len(children)} nodes")
    roots = set(range(len(labels)))
    for siblings in children:
        for child in siblings:
            if child not in roots:
                fault = "has two parents" if 0 <= child < len(labels) else "does not exist"
                raise TedlearnError(f"not a tree: node {child} {fault}")
            roots.remove(child)
    if len(roots) != 1:
        cause = f"it has {len(roots)} roots" if roots or not labels else "a cycle leaves no root"
        raise TedlearnError(f"not a tree: {cause}")
    tree = from_nodes(roots.pop(), lambda node: (labels[node], children[node]))
    if tree.size != len(labels):
        raise TedlearnError("not a tree: some nodes form a cycle, cut off from the root")
    return tree


def sorted_tree(tree: Tree) -> Tree:
    """Put all children in a fixed order, so that trees that differ only in order become equal.

    Siblings sort by label and then by their smallest leaf, so similar trees sort alike.
    """
    labels, sizes = tree.labels, tree.sizes.tolist()
    children = _children_of(tree.parents.tolist())
    keys: list[tuple[str, str, int, bytes]] = [("", "", 0, b"")] * tree.size
    for node in reversed(range(tree.size)):
        children[node].sort(key=keys.__getitem__)
        below = [keys[child] for child in children[node]]
        smallest_leaf = min((key[1] for key in below), default=labels[node])
        # A digest breaks the last ties in constant time, however deep the subtrees are.
        digest = hashlib.blake2b(ascii((labels[node], [key[3] for key in below])).encode())
        keys[node] = labels[node], smallest_leaf, sizes[node], digest.digest()[:16]
    order, pending = [], [0]
    while pending:
        order.append(pending.pop())
        pending += reversed(children[order[-1]])
    result = from_valid([labels[node] for node in order], [sizes[node] for node in order])
    attributes = {name: np.take(values, order) for name, values in tree.attributes.items()}
    return result.with_attributes(**attributes)


def _children_of(parents: Sequence[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in parents]
    for node, parent in enumerate(parents):
        if not -1 <= parent < len(parents):
            raise TedlearnError(f"node {node} has the parent {parent}, which is not a node")
        if parent >= 0:
            children[parent].append(node)
    return children
