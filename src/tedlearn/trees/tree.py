"""An ordered, labelled tree, stored as flat arrays in preorder."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tedlearn.errors import TedlearnError
from tedlearn.trees import notation

Relabeling = Mapping[str, str] | Callable[[str], str]

MAX_NODES = 10_000_000  # for trees built from objects, where reusing a node can double the size


class Flat(NamedTuple):
    """A tree's whole content. Hashable, so it is the key for skipping repeated trees."""

    labels: tuple[str, ...]
    sizes: bytes  # int32 subtree sizes
    attributes: tuple[tuple[str, bytes], ...] = ()  # float64 values, sorted by name


class _Nested(NamedTuple):
    """A root and its children, flattened on first use so that building bottom-up is linear."""

    label: str
    children: tuple[Tree, ...]
    size: int


class Tree:
    """An immutable ordered tree with a string label on each node.

    Nodes are numbered in preorder: the root is 0. Two trees are equal when their labels and
    shapes are; attributes do not count.

    >>> Tree("S", [Tree("NP", [Tree("she")])]) == Tree.parse("(S (NP she))")
    True
    """

    __slots__ = ("_content",)
    _content: Flat | _Nested

    def __init__(self, label: str, children: Iterable[Tree] = ()) -> None:
        _check_labels([label])
        try:
            members = iter(children)
        except TypeError:
            kind = type(children).__name__
            raise TedlearnError(f"children must be a list of trees, not a {kind}") from None
        children = tuple(members)
        for child in children:
            if not isinstance(child, Tree):
                raise TedlearnError(f"a child must be a Tree, not {type(child).__name__}")
        size = 1 + sum(child.size for child in children)
        check_size(size)
        self._content = _Nested(label, children, size)

    @classmethod
    def parse(cls, text: str) -> Tree:
        """Read one tree written as ``(a b (c d))`` or as ``{a{b}{c{d}}}``."""
        return from_valid(*notation.parse(text))

    @classmethod
    def from_preorder(cls, labels: Sequence[str], sizes: ArrayLike) -> Tree:
        """Build a tree from each node's label and the size of its subtree, in preorder."""
        _check_labels(labels)
        subtree_sizes = np.asarray(sizes, dtype=np.int32)
        if subtree_sizes.shape != (len(labels),) or not _nests(subtree_sizes.tolist()):
            raise TedlearnError("the subtree sizes do not describe one tree over these labels")
        return cls.from_flat(Flat(tuple(labels), subtree_sizes.tobytes()))

    @classmethod
    def from_flat(cls, flat: Flat) -> Tree:
        """Wrap content that is known to be valid, without checking it."""
        tree = cls.__new__(cls)
        tree._content = flat
        return tree

    @property
    def flat(self) -> Flat:
        """The labels, shape and attributes as one hashable value."""
        content = self._content
        if isinstance(content, _Nested):
            content = self._content = _flatten(content)
        return content

    @property
    def size(self) -> int:
        """The number of nodes."""
        content = self._content
        return content.size if isinstance(content, _Nested) else len(content.labels)

    @property
    def label(self) -> str:
        """The root's label."""
        content = self._content
        return content.label if isinstance(content, _Nested) else content.labels[0]

    @property
    def children(self) -> tuple[Tree, ...]:
        """The root's subtrees, from left to right."""
        sizes, children, node = self.sizes, [], 1
        while node < len(sizes):
            children.append(self.subtree(node))
            node += int(sizes[node])
        return tuple(children)

    @property
    def labels(self) -> tuple[str, ...]:
        """Each node's label."""
        return self.flat.labels

    @property
    def sizes(self) -> NDArray[np.int32]:
        """The size of each node's subtree."""
        return np.frombuffer(self.flat.sizes, dtype=np.int32)

    @property
    def parents(self) -> NDArray[np.int32]:
        """Each node's parent, and -1 for the root."""
        sizes = self.sizes.tolist()
        parents = [-1] * len(sizes)
        for node, size in enumerate(sizes):
            child = node + 1
            while child < node + size:
                parents[child] = node
                child += sizes[child]
        return np.array(parents, dtype=np.int32)

    @property
    def depths(self) -> NDArray[np.int32]:
        """Each node's number of ancestors."""
        nodes = np.arange(self.size)
        ended = np.bincount(nodes + self.sizes)[:-1].cumsum()
        return (nodes - ended).astype(np.int32)

    @property
    def attributes(self) -> Mapping[str, NDArray[np.float64]]:
        """Optional numbers on the nodes, such as durations, for `Costs(weights=...)` to read."""
        return MappingProxyType({name: np.frombuffer(raw) for name, raw in self.flat.attributes})

    def with_attributes(self, **attributes: ArrayLike) -> Tree:
        """Return this tree with more attributes, each one number a node."""
        merged = dict(self.flat.attributes)
        for name, given in attributes.items():
            values = np.asarray(given, dtype=np.float64)
            if values.shape != (self.size,):
                raise TedlearnError(f"attribute {name!r} needs {self.size} numbers, one a node")
            merged[name] = values.tobytes()
        return Tree.from_flat(self.flat._replace(attributes=tuple(sorted(merged.items()))))

    def subtree(self, node: int) -> Tree:
        """Return the subtree whose root is `node`."""
        if not 0 <= node < self.size:
            raise TedlearnError(f"there is no node {node} in a tree of {self.size} nodes")
        span = slice(node, node + int(self.sizes[node]))
        attributes = tuple((name, row[span].tobytes()) for name, row in self.attributes.items())
        return Tree.from_flat(Flat(self.labels[span], self.sizes[span].tobytes(), attributes))

    def relabel(self, relabeling: Relabeling) -> Tree:
        """Return this tree with other labels. Labels that a mapping lacks stay as they are."""
        labels = relabeled(self.labels, relabeling)
        _check_labels(labels)
        return Tree.from_flat(self.flat._replace(labels=labels))

    def __eq__(self, other: object) -> bool:
        return self.flat[:2] == other.flat[:2] if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.flat[:2])

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree.from_flat, (self.flat,)

    def __str__(self) -> str:
        return notation.to_sexpr(self.labels, self.sizes.tolist())

    def __repr__(self) -> str:
        return f"Tree.parse({str(self)!r})"

    def _repr_svg_(self) -> str:
        from tedlearn.report.svg import tree_svg

        return str(tree_svg(self))


