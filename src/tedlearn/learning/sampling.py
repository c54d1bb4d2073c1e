"""Drawing the pairs of training trees that GESL learns from."""

import numpy as np

from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Longs

MOST_PAIRS = 10_000_000


def all_pairs(count: int) -> Longs:
    """Every ordered pair, each tree with itself too, as in the paper."""
    if count**2 > MOST_PAIRS:
        raise TedlearnError(
            f"{count:,} trees make {count**2:,} pairs, and the limit is {MOST_PAIRS:,}: "
            "set `pairs_per_tree`"
        )
    return np.indices((count, count)).reshape(2, -1).T


def sample_pairs(codes: Longs, per_tree: int, rng: np.random.Generator) -> Longs:
    """Give each tree about `per_tree` random partners, half of them of its own class."""
    by_class = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    first, size = (sizes.cumsum() - sizes)[codes, None], sizes[codes, None]
    draws = len(codes), (per_tree + 1) // 2
    inside = first + rng.integers(size, size=draws)
    outside = (first + size + rng.integers(len(codes) - size, size=draws)) % len(codes)
    partners = by_class[np.hstack([inside, outside])]
    keys = np.unique(np.arange(len(codes))[:, None] * len(codes) + partners)
    pairs = np.column_stack(np.divmod(keys, len(codes)))
    return pairs[pairs[:, 0] != pairs[:, 1]]
