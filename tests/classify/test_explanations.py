from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import tedlearn as tl
from tedlearn.report.terminal import explanation_lines

DATA = tl.load_dataset(Path(__file__).resolve().parents[2] / "examples" / "questions.tsv")
TREES, Y, QUERIES = DATA.trees[::2], DATA.y[::2], DATA.trees[1::4]


@pytest.mark.parametrize(
    "model",
    [
        tl.NeighborsClassifier(n_neighbors=5),
        tl.NeighborsClassifier(tl.GESL(beta=1.0, eta=0.5), n_neighbors=1),
        tl.NeighborsClassifier(tl.KernelDistance(), n_neighbors=3),
        tl.LandmarkClassifier(penalty=0.1),
        tl.LandmarkClassifier(tl.GESL(beta=1.0, eta=0.5), penalty=0.1, per_class_pair=True),
        tl.KernelClassifier(),
        tl.TreeClassifier(max_steps=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_an_explanation_names_the_answer_and_real_training_trees(model):
    found = tl.explain(model.fit(TREES, Y), QUERIES, n_trees=2)
    assert [each.label for each in found] == model.predict(QUERIES).tolist()
    for query, each in zip(QUERIES, found, strict=True):
        assert each.rival != each.label
        assert 1 <= len(each.supporting) <= 2
        for witness in each.supporting + each.opposing:
            assert witness.label == Y[witness.index]
            assert witness.alignment.script.apply(query) == TREES[witness.index]
        assert all(edit in each.opposing[0].alignment.script for edit in each.edits)


def test_neighbours_weigh_what_they_vote():
    model = tl.NeighborsClassifier(n_neighbors=7).fit(TREES, Y)
    explanations = tl.explain(model, QUERIES, n_trees=7)
    for each, shares in zip(explanations, model.predict_proba(QUERIES), strict=True):
        sums = [sum(one.weight for one in side) for side in (each.supporting, each.opposing)]
        assert sums == pytest.approx(np.sort(shares)[:-3:-1])


def test_landmarks_add_up_to_the_margin():
    model = tl.LandmarkClassifier(penalty=0.1).fit(TREES, Y == "time")
    [separator] = model.separators_
    margins = separator.similarities(tl.Corpus(QUERIES)) @ separator.weights[0, 0]
    for query, margin in zip(QUERIES, margins, strict=True):
        found = model.evidence(query)
        assert found.bias + found.contributions.sum() == pytest.approx(abs(margin))


def test_the_edit_that_tells_the_classes_apart_comes_first():
    trees = [f"(Q n{n} v{n} {word})" for word in ("who", "where") for n in range(3)]
    model = tl.NeighborsClassifier(n_neighbors=3).fit(trees, [0, 0, 0, 1, 1, 1])
    [found] = tl.explain(model, ["(Q new words where)"])
    assert [(edit.old, edit.new) for edit in found.edits] == [("where", "who")]


def test_a_melody_is_explained_by_the_classifier_that_answers_it():
    corpus = tl.music.demo_corpus()
    model = tl.music.MelodyClassifier(encoding=tl.music.BarEncoding())
    model.fit(corpus.melodies[:63:7], corpus.y[:63:7])
    queries = [corpus.melodies[1], tl.music.Melody(corpus.melodies[22].notes), corpus.melodies[43]]
    found = tl.explain(model, queries)
    assert [each.label for each in found] == model.predict(queries).tolist()
    sources = [each.supporting[0].alignment.source for each in found]
    assert sources == [model.route(query)[1] for query in queries]


@pytest.mark.parametrize(
    "model", [tl.KernelClassifier(), tl.NeighborsClassifier(tl.KernelDistance())]
)
def test_a_tree_that_shares_no_fragment_gets_a_guess_that_says_so(model):
    model.fit(["(a b)", "(x y)", "(x z)", "(x w)"], ["rare", "common", "common", "common"])
    stranger, known = tl.explain(model, ["(p q)", "(a b)"])
    assert [stranger.label, known.label] == ["common", "rare"]
    assert model.predict(["(p q)", "(a b)"]).tolist() == ["common", "rare"]
    assert stranger.supporting == stranger.opposing == []
    assert "only a guess" in str(stranger)
    assert "only a guess" in list(explanation_lines(stranger, name="query", ids=[]))[-1]
    assert not known.caveat
    if hasattr(model, "predict_proba"):
        assert model.predict_proba(["(p q)"]).tolist() == [[0.75, 0.25]]


def test_only_a_fitted_classifier_explains():
    with pytest.raises(NotFittedError):
        tl.explain(tl.NeighborsClassifier(), QUERIES)
    with pytest.raises(tl.TedlearnError, match="classifiers"):
        tl.explain(tl.GESL(), QUERIES)
