"""Choosing GESL's beta and eta inside the training data. No script is computed twice."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from tedlearn.distances.batches import Alignments
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.gesl_pairs import CountedPairs
from tedlearn.learning.training import TrainingSet, make_folds, sample_by_class

# Which pairs to learn from, and how to score the costs learned from them.
Trial = tuple[NDArray[np.bool_], Callable[[Floats], float]]

_MOST_LANDMARKS = 200
_MOST_JUDGED = 2_500
_RIDGES = (1e-1, 1e-2, 1e-3, 1e-4)  # as shares of the similarities' mean variance
_PAIR_FOLDS = 3


def choose(
    pairs: CountedPairs, grid: list[tuple[float, float]], trials: Iterable[Trial]
) -> tuple[float, float]:
    """The point of the grid that scores best over the trials."""
    scores = np.zeros(len(grid))
    for rows, score in trials if len(grid) > 1 else ():
        if len(set(pairs.similar[rows])) == 2:
            program = pairs.program(rows)
            scores += [score(program.solve(*each, gap=0.02, most_checks=8).costs) for each in grid]
    return grid[int(scores.argmax()) if scores.any() else len(grid) // 2]


def class_trials(
    pairs: CountedPairs,
    indices: Longs,
    data: TrainingSet,
    align: Callable[[Longs], Alignments],
    to_similarity: Callable[[Floats], Floats],
    seed: int,
) -> Iterator[Trial]:
    """Score costs by how well a linear classifier on their similarities does on held-out trees."""
    rng = np.random.default_rng(seed)
    judged = np.sort(rng.permutation(len(data.codes))[:_MOST_JUDGED])
    landmarks = sample_by_class(data.codes, _MOST_LANDMARKS, rng)
    scripts = align(
        np.column_stack([np.tile(judged, len(landmarks)), landmarks.repeat(len(judged))])
    )

    def score(learned: Floats, kept: NDArray[np.bool_]) -> float:
        edit_costs = scripts.reprice(pairs.as_costs(learned)) / scripts.normalizers
        features = to_similarity(edit_costs.reshape(len(landmarks), -1)[kept[landmarks]].T)
        return _ridge_hits(features, data.codes[judged], kept[judged])

    for fold, _ in data.inner_folds(seed):
        kept = np.isin(np.arange(len(data.codes)), fold)
        yield kept[indices[:, 0]] & kept[indices[:, 1]], partial(score, kept=kept)


def pair_trials(pairs: CountedPairs, seed: int) -> Iterator[Trial]:
    """Score costs by how well they rank held-out similar pairs before dissimilar ones."""
    codes = pairs.similar.astype(np.int64)

    def score(learned: Floats, held: Longs) -> float:
        return float(roc_auc_score(codes[held], -(pairs.matrix[held] @ learned)))

    if np.bincount(codes).min() >= _PAIR_FOLDS:
        for fold, held in make_folds(codes, None, _PAIR_FOLDS, seed):
            yield np.isin(np.arange(len(codes)), fold), partial(score, held=held)


def _ridge_hits(features: Floats, codes: Longs, kept: NDArray[np.bool_]) -> float:
    """How many held-out trees ridge regression gets right: a quick stand-in for equation 2."""
    features = features - features[kept].mean(axis=0)
    targets = np.eye(codes.max() + 1)[codes[kept]]
    variances, axes = np.linalg.eigh(features[kept].T @ features[kept])
    projected = axes.T @ (features[kept].T @ targets)
    hits = []
    for ridge in _RIDGES:
        weights = axes @ (projected / (variances + (ridge * variances.mean() or 1.0))[:, None])
        guesses = (features[~kept] @ weights + targets.mean(axis=0)).argmax(axis=1)
        hits.append(np.count_nonzero(guesses == codes[~kept]))
    return float(np.mean(np.sort(hits)[-2:]))
