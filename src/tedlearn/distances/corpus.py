"""Trees indexed once, for any number of comparisons."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tedlearn.kernels.arrays import Ints, Longs, Shapes
from tedlearn.kernels.shapes import index_shapes
from tedlearn.trees.convert import as_trees
from tedlearn.trees.tree import Flat, Tree

T = TypeVar("T")


class Corpus:
    """Trees prepared once, to compare with again and again.

    Every function that takes a list of trees takes a corpus too, and then skips indexing and
    packing them. A corpus works with any costs.

    >>> corpus = Corpus(["(a b)", "(a c)", "(a b)"])
    >>> len(corpus), len(corpus.distinct)
    (3, 2)
    """

    def __init__(self, trees: Iterable[Any]) -> None:
        self.trees = as_trees(trees)
        numbers: dict[Flat, int] = {}
        copies = [numbers.setdefault(tree.flat, len(numbers)) for tree in self.trees]
        self.copies: Longs = np.array(copies, dtype=np.int64)  # each tree's index in `distinct`
        self.distinct = list(map(Tree.from_flat, numbers))
        self.sizes: Longs = np.array([len(flat.labels) for flat in numbers], dtype=np.int64)
        self.starts = starts_of(self.sizes)
        self.cache: dict[Any, Any] = {}  # packs and prices

    @cached_property
    def originals(self) -> Longs:
        """Where each distinct tree first appears."""
        return np.unique(self.copies, return_index=True)[1]

    @cached_property
    def shapes(self) -> Shapes:
        """The distinct trees' shapes."""
        sizes = b"".join([tree.flat.sizes for tree in self.distinct])
        return shapes_of(self.starts, np.frombuffer(sizes, dtype=np.int32))

    @cached_property
    def labels(self) -> tuple[list[str], Ints]:
        """The alphabet, and the index in it of each node of the distinct trees."""
        return encode_labels(self.distinct)

    def take(self, indices: Iterable[int]) -> Corpus:
        """A corpus of some of these trees."""
        return Corpus(map(self.trees.__getitem__, indices))

    def latest(self, key: str, costs: object, make: Callable[..., T], *arguments: Any) -> T:
        """Keep what `make` gives for the latest costs, since query after query meets the same."""
        made_for, made = self.cache.get(key, (None, None))
        if made_for is not costs:
            made = make(*arguments)
            self.cache[key] = costs, made
        return made

    def __len__(self) -> int:
        return len(self.trees)

    def __iter__(self) -> Iterator[Tree]:
        return iter(self.trees)

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus, (self.trees,)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self)} trees>"


Trees = Corpus | Iterable[Any]


def as_corpus(trees: Trees) -> Corpus:
    """Prepare `trees`, unless they already are."""
    return trees if isinstance(trees, Corpus) else Corpus(trees)


def as_corpora(X: Trees, Y: Trees | None) -> tuple[Corpus, Corpus]:
    """Prepare sources and targets. Without `Y`, they are one and the same."""
    sources = as_corpus(X)
    return sources, sources if Y is None or Y is X else as_corpus(Y)


def encode_labels(trees: Sequence[Tree]) -> tuple[list[str], Ints]:
    """Return the labels in order of appearance, and each node's index among them."""
    labels = list(chain.from_iterable([tree.labels for tree in trees]))
    alphabet = list(dict.fromkeys(labels))
    index = dict(zip(alphabet, range(len(alphabet)), strict=True))
    return alphabet, np.fromiter(map(index.__getitem__, labels), np.int32, len(labels))


def starts_of(lengths: NDArray[Any]) -> Longs:
    """Where each of some consecutive runs starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


def ranges(firsts: Longs, lengths: Longs) -> Longs:
    """Concatenate the ranges of the given lengths that begin at `firsts`."""
    starts = starts_of(lengths)
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)


def shapes_of(starts: Longs, sizes: Ints) -> Shapes:
    """Index the shapes of consecutive trees, given the size of every subtree."""
    per_node = np.empty((6, 2 * len(sizes)), dtype=np.int32)
    per_node[0, : len(sizes)] = sizes
    per_shape = np.empty((3, 2 * len(starts) - 2), dtype=np.int64)
    both_ways = np.concatenate([starts, starts[1:] + len(sizes)])
    shapes = Shapes(both_ways, *per_node[:5], *per_shape)
    index_shapes(shapes, per_node[5])
    return shapes
