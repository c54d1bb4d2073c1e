"""Which files in a folder hold trees or melodies."""

import codecs
import os
import re
import warnings
from pathlib import Path

from tedlearn.errors import TedlearnError
from tedlearn.formats.parsers import TABLES, format_by_name
from tedlearn.formats.source import naming, suffix
from tedlearn.text import printable

_SYSTEM_FOLDER = re.compile(r"\..*|__MACOSX|__pycache__")
_CLUTTER = re.compile(
    r"\..*|~\$.*|thumbs\.db|desktop\.ini|(readme|licen[cs]e|copying)(\.(txt|md|rst))?",
    re.IGNORECASE,
)
_ANY_NOTATION = (".txt", ".tree", ".trees", ".tre", ".bracket", ".brackets")
_MUSICXML = re.compile(rb"<(!DOCTYPE\s+)?score-(part|time)wise")


def is_melody(path: Path, format: str | None) -> bool:
    """Whether a file holds music. Naming a format reads even MusicXML as plain XML."""
    if format is not None or format_by_name(path) not in (None, "xml"):
        return False
    if path.suffix.lower() == ".xml":
        return bool(_MUSICXML.search(_head(path).replace(b"\0", b"")))  # it is often UTF-16
    if suffix(path) in _ANY_NOTATION:
        return False
    from tedlearn import music

    return suffix(path) in music.SUFFIXES


def may_be_notes(path: Path) -> bool:
    """Whether a file is of a kind that people keep beside their data, to describe it."""
    return format_by_name(path) in (*TABLES, "json", "jsonl") or suffix(path) == ".txt"


def holds_data(path: Path, format: str | None) -> bool:
    """Whether a file is one to read. Given a format, any extension that names no other is."""
    if format is not None:
        return format_by_name(path) in (None, format)
    if format_by_name(path) or suffix(path) in _ANY_NOTATION or is_melody(path, format):
        return True
    return _head(path).removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"(", b"{", b"[&"))


def list_files(folder: Path) -> list[Path]:
    """Return the files at any depth, by name, but for hidden ones and the like of a README."""

    def fail(error: OSError) -> None:
        with naming(error.filename):
            raise error

    files: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            raise TedlearnError(f"{printable(parent)} leads to a folder that was already read")
        visited.add(real)
        folders[:] = [name for name in folders if not _SYSTEM_FOLDER.fullmatch(name)]
        files += [Path(parent, name) for name in names if not _CLUTTER.fullmatch(name)]
    return sorted(files)


def choose_files(files: list[Path], format: str | None) -> list[Path]:
    """Return the files to read, and warn of the others by name."""
    # With a format, other extensions count only where no file has the format's own.
    chosen = [path for path in files if format and format_by_name(path) == format]
    chosen = chosen or [path for path in files if holds_data(path, format)]
    melodies = {path for path in chosen if is_melody(path, format)}
    if melodies:
        chosen = [path for path in chosen if path in melodies or not may_be_notes(path)]
    warn_of_skipped(sorted(set(files) - set(chosen)), "of another kind")
    return chosen


def warn_of_skipped(files: list[Path], reason: str) -> None:
    """Name the files that are not read, if there are any."""
    if files:
        names = ", ".join(printable(str(path)) for path in files[:5])
        more = f" and {len(files) - 5} more" if len(files) > 5 else ""
        warnings.warn(f"skipped files {reason}: {names}{more}", stacklevel=5)


def _head(path: Path) -> bytes:
    with naming(path), path.open("rb") as file:
        return file.read(2**13)
