"""Slow, obvious definitions to test against. They share no code with tedlearn.

A tree here is ``(label, children)``, and a cost is a function of two nodes' preorder indices,
with None for the empty symbol.
"""

import functools
import itertools
import math
from collections import Counter


def random_tree(rng, size, alphabet="abc"):
    """A random tree, anywhere from a chain to a star."""
    depth_bias = rng.random()
    nodes = [(rng.choice(alphabet), [])]
    for _ in range(size - 1):
        parent = nodes[-1] if rng.random() < depth_bias else rng.choice(nodes)
        nodes.append((rng.choice(alphabet), []))
        parent[1].insert(rng.randint(0, len(parent[1])), nodes[-1])
    return nodes[0]


def text(tree):
    return f"({' '.join([tree[0], *map(text, tree[1])])})"


def numbered(tree, numbers=None):
    """The tree with preorder indices for labels."""
    numbers = numbers or itertools.count()
    return next(numbers), tuple(numbered(child, numbers) for child in tree[1])


def preorder(tree):
    return [tree[0], *(label for child in tree[1] for label in preorder(child))]


def ancestors(tree, above=()):
    """For each node in preorder, its ancestors from the root down. The tree is numbered."""
    return [above, *(line for child in tree[1] for line in ancestors(child, (*above, tree[0])))]


def mappings(a, b, variant):
    """Every one-to-one mapping that keeps order and ancestry, and for Selkow parents too."""
    up_a, up_b = ancestors(numbered(a)), ancestors(numbered(b))
    for count in range(min(len(up_a), len(up_b)) + 1):
        for left in itertools.combinations(range(len(up_a)), count):
            for right in itertools.combinations(range(len(up_b)), count):
                pairs = list(zip(left, right, strict=True))
                if is_mapping(pairs, up_a, up_b, variant):
                    yield pairs


def is_mapping(pairs, up_a, up_b, variant):
    keeps_shape = all(
        i < k and j < m and (i in up_a[k]) == (j in up_b[m])
        for (i, j), (k, m) in itertools.combinations(pairs, 2)
    )
    parents = ((*up_a[i][-1:], *up_b[j][-1:]) for i, j in pairs)
    return keeps_shape and (variant == "tai" or all(not up or up in pairs for up in parents))


def mapping_cost(pairs, n, m, cost):
    deleted = set(range(n)) - {i for i, _ in pairs}
    inserted = set(range(m)) - {j for _, j in pairs}
    steps = [*pairs, *((i, None) for i in deleted), *((None, j) for j in inserted)]
    return sum(cost(i, j) for i, j in steps)


def by_labels(a, b, label_cost):
    """A cost on labels as a cost on nodes."""
    xs, ys = dict(enumerate(preorder(a))), dict(enumerate(preorder(b)))
    return lambda i, j: label_cost(xs.get(i), ys.get(j))


def brute_force_distance(a, b, cost, variant):
    n, m = len(preorder(a)), len(preorder(b))
    return min(mapping_cost(pairs, n, m, cost) for pairs in mappings(a, b, variant))


def _removals(forest, variant):
    """The nodes that go with a forest's rightmost root, and the forest that is left."""
    root, children = forest[-1]
    return (
        ([root], forest[:-1] + children)
        if variant == "tai"
        else (preorder(forest[-1]), forest[:-1])
    )


def recursive_distance(a, b, cost, variant):
    """The textbook recursion on forests, for trees too large to enumerate."""

    @functools.cache
    def best(f, g):
        options = [] if f or g else [0]
        if f:
            gone, left = _removals(f, variant)
            options.append(sum(cost(i, None) for i in gone) + best(left, g))
        if g:
            gone, left = _removals(g, variant)
            options.append(sum(cost(None, j) for j in gone) + best(f, left))
        if f and g:
            (i, below_i), (j, below_j) = f[-1], g[-1]
            options.append(cost(i, j) + best(below_i, below_j) + best(f[:-1], g[:-1]))
        return min(options)

    return best((numbered(a),), (numbered(b),))


def scripts(f, g, variant):
    """Every script between two forests of numbered trees, as a list of node operations."""
    if not f and not g:
        yield []
    if f:
        gone, left = _removals(f, variant)
        yield from (rest + [(i, None) for i in gone] for rest in scripts(left, g, variant))
    if g:
        gone, left = _removals(g, variant)
        yield from (rest + [(None, j) for j in gone] for rest in scripts(f, left, variant))
    if f and g:
        for rest in scripts(f[:-1], g[:-1], variant):
            for below in scripts(f[-1][1], g[-1][1], variant):
                yield [*rest, *below, (f[-1][0], g[-1][0])]


def all_paths(a, b, label_cost, variant):
    """The all-paths distance and the expected counts, by listing every script."""
    operation = by_labels(a, b, lambda x, y: (x, y))
    total, counts = 0, Counter()
    for script in scripts((numbered(a),), (numbered(b),), variant):
        operations = [operation(i, j) for i, j in script]
        probability = 2 ** -sum(label_cost(*each) for each in operations)
        total += probability
        for each in operations:
            counts[each] += probability
    return -math.log2(total), {each: mass / total for each, mass in counts.items()}


def string_model(xs, ys, label_cost):
    """Ristad and Yianilos' (1998) forward and backward passes, in logarithms."""

    def forward(xs, ys):
        table = {(0, 0): 0.0}
        for i, j in itertools.product(range(len(xs) + 1), range(len(ys) + 1)):
            terms = [table[p] - label_cost(*op) for p, op in _arcs(xs, ys, i, j)]
            if terms:
                top = max(terms)
                table[i, j] = top + math.log2(sum(2 ** (term - top) for term in terms))
        return table

    alpha, beta, n, m = forward(xs, ys), forward(xs[::-1], ys[::-1]), len(xs), len(ys)
    counts = Counter()
    for i, j in alpha:
        for p, op in _arcs(xs, ys, i, j):
            counts[op] += 2 ** (alpha[p] - label_cost(*op) + beta[n - i, m - j] - alpha[n, m])
    return -alpha[n, m], dict(counts)


def _arcs(xs, ys, i, j):
    if i:
        yield (i - 1, j), (xs[i - 1], None)
    if j:
        yield (i, j - 1), (None, ys[j - 1])
    if i and j:
        yield (i - 1, j - 1), (xs[i - 1], ys[j - 1])
