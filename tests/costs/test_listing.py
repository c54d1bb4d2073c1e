import itertools

import numpy as np
import pytest
from scipy.sparse import csr_array

import tedlearn as tl

LABELS = [f"w{k}" for k in range(30)]


def tables(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((31, 31)) * (1 - np.eye(31))
    yield tl.Costs.from_matrix(LABELS, matrix)
    yield tl.Costs.from_matrix(LABELS, matrix + matrix.T)
    yield tl.Costs.from_matrix(LABELS, np.round(matrix + matrix.T))
    yield tl.Costs.from_matrix(LABELS, csr_array(matrix + 0.001), substitute=9)
    yield tl.Costs.from_vectors(LABELS, rng.normal(size=(30, 3)))
    yield tl.Costs.from_vectors(LABELS, rng.integers(0, 3, size=(30, 3)))


@pytest.mark.parametrize("n", [0, 1, 7, 1000])
def test_substitutions_equal_a_sort_of_every_pair(n):
    for costs in (costs for seed in range(3) for costs in tables(seed)):
        choose = itertools.combinations if costs.substitute.is_symmetric else itertools.permutations
        pairs = list(choose(LABELS, 2))
        edits = [(x, y, cost) for (x, y), cost in zip(pairs, costs.of(pairs), strict=True)]
        assert costs.cheapest(n).substitutions == sorted(edits, key=lambda edit: edit[2])[:n]


def test_insertions_and_deletions():
    found = tl.Costs(insert={"a": 3, "b": 2, "c": 4}, delete={"a": 0.5}).cheapest(2)
    assert found == ([], [(None, "b", 2), (None, "a", 3)], [("a", None, 0.5)])


@pytest.mark.parametrize("costs", [tl.Costs(), tl.Costs(insert=len, substitute=lambda x, y: 1)])
def test_defaults_and_callables_list_nothing(costs):
    assert costs.cheapest() == ([], [], [])


def test_a_large_alphabet_needs_no_dense_table():
    places = np.arange(100_000.0)
    places[777] = 777.75
    costs = tl.Costs.from_vectors([str(k) for k in range(len(places))], places[:, None])
    assert costs.cheapest(1).substitutions == [("777", "778", 0.25)]
