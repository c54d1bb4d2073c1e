"""Two corpora and the options to compare them by, checked and ready for the kernels."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.costs.probabilities import check_probabilities
from tedlearn.costs.tables import Substitutions
from tedlearn.distances.corpus import Corpus
from tedlearn.distances.pricing import call_for_labels, label_prices, number_side, price_side
from tedlearn.distances.tasks import run_split
from tedlearn.distances.workspace import Flag
from tedlearn.errors import TedlearnError, check_choice
from tedlearn.kernels.arrays import BY_MAX, BY_SUM, RAW, Job, Longs
from tedlearn.kernels.gains import tabulate

Variant = Literal["tai", "selkow"]
Paths = Literal["best", "all"]
Normalize = bool | Literal["max"]

NORMALIZERS = {False: RAW, True: BY_SUM, "max": BY_MAX}

_LEAST_TABULATED = 1 << 17  # a smaller table is in the cache however it is laid out
_MOST_TABULATED = 1 << 25
_TABULATED_A_PAIR = 32
_CELLS_AN_ENTRY = 5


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
        limit = np.inf if cutoff is None else checked_cutoff(cutoff)
        return cls(as_costs(costs), variant, paths, normalize, limit)


def checked_cutoff(cutoff: object) -> float:
    """A cutoff or a radius as a number."""
    if not isinstance(cutoff, Real) or not float(cutoff) >= 0:
        raise TedlearnError(f"a cutoff or radius must be a non-negative number, not {cutoff!r}")
    return float(cutoff)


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
        a = sources.latest("deletions", costs, price_side, sources, costs, True)
        b = targets.latest("insertions", costs, price_side, targets, costs, False)
        self.source_side, self.target_side = a, b
        if costs.substitute.function is None:
            columns = targets.latest("numbers", costs, number_side, b, costs.substitute, {})
            rows = number_side(a, costs.substitute, columns.unlisted)
            self._numbers = rows.numbers, columns.numbers
            deletions, insertions = rows.prices, columns.prices
            table = label_prices(costs.substitute)
        else:
            meeting = None if pairs is None else self.under_each_relabeling(pairs)
            deletions, insertions = a.prices, b.prices
            table = call_for_labels(costs.substitute, a, b, meeting)
        if measure.paths == "all":
            called = table.dense if len(table.dense) else table.row_costs
            check_probabilities(costs, a.alphabet, b.alphabet, called)
        selkow, normalizer = measure.variant == "selkow", NORMALIZERS[measure.normalize]
        self.job = Job(
            sources.shapes,
            targets.shapes,
            deletions,
            insertions,
            table,
            costs.weights is not None,
            selkow,
            normalizer,
        )

    def under_each_relabeling(self, pairs: Longs) -> Longs:
        """Repeat `pairs` once for each relabeling, with sources numbered as their prices are."""
        shifts = np.outer(np.arange(self.relabelings), [len(self.sources.distinct), 0])[:, None]
        return (pairs + shifts).reshape(-1, 2)

    def tabulated(self, threads: int) -> Job:
        """The job with one dense table for just these labels, where all pairs would repay it.

        The table is laid out so that consecutive sources find their costs side by side.
        """
        table, (a, b) = self.measure.costs.substitute, (self.source_side, self.target_side)
        entries = len(a.alphabet) * len(b.alphabet)
        most = min(_MOST_TABULATED, _TABULATED_A_PAIR * len(a.trees) * len(b.trees))
        if not table.labels or not _LEAST_TABULATED < entries < most:
            return self.job
        dense, (rows, columns) = np.empty((len(b.alphabet), len(a.alphabet))).T, self._numbers

        def run(part: slice, stop: Flag) -> None:
            compact = label_prices(Substitutions(dense=dense[part]))
            tabulate(self.job.substitutions, rows[part], columns, np.empty(len(columns)), compact)

        cells = np.full(len(rows), _CELLS_AN_ENTRY * len(columns), np.float64)
        run_split(cells, run, threads, "Pricing labels")
        compact = label_prices(Substitutions(dense=dense))
        return self.job._replace(deletions=a.prices, insertions=b.prices, substitutions=compact)
