import re
import subprocess
import sys

import pytest

from tedlearn.classify import methods

# The base install has no music21.
WITHOUT_EXTRAS = """
import sys
sys.modules["music21"] = None
from tedlearn.cli.main import main
main(["demo", "--jobs", "1"])
"""


@pytest.fixture(scope="module")
def shown():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_evaluates_the_default_beside_unit_costs_and_says_that_it_is_simulated(shown):
    accuracy = {name: float(n) for name, n in re.findall(r"^(\S+) .* ([\d.]+)%", shown, re.M)}
    assert accuracy[methods.DEFAULT] >= accuracy["unit-knn"] > 10 * accuracy["majority"]
    assert "420 simulated performances" in shown


def test_learning_recovers_the_planted_mistakes(shown):
    """The demo starts from unit costs, under which these six are equal."""
    rows = re.findall(r"^an? ([a-z ]+?)  .* (\d\.\d\d) +#+", shown, re.M)
    intervals, costs = [name for name, _ in rows], [float(cost) for _, cost in rows]
    assert len(rows) == 6
    assert set(intervals[:2]) == {"semitone", "whole tone"}
    assert max(costs[:2]) < 0.95 * min(costs[2:])
