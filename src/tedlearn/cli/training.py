"""`tedlearn train` and `tedlearn costs`."""

import time
from pathlib import Path
from typing import Any

import click

import tedlearn as tl
from tedlearn.classify import methods
from tedlearn.cli import options
from tedlearn.cli.inputs import read_dataset
from tedlearn.cli.output import check_output, check_text_output, say, separator_for, write_result
from tedlearn.errors import TedlearnError


@click.command(epilog=options.METHODS_HELP)
@click.argument("data")
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option(
    "--method",
    type=options.method_names,
    default=methods.DEFAULT,
    metavar="NAME",
    show_default=True,
)
@options.variant
@options.normalize
@options.seed
@options.jobs
@options.labelled
def train(
    data: str,
    output: str,
    method: str,
    variant: str | None,
    normalize: Any,
    seed: int,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Learn from labelled trees, and save the model.

    DATA is a table with the columns tree and label, or a folder with one subfolder a class.
    """
    _check_model_output(output)
    if method.startswith("kernel"):
        options.refuse("the kernel counts fragments, not edits", variant=variant)
    if method == "kernel-knn":
        options.refuse("kernel-knn always normalises", normalize=normalize)
    dataset = read_dataset(data, reading)
    measure = options.given(variant=variant, normalize=normalize)
    model = methods.build(
        method, melodies=bool(dataset.melodies), seed=seed, n_jobs=n_jobs, **measure
    )
    began = time.perf_counter()
    model.fit(dataset.samples, dataset.y, groups=dataset.groups)
    shaping = {name: reading[name] for name in options.SHAPING}
    tl.save(model, output, reading=shaping, ids=dataset.ids)
    say(f"Trained {method} in {time.perf_counter() - began:.1f} s, and saved it to {output}.")


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.option("-o", "--output", metavar="FILE", help="A .csv or .tsv file; by default, print TSV.")
@click.option(
    "--labels", "count", type=click.IntRange(1), metavar="N", help="The N commonest only."
)
@options.overwrite
def costs(model_path: str, output: str | None, count: int | None, overwrite: bool) -> None:
    """Export a model's costs as a table.

    A spreadsheet can edit the table, and --costs takes it. What it cannot hold is named.
    """
    from tedlearn.cli.measures import learner_of, unlike_table
    from tedlearn.formats.cost_tables import cost_lines
    from tedlearn.report.charts import common_labels

    check_text_output(output, overwrite, advice=".csv or .tsv")
    model = tl.load(model_path)
    learner = learner_of(model, model_path)
    if not hasattr(learner, "costs_"):
        raise TedlearnError(f"{model_path} compares trees by a kernel, which has no edit costs")
    labels = common_labels(learner.trees_)[:count] if count else None
    try:
        lines = cost_lines(learner.costs_, labels=labels, separator=separator_for(output))
    except TedlearnError as error:
        raise TedlearnError(f"{error}, with --labels N") from None
    write_result(lines, output, overwrite)
    if differences := unlike_table(learner):
        say(f"The table alone gives other distances than --costs {model_path}, since the model")
        say("\n".join(f"  {difference}" for difference in differences))


def _check_model_output(output: str) -> None:
    """A new model may replace an old one, and nothing else."""
    from tedlearn.classify.model_file import is_model_file

    check_output(output, overwrite=True)
    path = Path(output)
    if path.is_file() and path.stat().st_size and not is_model_file(path):
        raise TedlearnError(f"{path} exists and is not a model: choose another name")