def relabeled(labels: Sequence[str], relabeling: Relabeling) -> tuple[str, ...]:
    """What a relabeling turns each label into."""
    if isinstance(relabeling, Mapping):
        return tuple(map(relabeling.get, labels, labels))
    return tuple(map(relabeling, labels))


def from_valid(labels: Sequence[str], sizes: Sequence[int]) -> Tree:
    """Wrap the preorder labels and subtree sizes that a parser made, without checking them."""
    return Tree.from_flat(Flat(tuple(labels), array("i", sizes).tobytes()))


def check_size(size: int) -> None:
    """Refuse to build a tree past the limit."""
    if size > MAX_NODES:
        raise TedlearnError(f"a tree may have up to {MAX_NODES:,} nodes: split it into subtrees")


def _check_labels(labels: Iterable[object]) -> None:
    for kind in set(map(type, labels)):
        if not issubclass(kind, str):
            raise TedlearnError(f"a label must be a string, not {kind.__name__}")


def _nests(sizes: list[int]) -> bool:
    """Whether each subtree lies inside its parent's, and the first covers all."""
    ends = [len(sizes)]
    for node, size in enumerate(sizes):
        while ends[-1] == node:
            ends.pop()
        if not node < node + size <= ends[-1]:
            return False
        ends.append(node + size)
    return sizes[:1] == [len(sizes)]


def _flatten(root: _Nested) -> Flat:
    labels: list[str] = []
    sizes = array("i")
    attributes: dict[str, NDArray[np.float64]] = {}
    pending: list[Flat | _Nested] = [root]
    while pending:
        content = pending.pop()
        if isinstance(content, _Nested):
            labels.append(content.label)
            sizes.append(content.size)
            pending.extend(child._content for child in reversed(content.children))
            continue
        for name, raw in content.attributes:
            if name not in attributes:
                attributes[name] = np.full(root.size, np.nan)
            attributes[name][len(labels) : len(labels) + len(content.labels)] = np.frombuffer(raw)
        labels.extend(content.labels)
        sizes.frombytes(content.sizes)
    named = tuple((name, attributes[name].tobytes()) for name in sorted(attributes))
    return Flat(tuple(labels), sizes.tobytes(), named)
