"""Why a classifier gave an answer: the training trees behind it, and the edits that mattered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.base import Evidence
from tedlearn.distances.alignment import Alignment
from tedlearn.distances.corpus import Corpus
from tedlearn.distances.scripts import Edit
from tedlearn.errors import TedlearnError, check_count
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import FixedCosts, Learner
from tedlearn.trees.convert import as_trees
from tedlearn.trees.tree import Tree

_MOST_EDITS = 5


class Witness(NamedTuple):
    """A training tree that weighed in. `alignment` edits the query into it."""

    index: int  # type: ignore[assignment]  # among the training trees
    label: Any
    distance: float
    weight: float  # its share of the vote, or of the margin, in its side's favour
    alignment: Alignment


class Held(NamedTuple):
    """Some training trees, with their sorted indices among all, and their classes."""

    indices: Longs
    trees: Corpus
    classes: NDArray[Any]


@dataclass(frozen=True)
class Explanation:
    """Why `label` beat `rival`, the runner-up.

    `supporting` and `opposing` hold each class's nearest training tree, then its weightiest.
    `edits` tell the two classes apart: they turn the query towards the rival, at nodes that are
    cheaper to turn towards the label. The largest difference comes first.

    All three are empty if no training tree weighed in, as when the query shares no fragment with
    a kernel's trees.
    """

    label: Any
    rival: Any
    supporting: list[Witness] = field(repr=False)
    opposing: list[Witness] = field(repr=False)
    edits: list[Edit] = field(repr=False)

    @property
    def caveat(self) -> str:
        """What to say in place of the training trees if there are none, and else nothing."""
        if self.supporting or self.opposing:
            return ""
        return "No training tree weighed in for either class, so this answer is only a guess."

    def __str__(self) -> str:
        lines = [f"{self.label!r}, ahead of {self.rival!r}"]
        lines += [f"  {self.caveat}"] if self.caveat else []
        for side, witnesses in [("for", self.supporting), ("against", self.opposing)]:
            lines += [
                f"  {side}: training tree {each.index} ({each.label!r}), at {each.distance:.3g}"
                for each in witnesses
            ]
        return "\n".join(lines + [f"  {self.rival!r} would need: {edit}" for edit in self.edits])


def explain(model: Any, X: Iterable[Any], *, n_trees: int = 3) -> list[Explanation]:
    """Explain a fitted classifier's answer for each tree or melody, by `n_trees` for and against.

    A kernel has no edits of its own, so its training trees are aligned under unit costs.

    >>> from tedlearn import NeighborsClassifier
    >>> model = NeighborsClassifier().fit(["(Q who won)", "(Q where is it)"], ["person", "place"])
    >>> print(explain(model, ["(Q who is)"])[0])
    'person', ahead of 'place'
      for: training tree 0 ('person'), at 1
      against: training tree 1 ('place'), at 2
      'place' would need: substitute 'who' -> 'where' at node 1 (cost 1)
      'place' would need: insert 'it' at node 3 (cost 1)
    """
    check_count("n_trees", n_trees)
    if not (hasattr(model, "evidence") or hasattr(model, "route")):
        raise TedlearnError(f"explain takes one of tedlearn's classifiers, not {model!r}")
    check_is_fitted(model)
    explanations = {}
    for classifier, trees in routed(model, X).items():
        held = held_trees(classifier)
        for place, tree in trees.items():
            explanations[place] = _explanation(classifier, held, tree, n_trees)
    return [explanations[place] for place in sorted(explanations)]


def routed(model: Any, X: Iterable[Any]) -> dict[Any, dict[int, Tree]]:
    """For each tree classifier in a model, the trees that it answers for, by their place in `X`."""
    if not hasattr(model, "route"):
        return {model: dict(enumerate(as_trees(X)))}
    return model.route_all(X)


def usual_classifier(model: Any) -> Any:
    """The tree classifier in a model that answers for data like its training data."""
    if not hasattr(model, "note_classifier_"):
        return model
    return model.note_classifier_ if model.bar_classifier_ is None else model.bar_classifier_


def held_trees(classifier: Any) -> Held:
    """The training trees that a fitted tree classifier keeps."""
    if hasattr(classifier, "trees_"):
        trees = classifier.trees_
        return Held(np.arange(len(trees)), trees, classifier.classes_[classifier.codes_])
    if hasattr(classifier, "separators_"):
        parts = [(each.indices, each.points, each.codes) for each in classifier.separators_]
    else:
        parts = [(classifier.support_, classifier.support_trees_, classifier.codes_)]
    indices, trees, codes = (list(chain(*column)) for column in zip(*parts, strict=True))
    distinct, firsts = np.unique(np.array(indices, np.int64), return_index=True)
    classes = classifier.classes_[[codes[first] for first in firsts]]
    return Held(distinct, Corpus(trees[first] for first in firsts), classes)


def _explanation(classifier: Any, held: Held, tree: Tree, n_trees: int) -> Explanation:
    evidence = classifier.evidence(tree)
    unit = FixedCosts().fit([tree])
    measure = _learner(classifier, evidence) or unit
    aligner = measure if hasattr(measure, "costs_") else unit
    places = held.indices.searchsorted(evidence.indices)
    distances = measure.pairwise([tree], held.trees)[0, places]
    classes = held.classes[places]

    def witnesses(label: Any, weights: Floats) -> list[Witness]:
        # A tree of another class can count too, through being far away, but is a poor example.
        side = np.flatnonzero(classes == label if label in classes else weights > 0)
        nearest = side[np.argsort(distances[side], kind="stable")[:1]]
        weightiest = side[np.argsort(-weights[side], kind="stable")[:n_trees]]
        chosen = list(dict.fromkeys([*nearest, *weightiest[weights[weightiest] > 0]]))[:n_trees]
        return [
            Witness(
                int(evidence.indices[each]),
                _plain(classes[each]),
                float(distances[each]),
                float(weights[each]) or 0.0,  # never -0
                aligner.align(tree, held.trees.trees[places[each]]),
            )
            for each in sorted(chosen, key=lambda each: distances[each])
        ]

    supporting = witnesses(evidence.label, evidence.contributions)
    opposing = witnesses(evidence.rival, -evidence.contributions)
    edits = _telling_edits(supporting, opposing)
    return Explanation(_plain(evidence.label), _plain(evidence.rival), supporting, opposing, edits)


def _learner(classifier: Any, evidence: Evidence) -> Learner | None:
    if hasattr(classifier, "separator"):  # each pair of classes may have its own
        leaders = classifier.classes_.searchsorted([evidence.label, evidence.rival])
        return classifier.separator(*leaders)[0].learner
    return getattr(classifier, "learner_", None)


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label


def _telling_edits(supporting: Sequence[Witness], opposing: Sequence[Witness]) -> list[Edit]:
    """The edits towards the first opposing tree, by how much more their sites cost on its side."""
    if not opposing:
        return []
    extra = _mean_costs(opposing) - _mean_costs(supporting)
    found = opposing[0].alignment
    labels = dict(enumerate(found.relabeled.labels))  # a melody's, in the other's key
    edits = {
        _site(edit): edit._replace(old=labels.get(edit.source))  # type: ignore[arg-type]
        for edit in found.script
        if extra[_site(edit)] > 1e-9 and edit.kind not in ("keep", "relabel")
    }
    return sorted(edits.values(), key=lambda edit: -extra[_site(edit)])[:_MOST_EDITS]


def _site(edit: Edit) -> int | str | None:
    """The query's node that an edit changes, or the label that it inserts."""
    return edit.new if edit.source is None else edit.source


def _mean_costs(witnesses: Sequence[Witness]) -> Counter[Any]:
    costs: Any = Counter()
    for witness in witnesses:
        for edit in witness.alignment.script:
            costs[_site(edit)] += edit.cost / len(witnesses)
    return costs
