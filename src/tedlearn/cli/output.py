"""Results for standard output, and messages for standard error. Users' text stays text."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from tedlearn.errors import TedlearnError
from tedlearn.text import printable

_BINARY = (".docx", ".npy", ".npz", ".ods", ".parquet", ".pdf", ".pkl", ".png", ".xls", ".xlsx")


def say(message: str) -> None:
    """Tell the user something that is not the result."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def number(value: float) -> str:
    """A distance, without the noise in its last digits."""
    return f"{value:.12g}"


def print_rows(rows: Iterable[Iterable[object]]) -> None:
    """Print tab-separated rows that are safe in a terminal and in a spreadsheet."""
    from tedlearn.formats.tables import format_row

    sys.stdout.writelines(format_row(row) + "\n" for row in rows)


def print_lines(lines: Iterable[str]) -> None:
    """Print lines that may have colours. Those go only to a terminal, unless asked otherwise."""
    wanted = False if os.environ.get("NO_COLOR") else bool(os.environ.get("FORCE_COLOR")) or None
    for line in lines:
        click.echo(line, color=wanted)


def print_json(value: object, *, indent: int | None = None) -> None:
    """Print JSON. It is all ASCII, so no label can act on a terminal."""
    click.echo(json.dumps(value, indent=indent))


def terminal_width() -> int:
    """How wide a line may be."""
    return shutil.get_terminal_size((160, 0)).columns


def check_output(path: str | None, overwrite: bool) -> None:
    """Fail before the work, not after it, if a result could not be saved."""
    if path is None:
        return
    target = Path(path)
    try:
        if target.is_dir():
            raise TedlearnError(f"{path} is a folder: name a file to write")
        if target.is_file() and not overwrite:
            raise TedlearnError(f"{path} already exists: choose another name, or add --overwrite")
        if not target.exists() and not os.access(target.parent, os.W_OK):
            raise TedlearnError(f"cannot write {path}: its folder is missing or read-only")
    except OSError as error:
        raise TedlearnError(f"cannot write {path}: {error.strerror}") from None


def check_text_output(path: str | None, overwrite: bool, *, advice: str) -> None:
    """As `check_output`, and refuse to give text a name that promises a binary format."""
    from tedlearn.formats.source import suffix

    check_output(path, overwrite)
    if path and suffix(Path(path)) in _BINARY:
        raise TedlearnError(f"cannot write {path} in that format: use {advice}")


def separator_for(path: str | None) -> str:
    """A comma for a file named as CSV, and else a tab."""
    from tedlearn.formats.source import suffix

    return "," if path and suffix(Path(path)) == ".csv" else "\t"


def write_result(lines: Iterable[str], path: str | None, overwrite: bool) -> None:
    """Write plain lines to a file if one is named, and else print them."""
    from tedlearn.formats.writing import write_lines

    if path is None:
        sys.stdout.writelines(line + "\n" for line in lines)
    else:
        write_lines(lines, path, overwrite)
        say(f"Wrote {path}.")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, left: int = 1) -> None:
    """Print a table for people. The first `left` columns hold words, and the others numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, title in enumerate(header):
        table.add_column(title, justify="left" if column < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(table)
