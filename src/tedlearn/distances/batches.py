"""Which nodes many pairs match, in the best script or in expectation over all scripts.

This is what every learner is built on.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tedlearn.costs.costs import Costs, Operation
from tedlearn.distances.alignment import Alignment, matched_pairs
from tedlearn.distances.comparison import Comparison, Measure
from tedlearn.distances.corpus import Corpus, ranges, starts_of
from tedlearn.distances.pair_lists import match_probabilities, sizes_of
from tedlearn.distances.relabelings import relabel_best
from tedlearn.distances.routes import best_mappings
from tedlearn.distances.tasks import run_split
from tedlearn.distances.workspace import Flag
from tedlearn.kernels.arrays import BY_MAX, RAW, UNMATCHED, Floats, Ints, Longs
from tedlearn.kernels.repricing import price_mappings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_A_REPRICED_NODE = 10


class Matches(NamedTuple):
    """Matched nodes: their pair, their preorder indices, and how sure the match is."""

    pairs: Longs
    sources: Longs
    targets: Longs
    probabilities: Floats


class Counts(NamedTuple):
    """How often each pair (a row of `matrix`) uses each operation (a column).

    Column k turns label `sources[k]` into `targets[k]`. Both count from 1 in `labels`, and 0 is
    the empty symbol, as in `Costs.from_matrix`.
    """

    matrix: csr_array
    labels: list[str]
    sources: Longs
    targets: Longs

    @property
    def operations(self) -> list[Operation]:
        """Each column's two labels."""
        symbols = np.array([None, *self.labels], dtype=object)
        return list(zip(symbols[self.sources], symbols[self.targets], strict=True))


class _Batch:
    """Pairs of trees, each under its best relabeling."""

    costs: Floats
    matches: Matches

    def __init__(
        self, sources: Corpus, targets: Corpus, pairs: Longs, measure: Measure, threads: int
    ) -> None:
        self.sources, self.targets, self.pairs, self._threads = sources, targets, pairs, threads
        self._distinct = np.column_stack([sources.copies[pairs[:, 0]], targets.copies[pairs[:, 1]]])
        self._comparison = Comparison(sources, targets, measure, self._distinct)
        self._priced = relabel_best(self._comparison, self._distinct, threads)

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def relabelings(self) -> Longs:
        """The index of each pair's winning relabeling."""
        return self._priced[:, 0] // max(1, len(self.sources.distinct))

    @cached_property
    def normalizers(self) -> Floats:
        """What `normalize` divides each pair's cost by: 1 without it, and in place of 0."""
        job = self._comparison.job
        totals = job.deletions.totals[self._priced[:, 0]], job.insertions.totals[self._priced[:, 1]]
        divisors = np.maximum(*totals) if job.normalize == BY_MAX else np.add(*totals)
        return np.where((divisors > 0) & (job.normalize != RAW), divisors, 1.0)

    def counts(self, *, weighted: bool = False) -> Counts:
        """Sum each pair's operations by label. If `weighted`, each counts by its nodes' weight."""
        from scipy.sparse import csr_array

        sides = self._comparison.source_side, self._comparison.target_side
        labels = list(dict.fromkeys(sides[0].alphabet + sides[1].alphabet))
        symbol_of, base = {label: k for k, label in enumerate(labels, 1)}, len(labels) + 1
        pairs, *matched_nodes, amounts = self.matches
        rows, codes, values = [pairs], [np.zeros_like(pairs)], [amounts]
        scale = np.zeros(len(pairs))
        for side, trees, nodes, place in zip(
            sides, self._priced.T, matched_nodes, (base, 1), strict=True
        ):
            lengths = np.diff(side.prices.starts)[trees]
            priced = ranges(side.prices.starts[trees], lengths)
            symbols = np.array([symbol_of[label] for label in side.alphabet], np.int64)
            code = place * symbols[side.prices.labels[priced]]
            weights = side.prices.weights[priced] if weighted else np.ones(len(priced))
            matched = starts_of(lengths)[pairs] + nodes
            codes[0] += code[matched]
            scale = np.maximum(scale, weights[matched])
            alone = weights * (1 - np.bincount(matched, amounts, len(priced)))
            rows.append(np.arange(len(self)).repeat(lengths)[alone > 0])
            codes.append(code[alone > 0])
            values.append(alone[alone > 0])
        values[0] = amounts * scale
        used, columns = np.unique(np.concatenate(codes), return_inverse=True)
        entries = np.concatenate(values), (np.concatenate(rows), columns)
        return Counts(
            csr_array(entries, shape=(len(self), len(used))), labels, *np.divmod(used, base)
        )


class Alignments(_Batch):
    """The best mappings of many pairs: a sequence of `Alignment`, stored as flat arrays.

    `costs` holds each pair's distance, not normalised. ``partners[starts[k]:starts[k + 1]]``
    gives, for each source node of pair k, the target node that it maps to, or -1.
    """

    partners: Ints

    def __init__(
        self, sources: Corpus, targets: Corpus, pairs: Longs, measure: Measure, threads: int
    ) -> None:
        super().__init__(sources, targets, pairs, measure, threads)
        job = self._comparison.job._replace(normalize=RAW)
        self.costs, self.starts, self.partners = best_mappings(job, self._priced, threads)

    def __getitem__(self, index: int) -> Alignment:
        index = range(len(self))[index]
        costs, (source, target) = self._comparison.measure.costs, self.pairs[index]
        partners = self.partners[self.starts[index] : self.starts[index + 1]].tolist()
        winner = self._priced[index, 0] // len(self.sources.distinct)
        return Alignment(
            self.sources.trees[source],
            self.targets.trees[target],
            float(self.costs[index]),
            matched_pairs(partners),
            costs,
            costs.relabelings[winner] if costs.relabelings else None,
        )

    def __iter__(self) -> Iterator[Alignment]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def matches(self) -> Matches:  # type: ignore[override]
        """Every matched pair of nodes."""
        entries = np.flatnonzero(self.partners != UNMATCHED)
        pairs = np.arange(len(self)).repeat(np.diff(self.starts))[entries]
        targets = self.partners[entries].astype(np.int64)
        return Matches(pairs, entries - self.starts[pairs], targets, np.ones(len(entries)))

    def reprice(self, costs: Costs) -> Floats:
        """What these same mappings cost under other costs, which have the same relabelings."""
        job = Comparison(self.sources, self.targets, Measure(costs), self._distinct).job
        out, cells = np.empty(len(self)), np.diff(self.starts) * float(_CELLS_A_REPRICED_NODE)

        def run(part: slice, stop: Flag) -> None:
            partners = self.partners[self.starts[part.start] :]
            price_mappings(job, self._priced[part], partners, np.empty(1), out[part])

        run_split(cells, run, self._threads, "Pricing scripts")
        return out


class Expectations(_Batch):
    """Many pairs' all-paths distances, in `costs`, and their matches' probabilities."""

    def __init__(
        self, sources: Corpus, targets: Corpus, pairs: Longs, measure: Measure, threads: int
    ) -> None:
        super().__init__(sources, targets, pairs, measure, threads)
        job = self._comparison.job
        self.costs, tables = match_probabilities(job, self._priced, threads)
        n, m = sizes_of(job, self._priced)
        entries = np.flatnonzero(tables)
        owners = np.arange(len(pairs)).repeat(n * m)[entries]
        nodes = np.divmod(entries - starts_of(n * m)[owners], m[owners])
        self.matches = Matches(owners, *nodes, tables[entries])
