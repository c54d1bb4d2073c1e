"""Kernel ridge regression of classes on edit distances: every tree votes, and near ones most.

An edit distance gives no true kernel, so the directions with a negative eigenvalue are dropped.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from tedlearn.kernels.arrays import Floats, Longs

_SHARPNESS = 1.6  # the similarity at the mean distance is e to the minus this
RIDGES = (0.2, 2.0)  # the usual one, and one for noisy classes
_BATCH_RIDGE = 0.5  # more, since negative eigenvalues would make the slopes noisy
_LEAST_EIGENVALUE = 1e-3
_GAINS = (1.0, 100.0)


class Votes(NamedTuple):
    """Each class's score is its prior plus the voters' weights times their similarities."""

    decay: float
    weights: Floats  # by voter and class
    priors: Floats
    usual_similarities: Floats  # each voter's mean over the voters

    def scores(self, distances: Floats) -> Floats:
        """Each class's score, given the distances to the voters."""
        return np.exp(-self.decay * distances) @ self.weights + self.priors


def fit_votes(
    distances: Floats,
    codes: Longs,
    class_count: int,
    repeats: Longs | None = None,
    ridge: float = RIDGES[0],
) -> Votes:
    """Regress some trees' classes on their similarities. Each stands for `repeats` copies."""
    decay, (targets, priors) = _decay(distances), _targets(codes, class_count)
    roots = np.sqrt(np.ones(len(codes)) if repeats is None else repeats)[:, None]
    similarities = np.exp(-decay * distances)
    values, vectors = _spectrum(similarities * roots * roots.T)
    kept = np.searchsorted(values, _LEAST_EIGENVALUE)
    values, vectors = values[kept:, None], vectors[:, kept:] * roots
    weights = vectors @ (vectors.T @ targets / (values + ridge))
    return Votes(decay, weights, priors, similarities.mean(axis=0))


def fit_gain(scores: Floats, codes: Longs) -> float:
    """The factor on held-out scores under which their softmax fits the classes best.

    As in Platt (1999), one imagined mistake keeps a few flawless trees from implying certainty.
    """
    own, doubt = scores[np.arange(len(codes)), codes], 1 / (len(codes) + 1)
    expected = (1 - doubt) * own + doubt * scores.mean(axis=1)
    highest = scores.max(axis=1)
    behind = scores - highest[:, None]

    def loss(gain: float) -> float:
        return np.mean(np.log(np.exp(gain * behind).sum(axis=1)) + gain * (highest - expected))

    return float(minimize_scalar(loss, bounds=_GAINS, options={"xatol": 0.01}).x)


def log_losses(scores: Floats, codes: Longs) -> Floats:
    """Each tree's cross-entropy under the best gain."""
    return -log_softmax(fit_gain(scores, codes) * scores, axis=1)[np.arange(len(codes)), codes]


def clearly_lower(losses: Floats, others: Floats, standard_errors: float) -> bool:
    """Whether some trees' losses beat their other losses by more than luck would."""
    gains = others - losses
    return bool(gains.mean() > standard_errors * gains.std() / np.sqrt(len(gains)))


def left_out_slopes(distances: Floats, codes: Longs, groups: Longs) -> Floats:
    """How each distance moves the cross-entropy of predicting each group from all the others."""
    present, codes = np.unique(codes, return_inverse=True)
    decay, (targets, priors) = _decay(distances), _targets(codes, len(present))
    similarities = np.exp(-decay * distances)
    values, vectors = _spectrum(similarities)
    inverse = vectors / (values.clip(min=0) + _BATCH_RIDGE) @ vectors.T
    together = groups[:, None] == groups
    within, weights = np.linalg.inv(inverse * together), inverse @ targets
    misses = within @ weights  # of each tree, had its group been left out
    scores = priors + targets - misses
    gain = fit_gain(scores, codes)
    pulls = within @ (softmax(gain * scores, axis=1) - priors - targets) * (gain / len(codes))
    by_similarity = inverse @ (pulls @ weights.T - (pulls @ misses.T * together) @ inverse)
    slopes = -decay * similarities * (by_similarity + by_similarity.T) / 2
    return slopes - (slopes * distances).mean() * decay / _SHARPNESS  # the decay follows the mean


def _decay(distances: Floats) -> float:
    return _SHARPNESS / (float(distances.mean()) or 1.0)


def _targets(codes: Longs, class_count: int) -> tuple[Floats, Floats]:
    priors = np.bincount(codes, minlength=class_count) / len(codes)
    return (codes[:, None] == np.arange(class_count)) - priors, priors


def _spectrum(similarities: Floats) -> tuple[Floats, Floats]:
    single = similarities.astype(np.float32)  # twice as fast, and the ridge hides its rounding
    return eigh((single + single.T) / 2, driver="evd", overwrite_a=True)
