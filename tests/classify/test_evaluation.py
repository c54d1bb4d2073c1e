import numpy as np
import pytest
from samples import labelled_trees
from sklearn.base import BaseEstimator
from sklearn.model_selection import cross_val_score

import tedlearn as tl
from tedlearn.classify.evaluation import stratified_folds

TREES, Y = labelled_trees(0, 36)
GROUPS = np.arange(36) // 4


class Witness(BaseEstimator):
    """Takes indices as samples, and says whether training saw a sample's group."""

    def fit(self, X, y, groups=None):
        assert groups.tolist() == GROUPS[X].tolist()
        self.groups_ = groups
        return self

    def predict(self, X):
        return np.where(np.isin(GROUPS[X], self.groups_), "seen", "new")


def test_scores_equal_scikit_learns_on_the_same_folds():
    model, folds = tl.NeighborsClassifier(n_neighbors=3), stratified_folds(Y, count=4, seed=7)
    score = tl.evaluate({"knn": model}, TREES, Y, folds=4, seed=7)["knn"]
    expected = cross_val_score(model, TREES, Y, cv=folds)
    assert score.accuracies == pytest.approx(expected)
    assert (score.mean, score.spread) == pytest.approx((expected.mean(), expected.std(ddof=1)))
    assert sorted(score.tested) == list(range(36))
    assert np.mean(Y[score.tested] == score.predicted) == pytest.approx(score.mean)
    assert not hasattr(model, "classes_")


def test_groups_stay_together_and_reach_the_classifier():
    score = tl.evaluate({"witness": Witness()}, range(36), Y, GROUPS, folds=3)["witness"]
    assert set(score.predicted) == {"new"}


def test_folds_balance_the_classes_and_follow_the_seed():
    first, again, other = (stratified_folds(Y, count=3, seed=seed) for seed in (0, 0, 1))
    assert all(set(np.unique(Y[test], return_counts=True)[1]) == {4} for _, test in first)
    assert first[0][1].tolist() == again[0][1].tolist() != other[0][1].tolist()


def test_small_data_gets_fewer_folds():
    assert len(stratified_folds(Y)) == 5
    assert len(stratified_folds(list("aaabb"))) == 3
    assert len(stratified_folds(Y, GROUPS % 2)) == 2


@pytest.mark.parametrize("wrap", [list, iter], ids=["list", "a splitter's iterator"])
def test_given_folds_are_used_as_they_are(wrap):
    folds = wrap([(np.arange(30), np.arange(30, 36))])
    score = tl.evaluate({"knn": tl.NeighborsClassifier()}, TREES, Y, folds=folds)["knn"]
    assert (score.tested.tolist(), score.spread) == (list(range(30, 36)), 0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"folds": 1}, "number of folds"),
        ({"folds": 13}, "no class has over 12"),
        ({"folds": 10, "groups": GROUPS}, "only 9 groups"),
        ({"groups": GROUPS[1:]}, "one group each"),
        ({"y": Y[1:]}, "one class label each"),
        ({"y": ["a"] * 36}, "single class 'a'"),
    ],
)
def test_bad_input_is_named(changes, cause):
    with pytest.raises(tl.TedlearnError, match=cause):
        tl.evaluate({"knn": tl.NeighborsClassifier()}, TREES, **{"y": Y} | changes)
