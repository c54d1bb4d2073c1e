import json
import random

import numpy as np
import oracles
import pytest
from samples import VARIANTS, as_tree, lookup, random_matrix, random_trees

import tedlearn as tl

FILLERS = random_trees(0, 40, (1, 9))


def through_every_entry_point(a, b, **options):
    """The distance, after checking that each route gives it bit for bit."""
    found = tl.distance(a, b, **options)
    assert tl.pairwise([a], [b], **options)[0, 0] == found
    assert tl.pairwise([a, *FILLERS], [b, *FILLERS], **options)[0, 0] == found
    assert tl.pairwise([a, b, *FILLERS], **options)[0, 1] == found
    alignment = tl.align(a, b, **options)
    assert alignment.cost == found
    assert alignment.script.cost == pytest.approx(found, abs=1e-9)
    assert alignment.script.apply(a) == b
    assert alignment.script.invert().apply(b) == a
    return found


def random_pair(seed, largest):
    rng = random.Random(seed)
    return [oracles.random_tree(rng, rng.randint(1, largest)) for _ in range(2)]


@pytest.mark.parametrize("variant", VARIANTS)
def test_equals_an_enumeration_of_mappings(variant):
    for seed in range(60):
        (a, b), matrix = random_pair(seed, 6), random_matrix(seed)
        cost = oracles.by_labels(a, b, lookup(matrix))
        options = {"costs": tl.Costs.from_matrix("abc", matrix), "variant": variant}
        expected = oracles.brute_force_distance(a, b, cost, variant)
        found = through_every_entry_point(as_tree(a), as_tree(b), **options)
        assert found == pytest.approx(expected, abs=1e-12)
        assert tl.align(as_tree(a), as_tree(b), **options).pairs in oracles.mappings(a, b, variant)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    "numbers", [(1, 1, 1), (2, 1, 3), (1, 1, 5), (0.3, 0.1, 0.25), (0, 0, 0), (90, 80, 7)]
)
def test_uniform_costs_equal_the_textbook_recursion(variant, numbers):
    insert, delete, substitute = numbers
    costs = tl.Costs(insert=insert, delete=delete, substitute=substitute)

    def label_cost(x, y):
        return insert if x is None else delete if y is None else substitute * (x != y)

    for seed in range(10):
        a, b = random_pair(seed, 18)
        expected = oracles.recursive_distance(a, b, oracles.by_labels(a, b, label_cost), variant)
        found = through_every_entry_point(as_tree(a), as_tree(b), costs=costs, variant=variant)
        assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("variant", VARIANTS)
def test_node_weights_scale_edits(variant):
    for seed in range(15):
        (a, b), matrix = random_pair(seed, 12), random_matrix(seed)
        by_label = oracles.by_labels(a, b, lookup(matrix))
        weights = [
            {
                node: 1 / (1 + len(up))
                for node, up in enumerate(oracles.ancestors(oracles.numbered(t)))
            }
            for t in (a, b)
        ]

        def cost(i, j, by_label=by_label, weights=weights):
            return by_label(i, j) * max(weights[0].get(i, 0), weights[1].get(j, 0))

        costs = tl.Costs.from_matrix("abc", matrix, weights=lambda tree: 1 / (1 + tree.depths))
        found = through_every_entry_point(as_tree(a), as_tree(b), costs=costs, variant=variant)
        assert found == pytest.approx(oracles.recursive_distance(a, b, cost, variant), abs=1e-12)


@pytest.mark.parametrize("variant", VARIANTS)
def test_relabelings_give_the_least_distance(variant):
    relabelings = [{}, {"a": "b", "b": "c", "c": "a"}, lambda label: "a"]
    for seed in range(10):
        a, b = map(as_tree, random_pair(seed, 12))
        plain = tl.Costs.from_matrix("abc", random_matrix(seed))
        each = [tl.distance(a.relabel(r), b, costs=plain, variant=variant) for r in relabelings]
        options = {"costs": plain.replace(relabelings=relabelings), "variant": variant}
        assert through_every_entry_point(a, b, **options) == min(each)
        assert tl.align(a, b, **options).relabeling == relabelings[np.argmin(each)]


def test_every_kind_of_table_agrees_with_the_dense_one():
    vectors = np.random.default_rng(0).normal(size=(2, 5))
    kinds = [
        tl.Costs(substitute={("a", "b"): 0.2, ("c", "c"): 0.4, ("c", "a"): 0}, delete={"b": 3}),
        tl.Costs(
            substitute=lambda x, y: abs(ord(x) - ord(y)) / 3 + 0.1, insert=lambda x: ord(x) / 99
        ),
        tl.Costs.from_vectors("ca", vectors / 4, substitute=0.7),
        tl.Costs.from_matrix("cb", random_matrix(1, "cb"), keep=0.1, insert=2),
    ]
    for costs in kinds:
        dense = tl.Costs.from_matrix("abc", costs.to_matrix("abc"))
        for seed in range(5):
            a, b = map(as_tree, random_pair(seed, 15))
            expected = tl.distance(a, b, costs=dense)
            assert through_every_entry_point(a, b, costs=costs) == pytest.approx(expected)


def test_a_forbidding_cost_leaves_small_ones_precise():
    costs = tl.Costs(insert=1e9, delete=1e9, substitute=0.1)
    assert tl.distance("(a b c)", "(a b d)", costs=costs) == pytest.approx(0.1, rel=1e-4)


def test_identical_trees_are_exactly_zero_apart():
    costs = tl.Costs(insert=0.1, delete=0.7, weights=lambda tree: 0.3**tree.depths)
    assert not tl.pairwise(random_trees(1, 50), costs=costs).diagonal().any()


def test_apted_cases(shared_data):
    cases = json.loads((shared_data / "formats/apted_correctness_test_cases.json").read_text())
    assert len(cases) == 77
    for case in cases:
        a, b = tl.Tree.parse(case["t1"]), tl.Tree.parse(case["t2"])
        assert through_every_entry_point(a, b) == case["d"]


def test_questionbank_checksum(shared_data):
    assert tl.pairwise(tl.read(shared_data / "trees/questionbank.tsv")).sum() == 202_158_254


def test_single_pairs_stay_right_as_labels_pile_up():
    costs = tl.Costs(substitute={("a", "b"): 0.5})
    for turn in range(400):
        leaves = [tl.Tree(f"{turn}.{leaf}") for leaf in range(150)]
        assert tl.distance(tl.Tree("a", leaves), tl.Tree("b", leaves[1:]), costs=costs) == 1.5
