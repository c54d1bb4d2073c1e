"""Slow, obvious definitions of the subset tree kernel and of EM. Trees are as in `oracles`."""

import itertools
import math
from collections import Counter

import oracles


def nodes(tree):
    return [tree, *(node for child in tree[1] for node in nodes(child))]


def rooted_fragments(node):
    """Every fragment with this root, as its text and its number of productions."""
    label, children = node
    choices = [[(child[0], 0), *rooted_fragments(child)] for child in children]
    return [
        (f"({label} {' '.join(text for text, _ in chosen)})", 1 + sum(size for _, size in chosen))
        for chosen in itertools.product(*choices)
        if children
    ]


def fragment_kernel(a, b, decay, match_leaves):
    """The product of two trees' vectors of fragment counts."""

    def counts(tree):
        leaves = [(label, 1) for label, children in nodes(tree) if match_leaves and not children]
        return Counter(leaves + [each for node in nodes(tree) for each in rooted_fragments(node)])

    others = counts(b)
    return sum(n * others[each] * decay ** each[1] for each, n in counts(a).items())


def starting_table(alphabet, odds):
    """C_u(d), as each operation's probability."""
    symbols = [None, *alphabet]
    table = {(x, y): odds if x == y else 1 for x in symbols for y in symbols if x or y}
    return {operation: weight / sum(table.values()) for operation, weight in table.items()}


def em_round(pairs, table, variant):
    """One round of Emms' brute-force all-paths EM."""
    counts = Counter()
    for a, b in pairs:
        counts.update(oracles.all_paths(a, b, lambda *op: -math.log2(table[op]), variant)[1])
    return {operation: count / counts.total() for operation, count in counts.items()}
