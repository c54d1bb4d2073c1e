import numpy as np
import pytest
from samples import random_bits, random_matrix, random_trees

import tedlearn as tl

LETTERS = "abcdefghijklmnopqrstuvwxyz"
CORPUS = random_trees(0, 1100, (1, 14), LETTERS)
QUERIES = [*CORPUS[::40], *random_trees(1, 30, (1, 14), LETTERS), *CORPUS[:3]]
OPTIONS = [
    {},
    {"variant": "selkow", "normalize": True},
    {"costs": tl.Costs.from_matrix(LETTERS, random_matrix(0, LETTERS) + 0.3), "normalize": "max"},
    {"costs": tl.Costs(substitute={("a", "b"): 0.1}, delete={"c": 0.2}, insert=0.7)},
    {"costs": tl.Costs(weights=lambda tree: 0.8**tree.depths, relabelings=[{}, {"a": "z"}])},
    {"costs": tl.Costs(substitute=lambda x, y: 0.1)},
    {"costs": tl.Costs.from_matrix(LETTERS, random_bits(0, LETTERS)), "paths": "all"},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_search_agrees_with_the_whole_matrix(options):
    matrix = tl.pairwise(QUERIES, CORPUS, **options)
    for k in (1, 2, 7):
        distances, indices = tl.nearest(QUERIES, CORPUS, k, **options)
        assert np.array_equal(indices, np.argsort(matrix, kind="stable")[:, :k])
        assert np.array_equal(distances, np.sort(matrix)[:, :k])
    for radius in np.quantile(matrix, [0, 0.005, 0.3], method="lower"):
        close = tl.within(QUERIES, radius, CORPUS, **options).tocoo()
        assert sorted(zip(*close.coords, strict=True)) == list(
            map(tuple, np.argwhere(matrix <= radius))
        )
        assert np.array_equal(close.data, matrix[close.coords])


def test_neighbours_past_the_cutoff_are_nobody():
    matrix = tl.pairwise(QUERIES, CORPUS, cutoff=1)
    distances, indices = tl.nearest(QUERIES, CORPUS, 2, cutoff=1)
    assert np.array_equal(distances, np.sort(matrix)[:, :2])
    assert np.array_equal(indices == -1, np.isinf(distances))


def test_within_one_set_stores_its_zeros():
    close = tl.within(["(a b)", "(a b)", "(x y z)"], 0)
    assert (close.nnz, close.sum()) == (5, 0)


def test_too_many_neighbours_are_refused():
    with pytest.raises(tl.TedlearnError, match="3 neighbours among 1"):
        tl.nearest(["(a)"], ["(a)"], 3)
