"""`tedlearn distance`."""

from typing import Any

import click

import tedlearn as tl
from tedlearn.cli import options
from tedlearn.cli.output import number


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--costs", metavar="FILE", help="A table of costs; unit costs by default.")
@options.variant
@options.normalize
@options.reading
def distance(
    a: str, b: str, costs: str | None, variant: str | None, normalize: Any, **reading: Any
) -> None:
    """Print the edit distance between two trees.

    A and B are files, or trees typed in place, such as '(S (NP she) (VP runs))'.
    """
    first, second = (options.read_one(text, reading).trees[0] for text in (a, b))
    measure = options.given(
        variant=variant, normalize=normalize, costs=costs and tl.read_costs(costs)
    )
    click.echo(number(tl.distance(first, second, **measure)))
