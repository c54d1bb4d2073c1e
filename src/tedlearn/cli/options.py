"""Options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

from tedlearn.classify.methods import DEFAULT, METHODS
from tedlearn.cli.cluster import scheduler
from tedlearn.errors import TedlearnError

Decorator = Callable[[Any], Any]

# These change what a tree is, so a model remembers them and reads its queries by them.
SHAPING = ("node_label", "sort_children")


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


def refuse(reason: str, **options: Any) -> None:
    """Refuse whichever of these options the user set, rather than ignore it."""
    for name in given(**options):
        raise TedlearnError(f"{flag(name)} does not apply: {reason}")


def flag(name: str) -> str:
    """An option as it is typed."""
    return "--" + name.replace("_", "-")
