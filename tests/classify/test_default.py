import pickle

import numpy as np
import pytest
from samples import labelled_trees
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge

import tedlearn as tl
from tedlearn.classify import electorate
from tedlearn.learning import ridge

TREES, Y = labelled_trees(0, 150)
TRAIN, QUERIES, CLASSES, TRUTH = TREES[:120], TREES[120:], Y[:120], Y[120:]


@pytest.fixture(params=["all vote", "the nearest vote"])
def model(request, monkeypatch):
    if request.param == "the nearest vote":
        monkeypatch.setattr(electorate, "_MOST_VOTERS", 50)
        monkeypatch.setattr(electorate, "_NEAREST_VOTERS", 30)
    return tl.TreeClassifier().fit(TRAIN, CLASSES)


def test_votes_equal_scikit_learns_kernel_ridge():
    rng = np.random.default_rng(0)
    points, codes, repeats = rng.normal(size=(30, 4)), np.arange(20) % 3, rng.integers(1, 4, 20)
    distances = np.linalg.norm(points[:, None] - points[:20], axis=2)
    votes = ridge.fit_votes(distances[:20], codes, 3, repeats)
    kernel, copies = np.exp(-votes.decay * distances), np.arange(20).repeat(repeats)
    oracle = KernelRidge(alpha=ridge.RIDGES[0], kernel="precomputed")
    oracle.fit(kernel[copies][:, copies], np.eye(3)[codes[copies]] - votes.priors)
    expected = oracle.predict(kernel[20:, copies]) + votes.priors
    assert votes.scores(distances[20:]) == pytest.approx(expected, abs=1e-4)


def test_an_answer_does_not_depend_on_its_batch(model):
    together = model.predict_proba(QUERIES)
    assert together.sum(axis=1) == pytest.approx(1)
    assert np.vstack([model.predict_proba([each]) for each in QUERIES]) == pytest.approx(together)
    assert model.score(QUERIES, TRUTH) > 0.8
    assert model.predict([]).shape == model.unfamiliar([]).shape == (0,)


def test_evidence_adds_up_to_the_log_odds(model):
    for query, shares in zip(QUERIES, model.predict_proba(QUERIES), strict=True):
        found, (second, first) = model.evidence(query), np.sort(shares)[-2:]
        assert found.label == model.classes_[shares.argmax()]
        assert found.bias + found.contributions.sum() == pytest.approx(np.log(first / second))
        assert list(found.trees) == [TRAIN[index] for index in found.indices]


def test_strangers_are_unfamiliar(model):
    assert model.unfamiliar(["(never (seen before) (at all) " + "here " * 40 + ")"]).all()
    assert not model.unfamiliar(TRAIN).any()
    assert model.unfamiliar(QUERIES).mean() < 0.2


def test_it_survives_files_pickle_and_clone(model, tmp_path):
    tl.save(model, tmp_path / "model")
    loaded, unpickled = tl.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))
    for copy in (loaded, unpickled, clone(model).fit(TRAIN, CLASSES)):
        assert np.array_equal(copy.predict_proba(QUERIES), model.predict_proba(QUERIES))
        assert copy.radius_ == model.radius_


def test_probabilities_admit_noisy_classes():
    rng = np.random.default_rng(0)
    trees, y = labelled_trees(1, 900)
    y = np.where(rng.random(900) < 0.4, rng.permutation(y), y)
    model = tl.TreeClassifier(max_steps=0).fit(trees[:500], y[:500])
    confidence = model.predict_proba(trees[500:]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(trees[500:], y[500:]), abs=0.08)


def test_a_class_of_one_tree_is_recognised():
    model = tl.TreeClassifier().fit([*TRAIN, "(odd (one out) here)"], [*map(str, CLASSES), "rare"])
    assert model.predict(["(odd (one in) here)"]).tolist() == ["rare"]


@pytest.mark.parametrize(
    ("trees", "y"),
    [
        (["(a)", "(b)"], [0, 1]),
        (["(a)"] * 100, [0] * 70 + [1] * 30),
        (["(a)"] * 100 + ["(b c)"] * 3, [0] * 60 + [1] * 43),
    ],
)
def test_repeated_trees_go_to_their_majority(trees, y):
    model = tl.TreeClassifier().fit(trees, y)
    assert model.predict(["(a)"]).tolist() == [0]
    assert np.isfinite(model.predict_proba(["(z)"])).all()


@pytest.mark.parametrize("options", [{"max_steps": -1}, {"variant": "x"}, {"costs": 1}])
def test_bad_options_are_refused(options):
    with pytest.raises(tl.TedlearnError, match=next(iter(options))):
        tl.TreeClassifier(**options).fit(TRAIN, CLASSES)
