"""Why a classifier gave an answer: the training trees behind it, and the edits that mattered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from tedlearn.classify.kernel import Evidence
from tedlearn.distances.alignment import Alignment
from tedlearn.distances.scripts import Edit
from tedlearn.errors import TedlearnError, check_count
from tedlearn.learning.base import FixedCosts, Learner
from tedlearn.music.melody import as_melodies
from tedlearn.trees.convert import as_trees
from tedlearn.trees.tree import Tree

_MOST_EDITS = 5


class Witness(NamedTuple):
    """A training tree that weighed in. `alignment` edits the query into it."""

    index: int  # type: ignore[assignment]  # among the training trees
    label: Any
    distance: float
    weight: float  # its share of the vote, or its part of the margin
    alignment: Alignment


@dataclass(frozen=True)
class Explanation:
    """Why `label` beat `rival`, the runner-up.

    `supporting` and `opposing` hold the weightiest training trees for each, nearest first.
    `edits` tell the two classes apart: they turn the query towards the rival, at nodes that are
    cheaper to turn towards the label. The largest difference comes first.
    """

    label: Any
    rival: Any
    supporting: list[Witness] = field(repr=False)
    opposing: list[Witness] = field(repr=False)
    edits: list[Edit] = field(repr=False)

    def __str__(self) -> str:
        lines = [f"{self.label!r}, ahead of {self.rival!r}"]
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
    asked: dict[Any, dict[int, Tree]] = {}
    for place, melody in enumerate(as_melodies(X)):
        classifier, tree = model.route(melody)
        asked.setdefault(classifier, {})[place] = tree
    return asked


def held_trees(classifier: Any) -> dict[int, tuple[Tree, Any]]:
    """The training trees that a fitted tree classifier keeps, and their classes, by index."""
    if hasattr(classifier, "trees_"):
        parts = [(range(len(classifier.trees_)), classifier.trees_, classifier.codes_)]
    elif hasattr(classifier, "separators_"):
        parts = [(each.indices, each.points, each.codes) for each in classifier.separators_]
    else:
        parts = [(classifier.support_, classifier.support_trees_, classifier.codes_)]
    classes = classifier.classes_.tolist()
    return {
        int(index): (tree, classes[code])
        for part in parts
        for index, tree, code in zip(*part, strict=True)
    }


def _explanation(
    classifier: Any, held: dict[int, tuple[Tree, Any]], tree: Tree, n_trees: int
) -> Explanation:
    evidence, unit = classifier.evidence(tree), FixedCosts().fit([tree])
    measure = _learner(classifier, evidence) or unit
    aligner = measure if hasattr(measure, "costs_") else unit
    weights = dict(zip(evidence.indices.tolist(), evidence.contributions.tolist(), strict=True))

    def weightiest(side: list[int], label: Any) -> list[Witness]:
        # A tree can also count through being far away, which makes a poor example.
        side = [index for index in side if held[index][1] == label] or side
        witnesses = []
        for index in sorted(side, key=lambda index: -abs(weights[index]))[:n_trees]:
            other, its_class = held[index]
            distance, found = measure.pairwise([tree], [other])[0, 0], aligner.align(tree, other)
            witnesses.append(Witness(index, its_class, float(distance), abs(weights[index]), found))
        return sorted(witnesses, key=lambda witness: witness.distance)

    supporting = weightiest([n for n, weight in weights.items() if weight > 0], evidence.label)
    opposing = weightiest([n for n, weight in weights.items() if weight <= 0], evidence.rival)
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
