"""What Bellet et al. (2016) prove about a learned similarity."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError, check_positive
from tedlearn.kernels.arrays import Floats


class Goodness(NamedTuple):
    """A similarity is (epsilon, gamma, tau)-good on some trees, in the sense of Definition 3."""

    epsilon: float
    gamma: float
    tau: float


class Bound(NamedTuple):
    """Theorem 1: with probability 1 - delta, the true loss is at most `value`."""

    value: float
    training_loss: float
    trivial_loss: float  # the most that costs of zero lose on any pair
    delta: float

    @property
    def vacuous(self) -> bool:
        """Whether the bound promises no more than learning nothing does."""
        return self.value >= self.trivial_loss

    def __str__(self) -> str:
        claim = f"with probability {1 - self.delta:g}, the true loss is at most {self.value:.4g}"
        if self.vacuous:
            return f"vacuous: {claim}, but costs of zero lose at most {self.trivial_loss:.4g}"
        return f"{claim} (training loss {self.training_loss:.4g})"


def margin_violation(similarities: Floats, same_class: NDArray[np.bool_], gamma: float) -> float:
    """The summed hinge loss of equation 1."""
    check_positive("gamma", gamma)
    return float(np.maximum(1 - np.where(same_class, 1, -1) * similarities / gamma, 0).sum())


def theorem_1(
    loss: float, *, trees: int, largest: int, beta: float, eta: float, delta: float
) -> Bound:
    """The bound for costs learned from all pairs of `trees` trees of at most `largest` nodes."""
    if not 0 < delta < 1:
        raise TedlearnError(f"delta must lie between 0 and 1, not {delta!r}")
    kappa, reach = 6 * largest**2 / beta, max(eta, math.log(2))
    spread = 2 * kappa + 3 * reach * (2 * largest / math.sqrt(beta * reach) + 3)
    value = loss + 2 * kappa / trees + spread * math.sqrt(math.log(2 / delta) / (2 * trees))
    return Bound(value, loss, reach, delta)
