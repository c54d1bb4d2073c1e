"""Options that several commands take, and reading the inputs that they describe."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tedlearn as tl
from tedlearn.classify.methods import DEFAULT, METHODS
from tedlearn.cli.cluster import scheduler
from tedlearn.cli.output import say
from tedlearn.errors import TedlearnError

if TYPE_CHECKING:
    from tedlearn.formats.files import Items

Decorator = Callable[[Any], Any]

# These change what a tree is, so a model remembers them and reads its queries by them.
SHAPING = ("node_label", "sort_children")

_OF_CLASSES = ("label_column", "group_column", "groups")
_MOST_PARTS_NAMED = 5


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _number_or_name(context: Any, option: Any, value: str | None) -> int | str | None:
    return int(value) if value and value.isdecimal() else value


locating = _together(
    click.option("--format", help="The files' format, if their names do not tell."),
    click.option("--tree-column", metavar="NAME", help="A table's column of trees."),
    click.option("--part", callback=_number_or_name, help="The melody's part, by number or name."),
)
reading = _together(
    locating,
    click.option("--node-label", help="What labels a node, such as upos, tag or type."),
    click.option("--sort-children", is_flag=True, help="For trees whose child order is arbitrary."),
)
labelled = _together(
    reading,
    click.option("--label-column", metavar="NAME", help="A table's column of classes."),
    click.option("--group-column", metavar="NAME", help="The column of groups to keep together."),
    click.option("--groups", metavar="TABLE", help="A table that gives each id its group."),
)
variant = click.option(
    "--variant",
    type=click.Choice(["tai", "selkow"], case_sensitive=False),
    help="tai (the default) edits any node; selkow adds and removes whole subtrees.",
)
normalize = click.option(
    "--normalize",
    type=click.Choice(["sum", "max", "none"], case_sensitive=False),
    callback=lambda context, option, value: {"sum": True, "none": False}.get(value, value),
    help="Divide by the sum, or the larger, of the costs of deleting all and inserting all.",
)
costs = click.option(
    "--costs", metavar="FILE", help="A table of costs, or a trained model; unit costs by default."
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace the output file if it exists.")
jobs = _together(
    click.option("-j", "--jobs", "n_jobs", type=int, help="Threads; by default one a core."),
    scheduler,
)
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
method_names = click.Choice(list(METHODS), case_sensitive=False)
METHODS_HELP = "\b\nMethods:\n" + "\n".join(
    f"  {name:<13}{method.summary}" for name, method in METHODS.items()
)
evaluation = _together(
    click.option(
        "--method",
        "names",
        type=method_names,
        multiple=True,
        metavar="NAME",
        help=f"May be given several times.  [default: {DEFAULT}]",
    ),
    click.option("--folds", type=int, help="5 by default, or fewer if the data cannot fill them."),
    click.option("--test", metavar="DATA", help="Test on these labelled trees, in place of folds."),
    variant,
    normalize,
    seed,
    jobs,
    labelled,
)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in options.items() if value is not None}


def read_inputs(inputs: Iterable[str], options: dict[str, Any]) -> Items:
    """Read files, folders, and trees typed in place, which are their own ids."""
    from tedlearn.formats import files, parsers

    parts = []
    for text in inputs:
        if is_typed_tree(text):
            parts.append(
                files.Items([text], [parsers.parse_cell(text, parsers.Options(**options))])
            )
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


def refuse(reason: str, **options: Any) -> None:
    """Refuse whichever of these options the user set, rather than ignore it."""
    for name in given(**options):
        raise TedlearnError(f"{flag(name)} does not apply: {reason}")


def flag(name: str) -> str:
    """An option as it is typed."""
    return "--" + name.replace("_", "-")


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
        if (
            not content.strip()
            or (format or parsers.format_by_content(content)) not in parsers.TABLES
        ):
            return False
        names = [options.get("tree_column") or "tree", "label", "id"]
        table = tables.read_table(source.decode(content), names)
        return "label" in table and any(table.column("label", allow_empty=True))


def _name_parts(melodies: list[Any] | None, options: dict[str, Any]) -> None:
    chosen = [melody for melody in melodies or () if len(melody.parts) > 1]
    if options.get("part") is None:
        for melody in chosen[:_MOST_PARTS_NAMED]:
            say(
                f"{melody.id}: took {melody.part!r}, one of {len(melody.parts)} parts (see --part)."
            )
        if len(chosen) > _MOST_PARTS_NAMED:
            say(f"A part was chosen for {len(chosen) - _MOST_PARTS_NAMED} more melodies.")
