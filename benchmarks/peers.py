"""The peers from PyPI, each behind its fastest route.

Each function converts the trees to the peer's own form, which is not timed, and returns a
function of two indices that gives one distance.
"""

import re


def x_ted(trees):
    from xted import XTED_CPU  # beneath the wrapper that checks its input in Python

    ready = [(list(tree.labels), tree.parents.tolist()) for tree in trees]
    compute = XTED_CPU.compute_tree_edit_distance_uniform
    return lambda i, j: compute(*ready[i], *ready[j], 1)


def edist(trees):
    from edist.ted import standard_ted

    ready = [(list(tree.labels), _children(tree)) for tree in trees]
    return lambda i, j: standard_ted(*ready[i], *ready[j])


def edist_table(trees, labels, matrix):
    """edist calls a function for each two nodes, so its nodes are their rows of the table."""
    from edist.ted import ted

    row_of = {label: row for row, label in enumerate(labels, 1)}
    ready = [([row_of[label] for label in tree.labels], _children(tree)) for tree in trees]
    cost = matrix.item
    if len(labels) < 1000:  # lists are quicker while they fit in the cache
        rows = matrix.tolist()
        return lambda i, j: ted(*ready[i], *ready[j], lambda x, y: rows[x or 0][y or 0])
    return lambda i, j: ted(*ready[i], *ready[j], lambda x, y: cost(x or 0, y or 0))


def edist_mappings(trees):
    from edist.ted import standard_ted_backtrace

    ready = [(list(tree.labels), _children(tree)) for tree in trees]

    def mapping(i, j):
        found = standard_ted_backtrace(*ready[i], *ready[j])
        return _Lazy(lambda: _unit_cost(found, ready[i][0], ready[j][0]))

    return mapping


def cpp_apted(trees):
    """docling-metrics-table wraps the C++ APTED. It takes only text, so parsing is timed."""
    from docling_metrics_table.docling_metric_table_cpp import TEDSManager

    numbers, manager = {}, TEDSManager()
    ready = [_braces(tree, numbers) for tree in trees]

    def distance(i, j):
        found = manager.evaluate_sample("", ready[i], ready[j])
        return round((1 - found.teds) * max(found.tree_a_size, found.tree_b_size))

    return distance


def apted(trees):
    from apted import APTED
    from apted.helpers import Tree

    numbers = {}
    ready = [Tree.from_text(_braces(tree, numbers)) for tree in trees]
    return lambda i, j: APTED(ready[i], ready[j]).compute_edit_distance()


def zss(trees):
    from zss import Node, simple_distance

    ready = []
    for tree in trees:
        nodes = [Node(label) for label in tree.labels]
        for node, parent in zip(nodes[1:], tree.parents[1:], strict=True):
            nodes[parent].addkid(node)
        ready.append(nodes[0])
    return lambda i, j: simple_distance(ready[i], ready[j], label_dist=lambda x, y: int(x != y))


class _Lazy:
    """A number that is worked out only for the check of agreement, after the timing."""

    def __init__(self, compute):
        self.compute = compute

    def __float__(self):
        return float(self.compute())


def _unit_cost(alignment, xs, ys):
    return sum(min(op._left, op._right) < 0 or xs[op._left] != ys[op._right] for op in alignment)


def _children(tree):
    children = [[] for _ in range(tree.size)]
    for node, parent in enumerate(tree.parents.tolist()[1:], 1):
        children[parent].append(node)
    return children


def _braces(tree, numbers):
    """Brace notation with numbers for labels, which need no escapes."""
    numbered = tree.relabel(lambda label: f"n{numbers.setdefault(label, len(numbers))}")
    text = re.sub(r"(?<=[ ])(n\d+)", r"(\1)", str(numbered))
    return text.translate(str.maketrans("()", "{}", " "))
