import copy
import pickle

import numpy as np
import pytest

from tedlearn import TedlearnError, Tree
from tedlearn.trees.building import sorted_tree

DEEP = 100_000


def test_structure():
    tree = Tree("a", [Tree("b", [Tree("c"), Tree("d")]), Tree("e")])
    assert (tree.size, tree.label, tree.labels) == (5, "a", tuple("abcde"))
    assert tree.sizes.tolist() == [5, 3, 1, 1, 1]
    assert tree.parents.tolist() == [-1, 0, 1, 1, 0]
    assert tree.depths.tolist() == [0, 1, 2, 2, 1]
    assert tree.children == (Tree.parse("(b c d)"), Tree("e"))
    assert tree.relabel({"c": "x"}) == Tree.parse("(a (b x d) e)")


def test_equality_covers_labels_and_shape_but_not_attributes():
    tree = Tree.parse("(a b c)")
    timed = tree.with_attributes(duration=[3, 1, 2])
    assert len({tree, timed, Tree.parse("(a (b c))"), Tree.parse("(a c b)")}) == 3
    assert tree.flat != timed.flat
    assert timed.children[1].attributes["duration"].tolist() == [2]
    np.testing.assert_equal(Tree("r", [timed]).attributes["duration"], [np.nan, 3, 1, 2])


def test_a_tree_is_immutable_and_one_object_to_numpy():
    tree = Tree.parse("(a b c)")
    with pytest.raises(AttributeError):
        tree.label = "x"
    with pytest.raises(ValueError, match="read-only"):
        tree.sizes[0] = 1
    assert np.array([tree, tree]).shape == (2,)


def test_deep_chains_need_no_recursion():
    built = Tree("a")
    for _ in range(DEEP - 1):
        built = Tree("a", [built])
    parsed = Tree.parse("(a " * DEEP + ")" * DEEP)
    assert built == parsed == Tree.parse("{a" * DEEP + "}" * DEEP)
    assert hash(built) == hash(parsed)
    assert parsed != Tree.parse("(a " * (DEEP - 1) + "b" + ")" * (DEEP - 1))
    assert pickle.loads(pickle.dumps(built)) == copy.deepcopy(built) == parsed
    assert Tree.parse(str(built)) == parsed
    assert built.depths[-1] == DEEP - 1


@pytest.mark.parametrize("sizes", [[], [2, 1, 1], [3, 1, 2], [3, 0, 1], [1, 1, 1], [3, 1]])
def test_sizes_must_describe_one_tree(sizes):
    with pytest.raises(TedlearnError, match="one tree"):
        Tree.from_preorder("abc", sizes)


def test_wrong_types_are_named():
    with pytest.raises(TedlearnError, match="string, not int"):
        Tree(1)
    with pytest.raises(TedlearnError, match="Tree, not str"):
        Tree("a", ["b"])


def test_doubling_stops_at_the_limit():
    tree = Tree("a")
    with pytest.raises(TedlearnError, match="up to 10,000,000 nodes"):
        for _ in range(60):
            tree = Tree("a", [tree, tree])


def test_sorting_breaks_every_tie_and_moves_attributes():
    one, other = "(x (y a) b)", "(x a (y b))"
    assert sorted_tree(Tree.parse(f"(r {one} {other})")) == sorted_tree(
        Tree.parse(f"(r {other} (x b (y a)))")
    )
    moved = sorted_tree(Tree.parse("(r b a)").with_attributes(length=[0, 2, 1]))
    assert (str(moved), moved.attributes["length"].tolist()) == ("(r a b)", [0, 1, 2])


def test_a_lone_child_must_be_in_a_list():
    with pytest.raises(TedlearnError, match="list of trees, not a Tree"):
        Tree("a", Tree("b"))
