"""`tedlearn train` and `tedlearn predict`."""

import os
import time
from pathlib import Path
from typing import Any

import click

import tedlearn as tl
from tedlearn.classify import methods
from tedlearn.cli import options
from tedlearn.cli.output import print_rows, say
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
    _check_output(Path(output))
    dataset = options.read_dataset(data, reading)
    measure = options.given(variant=variant, normalize=normalize)
    model = methods.build(
        method, melodies=bool(dataset.melodies), seed=seed, n_jobs=n_jobs, **measure
    )
    began = time.perf_counter()
    model.fit(options.samples(dataset), dataset.y, groups=dataset.groups)
    tl.save(model, output, reading={name: reading[name] for name in options.SHAPING})
    say(f"Trained {method} in {time.perf_counter() - began:.1f} s, and saved it to {output}.")


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.locating
def predict(model_path: str, inputs: tuple[str, ...], **reading: Any) -> None:
    """Classify trees with a saved model, as a tab-separated table.

    Each INPUT is a file, a folder, or a tree typed in place.
    """
    from tedlearn.classify.model_file import load_with_reading

    model, shaping = load_with_reading(model_path)
    if not hasattr(model, "classes_"):
        raise TedlearnError(f"{model_path} holds no trained classifier")
    items = options.read_inputs(inputs, reading | shaping)
    takes_melodies = hasattr(model, "melodies_")
    if takes_melodies and not items.melodies:
        raise TedlearnError(f"{model_path} was trained on melodies, so it needs music files")
    queries = items.melodies if takes_melodies else items.trees
    print_rows([("id", "label"), *zip(items.ids, model.predict(queries), strict=True)])


def _check_output(path: Path) -> None:
    """Fail before the work, not after it. A new model may replace an old one, and nothing else."""
    from tedlearn.classify.model_file import is_model_file

    if path.is_dir() or (path.is_file() and path.stat().st_size and not is_model_file(path)):
        raise TedlearnError(f"{path} exists and is not a model: choose another name")
    if not path.exists() and not os.access(path.parent, os.W_OK):
        raise TedlearnError(f"cannot write {path}: its folder is missing or read-only")
