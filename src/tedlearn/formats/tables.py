"""CSV and TSV as spreadsheets save them, and cells that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tedlearn.errors import TedlearnError
from tedlearn.formats.source import MAX_FILE_BYTES
from tedlearn.text import UNPRINTABLE, excerpt, from_code_points, to_code_points

Row = tuple[int, list[str]]  # a line number and the cells that start on it

SEPARATORS = "\t,;|"
_TITLE_LINES = 100  # how far down the header may be

# A signed number, or an id such as -1_002: no cell, name or function starts with a digit.
_INERT = re.compile(r"[-+](?:\d[\w.]*|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)", re.ASCII)
_GUARDED = re.compile(r"'+[-=+@]|'.*\\u[0-9a-fA-F]{4}")
_NEEDS_GUARD = re.compile(rf"\A[-=+@\s]|\s\Z|[{UNPRINTABLE}]")
_NEEDS_CODE_POINT = re.compile(rf"\A\s|\s\Z|[{UNPRINTABLE}]|\\(?=u[0-9a-fA-F]{{4}})")


def format_row(values: Iterable[object], *, separator: str = "\t") -> str:
    r"""Return a table's line, without the line end, that is safe in spreadsheets and terminals.

    Text that a spreadsheet would take for a formula, or that holds control characters, gets a
    leading apostrophe. `read_table` restores it. None is an empty cell.

    >>> format_row(["=1+1", "a, b", -1], separator=",")
    '\'=1+1,"a, b",-1'
    """
    cells = (guard("" if value is None else str(value)) for value in values)
    return separator.join(
        '"' + cell.replace('"', '""') + '"' if separator in cell or cell[:1] == '"' else cell
        for cell in cells
    )


def guard(text: str) -> str:
    """Return a cell's text in a form that no spreadsheet or terminal acts on."""
    if _GUARDED.match(text) or (_NEEDS_GUARD.search(text) and not _INERT.fullmatch(text)):
        return "'" + to_code_points(text, _NEEDS_CODE_POINT)
    return text


def unguard(cell: str) -> str:
    """Undo `guard`."""
    return from_code_points(cell[1:]) if _GUARDED.match(cell) else cell


@dataclass(frozen=True)
class Table:
    """A header and the rows below it. Column names match in any letter case."""

    header: Row
    rows: list[Row]
    separator: str

    def __contains__(self, name: str) -> bool:
        return _key(name) in map(_key, self.header[1])

    @property
    def lines(self) -> list[int]:
        """The line on which each row starts."""
        return [line for line, _ in self.rows]

    def column(self, name: str, *, allow_empty: bool = False) -> list[str]:
        """Return a column's cells."""
        line, names = self.header
        matches = [index for index, found in enumerate(names) if _key(found) == _key(name)]
        if len(matches) > 1:
            raise TedlearnError(f"line {line}: {len(matches)} columns are named {name!r}")
        if not matches:
            present = ", ".join(excerpt(found) for found in names[:12] if found)
            raise TedlearnError(
                f"line {line}: there is no {name!r} column; the header has {present}. "
                "Rename a column, or say which one to use"
            )
        cells = [row[matches[0]] if matches[0] < len(row) else "" for _, row in self.rows]
        if not allow_empty and "" in cells:
            raise TedlearnError(f"line {self.lines[cells.index('')]}: the {name!r} cell is empty")
        return cells


def read_table(text: str, names: Sequence[str]) -> Table:
    """Read a table whose header has some of `names`, which tell it from any title above it."""
    separator, first_line = _find_header(text, {_key(name) for name in names})
    header, *rows = split_rows(text, separator, first_line=first_line)
    rows = [row for row in rows if row[1] != header[1]]  # joined files repeat their header
    for line, cells in rows:
        if len(cells) > len(header[1]):
            raise TedlearnError(
                f"line {line}: {len(cells)} cells under a header of {len(header[1])}; name every "
                f"column, and put double quotes around a cell that holds {separator!r}"
            )
    return Table(header, rows, separator)


def split_rows(text: str, separator: str, *, first_line: int = 1) -> list[Row]:
    """Return the rows that are not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = text.split("\n")[first_line - 1 :]
    if separator != "\t":
        return list(_rows(lines, separator, first_line, quoted=True))
    # Spreadsheets quote the cells of a TSV, but most programs write a quote as it stands.
    with suppress(TedlearnError):
        rows = list(_rows(lines, separator, first_line, quoted=True))
        if not _swallows_rows(rows, lines):
            return rows
    return list(_rows(lines, separator, first_line, quoted=False))


def _swallows_rows(rows: list[Row], lines: list[str]) -> bool:
    """Whether two stray quotes made one cell of lines that are each a whole row of a TSV."""
    tabs = [line.count("\t") for line in lines if line.strip()]
    if len(rows) == len(tabs) or not min(tabs) == max(tabs) > 0:
        return False
    return any("\n" in cell for _, cells in rows for cell in cells)


def _rows(lines: Iterable[str], separator: str, first_line: int, *, quoted: bool) -> Iterator[Row]:
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = first_line
    try:
        for row in reader:
            cells = [unguard(cell.strip()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        raise TedlearnError(
            f'line {line}: a quoted cell does not end properly; write a quote inside it as ""'
        ) from None


def _find_header(text: str, names: set[str]) -> tuple[str, int]:
    """Pick the line and separator that give most of `names`; failing that, the first line."""
    candidates = []
    for number, line in enumerate(islice(io.StringIO(text[: 2**17]), _TITLE_LINES), 1):
        for separator in SEPARATORS:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if cells := [key for key in map(_key, row) if key]:
                rank = len(names.intersection(cells)), -number, len(cells)
                candidates.append((rank, separator, number))
    if not candidates:
        raise TedlearnError("the table is empty" if not text.strip() else "the table has no header")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
