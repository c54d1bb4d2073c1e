"""A real Dask scheduler with worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from click.testing import CliRunner
from samples import labelled_trees, random_trees

import tedlearn as tl
from tedlearn.cli.main import main
from tedlearn.distances import tiles
from tedlearn.distances.matrix_file import MatrixFile

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file limits")

TREES = random_trees(0, 190, (4, 14))

# The command in small tiles. It is killed, or its disk fills, once a tile is safely written.
DRIVER = """
import os, resource, signal, sys
from tedlearn.cli.main import main
from tedlearn.distances import tiles
from tedlearn.distances.matrix_file import MatrixFile

tiles._TILE_CELLS = 1, 1e3
fate, finish = sys.argv.pop(1), MatrixFile.finish_tile

def finish_and_fail(self, number):
    finish(self, number)
    if fate == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

MatrixFile.finish_tile = finish_and_fail
main()
"""


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # its HTTP routes stay open
    with (
        distributed.LocalCluster(n_workers=2, scheduler_kwargs=quiet, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tiles, "_TILE_CELLS", (1, 1e3))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trees.txt").write_text("\n".join(map(str, TREES)))


def run(*words, status=0):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def on_each_tile(monkeypatch, act):
    finish = MatrixFile.finish_tile
    monkeypatch.setattr(MatrixFile, "finish_tile", lambda *both: (finish(*both), act(both[1])))


def test_results_equal_the_local_ones(client):
    costs, few = tl.Costs(substitute=lambda x, y: abs(ord(x) - ord(y)) / 3), TREES[:70]
    for executor in (client, client.get_executor()):
        found = tl.pairwise(few, costs=costs, executor=executor)
        assert np.array_equal(found, tl.pairwise(few, costs=costs))
    assert np.array_equal(tl.nearest(few, few, 3, executor=client), tl.nearest(few, few, 3))
    assert not (tl.within(few, 4, executor=client) != tl.within(few, 4)).nnz


@pytest.mark.parametrize("fate", ["killed", "disk full"])
def test_a_stopped_command_resumes(fate, client, monkeypatch, tmp_path):
    words = "pairwise", "trees.txt", "-o", "d.npy", "--scheduler", client.scheduler.address
    ended = subprocess.run([sys.executable, "-c", DRIVER, fate, *words], capture_output=True)
    if fate == "killed":
        assert ended.returncode == -signal.SIGKILL
    else:
        assert ended.returncode == 1 and ended.stderr.startswith(b"Error: cannot write d.npy")
    assert [path.name for path in tmp_path.glob("d.*")] == ["d.npy.partial"]
    redone = []
    on_each_tile(monkeypatch, redone.append)
    run(*words)
    assert len(redone) == 20  # of 21
    assert np.array_equal(np.load("d.npy"), tl.pairwise(TREES))


def test_commands_send_their_distances_to_the_scheduler(client, tmp_path):
    def tasks():
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    rows = [f"{tree}\t{label}" for tree, label in zip(*labelled_trees(0, 18), strict=True)]
    (tmp_path / "data.tsv").write_text("\n".join(["tree\tlabel", *rows]))
    for words in [
        ("search", "(a b)", "trees.txt"),
        ("train", "data.tsv", "-o", "model", "--method", "unit-knn"),
        ("predict", "model", "data.tsv"),
    ]:
        before = tasks()
        found = run(*words, "--scheduler", client.scheduler.address).stdout
        assert (after := tasks()) > before
        assert found == run(*words).stdout and tasks() == after


def test_a_bad_address_or_a_missing_extra_is_named(monkeypatch):
    words = "pairwise", "trees.txt", "--scheduler", "tcp://127.0.0.1:port"
    assert "cannot reach a Dask scheduler" in run(*words, status=1).stderr
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install 'tedlearn[cluster]'" in run(*words, status=1).stderr


def test_a_job_outlives_a_worker(client, monkeypatch):
    """The table is heavy, so the worker's successor has to ask for it."""
    labels = [*"abc", *map(str, range(300))]
    costs = tl.Costs.from_matrix(labels, np.random.default_rng(0).random((304, 304)))
    victim, victims = next(iter(client.run(os.getpid).values())), []

    def kill(number):
        if not victims:
            os.kill(victim, signal.SIGKILL)
            victims.append(victim)
            time.sleep(0.1)

    on_each_tile(monkeypatch, kill)
    found = tl.pairwise(TREES, costs=costs, executor=client, out="d.npy")
    assert victims and np.array_equal(found, tl.pairwise(TREES, costs=costs))
