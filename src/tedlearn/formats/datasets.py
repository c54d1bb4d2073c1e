"""Labelled trees, from a table or from a folder with one subfolder a class."""

from __future__ import annotations

import os
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError
from tedlearn.formats.files import Items, as_path, join, read_files, table_items, tree_columns
from tedlearn.formats.folders import (
    choose_files,
    holds_data,
    is_melody,
    list_files,
    may_be_notes,
    warn_of_skipped,
)
from tedlearn.formats.parsers import TABLES, Options, format_by_name
from tedlearn.formats.source import PathLike, decode, naming, read_bytes, stem
from tedlearn.formats.tables import read_table
from tedlearn.trees.tree import Tree

if TYPE_CHECKING:
    from tedlearn.music import Melody

Groups = Mapping[str, object] | Callable[[str], object] | PathLike

_SPLITS = {"train", "training", "dev", "val", "valid", "validation", "test", "testing"}
_LAYOUT = "a dataset is a table with 'tree' and 'label' columns, or one subfolder for each class"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Trees with their classes `y` and their `ids`.

    `groups` marks trees that must share a fold, and `melodies` holds the notes behind the trees.
    Each is None if the data has none.
    """

    trees: list[Tree]
    y: NDArray[np.str_]
    ids: list[str]
    groups: NDArray[np.str_] | None = None
    melodies: list[Melody] | None = None

    @property
    def samples(self) -> list[Any]:
        """What a classifier takes: the melodies if there are any, and else the trees."""
        return self.melodies or self.trees

    def __len__(self) -> int:
        return len(self.trees)

    def __repr__(self) -> str:
        kind = "trees" if self.melodies is None else "melodies"
        groups = "" if self.groups is None else f", {len(set(self.groups))} groups"
        return f"<Dataset of {len(self)} {kind}, {len(set(self.y))} classes{groups}>"


def load_dataset(
    path: PathLike,
    *,
    tree_column: str | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    groups: Groups | None = None,
    **options: Any,
) -> Dataset:
    """Read labelled trees from a table, or from a folder with one subfolder a class.

    Args:
        tree_column, label_column, group_column: the table's columns, if they are not "tree",
            "label" and "group". Groups are optional.
        groups: each id's group, as a mapping, a function, or the path of a table with an "id"
            column and a group column.
        options: `format`, `node_label`, `sort_children` and `part`, as for `read`.

    >>> data = load_dataset("tunes/", groups="singers.csv")  # doctest: +SKIP
    >>> model.fit(data.trees, data.y, groups=data.groups)  # doctest: +SKIP
    """
    chosen, path = Options(tree_column=tree_column, **options), as_path(path)
    found_groups = None
    if path.is_dir():
        if group_column and groups is None:
            raise TedlearnError("a folder has no group column: give a table of ids and groups too")
        items, labels, aliases = _from_folder(path, chosen)
    else:
        own_groups = group_column if groups is None else None
        with naming(path):
            items, labels, found_groups = _from_table(path, chosen, label_column, own_groups)
        aliases = [[name] for name in items.ids]
    if groups is not None:
        found_groups = _look_up(groups, group_column or "group", items.ids, aliases)
    _warn_of_spellings("classes", labels)
    _warn_of_spellings("groups", found_groups or ())
    group_array = None if found_groups is None else np.array(found_groups)
    return Dataset(items.trees, np.array(labels), items.ids, group_array, items.melodies)


def _warn_of_spellings(kind: str, names: Iterable[str]) -> None:
    """Names that differ only in case may be a slip of typing, or meant, as the keys C and c are."""
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(names):
        first = spellings.setdefault(unicodedata.normalize("NFC", name).casefold(), name)
        if first != name:
            warnings.warn(f"{first!r} and {name!r} count as different {kind}", stacklevel=3)
            return


def _from_table(
    path: Path, options: Options, label_column: str | None, group_column: str | None
) -> tuple[Items, list[str], list[str] | None]:
    if (options.format or format_by_name(path)) not in (*TABLES, None) or is_melody(path, None):
        raise TedlearnError(f"this file gives no classes; {_LAYOUT}")
    label, group = label_column or "label", group_column or "group"
    table = read_table(decode(read_bytes(path)), [*tree_columns(options), label, group, "id"])
    labels = table.column(label)
    grouped = group_column or (group in table and any(table.column(group, allow_empty=True)))
    return table_items(table, path, options), labels, table.column(group) if grouped else None


def _from_folder(folder: Path, options: Options) -> tuple[Items, list[str], list[list[str]]]:
    """Return the items, their classes, and the names by which a table of groups may know each."""
    listed = list_files(folder)
    files = choose_files([path for path in listed if path.parent != folder], options.format)
    with naming(folder):
        if not files:
            raise TedlearnError(f"no subfolder holds trees; {_LAYOUT}")
        if splits := _splits(folder, files):
            raise TedlearnError(
                f"{', '.join(splits)} look like splits, not classes: give one of them"
            )
        loose = [
            path for path in listed if path.parent == folder and _is_like(path, files, options)
        ]
        for path in loose:
            if not may_be_notes(path):
                raise TedlearnError(f"{path.name!r} has no class: move it into a subfolder")
    warn_of_skipped(loose, "that are in no class's folder")
    parts = read_files(files, options)
    labels, aliases = [], []
    for path, part in zip(files, parts, strict=True):
        place = path.relative_to(folder)
        names = [place.with_name(stem(path)).as_posix(), place.as_posix(), stem(path), path.name]
        labels += [place.parts[0]] * len(part.ids)
        aliases += [[f"{place.parts[0]}/{name}", *names[:2], name, *names[2:]] for name in part.ids]
    return join(parts), labels, aliases


def _splits(folder: Path, files: list[Path]) -> list[str]:
    """The subfolders, if they are the likes of train and test, with the classes below them."""
    places = [path.relative_to(folder).parts for path in files]
    if all(len(place) > 2 and place[0].lower() in _SPLITS for place in places):
        return sorted({place[0] for place in places})
    return []


def _is_like(path: Path, files: list[Path], options: Options) -> bool:
    """Whether a file is data of the same kind as the others, and not, say, a script beside them."""
    return holds_data(path, options.format) and format_by_name(path) == format_by_name(files[0])


def _look_up(
    groups: Groups, column: str, ids: Sequence[str], aliases: Sequence[Sequence[str]]
) -> list[str]:
    if callable(groups):
        return [str(groups(name)) for name in ids]
    if isinstance(groups, str | os.PathLike):
        known = _read_groups(as_path(groups), column)
    elif hasattr(groups, "items"):
        known = {str(name): str(group) for name, group in groups.items()}
    else:
        raise TedlearnError("groups must map ids to groups: give a mapping, a function or a table")
    found = [next((known[name] for name in names if name in known), None) for names in aliases]
    if None in found:
        raise TedlearnError(
            f"the groups leave out {found.count(None)} of the {len(ids)} ids, "
            f"such as {ids[found.index(None)]!r}"
        )
    return list(map(str, found))


def _read_groups(path: Path, column: str) -> dict[str, str]:
    known: dict[str, str] = {}
    with naming(path):
        table = read_table(decode(read_bytes(path)), ["id", "file", column])
        ids = table.column("file" if "file" in table and "id" not in table else "id")
        for line, name, group in zip(table.lines, ids, table.column(column), strict=True):
            if known.setdefault(name, group) != group:
                raise TedlearnError(
                    f"line {line}: {name!r} is in two groups; if two classes have a file "
                    "of that name, write each id as class/name"
                )
    return known
