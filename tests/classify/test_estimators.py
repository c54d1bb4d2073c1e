"""What scikit-learn's tools, and their users, expect of every estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from samples import VARIANTS, labelled_trees
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

import tedlearn as tl

TREES, Y = labelled_trees(0, 18)
QUERIES, _ = labelled_trees(1, 6)
GRID = {"learner__variant": VARIANTS, "variant": VARIANTS, "decay": [0.2, 0.4]}
ESTIMATORS = [
    tl.GESL(),
    tl.EditEM(),
    tl.NeighborhoodCosts(max_steps=2),
    tl.KernelDistance(),
    tl.NeighborsClassifier(),
    tl.NeighborsClassifier(tl.EditEM()),
    tl.LandmarkClassifier(),
    tl.LandmarkClassifier(tl.GESL(beta=1.0)),
    tl.LandmarkClassifier(tl.GESL(beta=1.0), per_class_pair=True, penalty=0.1),
    tl.KernelClassifier(),
    tl.TreeClassifier(max_steps=2),
]


@pytest.fixture(params=ESTIMATORS, ids=lambda each: "".join(repr(each).split()))
def estimator(request):
    return clone(request.param).set_params(n_jobs=1)


def answers(model, queries=QUERIES):
    return (model.predict if is_classifier(model) else model.transform)(queries).tolist()


def test_clone_and_pickle(estimator):
    options = repr(estimator)
    expected = answers(estimator.fit(TREES, Y))
    assert repr(estimator) == options
    assert answers(pickle.loads(pickle.dumps(estimator))) == expected
    with pytest.raises(NotFittedError):
        answers(clone(estimator))


def test_series_and_strings_are_taken_like_lists_of_trees(estimator):
    expected, index = answers(clone(estimator).fit(TREES, Y)), np.arange(18)[::-1] + 100
    estimator.fit(pd.Series(map(str, TREES), index), pd.Series(Y, index, dtype="category"))
    assert answers(estimator, pd.Series(QUERIES, index[:6])) == expected
    assert answers(estimator, np.array(list(map(str, QUERIES)))) == expected
    assert answers(estimator, []) == []


def test_grid_search_over_a_pipeline(estimator):
    steps = [("trees", estimator)]
    if not is_classifier(estimator):
        steps.append(("vote", KNeighborsClassifier(1, metric="precomputed")))
    options = [name for name in GRID if name in estimator.get_params()]
    grid = {f"trees__{options[0]}": GRID[options[0]]}
    search = GridSearchCV(Pipeline(steps), grid, cv=2, error_score="raise").fit(TREES, Y)
    assert search.score(TREES, Y) > 0.6


@pytest.mark.parametrize(
    "estimator", [each for each in ESTIMATORS if not isinstance(each, tl.KernelDistance)]
)
def test_a_single_class_is_refused(estimator):
    with pytest.raises(tl.TedlearnError, match="single class 'a'"):
        clone(estimator).fit(TREES, ["a"] * len(TREES))


def test_classes_of_one_tree(estimator):
    rare = tl.Tree.parse("(p (q (r s t) (u v w)) (x y z))")
    estimator.fit([*TREES, rare], [*Y, "rare"])
    if is_classifier(estimator):
        assert estimator.classes_.tolist() == ["class0", "class1", "class2", "rare"]
        assert set(answers(estimator)) <= set(Y)
    else:
        assert np.isfinite(answers(estimator)).all()


def test_numbers_as_classes_and_a_second_fit(estimator):
    codes = np.arange(len(TREES)) % 3 * -5
    expected = answers(clone(estimator).fit(TREES, codes))
    assert answers(estimator.fit(QUERIES, list("aaabbb")).fit(TREES, codes)) == expected
    assert not is_classifier(estimator) or set(expected) <= {0, -5, -10}
