"""`tedlearn evaluate`."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

import tedlearn as tl
from tedlearn.classify import methods
from tedlearn.cli import options
from tedlearn.cli.output import print_table

if TYPE_CHECKING:
    from tedlearn.classify.evaluation import Score

_MAJORITY = "majority"


@click.command(epilog=options.METHODS_HELP)
@click.argument("data")
@click.option(
    "--method",
    "names",
    type=options.method_names,
    multiple=True,
    default=[methods.DEFAULT],
    metavar="NAME",
    help=f"May be given several times.  [default: {methods.DEFAULT}]",
)
@click.option("--folds", type=int, help="5 by default, or fewer if the data cannot fill them.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@options.variant
@options.normalize
@options.seed
@options.jobs
@options.labelled
def evaluate(
    data: str,
    names: tuple[str, ...],
    folds: int | None,
    as_json: bool,
    variant: str | None,
    normalize: Any,
    seed: int,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Cross-validate methods beside unit costs and the majority class.

    DATA is a table with the columns tree and label, or a folder with one subfolder a class. Folds
    balance the classes, and keep each group together if there are groups.
    """
    dataset = options.read_dataset(data, reading)
    measure = options.given(variant=variant, normalize=normalize)
    scores = with_baselines(dataset, names, folds=folds, seed=seed, n_jobs=n_jobs, **measure)
    if not as_json:
        print_scores(scores)
        return
    results = {
        name: {
            "accuracy": score.mean,
            "spread": score.spread,
            "fold_accuracies": score.accuracies.tolist(),
            "fit_seconds": round(score.fit_seconds, 3),
            "predict_seconds": round(score.predict_seconds, 3),
        }
        for name, score in scores.items()
    }
    setting = {"trees": len(dataset), "folds": len(scores[_MAJORITY].accuracies), "seed": seed}
    click.echo(
        json.dumps(setting | {"grouped": dataset.groups is not None, "methods": results}, indent=2)
    )


def with_baselines(
    data: tl.Dataset, names: Iterable[str], *, folds: int | None, seed: int, **settings: Any
) -> dict[str, Score]:
    """Evaluate some methods, their classifiers under unit costs, and the majority class."""
    from sklearn.dummy import DummyClassifier

    names = [*names, *(methods.METHODS[name].baseline for name in names)]
    classifiers = {
        name: methods.build(name, melodies=bool(data.melodies), seed=seed, **settings)
        for name in names
    }
    classifiers[_MAJORITY] = DummyClassifier()
    return tl.evaluate(
        classifiers, options.samples(data), data.y, data.groups, folds=folds, seed=seed
    )


def print_scores(scores: dict[str, Score]) -> None:
    """Print each method's accuracy, spread and time."""
    rows = [
        (
            name,
            methods.METHODS[name].summary if name != _MAJORITY else "always the commonest class",
            f"{score.mean:.1%}",
            f"{100 * score.spread:.1f}",
            f"{score.fit_seconds + score.predict_seconds:.1f} s",
        )
        for name, score in scores.items()
    ]
    print_table(["method", "", "accuracy", "spread", "time"], rows, left=2)
    folds = len(scores[_MAJORITY].accuracies)
    click.echo(f"Mean and standard deviation over {folds} folds, and the time for all of them.")
