"""Results for standard output, and messages for standard error. Users' text stays text."""

from collections.abc import Iterable, Sequence

import click

from tedlearn.text import printable


def say(message: str) -> None:
    """Tell the user something that is not the result."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def number(value: float) -> str:
    """A distance, without the noise in its last digits."""
    return f"{value:.12g}"


def print_rows(rows: Iterable[Iterable[object]]) -> None:
    """Print tab-separated rows that are safe in a terminal and in a spreadsheet."""
    from tedlearn.formats.tables import format_row

    for row in rows:
        click.echo(format_row(row))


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
