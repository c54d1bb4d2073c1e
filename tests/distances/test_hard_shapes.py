import random

import numpy as np
import oracles
import pytest
from samples import as_tree, lookup, random_matrix, random_trees

import tedlearn as tl
from tedlearn.distances import hard_shapes, workspace
from tedlearn.distances.comparison import Comparison, Measure
from tedlearn.distances.hard_shapes import hard_pair_cells, solve_hard_pair
from tedlearn.distances.routes import best_mappings
from tedlearn.distances.workspace import column_counts

COSTS = {
    "unit": tl.Costs(),
    "whole table": tl.Costs.from_matrix("abc", np.random.default_rng(0).integers(0, 7, (4, 4))),
    "real table": tl.Costs.from_matrix("abc", random_matrix(1)),
    "too large for words": tl.Costs(insert=900, delete=2000, substitute=700),
    "dear substitutions": tl.Costs(insert=1, delete=2, substitute=1e100),
    "weights": tl.Costs(substitute=1.5, weights=lambda tree: 0.9**tree.depths),
}


def spine(rng, length, sides, tooth=1):
    """A path with a random subtree beside each node, on each of `sides` in turn."""
    tree = ("a", [])
    for step in range(length):
        side = sides[step % len(sides)]
        left, right = (
            [oracles.random_tree(rng, rng.randint(1, tooth))] * (side in each)
            for each in ("<x", ">x")
        )
        tree = (rng.choice("abc"), [*left, tree, *right])
    return tree


def binary(rng, height):
    return rng.choice("abc"), [binary(rng, height - 1) for _ in range(2 if height else 0)]


def awkward_trees(seed):
    rng = random.Random(seed)
    spines = [spine(rng, 24, sides) for sides in ("<", ">", "<>", "x", "-", "<<x->>")]
    mixed = ("b", [spine(rng, 12, sides) for sides in ("<", "<>", ">")])
    others = [mixed, spine(rng, 12, "<>x", tooth=9), binary(rng, 5), ("c", [])]
    return [as_tree(tree) for tree in spines + others]


def job_of(sources, targets, costs=None, normalize=False):
    measure = Measure.of(costs, "tai", normalize=normalize)
    return Comparison(tl.Corpus(sources), tl.Corpus(targets), measure).job


def solve(job, source=0, target=0, trace=False):
    return solve_hard_pair(job, source, target, np.zeros(1, np.bool_), trace=trace)


def assert_routes_agree(job):
    counts = len(job.deletions.totals), len(job.insertions.totals)
    pairs = np.array(list(np.ndindex(counts)))
    distances, starts, partners = best_mappings(job, pairs, 1)
    for pair, expected, mapping in zip(
        pairs.tolist(), distances, np.split(partners, starts[1:-1]), strict=True
    ):
        distance, found = solve(job, *pair, trace=True)
        assert distance == expected
        assert found.tolist() == mapping.tolist()


def test_equals_the_textbook_recursion():
    for seed in range(60):
        rng, matrix = random.Random(seed), random_matrix(seed)
        a, b = (oracles.random_tree(rng, rng.randint(1, 22)) for _ in range(2))
        expected = oracles.recursive_distance(a, b, oracles.by_labels(a, b, lookup(matrix)), "tai")
        job = job_of([as_tree(a)], [as_tree(b)], tl.Costs.from_matrix("abc", matrix))
        assert solve(job) == (pytest.approx(expected, abs=1e-12), None)


@pytest.mark.parametrize("costs", COSTS.values(), ids=COSTS)
def test_gives_the_usual_bits_and_mappings(costs):
    sources, targets = (awkward_trees(seed) + random_trees(seed, 6, (1, 90)) for seed in (0, 1))
    assert_routes_agree(job_of(sources, targets, costs))


def test_heeds_relabelings_and_normalising():
    costs = COSTS["real table"].replace(relabelings=[{}, {"a": "b", "b": "c"}])
    assert_routes_agree(job_of(random_trees(2, 4), random_trees(3, 4), costs, normalize="max"))


def test_a_zigzag_beyond_the_usual_recurrence():
    tree = spine(random.Random(0), 300, "<>")
    a, b = as_tree(tree), as_tree(("new", [("new", []), tree]))
    distance, partners = solve(job_of([a], [b], tl.Costs(insert=2.5)), trace=True)
    assert distance == 5
    assert partners.tolist() == list(range(2, b.size))


def test_the_estimate_favours_only_hard_shapes():
    def is_favoured(nested):
        tree = as_tree(nested)
        usual = column_counts(job_of([tree], [tree]).sources, False).min() ** 2
        return hard_pair_cells(tree.size, tree.size) < usual

    rng = random.Random(0)
    assert is_favoured(spine(rng, 100, "<>"))
    assert not is_favoured(spine(rng, 15, "<>"))
    assert not is_favoured(spine(rng, 100, "<"))
    assert not any(is_favoured(binary(rng, height)) for height in range(12))


def test_a_set_flag_stops_all_work(monkeypatch):
    match_subtrees, untouched = hard_shapes.match_subtrees, []

    def interrupt(cell, tables, a, b):
        before = tables.matches.copy()
        tables.stop[0] = True
        match_subtrees(cell, tables, a, b)
        untouched.append(np.array_equal(before, tables.matches))

    monkeypatch.setattr(hard_shapes, "match_subtrees", interrupt)
    trees = [as_tree(spine(random.Random(0), 20, "<>"))]
    _, partners = solve(job_of(trees, trees), trace=True)
    assert untouched == [True]
    assert (partners == -1).all()


def test_refuses_what_memory_cannot_hold(monkeypatch):
    monkeypatch.setattr(workspace, "MOST_BYTES", 3 * 8 * 201**2)
    trees = [as_tree(spine(random.Random(0), 100, "<>"))]
    with pytest.raises(tl.TedlearnError, match="trees of 201 and 201 nodes would need"):
        solve(job_of(trees, trees))
