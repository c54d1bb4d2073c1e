"""Executors and files give the bits of the plain call."""

import copy
import errno
import os
import pickle
import threading
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from samples import labelled_trees, random_bits, random_matrix, random_trees
from sklearn.base import clone

import tedlearn as tl
from tedlearn.distances import tiles
from tedlearn.distances.comparison import Measure
from tedlearn.distances.matrix_file import MatrixFile

TREES = random_trees(0, 110, (1, 14))
TREES += TREES[5:25]
OTHERS = random_trees(1, 70, (1, 14), "abd")
OPTIONS = {
    "unit": {},
    "table": {"costs": tl.Costs.from_matrix("abc", random_matrix(0)), "normalize": True},
    "selkow": {"variant": "selkow", "cutoff": 5},
    "all paths": {"costs": tl.Costs.from_matrix("abcd", random_bits(0, "abcd")), "paths": "all"},
    "lambdas": {
        "costs": tl.Costs(
            insert=lambda x: ord(x) / 90,
            delete=lambda x: ord(x) / 70,
            substitute=lambda x, y: abs(ord(x) - ord(y) + 0.3),
            weights=lambda tree: 1 / (1 + tree.depths),
            relabelings=[{"a": "b"}, str.upper],
        )
    },
}


class Pool(ThreadPoolExecutor):
    """Notes the bytes that each tile carries, and the most tiles in flight."""

    def __init__(self):
        super().__init__(2)
        self.sizes, self.futures, self.most = [], [], 0

    def submit(self, function, *arguments):
        self.sizes.append(len(pickle.dumps(arguments)))
        self.futures.append(super().submit(function, *arguments))
        self.most = max(self.most, sum(not future.done() for future in self.futures))
        return self.futures[-1]


@pytest.fixture
def pool():
    with Pool() as pool:
        yield pool


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "_TILE_CELLS", (1, 1e3))
    monkeypatch.setattr(tiles, "_CELLS_A_SCATTERED_ENTRY", 50)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def interrupt(path, monkeypatch, error=KeyboardInterrupt, **options):
    """Start a job, and stop it in its fifth tile."""
    finish = MatrixFile.finish_tile

    def failing(self, number):
        if number == 4:
            raise error
        finish(self, number)

    with monkeypatch.context() as patch:
        patch.setattr(MatrixFile, "finish_tile", failing)
        with pytest.raises((KeyboardInterrupt, tl.TedlearnError)) as caught:
            tl.pairwise(TREES, out=path, **options)
    return str(caught.value)


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("Y", [None, OTHERS], ids=["square", "oblong"])
def test_matrices_equal_the_plain_call(name, Y, pool, tmp_path):
    options = OPTIONS[name]
    expected = tl.pairwise(TREES, Y, **options)
    assert np.array_equal(tl.pairwise(TREES, Y, executor=pool, **options), expected)
    assert len(pool.sizes) >= 6 and pool.most <= 5
    assert np.array_equal(tl.pairwise(TREES, Y, out=tmp_path / "d.npy", **options), expected)
    np.save(tmp_path / "e.npy", expected)
    assert (tmp_path / "d.npy").read_bytes() == (tmp_path / "e.npy").read_bytes()
    assert names(tmp_path) == ["d.npy", "e.npy"]


@pytest.mark.parametrize("name", OPTIONS)
def test_searches_equal_the_plain_call(name, pool):
    options = dict(OPTIONS[name])
    for k in (3, 100):
        found = tl.nearest(OTHERS, TREES, k, executor=pool, **options)
        assert np.array_equal(found, tl.nearest(OTHERS, TREES, k, **options))
    options.pop("cutoff", None)
    for Y in (None, OTHERS):
        matrix = tl.pairwise(TREES, Y, **options)
        radius = np.quantile(matrix, 0.1)
        close = tl.within(TREES, radius, Y, executor=pool, **options)
        assert close.nnz == np.count_nonzero(matrix <= radius)
        assert np.array_equal(close.toarray(), np.where(matrix <= radius, matrix, 0))


