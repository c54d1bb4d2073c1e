"""Runs the examples of the README, the docs and the docstrings.

A page's blocks run in order, in one folder that holds examples/. A `console` block also shows the
output: `...` stands for any text, and decimals may differ. To skip a block, write
`<!-- not run -->` on the line above it.
"""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import tedlearn
from tedlearn.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(tedlearn.__path__, "tedlearn.")
    if not module.name.endswith("__main__")
]
BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PLACEHOLDER = re.compile(r"\b(DATA|MODEL|INPUT|FILE|MELODIES)\b")


def run_command(line):
    """The command's output, or None for one that installs, measures, or needs other data."""
    words = shlex.split(line, comments=True)
    if words[:1] == ["python"] and words[1].startswith("examples/"):
        runpy.run_path(words[1], run_name="__main__")
        return ""
    if words[:1] != ["tedlearn"] or words[1] == "demo" or PLACEHOLDER.search(line):
        return None
    result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    return result.stdout


def without_decimals(text):
    return re.sub(r"\d+\.\d+", "0.0", text)


def run_block(language, code, namespace, page):
    if language == "python":
        exec(compile(code, str(page), "exec"), namespace)
    elif language == "pycon":
        test = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
        assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed
    elif language == "sh":
        for line in code.replace("\\\n", "").splitlines():
            run_command(line)
    elif language == "console":
        for part in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
            line, _, expected = part.partition("\n")
            if (found := run_command(line)) is not None and expected.strip():
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                texts = map(without_decimals, (expected, found))
                assert doctest.OutputChecker().check_output(*texts, flags), f"{line}\n{found}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    text, namespace = page.read_text(encoding="utf-8"), {"tl": tedlearn}
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # Stand-ins for the reader's own files.
    shutil.copy("examples/questions.tsv", "questionbank.tsv")
    if "hummed.mid" in text:
        run_command("python examples/simulate_tunes.py")
        shutil.copy("query.mid", "hummed.mid")
    for language, code in BLOCK.findall(text):
        run_block(language, code, namespace, page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / name).exists(), name
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (page.parent / name).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in tedlearn.__all__ if not re.search(rf"\b{name}\b", reference)] == []


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_docstrings_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name.startswith("tedlearn"):
            raise
        pytest.skip(f"needs the optional {error.name}")
    assert not doctest.testmod(module).failed
