import random

import pytest
from awkward import awkward_tree, damaged

from tedlearn import TedlearnError, Tree
from tedlearn.trees import notation


@pytest.mark.parametrize(
    ("text", "labels", "sizes"),
    [
        ("(a b (c d))", "abcd", [4, 1, 2, 1]),
        (" ( a\n(b)\t( c d ) )\n", "abcd", [4, 1, 2, 1]),
        ("{a{b}{c{d}}}", "abcd", [4, 1, 2, 1]),
        ("{a\n {b c}\n {}\n}", ["a", "b c", ""], [3, 1, 1]),
        ("a", "a", [1]),
        ("( (S x) )", "Sx", [2, 1]),
        ("( (S x) (. .) )", ["", *"Sx.."], [5, 2, 1, 2, 1]),
        (r"(P \( \))", "P()", [3, 1, 1]),
        ("(-LRB- -LRB-)", ["-LRB-"] * 2, [2, 1]),
        ("(P { })", "P{}", [3, 1, 1]),
        (r"{\{{(}{\\}}", "{(\\", [3, 1, 1]),
        (r"(CD 1\/2 \* a\ b)", ["CD", r"1\/2", r"\*", "a b"], [4, 1, 1, 1]),
    ],
)
def test_parse(text, labels, sizes):
    assert notation.parse(text) == (list(labels), sizes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "empty"),
        ("(a (b c)", "column 1: unbalanced brackets.*lacks 1"),
        ("(a\n b))", "line 2, column 4: unbalanced brackets"),
        ("{a{b}", "unbalanced"),
        ("{a}}", "column 4: unbalanced"),
        ("{a{b}c}", "'c' follows a child"),
        ("(a) (b)", "found 2"),
        ("x (a)", "'x' is outside"),
        ("(S (P () (P )))", "column 7: empty brackets"),
        ("(a,b);", "Newick"),
        (r"(SYM \)", "write a backslash as"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(TedlearnError, match=message):
        notation.parse(text)


def test_any_label_survives():
    rng = random.Random(0)
    for _ in range(1000):
        tree = awkward_tree(rng)
        assert Tree.parse(str(tree)) == tree
        assert Tree.parse(notation.to_braces(tree.labels, tree.sizes.tolist())) == tree


def test_damaged_text_gives_a_valid_tree_or_an_error_that_is_true():
    rng = random.Random(1)
    for _ in range(5000):
        try:
            labels, sizes = notation.parse(damaged(rng, rng.choice(["( (a b (c)))", "{a{b}{c}}"])))
        except TedlearnError as error:
            assert "lacks 0" not in str(error)
        else:
            assert Tree.from_preorder(labels, sizes).size == len(labels)


def test_long_text_is_split_between_labels():
    words = [f"w{number}" for number in range(50_000)]
    assert notation.parse(f"({' '.join(words)})")[0] == words
