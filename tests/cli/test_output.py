"""Users' files are kept, and their text stays text."""

import csv
import random
import re
from pathlib import Path

import lxml.html
import pytest
from awkward import awkward_label, awkward_tree
from click.testing import CliRunner

import tedlearn as tl
from tedlearn.cli.main import main
from tedlearn.text import UNPRINTABLE

NASTY = [
    "<script>alert(1)</script>",
    "=1+1",
    "\x1b[2J\x1b]0;x\x07",
    '"><img src=x>',
    "[red]{{7*7}}",
]


@pytest.fixture
def nasty(run):
    rng = random.Random(2)
    trees = [tl.Tree(NASTY[n % 5], [awkward_tree(rng, 2), tl.Tree("=A1")]) for n in range(30)]
    ids = [f"{NASTY[n % 5]}{awkward_label(rng)}{n}" for n in range(30)]
    tl.write(trees, "nasty.tsv", ids=ids, y=[NASTY[n // 6] for n in range(30)])
    run("train", "nasty.tsv", "--method", "em", "-o", "nasty.model")
    return trees


@pytest.mark.parametrize(
    "command",
    [
        ["diff", "(a)", "(b)", "--svg"],
        ["pairwise", "(a)"],
        ["convert", "(a)", "--to", "tsv"],
        ["report", "sorting", "--method", "unit-knn", "--folds", 2],
    ],
)
def test_a_file_is_replaced_only_on_request(run, command):
    Path("mine").write_text("precious")
    assert "--overwrite" in run.error(*command, "-o", "mine")
    assert Path("mine").read_text() == "precious"
    assert "folder" in run.error(*command, "-o", "sorting")
    assert "folder is missing" in run.error(*command, "-o", "nowhere/out")
    run(*command, "-o", "mine", "--overwrite")
    assert Path("mine").read_bytes() != b"precious"


def test_a_redirected_result_is_utf8_in_any_locale():
    result = CliRunner(charset="ascii").invoke(main, ["convert", "(été 中文)"])
    assert result.stdout_bytes.decode().strip() == "(été 中文)"


def test_train_replaces_nothing_but_a_model(run):
    assert "not a model" in run.error("train", "questions.tsv", "-o", "questions.tsv")
    assert len(tl.read("questions.tsv")) == 60


def test_no_label_reaches_the_terminal_as_a_control(run, nasty, monkeypatch):
    monkeypatch.setenv(
        "FORCE_COLOR", "1"
    )  # or colours, and some of a label's escapes, are stripped
    for command in [
        ["diff", nasty[2], nasty[7]],
        ["diff", nasty[2], nasty[7], "--json"],
        ["diff", nasty[2], nasty[7], "--svg"],
        ["predict", "nasty.model", "nasty.tsv", "--explain"],
        ["predict", "nasty.model", "nasty.tsv", "--explain", "--json"],
        ["convert", "nasty.tsv", "--to", "newick"],
    ]:
        text = re.sub(r"\x1b\[\d+m|\n", "", run(*command).output)
        assert "[2J" in text
        assert not re.search(f"[{UNPRINTABLE}]", text)
    assert "\x1b" not in run.error("distance", "(a)", NASTY[2])


def test_no_cell_of_a_table_is_a_formula(run, nasty):
    for command in [
        ["predict", "nasty.model", "nasty.tsv"],
        ["pairwise", "nasty.tsv"],
        ["search", "nasty.tsv", "nasty.tsv"],
        ["costs", "nasty.model"],
        ["convert", "nasty.tsv", "--to", "tsv"],
    ]:
        lines = run(*command).stdout.split("\n")
        cells = [cell for row in csv.reader(lines, delimiter="\t") for cell in row]
        assert any(cell.startswith("'=") for cell in cells)
        assert not any(re.search(rf"^[=@]|^[-+](?!\d+$)|[{UNPRINTABLE}]", cell) for cell in cells)


def test_no_label_becomes_markup_in_the_page(run, nasty):
    run("report", "nasty.tsv", "--method", "em", "--folds", 2)
    page = lxml.html.parse("report.html").getroot()
    assert not page.xpath("//script | //img | //@src | //link | //@href[not(starts-with(., '#'))]")
    for section in ("mistakes", "costs", "prototypes"):
        assert "<script>" in page.get_element_by_id(section).text_content()
    assert not re.search(f"[{UNPRINTABLE}]", page.text_content().replace("\n", ""))
