"""`tedlearn evaluate`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import tedlearn as tl
from tedlearn.classify import methods
from tedlearn.cli import options
from tedlearn.cli.inputs import read_dataset
from tedlearn.cli.output import print_json, print_table, say
from tedlearn.errors import TedlearnError

if TYPE_CHECKING:
    from tedlearn.classify.evaluation import Score
    from tedlearn.learning.training import Fold


@click.command(epilog=options.METHODS_HELP)
@click.argument("data")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@options.evaluation
def evaluate(
    data: str,
    names: tuple[str, ...],
    folds: int | None,
    test: str | None,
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
    dataset, split = read_split(data, test, folds, seed, reading)
    measure = options.given(variant=variant, normalize=normalize)
    scores = with_baselines(dataset, names, folds=split, seed=seed, n_jobs=n_jobs, **measure)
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
    summary = {
        "trees": len(dataset),
        "folds": len(split),
        "seed": seed,
        "tested": sum(len(tested) for _, tested in split),
        "grouped": dataset.groups is not None,
        "methods": results,
    }
    print_json(summary, indent=2)


def read_split(
    path: str, test: str | None, folds: int | None, seed: int, reading: dict[str, Any]
) -> tuple[tl.Dataset, list[Fold]]:
    """Labelled trees and their folds. With `test`, both files' trees and one fold."""
    import numpy as np

    from tedlearn.classify.evaluation import stratified_folds

    if test is None:
        data = read_dataset(path, reading)
        return data, stratified_folds(data.y, data.groups, count=folds, seed=seed)
    options.refuse("--test fixes the split", folds=folds)
    train = read_dataset(path, reading)
    held = read_dataset(test, reading | {"groups": None, "group_column": None})
    if bool(train.melodies) != bool(held.melodies):
        raise TedlearnError("one of the two datasets holds melodies and the other does not")
    if unseen := sorted(set(held.y.tolist()) - set(train.y.tolist())):
        say(f"Warning: {test} has classes that training lacks, such as {unseen[0]!r}.")
    both = tl.Dataset(
        train.trees + held.trees,
        np.concatenate([train.y, held.y]),
        train.ids + held.ids,
        # Only training looks at groups.
        None if train.groups is None else np.concatenate([train.groups, [""] * len(held)]),
        train.melodies and [*train.melodies, *(held.melodies or ())],
    )
    return both, [(np.arange(len(train)), np.arange(len(train), len(both)))]


def contestants(
    data: tl.Dataset, names: Sequence[str], *, seed: int, **settings: Any
) -> dict[str, Any]:
    """Some methods' classifiers, the same under unit costs, and the majority class."""
    from sklearn.dummy import DummyClassifier

    names = names or [methods.DEFAULT]
    classifiers = {
        name: methods.build(name, melodies=bool(data.melodies), seed=seed, **settings)
        for name in [*names, *(methods.METHODS[name].baseline for name in names)]
    }
    return classifiers | {"majority": DummyClassifier()}


def with_baselines(
    data: tl.Dataset, names: Sequence[str], *, folds: Any, seed: int, **settings: Any
) -> dict[str, Score]:
    """Evaluate the `contestants`."""
    classifiers = contestants(data, names, seed=seed, **settings)
    return tl.evaluate(classifiers, data.samples, data.y, data.groups, folds=folds, seed=seed)


def print_scores(scores: dict[str, Score], *, timed: bool = True) -> None:
    """Print each method's accuracy, its spread if there are several folds, and its time."""
    from tedlearn.report.studies import method_summary

    results = list(scores.values())
    columns = {
        "method": list(scores),
        "": list(map(method_summary, scores)),
        "accuracy": [f"{each.mean:.1%}" for each in results],
    }
    caption = f"Accuracy on {len(results[0].tested):,} test trees"
    if (folds := len(results[0].accuracies)) > 1:
        columns["spread"] = [f"{100 * each.spread:.1f}" for each in results]
        caption = f"Mean and standard deviation over {folds} folds"
    if timed:
        columns["time"] = [f"{each.fit_seconds + each.predict_seconds:.1f} s" for each in results]
        caption += ", and the whole time to train and test"
    print_table(list(columns), zip(*columns.values(), strict=True), left=2)
    click.echo(f"{caption}.")
