import numpy as np
import pytest
from samples import labelled_trees, random_trees

import tedlearn as tl


def row(leaves):
    """Two rows are as far apart as their lengths."""
    return tl.Tree("r", [tl.Tree("x")] * leaves)


def test_dudani_votes_by_hand():
    trees, y = [row(1), row(3), row(4), row(5), row(9)], list("abbba")
    model = tl.NeighborsClassifier(n_neighbors=4).fit(trees, y)
    votes = np.array([1, 2 / 4 + 1 / 4 + 0])
    assert model.predict_proba([row(0)])[0] == pytest.approx(votes / votes.sum())
    assert model.predict([row(0)]).tolist() == ["a"]
    equal = model.set_params(votes="equal").fit(trees, y)
    assert equal.predict_proba([row(0)])[0] == pytest.approx([1 / 4, 3 / 4])


@pytest.mark.parametrize("k", [1, 2, 7, 30])
def test_dudani_votes_match_the_definition(k):
    trees, queries, y = random_trees(0, 30), random_trees(1, 10), np.arange(30) % 3
    found = tl.NeighborsClassifier(n_neighbors=k).fit(trees, y).predict_proba(queries)
    for shares, query in zip(found, queries, strict=True):
        nearest = sorted((tl.distance(query, tree), at) for at, tree in enumerate(trees))[:k]
        first, last, votes = nearest[0][0], nearest[-1][0], np.zeros(3)
        for distance, at in nearest:
            votes[y[at]] += (last - distance) / (last - first) if last > first else 1
        assert shares == pytest.approx(votes / votes.sum(), abs=1e-8)


@pytest.mark.parametrize("y", ["ab", "ba"])
def test_a_tied_vote_goes_to_the_nearest_tree(y):
    model = tl.NeighborsClassifier(n_neighbors=2, votes="equal").fit([row(5), row(1)], list(y))
    assert model.predict([row(0)]).tolist() == [y[1]]


def test_k_is_cut_to_the_training_set():
    model = tl.NeighborsClassifier(n_neighbors=50).fit([row(1), row(5)], list("ab"))
    assert model.n_neighbors_ == 2


def test_neighbours_are_found_by_the_learners_own_distance():
    trees, y = labelled_trees(0, 40)
    model = tl.NeighborsClassifier(tl.GESL(), n_neighbors=3).fit(trees[:30], y[:30])
    expected = np.sort(model.learner_.pairwise(trees[30:], trees[:30]))[:, :3]
    assert model.kneighbors(trees[30:])[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"votes": "loud"}, "votes"),
        ({"learner": tl.GESL(), "normalize": True}, "with a learner"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(tl.TedlearnError, match=cause):
        tl.NeighborsClassifier(**options).fit([row(1), row(5)], list("ab"))
