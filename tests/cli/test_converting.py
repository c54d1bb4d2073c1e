import random
from pathlib import Path

import pytest
from awkward import awkward_tree

import tedlearn as tl


@pytest.mark.parametrize("suffix", ["ptb", "braces", "nwk", "json", "jsonl", "tsv", "csv.gz"])
def test_any_label_survives(run, suffix):
    rng = random.Random(1)
    trees = [awkward_tree(rng) for _ in range(40)]
    tl.write(trees, "in.jsonl")
    run("convert", "in.jsonl", "-o", f"out.{suffix}")
    assert tl.read(f"out.{suffix}") == trees


def test_tables_keep_ids_classes_and_groups(run):
    Path("in.csv").write_text("Parse;Kind;ID;group\n(a b);x;one;g\n(c);y;two;h\n")
    options = "--tree-column", "parse", "--label-column", "kind"
    assert run("convert", "in.csv", *options, "--to", "csv").stdout.splitlines() == [
        "id,label,group,tree",
        "one,x,g,(a b)",
        "two,y,h,(c)",
    ]
    assert "keep the classes" in run("convert", "in.csv", *options).stderr
    run("convert", "sorting", "-o", "sorting.tsv")
    assert tl.load_dataset("sorting.tsv").y.tolist() == tl.load_dataset("sorting").y.tolist()
    Path("in.txt").write_text("tree\tlabel\n(a)\tx\n")
    assert run.rows("convert", "in.txt", "--to", "tsv")[1] == ["in", "x", "(a)"]
    assert run.rows("convert", "new-questions.tsv", "--to", "tsv")[0] == ["id", "tree"]


def test_nothing_is_dropped_in_silence(run):
    Path("in.csv").write_text("tree,label\n(a),x\n(b),\n")
    assert "line 3" in run.error("convert", "in.csv", "--to", "tsv")
    assert "no 'kind' column" in run.error("convert", "in.csv", "--label-column", "kind")
    assert "cannot write 'xml'" in run.error("convert", "(a)", "-o", "out.xml")
    assert "--to" in run.error("convert", "(a)", "-o", "out.xlsx")
