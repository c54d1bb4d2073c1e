"""`tedlearn convert`."""

from pathlib import Path
from typing import Any

import click

import tedlearn as tl
from tedlearn.cli import options, output
from tedlearn.cli.inputs import read_with_classes
from tedlearn.errors import TedlearnError

_FORMATS = "sexpr, braces, newick, json, jsonl, tsv or csv"


@click.command()
@click.argument("source", metavar="INPUT")
@click.option(
    "-o", "--output", "path", metavar="FILE", help="The file to write; by default, print."
)
@click.option("--to", metavar="FORMAT", help=f"{_FORMATS}, if the output's name does not tell.")
@options.overwrite
@options.labelled
def convert(source: str, path: str | None, to: str | None, overwrite: bool, **reading: Any) -> None:
    """Write trees in another format.

    INPUT is a file, a folder, or a tree typed in place. Every label survives. A table also keeps
    the ids, classes and groups.
    """
    from tedlearn.formats.parsers import TABLES, format_by_name
    from tedlearn.formats.writing import to_lines

    output.check_output(path, overwrite)
    format = (to or (format_by_name(Path(path)) if path else "sexpr") or "").lower()
    if not format:
        raise TedlearnError(f"the name {path} tells no format: add --to, with {_FORMATS}")
    data = read_with_classes(source, reading)
    classes: dict[str, Any] = {}
    if isinstance(data, tl.Dataset):
        classes = {"y": data.y, "groups": data.groups}
    lines = to_lines(data.trees, format=format, ids=data.ids, **classes)
    output.write_result(lines, path, overwrite)
    if classes and format not in TABLES:
        output.say(f"The format {format} holds trees alone: use tsv or csv to keep the classes.")
