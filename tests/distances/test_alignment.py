import pytest
from samples import VARIANTS, random_matrix, random_trees

import tedlearn as tl


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_batch_gives_each_pairs_own_script_and_counts(variant):
    X, Y = random_trees(0, 80), random_trees(1, 80, alphabet="bcd")
    batch = tl.align_pairs(X, Y, variant=variant, n_jobs=2)
    counts = batch.counts()
    for a, b, found, row in zip(X, Y, batch, counts.matrix.toarray(), strict=True):
        alone = tl.align(a, b, variant=variant)
        assert found.script == alone.script
        assert {op: n for op, n in zip(counts.operations, row, strict=True) if n} == alone.counts


def test_repricing_is_the_weighted_counts_times_the_costs():
    start = tl.Costs(weights=lambda tree: 1 + tree.depths, relabelings=[{}, {"a": "b", "b": "a"}])
    other = tl.Costs.from_matrix(
        "abc", random_matrix(0), weights=start.weights, relabelings=start.relabelings
    )
    batch = tl.align_pairs(random_trees(0, 30), random_trees(1, 30), costs=start)
    counts = batch.counts(weighted=True)
    assert batch.reprice(start) == pytest.approx(batch.costs)
    assert batch.reprice(other) == pytest.approx(counts.matrix @ other.of(counts.operations))


def test_ties_match_as_early_as_possible():
    assert tl.align("(r a a a)", "(r a)").pairs == [(0, 0), (1, 1)]
    assert tl.align("(r a b)", "(r b a)").pairs == [(0, 0), (1, 1), (2, 2)]
    assert tl.align("(r a b)", "(r b a)", costs=tl.Costs(substitute=9)).pairs == [(0, 0), (2, 1)]


def test_moving_a_leaf_out_of_its_parent_costs_two():
    assert tl.distance("(a (b x y))", "(a x (b y))") == 2


def test_deleting_two_sibling_leaves_lists_two_deletions():
    script = tl.align("(a b c d)", "(a d)").script
    assert [(edit.kind, edit.old) for edit in script] == [("delete", "b"), ("delete", "c")]


def test_different_targets_never_share_a_script():
    targets = set(random_trees(0, 400, (2, 6), "a"))
    assert len({tl.align("(a a)", target).script for target in targets}) == len(targets)


def test_a_script_refuses_another_tree():
    with pytest.raises(tl.TedlearnError, match="another tree"):
        tl.align("(a b)", "(a c)").script.apply("(a x)")


@pytest.mark.parametrize("pairs", [[(0, 2)], [(-1, 0)], [0, 1], [(0.5, 1)], None])
def test_bad_pairs_are_refused(pairs):
    with pytest.raises(tl.TedlearnError, match="pairs"):
        tl.align_pairs(["(a)", "(b)"], pairs=pairs)


@pytest.mark.parametrize("normalize", [False, True])
def test_all_pairs_find_the_relabelings_that_a_few_at_a_time_do(normalize):
    trees, pairs = random_trees(3, 80, (3, 9)), [(i, j) for i in range(80) for j in range(80)]
    costs = tl.Costs(delete={"a": 0.5}, relabelings=[{}, {"a": "b", "b": "a"}, lambda _: "c"])

    def winners(some):
        return tl.align_pairs(trees, pairs=some, costs=costs, normalize=normalize).relabelings

    assert winners(pairs).tolist() == [*winners(pairs[:3200]), *winners(pairs[3200:])]
    assert set(winners(pairs)) == {0, 1, 2}
