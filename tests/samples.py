"""Seeded trees and costs for the tests."""

import random

import numpy as np
import oracles

import tedlearn as tl

VARIANTS = ["tai", "selkow"]


def as_tree(nested):
    return tl.Tree.parse(oracles.text(nested))


def random_trees(seed, count, sizes=(1, 20), alphabet="abc"):
    rng = random.Random(seed)
    return [as_tree(oracles.random_tree(rng, rng.randint(*sizes), alphabet)) for _ in range(count)]


def lookup(matrix, alphabet="abc"):
    """A matrix's costs as a plain function, for the oracles."""
    symbols = [None, *alphabet]
    return lambda x, y: matrix[symbols.index(x)][symbols.index(y)]


def random_matrix(seed, alphabet="abc"):
    """Asymmetric, not metric, not zero on the diagonal, and spread over magnitudes."""
    rng = np.random.default_rng(seed)
    shape = (len(alphabet) + 1,) * 2
    return rng.random(shape) * rng.choice([0, 0.01, 1, 1, 1, 7], shape)


def random_bits(seed, alphabet="abc"):
    """A matrix of -log2 of probabilities that sum to 1."""
    odds = np.random.default_rng(seed).random((len(alphabet) + 1,) * 2) + 0.05
    return -np.log2(odds / (odds.sum() - odds[0, 0])).clip(max=0)


def labelled_trees(seed, count, classes=3):
    """A simulated task: one leaf gives the class away, among noise that unit costs heed."""
    rng = random.Random(seed)
    trees, y = [], []
    for index in range(count):
        noise = [as_tree(oracles.random_tree(rng, rng.randint(1, 6), "abcdef")) for _ in range(2)]
        y.append(f"class{index % classes}")
        trees.append(tl.Tree("root", [noise[0], tl.Tree(f"cue{index % classes}"), noise[1]]))
    return trees, np.array(y)
