"""Edit costs as a CSV or TSV table: a square matrix, or rows of source, target and cost."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from tedlearn.costs.checks import LARGEST
from tedlearn.costs.costs import Costs
from tedlearn.errors import TedlearnError
from tedlearn.formats.files import as_path
from tedlearn.formats.source import PathLike, decode, naming, read_bytes, suffix
from tedlearn.formats.tables import Row, format_row, read_table, split_rows
from tedlearn.formats.writing import write_lines
from tedlearn.text import excerpt

Entry = tuple[int, str, str, str]  # a line, and the cells of a source, a target and a cost

MAX_MATRIX_LABELS = 3000

_NONE, _OTHER, _SAME, _EMPTY_LABEL = _RESERVED = "(none)", "(other)", "(same)", "(empty label)"
_DEFAULTS = {
    (_NONE, _OTHER): "insert",
    (_OTHER, _NONE): "delete",
    (_OTHER, _OTHER): "substitute",
    (_OTHER, _SAME): "keep",
}
_COLUMNS = ("source", "target", "cost")
_GAP_SIGNS = {"-", "_", "$", "ε", "λ", "∅", "eps", "<eps>", "epsilon", "gap", "empty", "none"}
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(?:[eE][-+]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_costs(path: PathLike) -> Costs:
    """Read a matrix with sources down and targets across, or columns source, target and cost.

    The empty symbol is an empty cell or ``(none)``. What the table lacks costs 1, and keeping
    a label 0, unless entries for ``(other)`` say otherwise.

    >>> read_costs("costs.csv")("NP", None)  # doctest: +SKIP
    0.5
    """
    path = as_path(path)
    with naming(path):
        text = decode(read_bytes(path))
        if not _has_columns(text):
            separator = _matrix_separator(text)
            return _costs(_matrix_entries(split_rows(text, separator)), separator)
        table = read_table(text, _COLUMNS)
        sources = table.column("source", allow_empty=True)
        targets = table.column("target", allow_empty=True)
        entries = zip(table.lines, sources, targets, table.column("cost"), strict=True)
        return _costs(entries, table.separator)


def write_costs(
    costs: Costs, path: PathLike, *, labels: Sequence[str] | None = None, overwrite: bool = False
) -> None:
    """Write the costs of labels for `read_costs`: as CSV if `path` ends in ``.csv``, else as TSV.

    Sparse costs become one row an edit; any others, or those of chosen `labels`, a matrix. Costs
    with node weights or relabelings are refused, as a table cannot hold those.

    >>> write_costs(Costs(delete={"NP": 0.5}), "costs.csv")  # doctest: +SKIP
    """
    if costs.weights is not None or costs.relabelings:
        raise TedlearnError(
            "a table would lose these costs' node weights or relabelings: keep them with "
            "tedlearn.save, or write costs.replace(weights=None, relabelings=None)"
        )
    separator = "," if suffix(Path(path)) == ".csv" else "\t"
    write_lines(cost_lines(costs, labels=labels, separator=separator), path, overwrite)


def cost_lines(
    costs: Costs, *, labels: Sequence[str] | None = None, separator: str = "\t"
) -> Iterator[str]:
    """Return the lines of `write_costs`, whatever weights or relabelings they leave out."""
    table = costs.substitute
    if labels is None and (costs.insert.function or costs.delete.function or table.function):
        raise TedlearnError("these costs are a function: give the labels to write them for")
    sparse = labels is None and table.dense is None and table.vectors is None
    labels = costs.labels if labels is None else labels
    if not sparse and len(labels) > MAX_MATRIX_LABELS:
        raise TedlearnError(
            f"a matrix may have up to {MAX_MATRIX_LABELS:,} labels, not {len(labels):,}: "
            "choose the labels to write"
        )
    rows = _sparse_rows(costs) if sparse else _matrix_rows(costs, labels)
    return (format_row(row, separator=separator) for row in rows)


def _defaults(costs: Costs) -> list[float]:
    table = costs.substitute
    return [costs.insert.default, costs.delete.default, table.unequal, table.equal]


def _sparse_rows(costs: Costs) -> Iterator[Sequence[object]]:
    yield _COLUMNS
    yield from ((*edit, cost) for edit, cost in zip(_DEFAULTS, _defaults(costs), strict=True))
    yield from ((_NONE, _to_cell(label), cost) for label, cost in costs.insert.listed.items())
    yield from ((_to_cell(label), _NONE, cost) for label, cost in costs.delete.listed.items())
    table = costs.substitute
    if table.keys is not None and table.values is not None:
        cells = list(map(_to_cell, table.labels))
        for key, cost in zip(table.keys.tolist(), table.values.tolist(), strict=True):
            yield cells[key // len(cells)], cells[key % len(cells)], cost


def _matrix_rows(costs: Costs, labels: Sequence[str]) -> Iterator[Sequence[object]]:
    cells, matrix = [_NONE, *map(_to_cell, labels)], costs.to_matrix(labels)
    insert, delete, substitute, keep = _defaults(costs)
    yield ["", *cells, _OTHER] + [_SAME] * bool(keep)
    yield [_NONE, *matrix[0].tolist(), insert]
    yield from ([cell, *row.tolist()] for cell, row in zip(cells[1:], matrix[1:], strict=True))
    yield [_OTHER, delete, *[None] * len(labels), substitute] + [keep] * bool(keep)


def _to_cell(label: str) -> str:
    return "\\" + label if label.lstrip("\\").lower() in _RESERVED else label or _EMPTY_LABEL


def _to_label(cell: str) -> str:
    if cell == _EMPTY_LABEL:
        return ""
    return cell[1:] if cell.lstrip("\\").lower() in _RESERVED else cell


def _canonical(cell: str) -> str:
    return cell.lower() if cell.lower() in _RESERVED else cell or _NONE


def _has_columns(text: str) -> bool:
    """Whether some line near the top names the three columns, and is no header of a matrix."""
    headers = (re.findall(r"[^\t,;|\"\s]+", line.lower()) for line in text[:4096].split("\n"))
    return _NONE not in text.partition("\n")[0] and any(set(_COLUMNS) <= set(h) for h in headers)


def _matrix_separator(text: str) -> str:
    """Pick the separator under which the last row is a label and numbers."""
    last = text.rstrip("\t,;| \n").rpartition("\n")[2]
    for separator in "\t;|,":  # the comma is last because it may be a decimal one
        with suppress(ValueError, IndexError):
            cells = split_rows(last, separator)[0][1][1:]
            if [float(cell.replace(",", ".")) for cell in cells if cell[:1] not in ","]:
                return separator
    return max("\t;|,", key=last.count)


def _matrix_entries(rows: list[Row]) -> Iterator[Entry]:
    start = next((number for number, row in enumerate(rows) if len(row[1]) > 1), len(rows))
    if len(rows) - start < 2:
        raise TedlearnError("expected a matrix of costs, or the columns source, target and cost")
    (header_line, (_, *targets)), *body = rows[start:]
    targets = list(map(_canonical, targets))
    sources = [_canonical(cells[0]) for _, cells in body]
    if _NONE not in targets and any(not cells[0] for _, cells in body):
        targets.append(_NONE)  # the empty cell that ended the header
    if odd := (set(sources) ^ set(targets)) - {_OTHER, _SAME}:
        raise TedlearnError(
            f"line {header_line}: {excerpt(min(odd))} must head both a row and a column of a "
            "matrix; a list of edits needs the columns source, target and cost"
        )
    for source, (line, (_, *cells)) in zip(sources, body, strict=True):
        if len(cells) > len(targets):
            raise TedlearnError(f"line {line}: {len(cells)} costs for {len(targets)} columns")
        for target, cell in zip_longest(targets, cells):
            if cell:
                yield line, source, target, cell
            elif source != target and not {source, target} & {_OTHER, _SAME}:
                # Half a matrix may mean symmetric costs, or default ones.
                raise TedlearnError(
                    f"line {line}: no cost from {source!r} to {target!r}; fill the whole matrix, "
                    "or list edits under the columns source, target and cost"
                )


def _costs(entries: Iterator[Entry], separator: str) -> Costs:
    from scipy.sparse import coo_array

    edits: dict[tuple[str, str], float] = {}
    for line, source, target, cell in entries:
        edit, cost = (_canonical(source), _canonical(target)), _number(cell, line, separator)
        if edits.setdefault(edit, cost) != cost:
            raise TedlearnError(f"line {line}: a second cost from {edit[0]!r} to {edit[1]!r}")
        if edit not in _DEFAULTS and (_OTHER in edit or _SAME in edit):
            raise TedlearnError(f"line {line}: {_OTHER} pairs only with {_NONE}, {_SAME} or itself")
    if not edits:
        raise TedlearnError("the table holds no costs")
    named = dict.fromkeys(chain.from_iterable(edits))
    if _NONE not in named and (gaps := [cell for cell in named if cell.lower() in _GAP_SIGNS]):
        raise TedlearnError(
            f"is {gaps[0]!r} the empty symbol? Then write {_NONE} in its place. "
            f"If it is a label, give an insertion or deletion cost, using {_NONE}"
        )
    defaults: dict[str, Any] = {
        name: edits.pop(edit) for edit, name in _DEFAULTS.items() if edit in edits
    }
    cells = [cell for cell in named if cell not in (_NONE, _OTHER, _SAME)]
    index = {cell: number for number, cell in enumerate([_NONE, *cells])}
    edits[_NONE, _NONE] = 0.0
    places = np.array([(index[source], index[target]) for source, target in edits]).T
    matrix = coo_array((list(edits.values()), tuple(places)), shape=(len(index), len(index)))
    complete = len(edits) == len(index) ** 2
    labels = list(map(_to_label, cells))
    return Costs.from_matrix(labels, matrix.toarray() if complete else matrix, **defaults)


def _number(cell: str, line: int, separator: str) -> float:
    if separator != ";" and _MAY_BE_THOUSANDS.fullmatch(cell):
        raise TedlearnError(f"line {line}: {cell!r} is ambiguous: write it without the comma")
    try:
        cost = float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        raise TedlearnError(f"line {line}: the cost {excerpt(cell)} is not a number") from None
    if not 0 <= cost <= LARGEST:
        fault = "negative" if cost < 0 else "too large" if cost > 0 else "NaN"
        raise TedlearnError(f"line {line}: the cost {excerpt(cell)} is {fault}")
    return cost
