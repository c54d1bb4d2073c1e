import ast
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import lxml.etree
import numpy as np
import pandas as pd
import pytest

from tedlearn import TedlearnError, Tree, as_tree
from tedlearn.trees.convert import as_trees

TREE = Tree.parse("(a (b c) d)")


def test_nltk():
    nltk = pytest.importorskip("nltk")
    assert as_tree(nltk.Tree.fromstring("(a (b c) d)")) == TREE
    assert as_tree(nltk.ParentedTree.fromstring("( (a (b c) d))")) == TREE
    with pytest.raises(TedlearnError, match="single tree"):
        as_trees(nltk.Tree.fromstring("(a (b c) (d e))"))


def test_networkx():
    nx = pytest.importorskip("networkx")
    assert as_tree(nx.DiGraph(["bc", "ab", "ad"])) == TREE
    graph = nx.DiGraph([(0, 1)])
    graph.nodes[0]["label"] = "root"
    assert str(as_tree(graph)) == "(root 1)"
    with pytest.raises(TedlearnError, match="bfs_tree"):
        as_tree(nx.Graph(["ab"]))
    with pytest.raises(TedlearnError, match="cycle"):
        as_tree(nx.DiGraph(["ab", "ba"]))


def test_spacy():
    spacy = pytest.importorskip("spacy")
    words, heads, deps = ["I", "run", "Go"], [1, 1, 2], ["nsubj", "ROOT", "ROOT"]
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), words=words, heads=heads, deps=deps)
    assert list(map(str, as_trees(doc.sents))) == ["(run I)", "(Go)"]
    assert str(as_tree(doc[1], label=lambda token: token.dep_)) == "(ROOT nsubj)"
    assert as_tree(doc) == Tree.parse("((run I) (Go))")


@pytest.mark.parametrize("name", ["label", "name"])
def test_nodes_like_those_of_zss_and_apted(name):
    def node(label, *children):
        return SimpleNamespace(**{name: label}, children=children)

    assert as_tree(node("a", node("b", node("c")), node("d"))) == TREE


@pytest.mark.parametrize("library", [ElementTree, lxml.etree])
def test_elements(library):
    root = library.fromstring('<a xmlns="urn:x" z="1" y="2">he<!-- -->llo <b/> you</a>')
    assert str(as_tree(root)) == "(a (@y 2) (@z 1) hello b you)"
    assert as_tree(library.ElementTree(root)) == as_tree(root)


def test_ast():
    assert str(as_tree(ast.parse("x = 'x'"))) == "(Module (Assign (Name x) (Constant 'x')))"
    for one, other in [("if a:\n b\n c", "if a: b\nelse: c"), ("x[1:]", "x[:1]")]:
        assert as_tree(ast.parse(one)) != as_tree(ast.parse(other))


def test_arrays():
    assert as_tree((list("cbad"), np.array([1, 2, -1, 2]))) == TREE
    assert as_tree((list("abcd"), [[1, 3], [2], [], []])) == TREE


def test_a_node_used_twice_is_two_nodes_and_a_cycle_is_an_error():
    graph = {"a": ["b", "b"], "b": ["c"]}
    assert str(as_tree("a", children=graph.get)) == "(a (b c) (b c))"
    with pytest.raises(TedlearnError, match="cycle through 'a'"):
        as_tree("a", children=(graph | {"c": ["a"]}).get)


def test_deep_objects_and_exploding_ones():
    assert as_tree(1, children=lambda n: [n + 1] * (n < 100_000)).size == 100_000
    with pytest.raises(TedlearnError, match="up to 10,000,000 nodes"):
        as_tree(1, children=lambda n: [n + 1] * 2 * (n < 60))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": ["b"]}, "dict is not a tree.*children="),
        (float("nan"), "missing"),
        ("trees.txt", "starts with a bracket"),
        (Path("trees.txt"), "tedlearn.read"),
        (7, "int is not a tree"),
        ((["a", "b"], [-1, -1]), "2 roots"),
        ((["a", "b", "c"], [-1, 2, 1]), "cycle"),
        ((["a", "b"], [-1, 5]), "parent 5"),
        ((["a", "b"], [-1, 0.5]), "whole numbers"),
        ((["a"], [-1, 0]), "1 labels for 2 nodes"),
    ],
)
def test_what_is_not_a_tree_is_named(value, message):
    with pytest.raises(TedlearnError, match=f"item 1 of the trees: .*{message}"):
        as_trees([TREE, value])


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series, pd.DataFrame])
def test_collections(kind):
    assert as_trees(kind([TREE, "{a{b{c}}{d}}"])) == [TREE, TREE]


@pytest.mark.parametrize("value", [TREE, "(a b)", {"x": TREE}, {TREE}, None, np.zeros((2, 2))])
def test_what_is_not_a_collection_is_refused(value):
    with pytest.raises(TedlearnError, match=r"collection of trees|no order|one column"):
        as_trees(value)


def test_no_library_is_imported_to_recognise_its_trees():
    code = (
        "import ast, sys, tedlearn; tedlearn.as_tree(ast.parse('x'));"
        "assert not {'nltk', 'spacy', 'lxml', 'networkx', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
