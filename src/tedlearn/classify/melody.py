"""Name the tune of a melody, with any tree classifier inside."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.default import TreeClassifier
from tedlearn.errors import TedlearnError
from tedlearn.learning.base import TreeEstimator
from tedlearn.music.encodings import BarEncoding, BeatEncoding, NoteEncoding
from tedlearn.music.melody import Melody, as_melodies
from tedlearn.trees.tree import Tree

Encoding = NoteEncoding | BeatEncoding | BarEncoding

_ENCODINGS: dict[str, type[Encoding]] = {
    "notes": NoteEncoding,
    "beats": BeatEncoding,
    "bars": BarEncoding,
}


def _inner_has(method: str) -> Callable[[Any], bool]:
    return lambda model: hasattr(model._unfitted(), method)


class MelodyClassifier(ClassifierMixin, TreeEstimator):
    """Recognises tunes. By default the answer is the same in every key and at every tempo.

    Parameters
    ----------
    classifier : any classifier of trees; `TreeClassifier()` by default. If it, or its learner, has
        an unset option `costs`, that gets the encoding's starting costs.
    encoding : how melodies become trees. The default is `BeatEncoding()`, or `NoteEncoding()` for a
        classifier with costs of its own. Beats and bars are compared only if the query and most
        training melodies have bars. A second copy of the classifier, on notes, answers the rest.

    Attributes
    ----------
    melodies_, classes_ : the training melodies, and the classes.
    note_classifier_, bar_classifier_ : the fitted copies; the second is None if bars are unused.

    >>> up, down = (Melody([(0, 1, 60), (1, 1, 60 + step), (2, 2, 67)]) for step in (4, -5))
    >>> MelodyClassifier().fit([up, down], ["up", "down"]).predict([up.transpose(3)]).tolist()
    ['up']
    """

    recorded: ClassVar[dict[str, str]] = {
        "classes": "classes_",
        "encoding": "encoding_",
        "melodies": "melodies_",
        "on_notes": "note_classifier_",
        "on_bars": "bar_classifier_",
    }

    def __init__(self, classifier: Any = None, *, encoding: Encoding | None = None) -> None:
        self.classifier = classifier
        self.encoding = encoding

    def fit(self, X: Iterable[Melody], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from melodies and their tunes. Inner folds keep each of `groups` together."""
        melodies, options = as_melodies(X), self._unfitted().get_params()
        name = "costs" if options.get("learner") is None else "learner__costs"
        encoding = self.encoding or (NoteEncoding() if options.get(name) else BeatEncoding())
        if not isinstance(encoding, Encoding):
            raise TedlearnError(
                f"encoding is a NoteEncoding, BeatEncoding or BarEncoding, not {encoding!r}"
            )

        def fitted(used: Encoding) -> Any:
            classifier = self._unfitted()
            # Costs given for one encoding's labels mean nothing for the other's.
            if name in options and (options[name] is None or used != encoding):
                classifier.set_params(**{name: used.costs()})
            grouping = {} if groups is None else {"groups": groups}
            return classifier.fit([used.tree(melody) for melody in melodies], y, **grouping)

        barred = 2 * sum(bool(melody.bars) for melody in melodies) > len(melodies)
        self.note_classifier_ = fitted(NoteEncoding())
        self.bar_classifier_ = fitted(encoding) if barred and encoding != NoteEncoding() else None
        self.melodies_, self.encoding_ = melodies, encoding
        self.classes_ = self.note_classifier_.classes_
        return self

    def route(self, melody: Melody) -> tuple[Any, Tree]:
        """The fitted tree classifier that answers for a melody, and the tree that it is given."""
        check_is_fitted(self)
        if self.bar_classifier_ is not None and melody.bars:
            return self.bar_classifier_, self.encoding_.tree(melody)
        return self.note_classifier_, NoteEncoding().tree(melody)

    def route_all(self, X: Iterable[Melody]) -> dict[Any, dict[int, Tree]]:
        """For each tree classifier, the trees that it answers for, by their place in `X`."""
        asked: dict[Any, dict[int, Tree]] = {}
        for place, melody in enumerate(as_melodies(X)):
            classifier, tree = self.route(melody)
            asked.setdefault(classifier, {})[place] = tree
        return asked

    def predict(self, X: Iterable[Melody]) -> NDArray[Any]:
        """Each melody's tune."""
        return self._ask("predict", X)

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: Iterable[Melody]) -> NDArray[Any]:
        """Each tune's probability, if the classifier gives one."""
        return self._ask("predict_proba", X)

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: Iterable[Melody]) -> NDArray[Any]:
        """Each tune's score, if the classifier gives one."""
        return self._ask("decision_function", X)

    def to_record(self) -> dict[str, Any]:
        """The fields of a model file."""
        record = super().to_record()
        for fields in (record, record["options"]):
            if (encoding := fields.get("encoding")) is not None:
                name = next(name for name, kind in _ENCODINGS.items() if kind is type(encoding))
                fields["encoding"] = [name, asdict(encoding)]
        if "melodies" in record:
            record["melodies"] = [vars(melody) for melody in record["melodies"]]
        return record

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Undo `to_record`."""
        record = record | {"options": dict(record["options"])}
        for fields in (record, record["options"]):
            if fields.get("encoding") is not None:
                name, options = fields["encoding"]
                fields["encoding"] = _ENCODINGS[name](**options)
        if "melodies" in record:
            record["melodies"] = [Melody(**fields) for fields in record["melodies"]]
        model = super().from_record(record)
        if "melodies" in record:
            model.predict(model.melodies_[:1])  # packs the trees now, so no query has to wait
        return model

    def _unfitted(self) -> Any:
        return TreeClassifier() if self.classifier is None else clone(self.classifier)

    def _ask(self, method: str, X: Iterable[Melody]) -> NDArray[Any]:
        """Call a method of each inner classifier on its melodies, and restore their order."""
        check_is_fitted(self)
        asked = self.route_all(X)
        if not asked:
            return getattr(self.note_classifier_, method)([])
        answers = [getattr(each, method)(list(trees.values())) for each, trees in asked.items()]
        places = [place for trees in asked.values() for place in trees]
        return np.concatenate(answers)[np.argsort(places)]
