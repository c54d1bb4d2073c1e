"""Reading a command's arguments: files, folders, datasets, and trees typed in place."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tedlearn as tl
from tedlearn.cli.options import flag
from tedlearn.cli.output import say
from tedlearn.errors import TedlearnError

if TYPE_CHECKING:
    from tedlearn.formats.files import Items

_OF_CLASSES = ("label_column", "group_column", "groups")
_MOST_PARTS_NAMED = 5


def read_inputs(inputs: Iterable[str], options: dict[str, Any]) -> Items:
    """Read files, folders, and trees typed in place, which are their own ids."""
    from tedlearn.formats import files, parsers

    parts = []
    for text in inputs:
        if is_typed_tree(text):
            tree = parsers.parse_cell(text, parsers.Options(**options))
            parts.append(files.Items([text], [tree]))
        else:
            parts.append(files.read_items(text, **options))
    items = files.join(parts)
    _name_parts(items.melodies, options)
    return items


def is_typed_tree(text: str) -> bool:
    """Whether an argument is a tree itself, not a file's name."""
    return text.lstrip().startswith(("(", "{")) and not _exists(text)


def read_one(text: str, options: dict[str, Any]) -> Items:
    """Read an input that must hold exactly one tree."""
    items = read_inputs([text], options)
    if len(items.trees) != 1:
        raise TedlearnError(f"{text} holds {len(items.trees)} trees, and this command takes one")
    return items


def read_dataset(path: str, options: dict[str, Any]) -> tl.Dataset:
    """Read labelled trees, and say what was found."""
    data = tl.load_dataset(path, **options)
    _name_parts(data.melodies, options)
    say(f"Read {repr(data).removeprefix('<Dataset of ').removesuffix('>')}.")
    return data


def read_with_classes(text: str, options: dict[str, Any]) -> tl.Dataset | Items:
    """Read an input with its classes if it has any, and else its trees alone."""
    if any(map(options.get, _OF_CLASSES)) or _is_labelled_table(text, options):
        return tl.load_dataset(text, **options)
    if _exists(text) and Path(text).is_dir():
        with suppress(TedlearnError):  # a fault in a file comes up again below
            return tl.load_dataset(text, **options)
    return read_inputs([text], {key: options[key] for key in options.keys() - _OF_CLASSES})


def as_trained(options: dict[str, Any], shaping: dict[str, Any]) -> dict[str, Any]:
    """The options to read a model's queries by: those that shaped its training trees win."""
    for name, value in shaping.items():
        if options.get(name) and options[name] != value:
            raise TedlearnError(f"the model's trees were not read with this {flag(name)}: omit it")
    return options | shaping


def _exists(text: str) -> bool:
    try:
        return Path(text).exists()
    except OSError:  # too long for a file's name
        return False


def _is_labelled_table(text: str, options: dict[str, Any]) -> bool:
    from tedlearn.formats import folders, parsers, source, tables

    path, format = Path(text), options.get("format")
    if not _exists(text) or not path.is_file() or folders.is_melody(path, format):
        return False
    format = format or parsers.format_by_name(path)
    if format not in (*parsers.TABLES, None):
        return False
    with source.naming(path):
        content = source.read_bytes(path)
        if not content.strip():
            return False
        if (format or parsers.format_by_content(content)) not in parsers.TABLES:
            return False
        names = [options.get("tree_column") or "tree", "label", "id"]
        table = tables.read_table(source.decode(content), names)
        return "label" in table and any(table.column("label", allow_empty=True))


def _name_parts(melodies: list[Any] | None, options: dict[str, Any]) -> None:
    if options.get("part") is not None:
        return
    chosen = [melody for melody in melodies or () if len(melody.parts) > 1]
    for melody in chosen[:_MOST_PARTS_NAMED]:
        say(f"{melody.id}: took {melody.part!r}, one of {len(melody.parts)} parts (see --part).")
    if len(chosen) > _MOST_PARTS_NAMED:
        say(f"A part was chosen for {len(chosen) - _MOST_PARTS_NAMED} more melodies.")
