"""The numbers behind a report's heat maps and lists."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tedlearn.costs.costs import Costs
from tedlearn.kernels.arrays import Floats
from tedlearn.report.steps import describe, figure, shown
from tedlearn.trees.tree import Tree

MOST_CLASSES, MOST_LABELS = 50, 24  # in a heat map
_MOST_LISTED, _MOST_WEIGHED = 10, 100
_CANDIDATES_A_CLASS = 60


class Square(NamedTuple):
    """A heat map's cell: its text, its CSS class, its shade from 0 to 1, and its tooltip."""

    text: str
    hue: str
    shade: float
    tip: str


class HeatMap(NamedTuple):
    """A square table whose rows and columns have the same `names`."""

    names: list[str]
    rows: list[list[Square]]


def confusion_map(truth: Sequence[str], answers: Sequence[str]) -> HeatMap:
    """True classes down and answers across. Of very many classes, those most often confused."""
    counts, totals = Counter(zip(truth, answers, strict=True)), Counter(truth)
    involved = Counter(dict.fromkeys([*truth, *answers], 0))
    for (real, answer), count in counts.items():
        involved.update(dict.fromkeys((real, answer), count * (real != answer)))
    classes = sorted(name for name, _ in involved.most_common(MOST_CLASSES))

    def square(real: str, answer: str) -> Square:
        count = counts[real, answer]
        if not count:
            return Square("", "right", 0, "")
        tip = f"{count} of {totals[real]} {shown(real)} answered {shown(answer)}"
        shade = 0.1 + 0.9 * count / totals[real]
        return Square(f"{count:,}", "right" if real == answer else "wrong", shade, tip)

    rows = [[square(real, answer) for answer in classes] for real in classes]
    return HeatMap([shown(name, 24) for name in classes], rows)


def common_labels(trees: Iterable[Tree]) -> list[str]:
    """The trees' labels, the commonest first."""
    counts = Counter(label for tree in trees for label in tree.labels)
    return [label for label, _ in counts.most_common()]


def cost_map(costs: Costs, labels: Sequence[str]) -> HeatMap | None:
    """Sources down and targets across, darker where cheaper. None if all edits cost the same."""
    labels = sorted(labels, key=_numbers_first)
    matrix, symbols = costs.to_matrix(labels), [None, *labels]
    edits = matrix[~np.eye(len(matrix), dtype=bool)]
    if not np.ptp(edits):
        return None
    shades = np.clip((edits.max() - matrix) / np.ptp(edits), 0, 1)

    def square(x: int, y: int) -> Square:
        cost = float(matrix[x, y])
        tip = f"{describe(symbols[x], symbols[y])}: {figure(cost)}" if x or y else ""
        if x == y:
            return Square(_brief(cost) if cost else "", "same", 0, tip)
        return Square(_brief(cost), "right", float(shades[x, y]), tip)

    rows = [[square(x, y) for y in range(len(symbols))] for x in range(len(symbols))]
    return HeatMap(["(none)", *(shown(label, 24) for label in labels)], rows)


def top_edits(costs: Costs, labels: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """Titled lists of edits and their costs, over `labels`, which come commonest first."""
    deletions = costs.delete(labels)
    order = np.argsort(deletions, kind="stable"), np.argsort(-deletions, kind="stable")
    cheap, dear = ([(labels[n], None, deletions[n]) for n in each[:_MOST_LISTED]] for each in order)
    lists: dict[str, Any] = {"Cheapest substitutions": costs.cheapest(_MOST_LISTED).substitutions}
    if np.ptp(deletions):
        lists |= {"Cheapest deletions": cheap, "Dearest deletions": dear}
    return {
        title: [(describe(old, new), figure(cost)) for old, new, cost in edits]
        for title, edits in lists.items()
        if edits
    }


def top_weights(costs: Costs, trees: Sequence[Tree]) -> dict[str, list[tuple[str, str]]]:
    """Titled lists of the common labels whose nodes weigh most, and least, on average."""
    weights = defaultdict(list)
    for tree in trees:
        for label, weight in zip(tree.labels, costs.weigh(tree).tolist(), strict=True):
            weights[label].append(weight)
    common = common_labels(trees)[:_MOST_WEIGHED]
    ranked = sorted((fmean(weights[label]), label) for label in common)
    rows = [(shown(label, 30), figure(weight)) for weight, label in ranked]
    count = min(_MOST_LISTED, (len(rows) + 1) // 2)
    return {"Heaviest labels": rows[::-1][:count], "Lightest labels": rows[:count]}


def prototypes(trees: Sequence[Tree], pairwise: Any, count: int) -> list[int]:
    """Up to `count` trees that leave the others nearest to one of them, found among a sample."""
    sample = np.unique(np.linspace(0, len(trees) - 1, _CANDIDATES_A_CLASS).astype(int))
    distances: Floats = pairwise([trees[index] for index in sample])
    chosen, nearest = [], np.full(len(sample), np.inf)
    for _ in range(count):
        best = np.minimum(distances, nearest[:, None]).sum(axis=0).argmin()
        if (distances[:, best] < nearest).any():
            chosen.append(int(sample[best]))
            nearest = np.minimum(nearest, distances[:, best])
    return chosen


def _numbers_first(label: str) -> tuple[int, str]:
    number = label.partition(" ")[0]
    return int(number) if number.isdecimal() and len(number) < 9 else 10**9, label


def _brief(cost: float) -> str:
    return f"{cost:.0f}" if cost >= 9.95 else f"{cost:.1f}" if cost >= 0.995 else f"{cost:.2f}"[1:]
