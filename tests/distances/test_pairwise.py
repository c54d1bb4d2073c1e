import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from samples import VARIANTS, random_matrix, random_trees

import tedlearn as tl

REAL = tl.Costs.from_matrix("abc", random_matrix(3))
SYMMETRIC = tl.Costs.from_matrix("abc", random_matrix(3) + random_matrix(3).T)


def one_by_one(X, Y, **options):
    pairs = np.argwhere(np.ones((len(X), len(Y))))
    return tl.align_pairs(X, Y, pairs=pairs, **options).costs.reshape(len(X), len(Y))


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("costs", [None, REAL, SYMMETRIC])
@pytest.mark.parametrize("count", [63, 64, 65, 129])
def test_no_entry_depends_on_the_batch_or_threads(variant, costs, count):
    trees = random_trees(count, count, (6, 30))
    options = {"costs": costs, "variant": variant}
    expected = one_by_one(trees, trees, **options)
    assert np.array_equal(tl.pairwise(trees, n_jobs=3, **options), expected)
    assert np.array_equal(tl.pairwise(trees[:40], trees, n_jobs=1, **options), expected[:40])


def test_gains_that_just_fit_a_byte_and_just_do_not():
    trees = random_trees(0, 40, (126, 129), "a")
    assert {127, 128} <= {tree.size for tree in trees}
    assert np.array_equal(tl.pairwise(trees), one_by_one(trees, trees))


def test_a_rare_pair_that_overflows_its_byte_is_redone():
    trees = random_trees(0, 60) + random_trees(1, 3, (150, 250), "a")
    assert np.array_equal(tl.pairwise(trees), one_by_one(trees, trees))
    assert np.array_equal(tl.pairwise(trees, list(trees)), one_by_one(trees, trees))


@pytest.mark.parametrize("costs", [None, REAL])
def test_trees_too_large_to_pack_mix_with_small_ones(costs):
    comb = tl.Tree("a")
    for _ in range(150):
        comb = tl.Tree("b", [tl.Tree("c"), comb, tl.Tree("c")])
    trees = [*random_trees(0, 30), comb, *random_trees(1, 30)]
    expected = one_by_one(trees, trees, costs=costs)
    assert np.array_equal(tl.pairwise(trees, costs=costs), expected)
    assert np.array_equal(tl.pairwise(trees, list(trees), costs=costs), expected)


def test_repeats_are_skipped_but_attributes_tell_trees_apart():
    light, heavy = (tl.Tree("a").with_attributes(mass=[mass]) for mass in (1, 5))
    other, costs = (
        tl.Tree("b").with_attributes(mass=[1]),
        tl.Costs(weights=tl.AttributeWeights("mass")),
    )
    assert tl.pairwise([light, heavy, light], [other] * 2, costs=costs).tolist() == [
        [1, 1],
        [5, 5],
        [1, 1],
    ]


def test_a_corpus_serves_any_costs():
    trees = random_trees(0, 50)
    corpus = tl.Corpus(trees)
    for costs in (None, REAL, None):
        assert np.array_equal(tl.pairwise(corpus, costs=costs), tl.pairwise(trees, costs=costs))


def test_one_query_at_a_time_gives_the_same_rows():
    corpus = tl.Corpus(random_trees(0, 1300, (8, 20)))
    rows = [tl.pairwise([query], corpus)[0] for query in corpus.trees[:9]]
    assert np.array_equal(rows, tl.pairwise(corpus.trees[:9], corpus))


def test_empty_lists():
    assert tl.pairwise([]).shape == (0, 0)
    assert tl.pairwise(["(a)"], []).shape == (1, 0)
    assert len(tl.align_pairs([], [])) == 0


def test_normalising_and_cutoff():
    a, b, costs = "(a b c)", "(x)", tl.Costs(substitute=5, insert=2)
    assert tl.distance(a, b, costs=costs, normalize=True) == 1
    assert tl.distance(a, b, costs=costs, normalize="max") == 5 / 3
    assert tl.distance(a, b, costs=tl.Costs(insert=0, delete=0), normalize=True) == 0
    assert tl.distance(a, b, cutoff=3) == 3
    assert tl.distance(a, b, cutoff=2.9) == np.inf
    assert tl.pairwise([a, b], normalize=True, cutoff=0.5).tolist() == [[0, np.inf], [np.inf, 0]]


def test_a_callable_runs_once_for_each_pair_of_labels():
    calls = Counter()
    tl.pairwise(
        random_trees(0, 60), costs=tl.Costs(substitute=lambda *pair: calls.update([pair]) or 1)
    )
    assert len(calls) == 9
    assert set(calls.values()) == {1}


def test_a_large_alphabet_needs_no_dense_table():
    trees = [tl.Tree("r", [tl.Tree(f"{i}.{j}") for j in range(50)]) for i in range(2000)]
    listed = tl.Costs(substitute={(f"0.{j}", f"1.{j}"): 0.5 for j in range(50)})
    assert tl.pairwise(trees[:1], trees, costs=listed)[0, :3].tolist() == [0, 25, 50]
    called = tl.Costs(substitute=lambda x, y: 0.25 * (x != y))
    assert set(tl.align_pairs(trees[:400], trees[400:800], costs=called).costs) == {12.5}


def test_deep_trees():
    chain = tl.Tree.from_preorder(["a"] * 50_000, range(50_000, 0, -1))
    assert tl.align(chain, "(a (a b))").script.apply(chain) == tl.Tree.parse("(a (a b))")
    assert tl.distance("(a (a a))", chain, variant="selkow") == 49_997


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"variant": "zss"}, "variant"),
        ({"paths": "most"}, "paths"),
        ({"normalize": "sum"}, "normalize"),
        ({"cutoff": -1}, "cutoff"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"costs": {"a": 1}}, "Costs"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(tl.TedlearnError, match=cause):
        tl.pairwise(["(a)"], **options)


def test_a_dict_is_no_tree():
    with pytest.raises(tl.TedlearnError, match="dict"):
        tl.distance({"a": []}, "(a)")


def test_a_generic_cpu_gives_the_same_bits(tmp_path):
    program = """if True:
        import hashlib, tedlearn as tl, samples
        trees = samples.random_trees(0, 70)
        costs = tl.Costs.from_matrix("abc", samples.random_matrix(0))
        found = tl.align_pairs(trees[:35], trees[35:], costs=costs)
        results = tl.pairwise(trees), tl.pairwise(trees, costs=costs), found.partners
        print(hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest())"""
    native = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    generic = native | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, env=generic) == subprocess.check_output(
        command, env=native
    )