def test_empty_inputs(pool, tmp_path):
    for X, Y in [([], TREES), (TREES, []), ([], None)]:
        shape = tl.pairwise(X, Y).shape
        assert tl.pairwise(X, Y, executor=pool).shape == shape
        assert tl.pairwise(X, Y, out=tmp_path / "d.npy", overwrite=True).shape == shape
        assert tl.within(X, 1, Y, executor=pool).shape == shape
    assert tl.nearest([], TREES, 2, executor=pool)[0].shape == (0, 2)


def test_tiles_are_balanced_and_use_symmetry(monkeypatch):
    monkeypatch.undo()
    corpus = tl.Corpus(random_trees(2, 3000, (2, 60)))
    grid = tiles.Grid(corpus, corpus, Measure(tl.Costs()), symmetric=True)
    cells = [tile.cells for tile in grid]
    assert len(cells) == len(grid.rows) * (len(grid.rows) + 1) / 2 > 10
    assert sum(cells) == pytest.approx(grid.cells) and max(cells) < grid.cells / 10
    assert sorted(np.concatenate(grid.rows)) == list(range(len(corpus.distinct)))


def test_a_process_pool_takes_lambdas():
    options = OPTIONS["lambdas"]
    with ProcessPoolExecutor(1, get_context("spawn")) as processes:
        found = tl.pairwise(TREES, executor=processes, **options)
        processes.submit(os._exit, 1).exception()
        with pytest.raises(tl.TedlearnError, match="lost its workers"):
            tl.pairwise(TREES, executor=processes)
    assert np.array_equal(found, tl.pairwise(TREES, **options))


def test_a_callable_runs_once_for_each_pair_of_labels(pool):
    calls = Counter()
    costs = tl.Costs(substitute=lambda x, y: calls.update([(x, y)]) or 0.5)
    tl.pairwise(TREES, costs=costs, executor=pool)
    assert list(calls.values()) == [1] * 9


def test_a_large_table_does_not_travel_with_every_tile(pool):
    labels = [*"abc", *map(str, range(300))]
    costs = tl.Costs.from_matrix(labels, np.random.default_rng().random((304, 304)))
    found = tl.pairwise(TREES, costs=costs, executor=pool)
    assert 1 <= sum(size > 8 * 300**2 for size in pool.sizes) <= 5 < len(pool.sizes) / 2
    assert np.array_equal(found, tl.pairwise(TREES, costs=costs))


def test_faults_are_named(pool, tmp_path):
    lock = threading.Lock()
    for words, options in [
        ("executor must be", {"executor": "threads"}),
        ("cannot be sent", {"executor": pool, "costs": tl.Costs(weights=lambda tree: lock)}),
        ("got weights", {"executor": pool, "costs": tl.Costs(weights=lambda tree: [])}),
        ("probabilities", {"executor": pool, "paths": "all"}),
        ("name of a file", {"out": np.empty((130, 130))}),
        ("not an ordinary file", {"out": tmp_path}),
        ("cannot write", {"out": tmp_path / "missing" / "d.npy"}),
    ]:
        with pytest.raises(tl.TedlearnError, match=words):
            tl.pairwise(TREES, **options)


def test_a_matrix_too_large_is_refused_at_once(tmp_path):
    many = tl.Corpus(TREES[:1] * 1_200_000)
    with pytest.raises(tl.TedlearnError, match="out="):
        tl.pairwise(many)
    with pytest.raises(tl.TedlearnError, match="disk space"):
        tl.pairwise(many, out=tmp_path / "d.npy")
    assert not names(tmp_path)


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError(errno.ENOSPC, "No space left")])
def test_an_interrupted_job_resumes(error, pool, tmp_path, monkeypatch):
    path, expected = tmp_path / "d.npy", tl.pairwise(TREES, executor=pool)
    whole, message = len(pool.sizes), interrupt(path, monkeypatch, error)
    assert error is KeyboardInterrupt or "No space left" in message
    assert names(tmp_path) == ["d.npy.partial"]
    with pytest.raises(ValueError):
        np.load(tmp_path / "d.npy.partial")
    assert np.array_equal(tl.pairwise(TREES, out=path, executor=pool), expected)
    assert len(pool.sizes) == 2 * whole - 4


