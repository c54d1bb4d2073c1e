import itertools

import numpy as np
import pytest
from samples import random_trees
from sklearn.svm import SVC

import tedlearn as tl
from tedlearn.classify import methods

QUERIES = random_trees(1, 25, (6, 20), "ab")


def examples(classes):
    trees = random_trees(0, 60, (6, 20), "ab")
    return trees + trees[:24], np.array([f"class{k % classes}" for k in range(84)])


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
def test_margins_and_evidence_equal_libsvms(classes, normalize):
    trees, y = examples(classes)
    model = tl.KernelClassifier(normalize=normalize).fit(trees, y)
    svm = SVC(C=2, kernel="precomputed").fit(tl.subset_tree_kernel(trees, normalize=normalize), y)
    shared = tl.subset_tree_kernel(QUERIES, trees, normalize=normalize)
    assert model.decision_function(QUERIES) == pytest.approx(
        svm.decision_function(shared), abs=0.01
    )

    margins = svm.set_params(decision_function_shape="ovo").decision_function(shared)
    margins = -margins[:, None] if classes == 2 else margins
    pairs = list(itertools.combinations(svm.classes_, 2))
    for tree, label, row in zip(QUERIES, model.predict(QUERIES), margins, strict=True):
        found = model.evidence(tree)
        assert found.label == label
        pair = (found.label, found.rival)
        margin = row[pairs.index(pair)] if pair in pairs else -row[pairs.index(pair[::-1])]
        assert found.contributions.sum() + found.bias == pytest.approx(margin, abs=0.01)
        assert list(y[found.indices]) == [pair[int(each < 0)] for each in found.contributions]
        assert list(found.trees) == [trees[index] for index in found.indices]


def test_large_trees_are_normalised_by_default():
    def wide(word):
        return tl.Tree("S", [tl.Tree(f"P{k}", [tl.Tree(word)]) for k in range(400)])

    trees = [wide("a"), wide("b")]
    model = tl.KernelClassifier().fit(trees, [0, 1])
    assert model.normalize_
    assert model.predict(trees).tolist() == [0, 1]
    assert not tl.KernelClassifier().fit(*examples(2)).normalize_
    with pytest.raises(tl.TedlearnError, match="normalize"):
        tl.KernelClassifier(normalize=False).fit(trees, [0, 1])


def test_too_many_trees_are_refused_but_repeats_count_once():
    y = np.arange(20_002) % 2
    with pytest.raises(tl.TedlearnError, match="up to 20,000 distinct trees, not 20,002"):
        tl.KernelClassifier().fit([f"(a {n})" for n in range(len(y))], y)
    model = tl.KernelClassifier().fit([f"(a {n})" for n in y], y)
    assert model.predict(["(a 1)"]).tolist() == [1]


def test_neighbours_are_the_most_similar_trees():
    trees, y = examples(2)
    model = tl.NeighborsClassifier(tl.KernelDistance(decay=0.8), n_neighbors=3).fit(trees, y)
    cosines = tl.subset_tree_kernel(QUERIES, trees, decay=0.8, normalize=True)
    assert model.kneighbors(QUERIES)[0] == pytest.approx(np.sort(1 - cosines)[:, :3])
    with pytest.raises(tl.TedlearnError, match="no edits"):
        model.learner_.align(*trees[:2])


@pytest.mark.parametrize("name", ["kernel", "kernel-knn"])
def test_methods_are_saved_and_refuse_melodies(name, tmp_path):
    model = methods.build(name).fit(*examples(4))
    tl.save(model, tmp_path / "model")
    assert np.array_equal(tl.load(tmp_path / "model").predict(QUERIES), model.predict(QUERIES))
    assert len(model.predict([])) == 0
    with pytest.raises(tl.TedlearnError, match="melodies"):
        methods.build(name, melodies=True)


def test_the_papers_accuracy_on_questions(shared_data):
    data = tl.load_dataset(shared_data / "trees" / "questionbank.tsv")
    scores = tl.evaluate({"svm": tl.KernelClassifier(n_jobs=1)}, data.trees, data.y, folds=10)
    assert scores["svm"].mean == pytest.approx(0.813, abs=0.01)
