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
        self.path = path or ""
        self.reading = reading
        self.settings = options.given(**settings)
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
        classifier = self.model
        queries = [queries_for(self.model, items, self.path) for items in inputs]
        if hasattr(self.model, "route"):
            classifier, queries = _routed_alike(self.model, queries)
        learner = learner_of(classifier, self.path)
        return learner.set_params(n_jobs=self.settings.get("n_jobs")), queries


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
    from tedlearn.classify.explanations import usual_classifier

    classifier = usual_classifier(model)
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
    all_paths = getattr(learner, "paths", None) == "all"
    differences = {
        "scales each edit by its nodes' weights": learner.costs_.weights,
        "tries relabelings, such as a melody's twelve keys": learner.costs_.relabelings,
        "prices the unit-cost script, as GESL does, not the cheapest": isinstance(learner, tl.GESL),
        "sums over all scripts": all_paths and not learner.zero_diagonal,
        f"uses --variant {learner.variant}": learner.variant != "tai",
        f"uses --normalize {normalizer}": learner.normalize,
    }
    return [words for words, differs in differences.items() if differs]


def _routed_alike(model: Any, inputs: list[list[Any]]) -> tuple[Any, list[list[tl.Tree]]]:
    """The one classifier of a melody model that can compare all the inputs, and their trees."""
    routes = [list(map(model.route, melodies)) for melodies in inputs]
    used = {classifier for route in routes for classifier, _ in route}
    if len(used) == 1:
        return used.pop(), [[tree for _, tree in route] for route in routes]
    notes = tl.music.NoteEncoding()  # some have bars and some have none
    return model.note_classifier_, [list(map(notes.tree, melodies)) for melodies in inputs]


def _melody_costs(melodies: list[Any], table: tl.Costs | None) -> tuple[Any, tl.Costs | None]:
    """The encoding and the costs by which to compare melodies without a model."""
    written = all(melody.bars and melody.tonic is not None for melody in melodies)
    encoding: Any = tl.music.BarEncoding() if written else tl.music.NoteEncoding()
    if table and table.labels:
        encoding = _encoding_of(table)
    if written and isinstance(encoding, tl.music.BarEncoding):
        return encoding, table  # every key is known, so no other needs trying
    own = encoding.costs()
    if table is None:
        return encoding, own
    return encoding, table.replace(weights=own.weights, relabelings=own.relabelings)


def _encoding_of(table: tl.Costs) -> Any:
    """The melody encoding whose labels a table prices."""
    for encoding in (tl.music.NoteEncoding(), tl.music.BeatEncoding()):
        if not set(table.labels).isdisjoint(encoding.costs().labels):
            return encoding
    return tl.music.BarEncoding()
