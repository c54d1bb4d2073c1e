import csv
import random
import re

import pytest
from awkward import awkward_label, awkward_tree

from tedlearn import TedlearnError, Tree, load_dataset, read, write
from tedlearn.text import printable

CHAIN = Tree.parse("(a " * 100_000 + ")" * 100_000)


@pytest.mark.parametrize("suffix", ["txt", "braces", "nwk", "json", "jsonl", "tsv", "csv.gz"])
def test_any_label_survives(tmp_path, suffix):
    rng = random.Random(0)
    trees = [awkward_tree(rng) for _ in range(500)]
    write(trees, tmp_path / f"a.{suffix}")
    assert read(tmp_path / f"a.{suffix}") == trees


@pytest.mark.parametrize("suffix", ["ptb", "braces", "nwk", "csv"])
def test_a_deep_chain_survives(tmp_path, suffix):
    write([CHAIN], tmp_path / f"a.{suffix}")
    assert read(tmp_path / f"a.{suffix}") == [CHAIN]


def test_branch_lengths_survive(save, tmp_path):
    write(read(save("a.nwk", "(a:0.5,b)c:1e-09;")), tmp_path / "b.nwk")
    assert (tmp_path / "b.nwk").read_text() == "(a:0.5,b)c:1e-09;\n"


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_cells_stay_text_and_read_back(tmp_path, name, separator):
    rng = random.Random(0)
    # NumPy's strings, which hold the classes, cannot end in a null character.
    texts = [awkward_label(rng).rstrip("\0") or "x" for _ in range(3000)]
    write(["(a)"] * len(texts), tmp_path / name, ids=texts, y=texts)
    data = load_dataset(tmp_path / name)
    assert data.ids == list(data.y) == texts
    with (tmp_path / name).open(encoding="utf-8", newline="") as file:
        for row in csv.reader(file, delimiter=separator):
            assert row[0] == printable(row[0])
            assert re.match(r"[-+]1[0-9a-z_.]*\Z|(?!\s*[-=+@])", row[0])


def test_nothing_is_lost(save, tmp_path):
    path = save("a.jsonl", "precious")
    with pytest.raises(TedlearnError, match="already exists"):
        write(["(a)"], path)
    with pytest.raises(TedlearnError, match="deep"):
        write(["(a)", CHAIN], path, overwrite=True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("precious", [path])
    write(["(a)"], path, overwrite=True)
    assert read(path) == [Tree("a")]


def test_errors(tmp_path):
    with pytest.raises(TedlearnError, match="cannot write 'xml'"):
        write(["(a)"], tmp_path / "a.xml")
    with pytest.raises(TedlearnError, match=r"cannot write .*a.txt"):
        write(["(a)"], tmp_path / "missing" / "a.txt")


def test_classes_are_not_dropped_unnoticed(tmp_path):
    with pytest.raises(TedlearnError, match="would lose"):
        write(["(a)"], tmp_path / "a.jsonl", y=["x"])
