"""Gathering what a report shows, from an evaluation or from a trained model."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from tedlearn.classify import methods
from tedlearn.classify.evaluation import Score, evaluate
from tedlearn.classify.explanations import Explanation, explain, held_trees, usual_classifier
from tedlearn.formats.datasets import Dataset
from tedlearn.learning.training import Fold
from tedlearn.report.steps import training_id

MOST_EXPLAINED = 24

_SUMMARIES = {"model": "the saved model", "majority": "always the commonest class"}


class Fitted(NamedTuple):
    """A trained model, the ids of its training trees, and those of them that are at hand."""

    model: Any
    ids: Sequence[str]
    known: Dataset


class Mistake(NamedTuple):
    """A wrong answer for a tree of the study's data, and the model that gave it."""

    place: int
    explanation: Explanation
    by: Fitted


class Study(NamedTuple):
    """A model and, if it was tested, the results. The first of `scores` is its own."""

    fitted: Fitted
    data: Dataset | None
    scores: dict[str, Score]
    mistakes: list[Mistake]


def method_summary(name: str) -> str:
    """What a name among the scores stands for."""
    return methods.METHODS[name].summary if name in methods.METHODS else _SUMMARIES.get(name, "")


def of_evaluation(classifiers: Mapping[str, Any], data: Dataset, folds: Sequence[Fold]) -> Study:
    """Evaluate classifiers, and explain the first one's mistakes by the models that made them."""
    name, first = next(iter(classifiers.items()))
    keeper = _Keeper(first)
    scores = evaluate({**classifiers, name: keeper}, data.samples, data.y, data.groups, folds=folds)
    parts = [_part(data, train) for train, _ in folds]
    fits = [Fitted(model, part.ids, part) for model, part in zip(keeper.models, parts, strict=True)]
    answered_by = {
        int(place): fit for fit, (_, test) in zip(fits, folds, strict=True) for place in test
    }
    return Study(fits[0], data, scores, _mistakes(data, scores[name], answered_by))


def of_model(model: Any, ids: Sequence[str], test: Dataset | None) -> Study:
    """Describe a trained model, and test it if there is labelled data to test it on."""
    known = _remembered(model, ids)
    fitted = Fitted(model, ids, known)
    if test is None:
        return Study(fitted, None, {}, [])
    test = test if hasattr(model, "route") else Dataset(test.trees, test.y, test.ids)
    scores = {"model": _score(model, test)}
    is_complete = hasattr(usual_classifier(model), "trees_")
    if is_complete:
        unit = methods.build("unit-knn", melodies=bool(known.melodies))
        scores["unit-knn"] = _score(unit.fit(known.samples, known.y), test)
    basis = known if is_complete else test
    scores["majority"] = _score(DummyClassifier().fit(basis.trees, basis.y), test)
    answered_by = dict.fromkeys(range(len(test)), fitted)
    return Study(fitted, test, scores, _mistakes(test, scores["model"], answered_by))


class _Keeper:
    """Stands in for a classifier in `evaluate`, and keeps each fold's model."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.models: list[Any] = []

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, X: Any, y: Any, groups: Any = None) -> Any:
        self.models.append(clone(self.classifier).fit(X, y, groups=groups))
        return self.models[-1]


def _part(data: Dataset, indices: NDArray[np.int64]) -> Dataset:
    melodies = data.melodies and [data.melodies[index] for index in indices]
    trees, ids = ([each[index] for index in indices] for each in (data.trees, data.ids))
    return Dataset(trees, data.y[indices], ids, None, melodies)


def _remembered(model: Any, ids: Sequence[str]) -> Dataset:
    inner = usual_classifier(model)
    indices, trees, classes = held_trees(inner)
    melodies = [model.melodies_[index] for index in indices] if inner is not model else None
    names = [training_id(ids, index) for index in indices]
    return Dataset(trees.trees, classes.astype(str), names, None, melodies)


def _score(model: Any, test: Dataset) -> Score:
    began = time.perf_counter()
    predicted = np.asarray(model.predict(test.samples)).astype(str)
    accuracy = np.mean(predicted == test.y, keepdims=True)
    return Score(accuracy, np.arange(len(test)), predicted, 0.0, time.perf_counter() - began)


def _mistakes(data: Dataset, score: Score, answered_by: Mapping[int, Fitted]) -> list[Mistake]:
    """Explain some mistakes: one of each confusion in turn, the commonest first."""
    confusions = defaultdict(list)
    for place, answer in zip(score.tested.tolist(), score.predicted, strict=True):
        if answer != data.y[place]:
            confusions[data.y[place], answer].append(place)
    turns = chain.from_iterable(zip_longest(*sorted(confusions.values(), key=len, reverse=True)))
    chosen = [place for place in turns if place is not None][:MOST_EXPLAINED]
    samples = data.samples
    return [
        Mistake(place, explain(answered_by[place].model, [samples[place]])[0], answered_by[place])
        for place in chosen
    ]
