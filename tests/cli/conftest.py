import runpy
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tedlearn.cli.main import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class Shell:
    """Runs commands in a folder of their own, which holds the examples."""

    def __call__(self, *words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def rows(self, *words):
        return [line.split("\t") for line in self(*words).stdout.splitlines()]

    def error(self, *words):
        result = self(*words, status=1)
        assert result.stdout == ""
        assert result.stderr.count("Error: ") == 1
        return result.stderr


@pytest.fixture
def run(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Shell()


@pytest.fixture
def tunes(run):
    """Simulated performances in tunes/, and query.mid."""
    runpy.run_path("simulate_tunes.py", run_name="__main__")
    return sorted(Path("tunes").glob("*/*.mid"))
