"""Two corpora and the options to compare them by, checked and ready for the kernels."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.costs.probabilities import check_probabilities
from tedlearn.distances.corpus import Corpus
from tedlearn.distances.pricing import Side, price_labels, price_side
from tedlearn.errors import TedlearnError, check_choice
from tedlearn.kernels.arrays import BY_MAX, BY_SUM, RAW, Job, Longs

Variant = Literal["tai", "selkow"]
Paths = Literal["best", "all"]
Normalize = bool | Literal["max"]

_NORMALIZERS = {False: RAW, True: BY_SUM, "max": BY_MAX}


@dataclass(frozen=True)
class Measure:
    """Which distance to compute."""

    costs: Costs
    variant: Variant = "tai"
    paths: Paths = "best"
    normalize: Normalize = False
    cutoff: float = np.inf

    @classmethod
    def of(
        cls,
        costs: Costs | None,
        variant: Variant,
        paths: Paths = "best",
        normalize: Normalize = False,
        cutoff: float | None = None,
    ) -> Measure:
        """Check a user's options."""
        check_choice("variant", variant, ("tai", "selkow"))
        check_choice("paths", paths, ("best", "all"))
        check_choice("normalize", normalize, (False, True, "max"))
        if cutoff is not None and not (isinstance(cutoff, Real) and cutoff >= 0):
            raise TedlearnError(f"a cutoff or radius must be a non-negative number, not {cutoff!r}")
        limit = np.inf if cutoff is None else float(cutoff)
        return cls(as_costs(costs), variant, paths, normalize, limit)


class Comparison:
    """A measure, priced for the distinct trees of two corpora.

    With `pairs` of distinct trees, only those may be compared.
    """

    def __init__(
        self, sources: Corpus, targets: Corpus, measure: Measure, pairs: Longs | None = None
    ) -> None:
        costs = measure.costs
        self.sources, self.targets, self.measure = sources, targets, measure
        self.relabelings = max(1, len(costs.relabelings))
        self.source_side = _cached_side(sources, costs, source=True)
        self.target_side = _cached_side(targets, costs, source=False)
        if pairs is not None and costs.substitute.function is not None:
            pairs = self.under_each_relabeling(pairs)
        deletions, insertions, table = price_labels(
            costs.substitute, self.source_side, self.target_side, pairs
        )
        if measure.paths == "all":
            called = table.dense if len(table.dense) else table.row_costs
            check_probabilities(costs, self.source_side.alphabet, self.target_side.alphabet, called)
        selkow, normalizer = measure.variant == "selkow", _NORMALIZERS[measure.normalize]
        self.job = Job(
            sources.shapes, targets.shapes, deletions, insertions, table, selkow, normalizer
        )

    def under_each_relabeling(self, pairs: Longs) -> Longs:
        """Repeat `pairs` once for each relabeling, with sources numbered as their prices are."""
        shifts = np.arange(self.relabelings)[:, None, None] * [len(self.sources.distinct), 0]
        return (pairs + shifts).reshape(-1, 2)


def _cached_side(corpus: Corpus, costs: Costs, *, source: bool) -> Side:
    """Keep a corpus's latest prices, since one query after another meets the same costs."""
    key = "deletions" if source else "insertions"
    priced_by, side = corpus.cache.get(key, (None, None))
    if priced_by is not costs:
        side = price_side(corpus, costs, source=source)
        corpus.cache[key] = costs, side
    return side
