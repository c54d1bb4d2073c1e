"""Lower bounds on distances, from the trees' sizes and their bags of labels."""

import numpy as np

from tedlearn.kernels.arrays import BY_MAX, RAW, Bags, Floats
from tedlearn.kernels.compiling import kernel
from tedlearn.kernels.lanes import larger

BUCKETS = 64
_ROUNDING = 2.0**-48  # of a pair's total, for each node


@kernel
def bound_rows(a: Bags, b: Bags, first: int, normalize: int, out: Floats) -> None:
    """Write a bound from each source, counted from `first`, to every target."""
    for row in range(len(out)):
        i, bounds = first + row, out[row]
        own = a.counts[i * BUCKETS :]
        for j in range(len(bounds)):
            other, differences = b.counts[j * BUCKETS :], np.int32(0)
            for bucket in range(BUCKETS):
                gap = np.int32(np.int32(own[bucket]) - np.int32(other[bucket]))
                differences = np.int32(differences + np.int32(abs(gap)))
            bounds[j] = differences
        filled, size, total = a.filled[i], a.sizes[i], a.totals[i]
        least_loss, least_change = a.least_loss[i], a.least_change[i]
        for j in range(len(bounds)):
            # So many nodes of each tree have no node of their own label left to match.
            surplus = (bounds[j] + filled - b.filled[j]) / 2
            by_labels = larger(surplus * least_change, (bounds[j] - surplus) * b.least_change[j])
            extra, both = size - b.sizes[j], total + b.totals[j]
            by_sizes = larger(extra * least_loss, -extra * b.least_loss[j])
            bound = larger(by_labels, by_sizes) - _ROUNDING * (size + b.sizes[j]) * both
            if normalize != RAW and bound > 0:
                bound /= larger(total, b.totals[j]) if normalize == BY_MAX else both
            bounds[j] = bound
