"""Trees to time: real ones, and shapes that are hard for some algorithm."""

import ast
import functools
import random
import sysconfig
from pathlib import Path

import numpy as np

import tedlearn as tl


@functools.cache
def questions(data):
    return tl.load_dataset(data / "trees/questionbank.tsv")


@functools.cache
def melodies(data):
    return tl.read(data / "melodies/meertens-kern")


@functools.cache
def functions():
    """The functions of Python's standard library, shuffled."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    trees = [tl.as_tree(node) for node in nodes if isinstance(node, ast.FunctionDef)]
    random.Random(0).shuffle(trees)
    return trees


def module(size, seed):
    """A syntax tree of about `size` nodes, made of random functions."""
    chosen, room = [], size - 1
    for tree in random.Random(seed).sample(functions(), len(functions())):
        if tree.size <= room:
            chosen.append(tree)
            room -= tree.size
    return tl.Tree("Module", chosen)


def edited(tree, edits, seed):
    """Delete or rename some random nodes."""
    rng, labels, sizes = random.Random(seed), list(tree.labels), tree.sizes.copy()
    for turn in range(edits):
        node = rng.randrange(1, len(labels))
        if turn % 2:
            labels[node] = "renamed"
        else:
            sizes[:node] -= np.arange(node) + sizes[:node] > node
            sizes = np.delete(sizes, node)
            del labels[node]
    return tl.Tree.from_preorder(labels, sizes)


def variations(trees, count):
    """Simulated distinct trees: real ones with three random edits each."""
    made, seed = {}, 0
    while len(made) < count:
        made[edited(trees[seed % len(trees)], 3, seed)] = None
        seed += 1
    return list(made)


def shape(name, size, seed):
    """A left comb, right comb, zigzag or full binary tree, with random labels."""
    rng = random.Random(seed)

    def node(*children):
        return tl.Tree(rng.choice("abcdefgh"), children)

    if name == "full binary":
        level = [node() for _ in range(size // 2)]
        while len(level) > 1:
            level = [*level[2:], node(*level[:2])]
        return level[0]
    tree = node()
    for turn in range(size // 2 - 1):
        on_left = name == "left comb" or (name == "zigzag" and turn % 2)
        tree = node(tree, node()) if on_left else node(node(), tree)
    return tree


def random_table(trees):
    """Real-valued, asymmetric costs over the trees' labels, with a zero diagonal."""
    labels = sorted({label for tree in trees for label in tree.labels})
    matrix = np.random.default_rng(0).uniform(0.2, 1.5, (len(labels) + 1,) * 2)
    np.fill_diagonal(matrix, 0)
    return labels, matrix