def test_another_job_cannot_resume(tmp_path, monkeypatch):
    def costs(change=0.5, weight=1.0):
        return tl.Costs(
            substitute=lambda x, y: change * (x != y), weights=lambda tree: [weight] * tree.size
        )

    path = tmp_path / "d.npy"
    interrupt(path, monkeypatch, costs=costs())
    left = (tmp_path / "d.npy.partial").read_bytes()
    for X, options in [
        (TREES[::-1], {"costs": costs()}),
        (TREES[:-1], {"costs": costs()}),
        ([tree.relabel({"c": "d"}) for tree in TREES], {"costs": costs()}),
        (TREES, {"costs": costs(change=0.6)}),
        (TREES, {"costs": costs(weight=2.0)}),
        (TREES, {"costs": costs(), "normalize": True}),
    ]:
        with pytest.raises(tl.TedlearnError, match="other trees, costs or options"):
            tl.pairwise(X, out=path, **options)
    assert (tmp_path / "d.npy.partial").read_bytes() == left
    found = tl.pairwise(TREES, out=path, costs=costs())
    assert np.array_equal(found, tl.pairwise(TREES, costs=costs()))


def test_a_table_resumes_in_any_order_but_with_no_other_entry(tmp_path, monkeypatch):
    path, table = tmp_path / "d.npy", {("a", "b"): 0.2, ("c", "a"): 0.4}
    interrupt(path, monkeypatch, costs=tl.Costs(substitute=table))
    with pytest.raises(tl.TedlearnError, match="other trees"):
        tl.pairwise(TREES, out=path, costs=tl.Costs(substitute=table | {("a", "b"): 0.3}))
    costs = tl.Costs(substitute=dict(reversed(table.items())))
    found = tl.pairwise(TREES, out=path, costs=costs)
    assert np.array_equal(found, tl.pairwise(TREES, costs=costs))


def test_a_file_is_replaced_only_when_asked_and_once_the_new_one_is_whole(tmp_path, monkeypatch):
    path = tmp_path / "d.npy"
    path.write_text("mine")
    with pytest.raises(tl.TedlearnError, match="already exists"):
        tl.pairwise(TREES, out=path)
    interrupt(path, monkeypatch, overwrite=True)
    assert path.read_text() == "mine"
    assert np.array_equal(tl.pairwise(OTHERS, out=path, overwrite=True), tl.pairwise(OTHERS))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("FixedCosts", {}),
        ("GESL", {"beta": 0.1, "eta": 0.5}),
        ("EditEM", {"paths": "all", "zero_diagonal": False, "max_iter": 1}),
        ("NeighborhoodCosts", {"max_steps": 1}),
        ("KernelDistance", {}),
    ],
)
def test_learners_use_an_executor_and_do_not_store_it(kind, options, pool, tmp_path):
    trees, y = labelled_trees(0, 45)
    learner = clone(getattr(tl, kind)(executor=pool, **options)).fit(trees, y)
    assert learner.executor is pool
    tl.save(learner, tmp_path / "model")
    before = len(pool.sizes)
    found, neighbours = learner.transform(TREES), learner.nearest(TREES, trees, 2)
    assert len(pool.sizes) > before + 4
    for twin in (tl.load(tmp_path / "model"), copy.deepcopy(learner)):
        assert twin.executor is None
        assert np.array_equal(twin.transform(TREES), found)
    assert np.array_equal(twin.nearest(TREES, trees, 2), neighbours)
    assert np.array_equal(twin.pairwise(TREES, trees, out=tmp_path / "d.npy"), found)
    assert clone(tl.NeighborsClassifier(learner)).learner.executor is pool


def test_the_default_classifier_uses_an_executor(pool):
    trees, y = labelled_trees(0, 30)
    model = tl.TreeClassifier(max_steps=0, executor=pool).fit(trees, y)
    local = clone(model).set_params(executor=None).fit(trees, y)
    assert pool.sizes and np.array_equal(model.predict_proba(OTHERS), local.predict_proba(OTHERS))
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(OTHERS), local.predict(OTHERS))
