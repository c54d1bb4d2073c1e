"""`tedlearn predict`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import tedlearn as tl
from tedlearn.cli import cluster, options, output
from tedlearn.cli.inputs import read_inputs
from tedlearn.errors import TedlearnError

if TYPE_CHECKING:
    from tedlearn.classify.explanations import Explanation, Witness
    from tedlearn.classify.model_file import Saved
    from tedlearn.formats.files import Items

_COLUMNS = ("id", "label", "confidence", "unfamiliar")


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Show the trees and edits behind each answer.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@cluster.scheduler
@options.locating
def predict(
    model_path: str, inputs: tuple[str, ...], explain: bool, as_json: bool, **reading: Any
) -> None:
    """Classify trees with a saved model.

    Each INPUT is a file, a folder, or a tree typed in place. The tab-separated columns are id,
    label, confidence (from 0 to 1) and unfamiliar (yes for a tree unlike all the training trees).
    The last two are empty if the model's method cannot tell.
    """
    saved = load_classifier(model_path)
    items = read_inputs(inputs, reading | saved.reading)
    queries = queries_for(saved.model, items, model_path)
    answers: list[dict[str, Any]] = [
        dict(zip(_COLUMNS, (name, *answer), strict=True))
        for name, answer in zip(items.ids, _answers(saved.model, queries), strict=True)
    ]
    if explain:
        for answer, explanation in zip(answers, tl.explain(saved.model, queries), strict=True):
            if as_json:
                output.print_json(answer | _explanation_fields(explanation, saved.ids))
            else:
                _print_explanation(answer, explanation, saved.ids)
    elif as_json:
        for answer in answers:
            output.print_json(answer)
    else:
        output.print_rows([_COLUMNS, *(_cells(**answer) for answer in answers)])


def load_classifier(path: str) -> Saved:
    """Read a model file that must hold a trained classifier."""
    from tedlearn.classify.model_file import load_saved

    saved = load_saved(path)
    if not hasattr(saved.model, "classes_"):
        raise TedlearnError(f"{path} holds no trained classifier")
    return saved


def queries_for(model: Any, items: Items | tl.Dataset, path: str) -> list[Any]:
    """The melodies or the trees, whichever the model takes."""
    if not hasattr(model, "route"):
        return items.trees
    if not items.melodies:
        raise TedlearnError(f"{path} was trained on melodies, so it needs music files")
    return items.melodies


def _answers(model: Any, queries: list[Any]) -> list[tuple[Any, float | None, bool | None]]:
    """Each query's class, the confidence in it, and whether the query is unfamiliar."""
    from tedlearn.classify.explanations import routed

    answers: dict[int, Any] = {}
    for classifier, asked in routed(model, queries).items():
        trees, shares = tl.Corpus(asked.values()), None
        sure = odd = [None] * len(asked)
        if hasattr(classifier, "assess"):
            shares, flags = classifier.assess(trees)
            odd = flags.tolist()
        elif hasattr(classifier, "predict_proba"):
            shares = classifier.predict_proba(trees)
        if shares is None:
            labels = classifier.predict(trees)
        else:
            labels, sure = classifier.classes_[shares.argmax(axis=1)], shares.max(axis=1).tolist()
        answers.update(zip(asked, zip(labels.tolist(), sure, odd, strict=True), strict=True))
    return [answers[place] for place in sorted(answers)]


def _cells(id: str, label: Any, confidence: float | None, unfamiliar: bool | None) -> list[Any]:
    flag = {True: "yes", False: "no", None: None}[unfamiliar]
    return [id, label, None if confidence is None else f"{confidence:.3f}", flag]


def _print_explanation(answer: dict[str, Any], explanation: Explanation, ids: list[str]) -> None:
    from tedlearn.report.terminal import explanation_lines

    remark = "" if answer["confidence"] is None else f", confidence {answer['confidence']:.2f}"
    remark += ", but unlike all the training trees" if answer["unfamiliar"] else ""
    width = output.terminal_width()
    lines = explanation_lines(explanation, name=answer["id"], ids=ids, remark=remark, width=width)
    output.print_lines([*lines, ""])


def _explanation_fields(explanation: Explanation, ids: Sequence[str]) -> dict[str, Any]:
    from tedlearn.report.records import edit_record
    from tedlearn.report.steps import training_id

    def fields(witness: Witness) -> dict[str, Any]:
        return {
            "id": training_id(ids, witness.index),
            "label": witness.label,
            "distance": witness.distance,
            "weight": witness.weight,
            "edits": list(map(edit_record, witness.alignment.script)),
        }

    return {
        "rival": explanation.rival,
        "supporting": list(map(fields, explanation.supporting)),
        "opposing": list(map(fields, explanation.opposing)),
        "edits": list(map(edit_record, explanation.edits)),
    }
