import random

import numpy as np
import oracles
import pytest
from samples import VARIANTS, as_tree, lookup, random_bits, random_trees

import tedlearn as tl


def check_against_enumeration(a, b, matrix, variant):
    distance, counts = oracles.all_paths(a, b, lookup(matrix), variant)
    options = {"costs": tl.Costs.from_matrix("abc", matrix), "variant": variant}
    assert tl.distance(as_tree(a), as_tree(b), paths="all", **options) == pytest.approx(distance)
    assert tl.expected_counts(as_tree(a), as_tree(b), **options) == pytest.approx(counts)


@pytest.mark.parametrize("variant", VARIANTS)
def test_equals_an_enumeration_of_scripts(variant):
    rng = random.Random(0)
    for seed in range(60):
        a, b = (oracles.random_tree(rng, rng.randint(1, 5)) for _ in range(2))
        check_against_enumeration(a, b, random_bits(seed), variant)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_shapes_of_emms_counter_example(variant):
    leaf = ("a", [])
    first = ("a", [leaf, ("b", [leaf, leaf]), leaf])
    second = ("a", [("a", [leaf]), ("c", [leaf]), ("a", [leaf])])
    check_against_enumeration(first, second, random_bits(0), variant)


def test_worked_example():
    costs = tl.Costs.from_matrix("abc", -np.log2((1 + 2 * np.eye(4)) / 21))
    a, b = "(a b c)", "(a (c b))"
    assert tl.distance(a, b, costs=costs, paths="all") == pytest.approx(12.261229970, abs=1e-9)
    assert tl.distance(a, b, costs=costs) == pytest.approx(14.399344690, abs=1e-9)
    assert tl.expected_counts(a, b, costs=costs)["a", "a"] == pytest.approx(0.854616221, abs=1e-9)


@pytest.mark.parametrize("length", [7, 220])
def test_vertical_trees_are_ristad_and_yianilos_strings(length):
    rng, matrix = random.Random(length), random_bits(1) + 4  # the long pair's sum overflows
    xs, ys = rng.choices("abc", k=length), rng.choices("abc", k=length - 2)
    a, b = (tl.Tree.from_preorder(labels, range(len(labels), 0, -1)) for labels in (xs, ys))
    distance, counts = oracles.string_model(xs, ys, lookup(matrix))
    costs = tl.Costs.from_matrix("abc", matrix)
    assert tl.distance(a, b, costs=costs, paths="all") == pytest.approx(distance)
    assert tl.expected_counts(a, b, costs=costs) == pytest.approx(counts)


@pytest.mark.parametrize("variant", VARIANTS)
def test_packs_give_the_same_bits_with_and_without_overflow(variant):
    trees = random_trees(0, 36, (1, 30))
    options = {"costs": tl.Costs.from_matrix("abc", random_bits(0) + 90), "variant": variant}
    expected = [[tl.distance(a, b, paths="all", **options) for b in trees] for a in trees]
    assert np.array_equal(tl.pairwise(trees, paths="all", **options), expected)
    assert np.isfinite(expected).all()


def test_no_underflow_on_2000_nodes():
    a, b = (tl.Tree("a", random_trees(seed, 400, (5, 5))) for seed in range(2))
    costs = tl.Costs.from_matrix("abc", random_bits(0))
    assert 0 < tl.distance(a, b, costs=costs, paths="all") < tl.distance(a, b, costs=costs)


@pytest.mark.parametrize(
    "costs",
    [
        None,
        tl.Costs.from_matrix("a", [[0, 2], [2, 2]]),
        tl.Costs(substitute=lambda x, y: 1),
        tl.Costs.from_matrix("ab", np.ones((3, 3))),
    ],
)
def test_costs_that_are_no_probabilities_are_refused(costs):
    with pytest.raises(tl.TedlearnError, match="probabilities"):
        tl.distance("(a b)", "(a)", costs=costs, paths="all")
