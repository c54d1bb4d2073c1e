"""Writing trees in the formats that keep every label."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tedlearn.atomic import atomic_write
from tedlearn.errors import TedlearnError
from tedlearn.formats.json_trees import to_json
from tedlearn.formats.newick import to_newick
from tedlearn.formats.parsers import TABLES, format_by_name
from tedlearn.formats.source import PathLike, is_zipped
from tedlearn.formats.tables import format_row
from tedlearn.trees import notation
from tedlearn.trees.convert import as_trees
from tedlearn.trees.tree import Tree

Column = Iterable[Any] | None

_ONE_LINE: dict[str, Callable[[Tree], str]] = {
    "sexpr": str,
    "braces": lambda tree: notation.to_braces(tree.labels, tree.sizes.tolist()),
    "newick": to_newick,
    "jsonl": to_json,
}
WRITABLE = (*_ONE_LINE, "json", *TABLES)


def write(
    trees: Iterable[Any],
    path: PathLike,
    *,
    format: str | None = None,
    ids: Column = None,
    y: Column = None,
    groups: Column = None,
    overwrite: bool = False,
) -> None:
    """Write trees so that `read` gives them back. The file appears whole or not at all.

    `format` is sexpr, braces, newick, json, jsonl, tsv or csv. By default the extension decides,
    and an unknown one means sexpr. A further ``.gz`` compresses. Only tables hold `ids`, the
    classes `y`, and `groups`.

    >>> write(data.trees, "questions.csv", ids=data.ids, y=data.y)  # doctest: +SKIP
    """
    format = format or format_by_name(Path(path)) or "sexpr"
    if format not in TABLES and any(column is not None for column in (ids, y, groups)):
        raise TedlearnError(f"the format {format} would lose ids, y and groups: use tsv or csv")
    write_lines(to_lines(trees, format=format, ids=ids, y=y, groups=groups), path, overwrite)


def to_lines(
    trees: Iterable[Any],
    *,
    format: str = "sexpr",
    ids: Column = None,
    y: Column = None,
    groups: Column = None,
) -> Iterator[str]:
    """Return the lines that `write` would write, without line ends. They are safe to print.

    >>> list(to_lines(["(a b c)"], format="newick"))
    ['(b,c)a;']
    """
    if format not in WRITABLE:
        raise TedlearnError(f"cannot write {format!r}: choose from {', '.join(WRITABLE)}")
    trees = as_trees(trees)
    if format in _ONE_LINE:
        return map(_ONE_LINE[format], trees)
    if format == "json":
        lines = [to_json(tree) + "," * (n < len(trees)) for n, tree in enumerate(trees, 1)]
        return iter(lines if len(lines) == 1 else ["[", *lines, "]"])
    given = {"id": ids, "label": y, "group": groups, "tree": trees}
    columns = {name: list(values) for name, values in given.items() if values is not None}
    for name, values in columns.items():
        if len(values) != len(trees):
            raise TedlearnError(f"there are {len(values)} {name}s for {len(trees)} trees")
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return (format_row(row, separator="," if format == "csv" else "\t") for row in rows)


def write_lines(lines: Iterable[str], path: PathLike, overwrite: bool) -> None:
    """Write UTF-8 lines atomically, compressed if the name ends in ``.gz``."""
    with (
        atomic_write(path, overwrite=overwrite) as file,
        gzip.GzipFile("", "wb", 6, file, 0) if is_zipped(Path(path)) else nullcontext(file) as out,
    ):
        for line in lines:
            out.write(line.encode() + b"\n")
