"""A measure in a form that can travel to workers, and be recognised when a job resumes."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tedlearn.costs.tables import LabelCosts, Substitutions
from tedlearn.distances.comparison import Comparison, Measure
from tedlearn.distances.corpus import Corpus
from tedlearn.distances.pricing import check_calls
from tedlearn.distances.tiles import Grid
from tedlearn.kernels.arrays import Floats


@dataclass(frozen=True, eq=False)
class _Answers:
    """What a callable for substitutions returned."""

    rows: dict[str, int]
    columns: dict[str, int]
    costs: Floats

    def __call__(self, source: str, target: str) -> float:
        return float(self.costs[self.rows[source], self.columns[target]])


@dataclass(frozen=True, eq=False)
class _Answered(Substitutions):
    """Stands for that callable, and answers for whole alphabets at once."""

    function: _Answers = field(kw_only=True)

    def __call__(self, sources: Sequence[str], targets: Sequence[str]) -> Floats:
        rows = [self.function.rows[label] for label in sources]
        columns = [self.function.columns[label] for label in targets]
        return self.function.costs[np.ix_(rows, columns)]


def portable(measure: Measure, sources: Corpus, targets: Corpus) -> Measure:
    """The same measure on these trees, with each callable on labels run now and not in each tile.

    Only `weights` stays a callable.
    """
    costs = measure.costs
    rows, columns = sources.labels[0], targets.labels[0]
    relabelings = [
        each if isinstance(each, dict) else dict(zip(rows, map(each, rows), strict=True))
        for each in costs.relabelings
    ]
    if relabelings:
        rows = list(dict.fromkeys(each.get(x, x) for each in relabelings for x in rows))
    substitute = costs.substitute
    if substitute.function is not None:
        check_calls(len(rows) * len(columns))
        a, b = ({label: k for k, label in enumerate(side)} for side in (rows, columns))
        substitute = _Answered(function=_Answers(a, b, substitute(rows, columns)))
    costs = costs.replace(
        insert=_listed(costs.insert, columns),
        delete=_listed(costs.delete, rows),
        substitute=substitute,
        relabelings=relabelings,
    )
    measure = replace(measure, costs=costs)
    if measure.paths == "all":
        Comparison(sources, targets, measure)  # no tile sees all the probabilities to add up
    return measure


def _listed(costs: LabelCosts, labels: list[str]) -> LabelCosts:
    if costs.function is None:
        return costs
    return LabelCosts(listed=dict(zip(labels, costs(labels).tolist(), strict=True)))


def fingerprint(grid: Grid, measure: Measure, formula: Callable[..., Floats]) -> bytes:
    """A digest of all that decides a matrix's entries and their tiles. `measure` is portable."""
    digest = hashlib.sha256()
    for part in _deciding_parts(grid, measure, formula):
        if isinstance(part, np.ndarray):
            digest.update(repr(part.shape).encode() + part.tobytes())
        else:
            digest.update(json.dumps(part, sort_keys=True, default=float).encode())
    return digest.digest()


def _deciding_parts(grid: Grid, measure: Measure, formula: Any) -> Iterator[Any]:
    costs = measure.costs
    yield getattr(formula, "func", formula).__name__, getattr(formula, "keywords", None)
    yield measure.variant, measure.paths, measure.normalize, measure.cutoff, grid.symmetric
    yield [(each.default, each.listed) for each in (costs.insert, costs.delete)], costs.relabelings
    yield from _table_parts(costs.substitute)
    for corpus, blocks, relabelings in [
        (grid.sources, grid.rows, costs.relabelings),
        (grid.targets, grid.columns, ()),
    ]:
        yield from (corpus.copies, *corpus.labels, corpus.sizes, *blocks)
        for tree in corpus.distinct:
            yield tree.sizes
            if costs.weights is not None:
                yield from map(costs.weigh, list(map(tree.relabel, relabelings)) or [tree])


def _table_parts(table: Substitutions) -> Iterator[Any]:
    """A table's content, whatever order its labels came in: a set's differs from run to run."""
    order = np.array(sorted(range(len(table.labels)), key=table.labels.__getitem__), np.int64)
    yield table.equal, table.unequal, sorted(table.labels)
    if isinstance(table, _Answered):
        yield from table.function.costs
    if table.dense is not None:
        yield from (table.dense[row, order] for row in order)
    if table.vectors is not None:
        yield table.vectors[order]
    if table.keys is not None and table.values is not None:
        rows, columns = order.argsort()[np.array(np.divmod(table.keys, max(1, len(order))))]
        entries = np.lexsort((columns, rows))
        yield from (rows[entries], columns[entries], table.values[entries])
