import numpy as np
import pytest
from samples import labelled_trees
from scipy.optimize import linprog

import tedlearn as tl
from tedlearn.classify.sparse_svm import solve_path

TREES, Y = labelled_trees(0, 60)
QUERIES, ANSWERS = labelled_trees(1, 45)


def equation_2(similarities, signs, penalty, weights):
    return np.maximum(1 - signs * (similarities @ weights), 0).sum() + penalty * abs(weights).sum()


def least_of_equation_2(similarities, signs, penalty):
    """The primal, over the weights' positive and negative parts and a slack for each tree."""
    signed, (trees, landmarks) = similarities * signs[:, None], similarities.shape
    prices = np.r_[np.full(2 * landmarks, penalty), np.ones(trees)]
    return linprog(prices, np.hstack([-signed, signed, -np.eye(trees)]), -np.ones(trees)).fun


@pytest.mark.parametrize("shape", [(2, 2), (40, 5), (30, 90), (80, 80)])
def test_the_path_solves_equation_2(shape):
    rng, penalties = np.random.default_rng(0), [100, 3, 0.3, 0.01]
    similarities, signs = rng.uniform(-1, 1, shape), rng.choice([-1.0, 1.0], shape[0])
    for penalty, weights in zip(penalties, solve_path(similarities, signs, penalties), strict=True):
        least = least_of_equation_2(similarities, signs, penalty)
        assert equation_2(similarities, signs, penalty, weights) == pytest.approx(least, rel=1e-5)


@pytest.mark.parametrize("learner", [None, tl.GESL.paper(beta=0.1, eta=0.3)])
def test_the_classifier_solves_equation_2(learner):
    trees, y = labelled_trees(0, 30, classes=2)
    model = tl.LandmarkClassifier(learner, penalty=0.2).fit(trees, y)
    distances = model.learner_.pairwise(trees)
    similarities = 2 * np.exp(-distances) - 1 if learner else 1 - 2 * distances / distances.max()
    signs, weights = np.where(y == "class1", 1, -1), np.zeros(30)
    weights[model.reasonable_points_] = model.separator(1, 0)[1]
    least = least_of_equation_2(similarities, signs, 0.2)
    assert equation_2(similarities, signs, 0.2, weights) == pytest.approx(least, rel=1e-5)
    assert (
        model.predict(trees).tolist() == model.classes_[1 * (similarities @ weights > 0)].tolist()
    )


def test_only_reasonable_points_are_compared(monkeypatch):
    model = tl.LandmarkClassifier(tl.GESL()).fit(TREES, Y)
    compared, pairwise = [], model.learner_.pairwise
    monkeypatch.setattr(
        model.learner_, "pairwise", lambda X, Z: compared.extend(Z.trees) or pairwise(X, Z)
    )
    model.predict(QUERIES)
    assert compared == [TREES[index] for index in model.reasonable_points_]
    assert 0 < len(compared) < len(TREES)


def test_a_planted_cue_is_learned():
    model = tl.LandmarkClassifier(tl.GESL()).fit(TREES, Y)
    assert model.score(QUERIES, ANSWERS) >= 0.9
    assert model.learner_.costs_("cue0", "cue1") > model.learner_.costs_("a", "b")


def test_each_pair_of_classes_can_have_its_own_costs():
    model = tl.LandmarkClassifier(tl.GESL(), per_class_pair=True).fit(TREES, Y)
    for first, second in [(0, 1), (0, 2), (1, 2)]:
        learner = model.separator(first, second)[0].learner
        cues = {label for label in learner.costs_.labels if label.startswith("cue")}
        assert cues == {f"cue{first}", f"cue{second}"}
    assert model.score(QUERIES, ANSWERS) >= 0.9
    assert not hasattr(model, "learner_")


def test_landmarks_can_be_capped():
    model = tl.LandmarkClassifier(max_landmarks=6, penalty=0.01).fit(TREES, Y)
    assert np.unique(Y[model.reasonable_points_], return_counts=True)[1].tolist() == [2, 2, 2]


def test_a_penalty_that_leaves_no_point_still_predicts():
    model = tl.LandmarkClassifier(penalty=1e6).fit(TREES, Y)
    assert len(model.reasonable_points_) == 0
    assert len(set(model.predict(QUERIES))) == 1


@pytest.mark.parametrize("options", [{"penalty": 0}, {"penalty": "best"}, {"max_landmarks": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(tl.TedlearnError, match=next(iter(options))):
        tl.LandmarkClassifier(**options).fit(TREES, Y)
