"""One pair's mapping, with its counts and its script."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tedlearn.costs.costs import Costs, Operation
from tedlearn.distances.scripts import Edit, Kind, Script
from tedlearn.trees.tree import Relabeling, Tree


def matched_pairs(partners: Iterable[int]) -> list[tuple[int, int]]:
    """A mapping's pairs, given each source node's partner or -1."""
    return [(v, w) for v, w in enumerate(partners) if w >= 0]


@dataclass(frozen=True)
class Alignment:
    """How the tree `source` is edited into `target`.

    `pairs` lists the matched nodes by their preorder indices. `relabeling` is the one of the
    costs' relabelings that won, if they have any.
    """

    source: Tree = field(repr=False)
    target: Tree = field(repr=False)
    cost: float
    pairs: list[tuple[int, int]]
    costs: Costs = field(repr=False)
    relabeling: Relabeling | None = field(default=None, repr=False)

    @cached_property
    def relabeled(self) -> Tree:
        """The source under the winning relabeling: the tree that the costs apply to."""
        return self.source if self.relabeling is None else self.source.relabel(self.relabeling)

    def steps(self) -> Iterator[tuple[int | None, int | None]]:
        """Every node of both trees in preorder, each with its partner or None."""
        next_v = next_w = 0
        for v, w in [*self.pairs, (self.source.size, self.target.size)]:
            yield from ((deleted, None) for deleted in range(next_v, v))
            yield from ((None, inserted) for inserted in range(next_w, w))
            if v < self.source.size:
                yield v, w
            next_v, next_w = v + 1, w + 1

    @cached_property
    def counts(self) -> Counter[Operation]:
        """How often each operation is used, ``(x, x)`` too. None is the empty symbol."""
        return Counter(self._operation(v, w) for v, w in self.steps())

    @cached_property
    def script(self) -> Script:
        """The edits, whose costs add up to `cost`."""
        a, b = self.source, self.target
        prices = dict(zip(self.counts, self.costs.of(list(self.counts)).tolist(), strict=True))
        a_weights, b_weights = (self.costs.weigh(tree).tolist() for tree in (self.relabeled, b))
        a_places, b_places = (
            list(zip(tree.parents.tolist(), tree.sizes.tolist(), strict=True)) for tree in (a, b)
        )
        edits = []
        v: Any
        w: Any
        for v, w in self.steps():
            x, y = operation = self._operation(v, w)
            price = prices[operation]
            if w is None:
                edits.append(
                    Edit("delete", v, w, a.labels[v], y, price * a_weights[v], *a_places[v])
                )
            elif v is None:
                edits.append(Edit("insert", v, w, x, y, price * b_weights[w], *b_places[w]))
            elif price or a.labels[v] != y:
                kind: Kind = "substitute" if x != y else "keep" if a.labels[v] == y else "relabel"
                cost = price * max(a_weights[v], b_weights[w])
                edits.append(Edit(kind, v, w, a.labels[v], y, cost))
        return Script(tuple(edits), a.size)

    def _repr_svg_(self) -> str:
        from tedlearn.report.svg import alignment_svg

        return str(alignment_svg(self))

    def _operation(self, v: int | None, w: int | None) -> Operation:
        x = None if v is None else self.relabeled.labels[v]
        return x, None if w is None else self.target.labels[w]
