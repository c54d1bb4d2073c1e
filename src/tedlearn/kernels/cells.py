"""The kinds of table cell, and the arithmetic that lets one recurrence serve them all.

The recurrence works on *gains*: what a mapping saves over deleting one tree and inserting the
other. Matching i with j gains delete(i) + insert(j) - substitute(i, j), and table borders gain
nothing.

    whole   the best gain, in small unsigned integers
    real    the best gain, in floats rounded so that their sums are exact
    sum     the sum over all scripts of 2 ** gain
    logsum  the base-2 logarithm of that sum, where the sum itself would overflow
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from tedlearn.kernels.compiling import INLINED
from tedlearn.kernels.lanes import Cell, Value, add_saturating, larger, spread


def _cell(arithmetic: str, dtype: type, lanes: int) -> Cell:
    return np.empty(0, [(arithmetic, dtype, (lanes,))])


# More lanes need wider supertrees, which costs about what the lanes save, and fills the cache.
BYTES = _cell("whole", np.uint8, 32)
WORDS = _cell("whole", np.uint16, 16)
MANY_BYTES = _cell("whole", np.uint8, 64)  # for few sources, where opening a pack costs as much
MANY_WORDS = _cell("whole", np.uint16, 32)  # for lanes within one pair
REALS = _cell("real", np.float64, 8)
SUMS = _cell("sum", np.float64, 8)
ONE_REAL = _cell("real", np.float64, 1)
ONE_SUM = _cell("sum", np.float64, 1)
ONE_LOGSUM = _cell("logsum", np.float64, 1)


def lanes_of(cell: Cell) -> int:
    """How many target trees a cell serves at once."""
    return int(cell.dtype[0].shape[0])


def number_type(cell: Cell) -> np.dtype[Any]:
    """The type of the number in each lane."""
    return np.dtype(cell.dtype[0].base)


def per_arithmetic(usual: Callable[..., Any], **special: Callable[..., Any]) -> Callable[..., Any]:
    """Make a helper whose body is chosen, at compile time, by its first argument's arithmetic."""

    def choose(cell: Any, *arguments: Any) -> Any:
        ((arithmetic, _),) = cell.dtype.members
        return special.get(arithmetic, usual)

    overload(choose, strict=False, jit_options=INLINED)(choose)
    return choose


def _add_logarithms(cell: Cell, a: float, b: float) -> float:
    return larger(a, b) + math.log2(1.0 + np.exp2(-abs(a - b)))


def _whole_gain(cell: Cell, number: Any) -> float:
    return np.inf if number == np.iinfo(type(number)).max else number


keeps_best: Callable[[Cell], bool] = per_arithmetic(
    lambda cell: True, sum=lambda cell: False, logsum=lambda cell: False
)
# The gain of an empty mapping.
nothing: Callable[[Cell], Value] = per_arithmetic(
    lambda cell: spread(cell, 0), sum=lambda cell: spread(cell, 1)
)
# Two alternatives.
either: Callable[[Cell, Value, Value], Value] = per_arithmetic(
    lambda cell, a, b: larger(a, b), sum=lambda cell, a, b: a + b, logsum=_add_logarithms
)
# Two parts of one mapping.
both: Callable[[Cell, Value, Value], Value] = per_arithmetic(
    lambda cell, a, b: a + b,
    whole=lambda cell, a, b: add_saturating(a, b),
    sum=lambda cell, a, b: a * b,
)
# One lane's number as a gain, which is not finite if the number overflowed.
as_gain: Callable[[Cell, float], float] = per_arithmetic(
    lambda cell, number: number, whole=_whole_gain, sum=lambda cell, number: math.log2(number)
)
# The probability of one alternative, given the sum over all.
share: Callable[[Cell, float, float], float] = per_arithmetic(
    lambda cell, part, whole: np.exp2(part - whole), sum=lambda cell, part, whole: part / whole
)
