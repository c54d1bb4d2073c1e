"""The 1-norm support vector machine of Bellet et al., equation 2, as a linear program."""

from collections.abc import Sequence

import highspy
import numpy as np

from tedlearn.kernels.arrays import Floats

_TOLERANCE = 1e-6
_NEW_LANDMARKS = 30


def solve_path(similarities: Floats, signs: Floats, penalties: Sequence[float]) -> Floats:
    """For each penalty in turn, the weights w that minimise sum(hinge) + penalty * sum(|w|).

    HiGHS solves the dual, in which each tree is a variable in [0, 1] and each landmark is a
    constraint. Few constraints bind, so they are added as they are violated, and every solve
    starts from the previous basis. The weights are the constraints' multipliers.
    """
    signed = np.ascontiguousarray(similarities.T * signs)
    landmarks, trees = signed.shape
    program = highspy.Highs()
    program.setOptionValue("output_flag", False)
    program.setOptionValue("presolve", "off")
    program.setOptionValue("simplex_scale_strategy", 0)
    every_tree = np.arange(trees, dtype=np.int32)
    program.addVars(trees, np.zeros(trees), np.ones(trees))
    program.changeColsCost(trees, every_tree, -np.ones(trees))

    weights, active = np.zeros((len(penalties), landmarks)), np.zeros(0, np.int64)
    for row, penalty in zip(weights, penalties, strict=True):
        for constraint in range(len(active)):
            program.changeRowBounds(constraint, -penalty, penalty)
        while True:
            program.run()
            solution = program.getSolution()
            excess = np.abs(signed @ np.array(solution.col_value)) - penalty
            excess[active] = 0
            worst = np.argsort(-excess)[:_NEW_LANDMARKS]
            new = worst[excess[worst] > _TOLERANCE]
            if not len(new):
                break
            bounds, starts = np.full(len(new), penalty), np.arange(len(new), dtype=np.int32) * trees
            entries = np.tile(every_tree, len(new)), signed[new].ravel()
            program.addRows(len(new), -bounds, bounds, len(new) * trees, starts, *entries)
            active = np.append(active, new)
        row[active] = -np.array(solution.row_dual)
    return weights
