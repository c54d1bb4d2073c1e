import math
import random
from fractions import Fraction

import numpy as np
import oracles
import pytest
from kernel_oracles import fragment_kernel
from samples import as_tree, random_trees

import tedlearn as tl


@pytest.mark.parametrize("match_leaves", [False, True])
@pytest.mark.parametrize("alphabet", ["a", "ab"])
def test_equals_an_enumeration_of_fragments(alphabet, match_leaves):
    rng = random.Random(0)
    nested = [oracles.random_tree(rng, rng.randint(1, 13), alphabet) for _ in range(36)]
    nested += nested[:4]
    expected = np.array(
        [[fragment_kernel(a, b, 0.7, match_leaves) for b in nested] for a in nested]
    )
    own = np.sqrt(np.where(expected.diagonal() > 0, expected.diagonal(), 1))
    trees = list(map(as_tree, nested))
    for normalize, matrix in [(False, expected), (True, expected / np.outer(own, own))]:
        options = {"decay": 0.7, "match_leaves": match_leaves, "normalize": normalize}
        assert tl.subset_tree_kernel(trees, **options) == pytest.approx(matrix)
        part = tl.subset_tree_kernel(trees[:9], trees[5:], **options)
        assert part == pytest.approx(matrix[:9, 5:])


def test_threads_and_symmetry_change_nothing():
    trees = random_trees(0, 700, (5, 40), "ab")
    matrix = tl.subset_tree_kernel(trees, n_jobs=1)
    assert np.array_equal(matrix, matrix.T)
    assert np.array_equal(matrix, tl.subset_tree_kernel(trees, n_jobs=3))
    assert np.allclose(matrix, tl.subset_tree_kernel(trees, list(trees), n_jobs=3), rtol=1e-12)


def test_a_deep_tree():
    depth = 20_000
    chain = tl.Tree.from_preorder(list(map(str, range(depth))), range(depth, 0, -1))
    assert tl.subset_tree_kernel([chain], decay=1)[0, 0] == depth * (depth - 1) / 2


def test_counts_past_a_float_are_normalised_or_refused():
    def wide(changed):
        words = ["new" if k < changed else "old" for k in range(1100)]
        return tl.Tree("S", [tl.Tree(f"P{k}", [tl.Tree(word)]) for k, word in enumerate(words)])

    trees = [wide(0), wide(3), "(leaf)"]
    cosine = float(Fraction(2**1097 + 1097, 2**1100 + 1100))
    expected = np.array([[1, cosine, 0], [cosine, 1, 0], [0, 0, 0]])
    assert tl.subset_tree_kernel(trees, decay=1, normalize=True) == pytest.approx(expected)
    assert tl.subset_tree_kernel(trees[:1], trees, decay=1, normalize=True) == pytest.approx(
        expected[:1]
    )
    with pytest.raises(tl.TedlearnError, match="normalize"):
        tl.subset_tree_kernel(trees, decay=1)


def test_no_trees():
    assert tl.subset_tree_kernel([], ["(a b)"]).shape == (0, 1)


@pytest.mark.parametrize("decay", [0, -1, 1.5, math.nan, "0.4"])
def test_a_bad_decay_is_refused(decay):
    with pytest.raises(tl.TedlearnError, match="decay"):
        tl.subset_tree_kernel(["(a b)"], decay=decay)
