"""GESL's training pairs: their operation counts, found once, and costs over those operations."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from tedlearn.costs.costs import Costs
from tedlearn.distances.batches import Alignments
from tedlearn.kernels.arrays import Floats
from tedlearn.learning.gesl_program import LN2, Program

_MOST_DENSE_LABELS = 1_000
# As multiples of a pair's squared counts, so that one grid suits trees of any size.
_BETAS = (3.0, 0.3, 0.03, 0.003)
_ETAS = (0.3, 1.2)


class CountedPairs:
    """Similar and dissimilar pairs, as the counts of their unit-cost scripts."""

    def __init__(
        self,
        scripts: Alignments,
        similar: NDArray[np.bool_],
        unit: Costs,
        *,
        balanced: bool,
        centered: bool,
    ) -> None:
        self.similar, self.unit, self.balanced, self.centered = similar, unit, balanced, centered
        self.counts = scripts.counts(weighted=True)
        self.matrix = self.counts.matrix.multiply(1 / scripts.normalizers[:, None]).tocsr()
        self.changes = self.counts.sources != self.counts.targets
        # At this scale, a typical pair has the similarity 0.
        self.scale = LN2 / (float((self.matrix @ self.changes).mean()) or 1.0)

    def program(self, rows: NDArray[np.bool_] | slice = slice(None)) -> Program:
        """The convex program on some of the pairs."""
        centre = self.changes * self.scale * self.centered
        return Program(self.matrix[rows], self.similar[rows], self.balanced, centre)

    def grid(self, beta: float | str, eta: float | str) -> Iterator[tuple[float, float]]:
        """The values of beta and eta to try, the most cautious first."""
        squares = float(self.matrix.multiply(self.matrix).sum()) / self.matrix.shape[0] or 1.0
        betas = [each * squares / 10 for each in _BETAS] if beta == "auto" else [float(beta)]
        return product(betas, _ETAS if eta == "auto" else [float(eta)])

    def as_costs(self, learned: Floats) -> Costs:
        """Costs that list what was learned, and price labels that training never saw."""
        _, labels, sources, targets = self.counts
        matrix = coo_array((learned, (sources, targets)), shape=(len(labels) + 1,) * 2)
        kinds = {
            "insert": sources == 0,
            "delete": targets == 0,
            "substitute": self.changes & (sources > 0) & (targets > 0),
            "keep": ~self.changes,
        }
        defaults = {kind: self.scale * (kind != "keep") for kind in kinds}
        if not self.centered:
            uses = self.matrix.sum(axis=0)
            del kinds["keep"]  # keeping an unseen label stays free, and so cheaper than changing it
            for kind, columns in kinds.items():
                if uses[columns].any():
                    defaults[kind] = float(np.average(learned[columns], weights=uses[columns]))
            # The paper's penalty makes unused operations free: absurd once they are the most.
            matrix = matrix.toarray() if len(labels) <= _MOST_DENSE_LABELS else matrix
        costs = Costs.from_matrix(labels, matrix, **defaults)  # type: ignore[arg-type]
        return costs.replace(weights=self.unit.weights, relabelings=self.unit.relabelings)
