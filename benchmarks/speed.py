"""tedlearn beside its peers, on one thread, with every result checked for agreement.

python benchmarks/speed.py DATA [batch] [single] [shapes] [--chart FILE]
"""

import argparse
from pathlib import Path

import numpy as np
import peers
import workloads
from timing import Pairs, race

import tedlearn as tl

COMPILED = {"x-ted": peers.x_ted, "edist": peers.edist, "C++ APTED": peers.cpp_apted}
EVERY = COMPILED | {"apted": peers.apted, "zss": peers.zss}


def on(trees, makers):
    return {name: make(trees) for name, make in makers.items()}


def unit_matrix(name, X, Y, makers):
    return race(name, lambda: tl.pairwise(X, Y, n_jobs=1), Pairs.between(X, Y), on(X + Y, makers))


def table_matrix(name, X, Y):
    table = workloads.random_table(X + Y)
    costs, peer = tl.Costs.from_matrix(*table), {"edist": peers.edist_table(X + Y, *table)}
    return race(name, lambda: tl.pairwise(X, Y, costs=costs, n_jobs=1), Pairs.between(X, Y), peer)


def batch(data):
    questions, melodies = workloads.questions(data).trees, workloads.melodies(data)
    halves = {
        "questions": (questions[:1380], questions[1380:]),
        "melodies": (melodies[::2], melodies[1::2]),
    }
    for name, (X, Y) in halves.items():
        yield unit_matrix(f"`pairwise`, {name}, unit costs", X, Y, EVERY)
    for name, (X, Y) in halves.items():
        yield table_matrix(f"`pairwise`, {name}, real-valued table", X, Y)
    functions = workloads.functions()
    yield unit_matrix(
        "`pairwise`, Python functions", functions[:500], functions[500:1000], COMPILED
    )

    given = np.random.default_rng(0).integers(len(questions), size=(50_000, 2))
    yield race(
        "`align_pairs`, questions",
        lambda: tl.align_pairs(questions, pairs=given, n_jobs=1).costs,
        Pairs(questions, given),
        {"edist": peers.edist_mappings(questions)},
    )
    queries, known = questions[::60], questions[1::2]
    corpus = tl.Corpus(known)
    yield race(
        "one query against a `Corpus`",
        lambda: [tl.pairwise([query], corpus, n_jobs=1) for query in queries],
        Pairs.between(queries, known),
        on(queries + known, COMPILED),
    )


def one_pair(name, a, b, makers):
    return race(name, lambda: tl.distance(a, b), Pairs([a, b], [(0, 1)]), on([a, b], makers))


def single(data):
    questions = workloads.questions(data).trees
    couples = list(zip(questions[:1380], questions[1380:], strict=False))
    pairs = Pairs(questions, np.arange(1380)[:, None] + np.array([0, 1380]))
    yield race(
        "`distance`, two questions",
        lambda: [tl.distance(a, b) for a, b in couples],
        pairs,
        on(questions, EVERY),
    )
    yield race(
        "`align`, two questions",
        lambda: [tl.align(a, b).cost for a, b in couples],
        pairs,
        {"edist": peers.edist_mappings(questions)},
    )
    for size in (1000, 5000):
        a, b = workloads.module(size, 1), workloads.module(size, 2)
        yield one_pair(f"dissimilar syntax trees, {size:,} nodes", a, b, COMPILED)
        table = workloads.random_table([a, b])
        costs = tl.Costs.from_matrix(*table)
        yield race(
            f"dissimilar syntax trees, {size:,} nodes, table",
            lambda a=a, b=b, costs=costs: tl.distance(a, b, costs=costs),
            Pairs([a, b], [(0, 1)]),
            {"edist": peers.edist_table([a, b], *table)},
        )
    yield one_pair(
        "syntax trees ten edits apart, 5,000 nodes", a, workloads.edited(a, 10, 0), COMPILED
    )


def shapes(data):
    for name in ("left comb", "right comb", "zigzag", "full binary"):
        # x-ted and edist are quartic on these two: seconds at 500 nodes, and hours at 2,000.
        makers = {"C++ APTED": peers.cpp_apted} if name in ("left comb", "zigzag") else COMPILED
        for size in (500, 2000):
            a, b = (workloads.shape(name, size, seed) for seed in (1, 2))
            yield one_pair(f"{name}, {size:,} nodes", a, b, makers)


def draw(rows, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 0.9 + 0.27 * len(rows)), layout="constrained")
    bars = axes.barh([row.workload.replace("`", "") for row in rows], [row.ratio for row in rows])
    axes.bar_label(bars, [f"{row.ratio:.{int(row.ratio < 20)}f}x" for row in rows], padding=3)
    axes.set(xscale="log", xlim=(1, 2 * max(row.ratio for row in rows)), ymargin=0.01)
    axes.set_xlabel("times as fast as the fastest peer, on one thread")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main():
    groups = {"batch": batch, "single": single, "shapes": shapes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds trees/ and melodies/")
    parser.add_argument("groups", nargs="*", default=list(groups))
    parser.add_argument("--chart", type=Path)
    arguments, rows = parser.parse_args(), []
    print("| workload | tedlearn | fastest peer | ratio | other peers |\n|---|--:|--:|--:|---|")
    for group in arguments.groups:
        for row in groups[group](arguments.data):
            print(row, flush=True)
            rows.append(row)
    if arguments.chart:
        draw(rows, arguments.chart)


if __name__ == "__main__":
    main()
