"""A study as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterator
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from tedlearn.classify.explanations import usual_classifier
from tedlearn.distances.verbs import pairwise
from tedlearn.formats.datasets import Dataset
from tedlearn.music.encodings import BarEncoding, BeatEncoding, NoteEncoding
from tedlearn.report import charts, piano_roll, steps, svg
from tedlearn.report.studies import Mistake, Study, method_summary
from tedlearn.trees.tree import Tree

_MOST_LISTED_MISTAKES = 1000
_FEW_CLASSES = 8  # each gets two prototypes
_MELODY_LABELS = {
    NoteEncoding: "a note's semitones above the guessed tonic, its length and its direction",
    BeatEncoding: "a note's semitones above the guessed tonic, its length, direction and beat",
    BarEncoding: "semitones above the tonic",
}

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tedlearn.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    shown=steps.shown,
    figure=steps.figure,
    counted=steps.counted,
    summary=method_summary,
    percent="{:.1%}".format,
)


def render(study: Study, *, title: str) -> str:
    """The page's HTML."""
    model, _, known = study.fitted
    trees, meaning = known.trees, None
    if known.melodies:
        encoding = NoteEncoding() if model.bar_classifier_ is None else model.encoding_
        trees = list(map(encoding.tree, known.melodies))
        meaning = _MELODY_LABELS.get(type(encoding))
    learner = getattr(usual_classifier(model), "learner_", None)
    return _TEMPLATES.get_template("page.html").render(
        title=title,
        noun="melodies" if known.melodies else "trees",
        known=len(known),
        classes=len(model.classes_),
        meaning=meaning,
        results=study.data and _results(study, study.data),
        costs=_costs(learner, trees) if hasattr(learner, "costs_") and trees else None,
        prototypes=list(_prototypes(known, trees, learner.pairwise if learner else pairwise)),
    )


def _results(study: Study, data: Dataset) -> dict[str, Any]:
    score = next(iter(study.scores.values()))
    truth, answers = data.y[score.tested].tolist(), score.predicted.tolist()
    wrong = [
        (data.ids[place], real, answer)
        for place, real, answer in sorted(zip(score.tested.tolist(), truth, answers, strict=True))
        if real != answer
    ]
    return {
        "scores": study.scores,
        "score": score,
        "folds": len(score.accuracies),
        "grouped": data.groups is not None,
        "confusion": charts.confusion_map(truth, answers),
        "wrong": len(wrong),
        "listed": wrong[:_MOST_LISTED_MISTAKES],
        "mistakes": [_mistake(mistake, data) for mistake in study.mistakes],
    }


def _mistake(mistake: Mistake, data: Dataset) -> dict[str, Any]:
    place, explanation, (model, ids, _) = mistake
    name, truth, picture = data.ids[place], data.y[place], Markup()
    if explanation.supporting:
        first = explanation.supporting[0]
        names = f"{name} ({truth})", f"{steps.training_id(ids, first.index)} ({first.label})"
        if data.melodies:
            melodies = data.melodies[place], model.melodies_[first.index]
            picture = piano_roll.melodies_svg(first.alignment, melodies, names=names, width=1000)
        else:
            picture = svg.alignment_svg(first.alignment, names=names, most_rows=40)
    return {
        "name": name,
        "truth": truth,
        "explanation": explanation,
        "witnesses": [
            (side, steps.training_id(ids, each.index), each)
            for side, some in [("for", explanation.supporting), ("against", explanation.opposing)]
            for each in some
        ],
        "edits": [steps.describe(edit.old, edit.new) for edit in explanation.edits],
        "picture": picture,
    }


def _costs(learner: Any, trees: list[Tree]) -> dict[str, Any]:
    costs, labels = learner.costs_, charts.common_labels(trees)
    return {
        "labels": len(labels),
        "map": charts.cost_map(costs, labels[: charts.MOST_LABELS]),
        "lists": charts.top_edits(costs, labels) if len(labels) > charts.MOST_LABELS else {},
        "weights": charts.top_weights(costs, trees) if costs.weights else {},
        "relabelings": len(costs.relabelings),
    }


def _prototypes(known: Dataset, trees: list[Tree], measure: Any) -> Iterator[dict[str, Any]]:
    classes = np.unique(known.y)
    for label in classes[: charts.MOST_CLASSES]:
        members = np.flatnonzero(known.y == label)
        count = 2 if len(classes) <= _FEW_CLASSES else 1
        for index in members[charts.prototypes([trees[n] for n in members], measure, count)]:
            if known.melodies:
                picture = piano_roll.melody_svg(known.melodies[index], width=320)
            else:
                picture = svg.tree_svg(trees[index], most_rows=20)
            yield {"label": label, "name": known.ids[index], "picture": picture}
