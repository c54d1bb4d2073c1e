"""Dual coordinate ascent for a hinge loss with non-negative weights and a bounded offset."""

from typing import NamedTuple

from tedlearn.kernels.arrays import Floats, Ints, Longs
from tedlearn.kernels.compiling import kernel
from tedlearn.kernels.lanes import larger


class Hinges(NamedTuple):
    """Terms ``limit * max(0, sign * (row . weights - offset) + margin)``, in compressed rows."""

    starts: Longs
    columns: Ints
    values: Floats
    signs: Floats
    margins: Floats
    limits: Floats
    curvatures: Floats  # how fast each term's argument falls as its multiplier grows


@kernel
def ascend(
    hinges: Hinges,
    order: Longs,
    multipliers: Floats,
    unclipped: Floats,
    steps: tuple[float, float],
    bounds: tuple[float, float],
) -> None:
    """Improve each multiplier in `order` once.

    `unclipped` holds the weights that the multipliers imply, before negative ones are set to 0,
    and last the offset, before it is clipped to `bounds`. `steps` says how far a multiplier moves
    the weights and the offset.
    """
    last = len(unclipped) - 1
    for term in order:
        entries, sign = range(hinges.starts[term], hinges.starts[term + 1]), hinges.signs[term]
        total = 0.0
        for entry in entries:
            total += hinges.values[entry] * larger(unclipped[hinges.columns[entry]], 0.0)
        offset = min(larger(unclipped[last], bounds[0]), bounds[1])
        slope = sign * (total - offset) + hinges.margins[term]
        wanted = multipliers[term] + slope / hinges.curvatures[term]
        change = min(larger(wanted, 0.0), hinges.limits[term]) - multipliers[term]
        if change != 0:
            multipliers[term] += change
            unclipped[last] += change * sign * steps[1]
            for entry in entries:
                unclipped[hinges.columns[entry]] -= change * sign * steps[0] * hinges.values[entry]
