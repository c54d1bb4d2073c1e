"""`tedlearn report`."""

from pathlib import Path
from typing import Any

import click

from tedlearn.cli import evaluating, options, output, predicting
from tedlearn.cli.inputs import as_trained, read_dataset


@click.command(epilog=options.METHODS_HELP)
@click.argument("source", metavar="DATA|MODEL")
@click.option("-o", "--output", "path", metavar="PAGE", default="report.html", show_default=True)
@options.overwrite
@options.evaluation
def report(
    source: str,
    path: str,
    overwrite: bool,
    names: tuple[str, ...],
    folds: int | None,
    test: str | None,
    variant: str | None,
    normalize: Any,
    seed: int,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Write an evaluation or a model as one HTML page.

    Labelled DATA is evaluated as by the command evaluate, and the page explains the first method.
    A saved MODEL is shown as it is; add --test for its accuracy and mistakes.
    """
    from tedlearn.classify.model_file import is_model_file
    from tedlearn.report import page, studies

    output.check_text_output(path, overwrite, advice=".html")
    if is_model_file(source):
        fixed = {"method": names or None, "folds": folds, "variant": variant}
        options.refuse("the model is already trained", **fixed, normalize=normalize)
        model, shaping, ids = predicting.load_classifier(source)
        data = read_dataset(test, as_trained(reading, shaping)) if test else None
        if data is not None:
            predicting.queries_for(model, data, source)
        study = studies.of_model(model, ids, data)
    else:
        data, split = evaluating.read_split(source, test, folds, seed, reading)
        measure = options.given(variant=variant, normalize=normalize)
        classifiers = evaluating.contestants(data, names, seed=seed, n_jobs=n_jobs, **measure)
        study = studies.of_evaluation(classifiers, data, split)
    title = Path(source).resolve().name
    output.write_result([page.render(study, title=title)], path, overwrite)
