"""Trees with many small branches, where a sweep first keeps the roots apart from inner nodes."""

import random

import numpy as np
import oracles
import pytest
from samples import as_tree, lookup, random_matrix

import tedlearn as tl
from tedlearn.distances.comparison import Comparison, Measure
from tedlearn.distances.similar_pairs import solve_similar_pair

UNIT = 1 - np.eye(4)
MATRICES = [UNIT, (random_matrix(1) + 0.5) * UNIT, random_matrix(2)]


def wide_tree(rng):
    branches = [oracles.random_tree(rng, rng.randint(1, 4)) for _ in range(rng.randint(2, 12))]
    return rng.choice("abc"), branches


def costs_of(matrix):
    return None if matrix is UNIT else tl.Costs.from_matrix("abc", matrix)


@pytest.mark.parametrize("matrix", MATRICES)
def test_single_pairs_and_packs_equal_the_textbook_recursion(matrix):
    rng, costs = random.Random(0), costs_of(matrix)
    nested = [wide_tree(rng) for _ in range(70)]
    trees = list(map(as_tree, nested))
    packed = tl.pairwise(trees[:35], trees[35:], costs=costs)
    assert packed.tolist() == [
        [tl.distance(a, b, costs=costs) for b in trees[35:]] for a in trees[:35]
    ]
    for k, (a, b) in enumerate(zip(nested[:35], nested[35:], strict=True)):
        expected = oracles.recursive_distance(a, b, oracles.by_labels(a, b, lookup(matrix)), "tai")
        assert packed[k, k] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("matrix", MATRICES[:2])
def test_ties_are_broken_as_by_a_route_without_the_short_cut(matrix):
    rng, costs, stop = random.Random(1), costs_of(matrix), np.zeros(1, bool)
    for _ in range(150):
        a, b = ([as_tree(wide_tree(rng))] for _ in range(2))
        job = Comparison(tl.Corpus(a), tl.Corpus(b), Measure.of(costs, "tai")).job
        _, partners = solve_similar_pair(job, 0, 0, stop, trace=True, cutoff=np.inf, budget=1e9)
        assert tl.align_pairs(a, b, costs=costs).partners.tolist() == partners.tolist()


def test_a_root_still_matches_an_inner_node_where_that_is_best():
    # Only equal labels gain anything, and all three that the trees share lie in one branch.
    costs = tl.Costs(substitute=2)
    sources = [f"(x {'a ' * count} y z)" for count in range(10, 50)]
    targets = [f"(r {'b ' * count} (x y z) b)" for count in range(10, 50)]
    unshared = np.add.outer(np.arange(10, 50), np.arange(12, 52))
    assert (tl.pairwise(sources, targets, costs=costs) == unshared).all()
    assert (tl.pairwise(targets, sources, costs=costs) == unshared.T).all()
    assert tl.align(sources[0], targets[0], costs=costs).pairs == [(0, 11), (11, 12), (12, 13)]
