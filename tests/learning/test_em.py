import math
import pickle
import random
from collections import Counter

import numpy as np
import oracles
import pytest
from kernel_oracles import em_round, starting_table
from samples import VARIANTS, as_tree, labelled_trees, random_trees
from sklearn.model_selection import GridSearchCV

import tedlearn as tl
from tedlearn.distances import blocks
from tedlearn.learning import em
from tedlearn.learning.pairs import nearest_same_class
from tedlearn.learning.training import TrainingSet

RAW = {"smoothing": 0, "zero_diagonal": False, "tol": 0}
START = starting_table("abc", 3)


def small_pairs(seed):
    rng = random.Random(seed)
    return [[oracles.random_tree(rng, rng.randint(1, 4)) for _ in range(2)] for _ in range(8)]


def probabilities(learner):
    return dict(zip(START, np.exp2(-learner.costs_.of(list(START))), strict=True))


@pytest.mark.parametrize("variant", VARIANTS)
def test_all_paths_em_equals_brute_force_em(variant, monkeypatch):
    monkeypatch.setattr(em, "_NODE_PAIRS_AT_ONCE", 20)
    pairs, table = small_pairs(0), START
    for _ in range(3):
        table = em_round(pairs, table, variant)
    learner = tl.EditEM(paths="all", variant=variant, max_iter=3, **RAW)
    learner.fit_pairs([(as_tree(a), as_tree(b)) for a, b in pairs])
    assert probabilities(learner) == pytest.approx(dict.fromkeys(START, 0) | table)


@pytest.mark.parametrize("weigh_scripts", [False, True])
@pytest.mark.parametrize("variant", VARIANTS)
def test_viterbi_em_counts_best_scripts_then_smooths(variant, weigh_scripts):
    pairs = [(as_tree(a), as_tree(b)) for a, b in small_pairs(1)]
    start = tl.EditEM(max_iter=0, **RAW).fit_pairs(pairs)
    assert probabilities(start) == pytest.approx(START)
    counts, options = Counter(), {"costs": start.costs_, "variant": variant}
    for a, b in pairs:
        best = tl.align(a, b, **options)
        share = 2 ** (tl.distance(a, b, paths="all", **options) - best.cost) if weigh_scripts else 1
        counts.update({operation: share * n for operation, n in best.counts.items()})
    expected = {op: 0.9 * counts[op] / counts.total() + 0.1 * p for op, p in START.items()}

    learner = tl.EditEM(max_iter=1, smoothing=0.1, variant=variant, weigh_scripts=weigh_scripts)
    zeroed = expected | {(label, label): 1 for label in "abc"}
    assert probabilities(learner.fit_pairs(pairs)) == pytest.approx(zeroed)
    learner.set_params(zero_diagonal=False)
    assert probabilities(learner.fit_pairs(pairs)) == pytest.approx(expected)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seed", range(3))
def test_unsmoothed_all_paths_em_never_lowers_the_likelihood(seed, variant):
    sources, targets = (random_trees(2 * seed + side, 12, (1, 15), "abcdefg") for side in (0, 1))
    pairs = list(zip(sources, targets, strict=True))
    learner = tl.EditEM(paths="all", variant=variant, max_iter=40, **RAW).fit_pairs(pairs)
    losses = [*learner.losses_, learner.pairwise(sources, targets).diagonal().mean()]
    assert len(losses) == 41
    assert np.diff(losses).max() < 1e-9
    assert losses[-1] < losses[0] - 1


@pytest.mark.parametrize("paths", ["best", "all"])
def test_the_table_is_sparse_and_prices_unseen_labels(paths):
    pairs = [(f"(S a{k} b{k})", f"(S a{k} c{k})") for k in range(7000)]
    costs = tl.EditEM(paths=paths).fit_pairs(pairs).costs_
    assert len(costs.substitute.values) <= 8 * len(pairs)
    assert costs("new", "new") == 0
    assert costs("b1", "c1") < costs("b1", "c2") == costs("new", "b1") < math.inf


def test_relabelings_and_weights_are_kept():
    given = tl.Costs(relabelings=[{}, {"a": "x", "b": "y", "c": "q"}], weights=lambda t: t.sizes)
    learner = tl.EditEM(costs=given).fit_pairs([("(a b c)", "(x y z)")])
    assert [swap[:2] for swap in learner.costs_.cheapest().substitutions] == [("q", "z")]
    assert learner.pairwise(["(a b)"], ["(x y)"])[0, 0] == 0
    assert learner.costs_.weights is given.weights


@pytest.mark.parametrize("grouped", [False, True])
def test_pairs_are_nearest_in_the_class_and_from_another_group(grouped, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_ENTRIES", 30)
    trees = list(dict.fromkeys(random_trees(0, 40, (4, 9))))
    y, groups = np.arange(len(trees)) % 3, np.arange(len(trees)) // (6 if grouped else 1)
    matrix = tl.pairwise(trees)
    matrix[(y[:, None] != y) | (groups[:, None] == groups)] = np.inf
    data = TrainingSet.of([*trees, trees[0]], [*y, 0], [*groups, 99] if grouped else None)
    found = nearest_same_class(data, tl.pairwise)
    assert sorted(map(tuple, found.tolist())) == list(enumerate(matrix.argmin(axis=1)))


def test_one_example_a_class_keeps_the_starting_table():
    model = tl.NeighborsClassifier(tl.EditEM()).fit(["(a b)", "(x y z)"], ["a", "x"])
    assert model.predict(["(a c)", "(x y)"]).tolist() == ["a", "x"]


def test_search_pickle_and_model_files(tmp_path):
    trees, y = labelled_trees(0, 30)
    grid = {"learner__paths": ["best", "all"]}
    model = GridSearchCV(tl.NeighborsClassifier(tl.EditEM(), n_neighbors=3), grid, cv=2)
    model = model.fit(trees, y).best_estimator_
    tl.save(model, tmp_path / "model")
    for copy in (tl.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.learner_.transform(trees), model.learner_.transform(trees))
        assert np.array_equal(copy.predict(trees), model.predict(trees))


@pytest.mark.parametrize(
    "options",
    [{"smoothing": 2}, {"tol": -1}, {"paths": "most"}, {"diagonal_odds": 0}, {"max_iter": 0.5}],
)
def test_bad_options_are_named(options):
    with pytest.raises(tl.TedlearnError, match=next(iter(options))):
        tl.EditEM(**options).fit_pairs([("(a)", "(b)")])


@pytest.mark.parametrize("pairs", [[], ["(a)", "(b)"], [("(a)", "(b)", "(c)")]])
def test_bad_pairs_are_refused(pairs):
    with pytest.raises(tl.TedlearnError, match="pair"):
        tl.EditEM().fit_pairs(pairs)
