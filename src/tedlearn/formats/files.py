"""Reading the trees in a file or a folder."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tedlearn.errors import TedlearnError
from tedlearn.formats import parsers
from tedlearn.formats.folders import choose_files, is_melody, list_files
from tedlearn.formats.parsers import TABLES, Options
from tedlearn.formats.source import PathLike, decode, naming, read_bytes, stem
from tedlearn.formats.tables import Table, read_table
from tedlearn.progress import progress
from tedlearn.text import printable
from tedlearn.trees.tree import Tree

if TYPE_CHECKING:
    from tedlearn.music import Melody

_FILE_COLUMNS = ("file", "path", "filename")


class Items(NamedTuple):
    """Trees with their ids and, if they were read from music, their melodies."""

    ids: list[str]
    trees: list[Tree]
    melodies: list[Melody] | None = None


def read(
    path: PathLike,
    *,
    format: str | None = None,
    node_label: str | None = None,
    sort_children: bool = False,
    tree_column: str | None = None,
    part: int | str | None = None,
) -> list[Tree]:
    """Return the trees in a file, a gzip of one, or all the files under a folder.

    Args:
        format: sexpr, braces, newick, conllu, xml, html, json, jsonl, python, tsv or csv.
            By default the extension decides, and then the first bracket.
        node_label: what labels a node. For CoNLL-U, a column such as "upos" in place of the word.
            "tag" for XML and HTML, and "type" for Python, leave out text and names.
        sort_children: put children in a fixed order, for data in which theirs is arbitrary.
        tree_column: the column of a table that holds the trees, if it is not "tree".
        part: which part of a score or MIDI file holds the melody.

    >>> read("sentences.conllu", node_label="upos")  # doctest: +SKIP
    [Tree.parse('(VERB PRON PUNCT)'), ...]
    """
    return read_items(
        path,
        format=format,
        node_label=node_label,
        sort_children=sort_children,
        tree_column=tree_column,
        part=part,
    ).trees


def read_items(path: PathLike, **options: Any) -> Items:
    """Like `read`, but return each tree's id and melody too.

    An id is the table's ``id``, the sentence's ``sent_id``, or the file's name without its
    extension, followed by ``:1``, ``:2`` and so on if the file holds several trees.

    >>> ids, trees, melodies = read_items("queries/")  # doctest: +SKIP
    """
    chosen, path = Options(**options), as_path(path)
    files = choose_files(list_files(path), chosen.format) if path.is_dir() else [path]
    if not files:
        raise TedlearnError(f"{printable(str(path))}: no file in this folder holds trees")
    return join(read_files(files, chosen))


def as_path(path: PathLike) -> Path:
    """Return the path of something that exists."""
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise TedlearnError(f"expected the path of a file or folder, not a {type(path).__name__}")
    name = os.path.expanduser(path)  # noqa: PTH111  # Path's fails on a name such as ~old.tsv
    with naming(str(path)[:300]):
        if not name or not Path(name).exists():
            hint = "; to read a tree from a string, use Tree.parse" * name.startswith(("(", "{"))
            raise TedlearnError(f"there is no such file or folder{hint}")
    return Path(name)


def read_files(paths: Sequence[Path], options: Options, *, follow: bool = True) -> list[Items]:
    """Read each file. `follow` lets a table name other files in place of holding trees."""
    musical = [is_melody(path, options.format) for path in paths]
    if all(musical):
        return _read_melodies(paths, options)
    if any(musical):
        melody, other = (printable(str(paths[musical.index(kind)])) for kind in (True, False))
        raise TedlearnError(f"{melody} is a melody but {other} is not: keep the two kinds apart")
    found = []
    with progress("Reading", len(paths)) as advance:
        for path in paths:
            with naming(path):
                found.append(_read_file(path, options, follow))
            advance(1)
    return found


def join(parts: Sequence[Items]) -> Items:
    """Put several files' items end to end."""
    melodies = [melody for part in parts for melody in part.melodies or ()]
    trees = [tree for part in parts for tree in part.trees]
    if 0 < len(melodies) < len(trees):
        raise TedlearnError("some of these files are melodies and some are not: keep them apart")
    return Items([name for part in parts for name in part.ids], trees, melodies or None)


def tree_columns(options: Options) -> tuple[str, ...]:
    """Return the names that the column of trees may have, best first."""
    return (options.tree_column,) if options.tree_column else ("tree", *_FILE_COLUMNS)


def table_items(table: Table, path: Path, options: Options, *, follow: bool = True) -> Items:
    """Return one item a row: the tree in its cell, or the one in the file that it names."""
    names = tree_columns(options)
    column = next((name for name in names if name in table), names[0])
    cells = table.column(column)
    if not cells:
        raise TedlearnError("the table has a header but no rows")
    if follow and column.lower() in _FILE_COLUMNS:
        items = _linked_items(cells, table.lines, path.parent, options)
    else:
        trees: list[Tree] = []
        try:
            for cell in cells:
                trees.append(parsers.parse_cell(cell, options))
        except TedlearnError as error:
            line = table.lines[len(trees)]
            raise TedlearnError(f"line {line}, in the {column!r} cell: {error}") from None
        items = Items(_numbered(path, len(trees)), trees)
    if "id" not in table:
        return items
    given = zip(table.column("id", allow_empty=True), items.ids, strict=True)
    return items._replace(ids=[name or default for name, default in given])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes millions of objects and no cycles; looking for some can double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def _read_file(path: Path, options: Options, follow: bool) -> Items:
    content = read_bytes(path)
    stated = options.format or parsers.format_by_name(path)
    format = stated or parsers.format_by_content(content)
    if not content.strip() and format != "python":
        raise TedlearnError("the file is empty")
    if format in TABLES:
        names = tree_columns(options)
        table = read_table(decode(content), [*names, "id", "label", "group"])
        if not stated and not any(name in table for name in names):
            raise TedlearnError(
                f"line {table.header[0]}: expected a tree's opening bracket, or a table with a "
                f"{names[0]!r} column. For anything else, name the format: "
                + ", ".join(parsers.FORMATS)
            )
        return table_items(table, path, options, follow=follow)
    found = parsers.parse(content, format, options)
    if not found:
        raise TedlearnError("there are no trees in this file")
    named = zip(found, _numbered(path, len(found)), strict=True)
    return Items([name or default for (name, _), default in named], [tree for _, tree in found])


def _linked_items(cells: list[str], lines: list[int], folder: Path, options: Options) -> Items:
    paths = [folder / cell.replace("\\", "/") for cell in cells]
    for line, path in zip(lines, paths, strict=True):
        with naming(f"line {line}"):
            as_path(path)
    parts = read_files(paths, replace(options, format=None, tree_column=None), follow=False)
    for line, cell, part in zip(lines, cells, parts, strict=True):
        if len(part.trees) != 1:
            raise TedlearnError(f"line {line}: {cell!r} holds {len(part.trees)} trees, not one")
    return join(parts)


def _read_melodies(paths: Sequence[Path], options: Options) -> list[Items]:
    from tedlearn import music

    found = []
    for path, melodies in zip(paths, music.read_files(paths, part=options.part), strict=True):
        with naming(path):
            trees = [music.to_tree(melody) for melody in melodies]
        found.append(Items([melody.id for melody in melodies], trees, melodies))
    return found


def _numbered(path: Path, count: int) -> list[str]:
    name = stem(path)
    return [name] if count == 1 else [f"{name}:{number}" for number in range(1, count + 1)]
