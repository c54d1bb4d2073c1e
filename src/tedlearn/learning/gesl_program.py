"""GESL's convex program, solved in the dual to a certified accuracy.

minimise    sum of share * loss  +  beta * |C - centre|^2,   over C >= 0, B1 and B2
where       loss = max(0, e_C - B2) for a similar pair, and max(0, B1 - e_C) for the others
subject to  B1 >= ln 2,  0 <= B2 <= ln 2,  B1 - B2 = eta
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tedlearn.kernels.arrays import Floats
from tedlearn.kernels.hinge import Hinges, ascend

LN2 = math.log(2)

_OFFSET_PACE = 0.03  # how much of a multiplier's effect goes to B2 rather than to the costs
_LEAST_OFFSET_STEP = 1.0  # a large beta holds the costs still, but must not slow B2
_PASSES_A_CHECK = 4
_MOST_SWEEPS_A_CHECK = 40


class Solution(NamedTuple):
    """Costs by operation, with how far their objective can be above the least, as a share."""

    costs: Floats
    b2: float
    loss: float
    objective: float
    gap: float


class Program:
    """The program for some pairs. Each solve starts from the last one's multipliers."""

    def __init__(
        self, counts: csr_array, similar: NDArray[np.bool_], balanced: bool, centre: Floats
    ) -> None:
        self.counts, self.similar, self.centre = counts, similar, centre
        alike = np.where(similar, similar.sum(), (~similar).sum())
        self.shares = 1 / (
            alike * len(set(similar)) if balanced else np.full_like(alike, len(alike))
        )
        self.squares = counts.multiply(counts).sum(axis=1)
        self.multipliers = np.zeros(len(similar))

    def solve(self, beta: float, eta: float, *, gap: float, most_checks: int) -> Solution:
        """Stop once the objective is provably within the share `gap` of the least."""
        counts, multipliers, shares = self.counts, self.multipliers, self.shares
        signs, margins = np.where(self.similar, 1.0, -1.0), np.where(self.similar, 0.0, eta)
        step = 1 / (2 * beta)
        offset_step = max(_OFFSET_PACE * step * float(self.squares.mean()), _LEAST_OFFSET_STEP)
        rows = counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data
        hinges = Hinges(*rows, signs, margins, shares, step * self.squares + offset_step)
        bounds = max(0.0, LN2 - eta), LN2
        unclipped, b2 = np.empty(len(self.centre) + 1), sum(bounds) / 2
        rng = np.random.default_rng(0)

        for _ in range(most_checks):
            pull, tilt = (multipliers * signs) @ counts, multipliers @ signs
            unclipped[:-1] = self.centre - step * pull
            costs = np.maximum(unclipped[:-1], 0)
            excess = signs * (counts @ costs - b2) + margins
            loss = shares @ np.maximum(excess, 0)
            penalty = beta * ((costs - self.centre) ** 2).sum()
            floor = multipliers @ margins + pull @ costs + penalty - max(tilt * b for b in bounds)
            objective = loss + penalty
            found = Solution(costs, b2, loss, objective, (objective - floor) / (objective or 1.0))
            if found.gap <= gap:
                break
            # Most multipliers rest at a bound. Sweep the others, and those close to leaving it.
            slack = np.where(multipliers <= 0, -excess, np.where(multipliers >= shares, excess, 0))
            reach = max(-slack.min(), 1e-3) / 2
            unsettled = np.flatnonzero(slack <= reach)
            sweeps = _PASSES_A_CHECK * len(slack) // max(1, len(unsettled))
            for _ in range(min(sweeps, _MOST_SWEEPS_A_CHECK)):
                # B2 has no penalty, so it gets a temporary one around its last value.
                unclipped[-1] = b2 + offset_step * tilt
                before = unclipped[-1]
                order = rng.permutation(unsettled)
                ascend(hinges, order, multipliers, unclipped, (step, offset_step), bounds)
                tilt += (unclipped[-1] - before) / offset_step
                b2 = min(max(float(unclipped[-1]), bounds[0]), bounds[1])
                if abs(b2 - found.b2) > reach:  # resting multipliers must answer, or B2 swings
                    break
        return found
