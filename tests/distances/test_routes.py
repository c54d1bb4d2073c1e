import os
import random
import signal
import threading

import numpy as np
import pytest
from samples import random_matrix, random_trees

import tedlearn as tl
from tedlearn.distances import routes, similar_pairs
from tedlearn.distances.comparison import Comparison, Measure

ASYMMETRIC = tl.Costs.from_matrix("abc", (random_matrix(0) + 0.5) * (1 - np.eye(4)))


def edited(tree, edits, rng):
    """Delete and rename some nodes, never the root."""
    labels, sizes = list(tree.labels), tree.sizes.tolist()
    for _ in range(edits):
        node = rng.randrange(1, len(labels))
        if rng.random() < 0.3:
            labels[node] = rng.choice("abc")
            continue
        sizes = [size - (other < node < other + size) for other, size in enumerate(sizes)]
        del labels[node], sizes[node]
    return tl.Tree.from_preorder(labels, sizes)


def by_band(a, b, costs, cutoff=np.inf, normalize=False):
    job = Comparison(
        tl.Corpus([a]), tl.Corpus([b]), Measure.of(costs, "tai", normalize=normalize)
    ).job
    stop = np.zeros(1, bool)
    return similar_pairs.solve_similar_pair(job, 0, 0, stop, trace=True, cutoff=cutoff, budget=1e9)


@pytest.mark.parametrize("costs", [None, ASYMMETRIC])
def test_a_band_that_starts_too_narrow_finds_the_same_script(costs, monkeypatch):
    monkeypatch.setattr(similar_pairs, "FIRST_REACH", 0)
    monkeypatch.setattr(similar_pairs, "_GROWTH", 2)
    monkeypatch.setattr(similar_pairs, "_SMALL_SIZES", 1)
    rng = random.Random(0)
    for tree in random_trees(0, 250, (14, 60)):
        a, b = (edited(tree, rng.randint(0, 10), rng) for _ in range(2))
        plain = tl.align_pairs([a], [b], costs=costs)
        distance, partners = by_band(a, b, costs)
        assert (distance, partners.tolist()) == (plain.costs[0], plain.partners.tolist())


@pytest.mark.parametrize("normalize", [False, True, "max"])
def test_a_cutoff_at_the_distance_keeps_it_and_one_just_below_does_not(normalize):
    rng = random.Random(1)
    for tree in random_trees(1, 40, (20, 50)):
        a, b = edited(tree, 6, rng), edited(tree, 3, rng)
        exact = tl.distance(a, b, costs=ASYMMETRIC, normalize=normalize)
        assert by_band(a, b, ASYMMETRIC, exact, normalize)[0] == exact
        assert by_band(a, b, ASYMMETRIC, exact * 0.99, normalize)[0] == np.inf


def test_one_batch_may_take_every_route(monkeypatch):
    zigzag = tl.Tree("a")
    for turn in range(120):
        zigzag = tl.Tree("abc"[turn % 3], [tl.Tree("c"), zigzag][:: (-1) ** turn])
    bushy, rng = tl.Tree("a", random_trees(2, 200, (5, 12))), random.Random(2)
    X = [zigzag, "(a b)", bushy, bushy]
    Y = [zigzag.relabel({"a": "b", "c": "a"}), "(c)", edited(bushy, 5, rng), zigzag]
    routed = tl.align_pairs(X, Y, costs=ASYMMETRIC)
    monkeypatch.setattr(routes, "_LARGE_CELLS", np.inf)
    plain = tl.align_pairs(X, Y, costs=ASYMMETRIC)
    assert np.array_equal(routed.costs, plain.costs)
    assert np.array_equal(routed.partners, plain.partners)


def test_huge_similar_trees():
    parts = random_trees(3, 10_000, (5, 15))
    changed = [tl.Tree("new", [part]) if k % 1000 == 7 else part for k, part in enumerate(parts)]
    a, b = tl.Tree("r", parts), tl.Tree("r", changed)
    assert tl.distance(a, b) == 10
    assert [edit.new for edit in tl.align(a, b).script] == ["new"] * 10


def test_an_alignment_past_the_memory_limit_is_refused():
    a, b = (
        tl.Tree(label, [tl.Tree(label)] * size) for label, size in [("a", 60_000), ("b", 30_000)]
    )
    with pytest.raises(tl.TedlearnError, match="limit is 8 GiB"):
        tl.align(a, b)


def test_ctrl_c_stops_one_huge_pair():
    """Uninterrupted, this pair takes minutes."""
    a, b = (
        tl.Tree(label, [tl.Tree(label)] * size) for label, size in [("a", 600_000), ("b", 300_000)]
    )
    threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        tl.distance(a, b)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("tedlearn")]
