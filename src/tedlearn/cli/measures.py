"""What `--costs`, `--variant` and `--normalize` stand for: a way to compare the user's inputs."""

from __future__ import annotations

from typing import Any

import tedlearn as tl
from tedlearn.classify.model_file import is_model_file, load_saved
from tedlearn.cli import options
from tedlearn.cli.inputs import as_trained
from tedlearn.cli.predicting import queries_for
from tedlearn.distances.workers import lent_executor
from tedlearn.errors import TedlearnError


class Measure:
    """Unit costs, a table's costs or a model's distance. `reading` says how to read the inputs."""

    def __init__(self, path: str | None, reading: dict[str, Any], **settings: Any) -> None:
        self.path, self.reading, self.settings = path or "", reading, options.given(**settings)
        self.model: Any = None
        if path and is_model_file(path):
            self.model, shaping, _ = load_saved(path)
            self.reading = as_trained(reading, shaping)
        elif path:
            self.settings["costs"] = tl.read_costs(path)
        if isinstance(self.model, tl.Costs):
            self.settings["costs"], self.model = self.model, None
        if self.model is not None:
            fixed = {name: settings.get(name) for name in ("variant", "normalize")}
            options.refuse("a model compares trees as it was trained to", **fixed)

    def prepare(self, *inputs: Any) -> tuple[Any, list[list[tl.Tree]]]:
        """Something with a learner's methods, and each input's trees as it takes them."""
        if len({bool(items.melodies) for items in inputs}) > 1:
            raise TedlearnError("one input holds melodies and another does not")
        if self.model is not None:
            return self._by_model(inputs)
        settings, trees = dict(self.settings), [items.trees for items in inputs]
        if inputs[0].melodies:
            melodies = [melody for items in inputs for melody in items.melodies]
            encoding, settings["costs"] = _melody_costs(melodies, settings.get("costs"))
            trees = [list(map(encoding.tree, items.melodies)) for items in inputs]
        return _Fixed(settings), trees

    def distance(self, a: Any, b: Any) -> float:
        """The distance between two inputs of one tree each."""
        learner, (sources, targets) = self.prepare(a, b)
        if isinstance(learner, _Fixed):  # a first run then compiles one small kernel, not several
            return tl.distance(sources[0], targets[0], **learner.settings)
        return float(learner.pairwise(sources, targets)[0, 0])

    def _by_model(self, inputs: tuple[Any, ...]) -> tuple[Any, list[list[tl.Tree]]]:
        classifier, trees = (
            self.model,
            [queries_for(self.model, each, self.path) for each in inputs],
        )
        if hasattr(classifier, "route"):
            routes = [list(map(classifier.route, melodies)) for melodies in trees]
            used = {inner for route in routes for inner, _ in route}
            if len(used) == 1:
                classifier, trees = used.pop(), [[tree for _, tree in route] for route in routes]
            else:  # some have bars and some have none
                trees = [list(map(tl.music.NoteEncoding().tree, melodies)) for melodies in trees]
        learner = learner_of(classifier, self.path)
        return learner.set_params(n_jobs=self.settings.get("n_jobs")), trees


class _Fixed:
    """Fixed costs behind a learner's methods, without waiting for scikit-learn to load."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings

    def pairwise(self, X: Any, Y: Any = None, **saving: Any) -> Any:
        return tl.pairwise(X, Y, **self.settings, **saving, executor=lent_executor.get())

    def nearest(self, queries: Any, corpus: Any, k: int) -> Any:
        return tl.nearest(queries, corpus, k, **self.settings, executor=lent_executor.get())

    def align(self, a: tl.Tree, b: tl.Tree) -> tl.Alignment:
        return tl.align(a, b, **self.settings)


def learner_of(model: Any, path: str) -> Any:
    """The learner by which a saved classifier, or a saved learner itself, compares trees."""
    classifier = getattr(model, "note_classifier_", model)
    learner = getattr(classifier, "learner_", classifier)
    if isinstance(learner, tl.Costs):
        return tl.FixedCosts(costs=learner).fit([])
    if not (hasattr(learner, "pairwise") and hasattr(learner, "trees_")):
        raise TedlearnError(
            f"{path} holds no single distance: it is untrained, a kernel's SVM, or has costs "
            "for each pair of classes"
        )
    return learner


def unlike_table(learner: Any) -> list[str]:
    """How a learner's distance differs from the plain edit distance under its table of costs."""
    normalizer = "max" if learner.normalize == "max" else "sum"
    differences = {
        "scales each edit by its nodes' weights": learner.costs_.weights,
        "tries relabelings, such as a melody's twelve keys": learner.costs_.relabelings,
        "prices the unit-cost script, as GESL does, not the cheapest": isinstance(learner, tl.GESL),
        "sums over all scripts": getattr(learner, "paths", None) == "all"
        and not learner.zero_diagonal,
        f"uses --variant {learner.variant}": learner.variant != "tai",
        f"uses --normalize {normalizer}": learner.normalize,
    }
    return [words for words, differs in differences.items() if differs]


def _melody_costs(melodies: list[Any], given: tl.Costs | None) -> tuple[Any, tl.Costs | None]:
    """Bars where every melody has a real meter and key, and else notes. A table's labels decide."""
    notes, bars = tl.music.NoteEncoding(), tl.music.BarEncoding()
    written = all(melody.bars and melody.tonic is not None for melody in melodies)
    if given and given.labels:
        on_notes = not set(given.labels).isdisjoint(notes.costs().labels)
    else:
        on_notes = not written
    if written and not on_notes:
        return bars, given
    encoding = notes if on_notes else bars
    own = encoding.costs()
    return encoding, given.replace(
        weights=own.weights, relabelings=own.relabelings
    ) if given else own
