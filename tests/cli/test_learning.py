"""The commands evaluate, train, predict, costs and report."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tedlearn as tl
from tedlearn.classify.methods import METHODS

KNN = "--method", "unit-knn"
TRAIN = "train", "questions.tsv", "-o", "q.model"


def split_questions():
    header, *rows = Path("questions.tsv").read_text().splitlines(keepends=True)
    Path("train.tsv").write_text("".join([header, *rows[::2]]))
    Path("test.tsv").write_text("".join([header, *rows[1::2]]))
    return tl.load_dataset("train.tsv"), tl.load_dataset("test.tsv")


def test_help_loads_no_numerical_library():
    code = "import sys, tedlearn.cli.main; print({'numpy', 'rich', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_evaluate_shows_the_baselines(run):
    table = run("evaluate", "questions.tsv", "--method", "em", "--folds", 2).stdout
    assert [line.split()[0] for line in table.splitlines()[2:5]] == ["em", "unit-knn", "majority"]
    found = json.loads(run("evaluate", "questions.tsv", *KNN, "--folds", 3, "--json").stdout)
    assert (found["trees"], found["folds"]) == (60, 3)
    assert found["methods"]["unit-knn"]["accuracy"] > found["methods"]["majority"]["accuracy"]


def test_evaluate_on_a_fixed_split_equals_training_and_predicting(run):
    train, test = split_questions()
    expected = tl.NeighborsClassifier().fit(train.trees, train.y).score(test.trees, test.y)
    found = json.loads(run("evaluate", "train.tsv", "--test", "test.tsv", *KNN, "--json").stdout)
    assert (found["tested"], found["methods"]["unit-knn"]["accuracy"]) == (30, expected)
    assert "--folds" in run.error("evaluate", "train.tsv", "--test", "test.tsv", "--folds", 3)

    run("train", "train.tsv", *KNN, "-o", "q.model")
    for source in (["q.model"], ["train.tsv", *KNN]):
        run("report", *source, "--test", "test.tsv", "--overwrite")
        assert f'"headline">{expected:.1%}' in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [["evaluate"], ["train", "-o", "out"], ["report", "-o", "out"]])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("tree\tlabel\n(a b)\tx\n(a (b)\ty\n", "line 3.*unbalanced"),
        ("", "empty"),
        ("tree\tclass\n(a b)\tx\n", "no 'label' column"),
        ("tree\tlabel\n(a b)\tx\n(a c)\tx\n", "single class 'x'"),
    ],
)
def test_bad_data_gets_its_cause(run, command, content, cause):
    Path("bad.tsv").write_text(content)
    assert re.search(cause, run.error(*command, "bad.tsv"))
    assert not Path("out").exists()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_trains_predicts_explains_and_reports(run, method):
    train, test = split_questions()
    run("train", "train.tsv", "-o", "q.model", "--method", method)
    header, *rows = run.rows("predict", "q.model", "test.tsv")
    assert header == ["id", "label", "confidence", "unfamiliar"]
    assert [row[0] for row in rows] == test.ids
    assert [row[1] for row in rows] == tl.load("q.model").predict(test.trees).tolist()
    assert all(row[2] == "" or 0 < float(row[2]) <= 1 for row in rows)

    query, classes = test.trees[0], dict(zip(train.ids, train.y, strict=True))
    found = json.loads(run("predict", "q.model", query, "--explain", "--json").stdout)
    assert found["label"] == rows[0][1] != found["rival"]
    assert all(classes[each["id"]] == each["label"] for each in found["supporting"])
    assert found["supporting"][0]["id"][:30] in run("predict", "q.model", query, "--explain").stdout
    run("report", "q.model")
    assert Path("report.html").read_text(encoding="utf-8").count("<figure>") >= 3


def test_predict_flags_an_unfamiliar_tree(run):
    data = tl.load_dataset("questions.tsv")
    tl.save(tl.TreeClassifier(max_steps=0).fit(data.trees, data.y), "q.model")
    rows = run.rows("predict", "q.model", data.trees[0], "(html (head title) (body p p p))")
    assert [row[3] for row in rows[1:]] == ["no", "yes"]
    assert "#0" in run("predict", "q.model", data.trees[0], "--explain").stdout


def test_melodies_go_from_folders_to_a_name_and_a_page(run, tunes):
    run("train", "tunes", "--groups", "players.csv", *KNN, "-o", "tunes.model")
    assert run.rows("predict", "tunes.model", "query.mid")[1][:2] == ["query", "ode-to-joy"]
    assert "ode-to-joy-player" in run("predict", "tunes.model", "query.mid", "--explain").stdout
    assert "needs music files" in run.error("predict", "tunes.model", "(a b)")
    tunes[0].rename("tunes/ode-to-joy/misfiled.mid")
    run("report", "tunes", *KNN, "--folds", 2)
    page = Path("report.html").read_text(encoding="utf-8")
    assert "misfiled" in page
    assert "Two melodies" in page


def test_exported_costs_give_the_models_distances(run):
    run(*TRAIN, "--method", "em")
    assert run("costs", "q.model", "-o", "costs.csv").stderr == "Wrote costs.csv.\n"
    for costs in ("q.model", "costs.csv"):
        run("pairwise", "questions.tsv", "--costs", costs, "-o", f"{costs}.npy")
    assert np.allclose(np.load("q.model.npy"), np.load("costs.csv.npy"))
    assert len(run.rows("costs", "q.model", "--labels", 5)) == 8
    run(*TRAIN, "--method", "kernel")
    assert "kernel" in run.error("costs", "q.model")


def test_what_is_no_model_is_refused(run):
    assert "not a tedlearn model" in run.error("predict", "questions.tsv", "(a)")
    tl.save(tl.Costs(), "costs.model")
    assert "no trained classifier" in run.error("predict", "costs.model", "(a)")
    run(*TRAIN, *KNN)
    assert "--method" in run.error("report", "q.model", *KNN)


@pytest.mark.parametrize("option", [("--variant", "selkow"), ("--normalize", "none")])
def test_train_refuses_options_that_the_kernel_would_ignore(run, option):
    words = "train", "questions.tsv", "-o", "a.model", "--method", "kernel-knn"
    assert f"{option[0]} does not apply" in run.error(*words, *option)
