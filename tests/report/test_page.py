import random

import lxml.html
import numpy as np

import tedlearn as tl
from tedlearn.classify.evaluation import stratified_folds
from tedlearn.report import charts, page, studies


def noisy_data(count, classes):
    rng = random.Random(0)
    y = np.array([f"c{n % classes}" for n in range(count)])
    trees = [tl.Tree.parse(f"(r {rng.choice([c, 'c0'])} w{rng.randrange(40)})") for c in y]
    return tl.Dataset(trees, y, [f"tree-{n}" for n in range(count)])


def test_each_mistake_is_explained_by_the_model_that_made_it():
    data = noisy_data(120, 4)
    folds = stratified_folds(data.y, count=3)
    classifiers = {"em": tl.NeighborsClassifier(tl.EditEM(), n_neighbors=3)}
    study = studies.of_evaluation(classifiers, data, folds)
    score = tl.evaluate(classifiers, data.trees, data.y, folds=folds)["em"]
    answers = dict(zip(score.tested, score.predicted, strict=True))
    assert len(study.mistakes) == studies.MOST_EXPLAINED
    for place, explanation, by in study.mistakes:
        assert explanation.label == answers[place] != data.y[place]
        assert data.ids[place] not in by.ids
        first = explanation.supporting[0]
        assert data.trees[data.ids.index(by.ids[first.index])] == first.alignment.target

    root = lxml.html.fromstring(page.render(study, title="noise"))
    cells = root.xpath("(//table[contains(@class, 'heat')])[1]//td")
    counts = np.array([int(cell.text or 0) for cell in cells]).reshape(4, 4)
    assert counts.sum(axis=1).tolist() == [30] * 4
    assert counts.trace() == round(120 * score.mean)
    assert "Cheapest substitutions" in root.text_content()


def test_many_classes_give_a_page_of_bounded_size():
    data = noisy_data(400, 200)
    model = tl.NeighborsClassifier(n_neighbors=1).fit(data.trees, data.y)
    text = page.render(studies.of_model(model, data.ids, data), title="many")
    assert "50 of the 200 classes" in text
    assert len(text) < 500_000


def test_the_cost_map_has_sources_down_and_is_darkest_where_cheapest():
    costs = tl.Costs(delete={"a": 0.25}, substitute={("b", "a"): 2})
    names, rows = charts.cost_map(costs, ["b", "a"])
    assert names == ["(none)", "a", "b"]
    assert [(rows[x][y].text, rows[x][y].shade) for x, y in [(1, 0), (2, 1)]] == [
        (".25", 1),
        ("2.0", 0),
    ]
    assert charts.cost_map(tl.Costs(), ["a", "b"]) is None


def test_prototypes_stand_for_each_cluster_and_never_repeat():
    trees = ["(a b)", "(a b c)", "(a b c d)", "(a b c)", "(x y y y y)", "(x y y y y)"]
    assert [trees[n] for n in charts.prototypes(trees, tl.pairwise, 2)] == [trees[1], trees[4]]
    assert charts.prototypes(["(a)"] * 3, tl.pairwise, 2) == [0]


def test_a_mistake_that_no_training_tree_decided_is_called_a_guess():
    model = tl.KernelClassifier().fit(["(a b)", "(x y)", "(x z)"], ["rare", "common", "common"])
    test = tl.Dataset([tl.Tree.parse("(p q)")], np.array(["rare"]), ["stranger"])
    root = lxml.html.fromstring(page.render(studies.of_model(model, [], test), title="guess"))
    [mistake] = root.xpath("//section[@id='mistakes']/details")
    assert "only a guess" in mistake.text_content()
    assert not mistake.xpath(".//table")
