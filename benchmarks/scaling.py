"""tedlearn against itself: threads, other costs, search, growth with size, and start-up.

python benchmarks/scaling.py DATA [threads] [costs] [search] [large] [startup] [workflow]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import workloads
from timing import best_of, show

import tedlearn as tl


def threads(data):
    trees = workloads.questions(data).trees
    table = tl.Costs.from_matrix(*workloads.random_table(trees))
    for name, costs in [("unit costs", None), ("a table", table)]:
        one, two = (
            best_of(lambda n=n, c=costs: tl.pairwise(trees[:1380], trees[1380:], costs=c, n_jobs=n))
            for n in (1, 2)
        )
        yield f"two threads against one, questions, {name}", f"{one / two:.2f}x"


def costs(data):
    questions = workloads.questions(data)
    X, Y = questions.trees[:1380], questions.trees[1380:]

    def matrix(**options):
        return best_of(lambda: tl.pairwise(X, Y, n_jobs=1, **options), rounds=1)

    table = matrix(costs=tl.Costs.from_matrix(*workloads.random_table(X + Y)))
    learned = tl.NeighborhoodCosts().fit(X, questions.y[:1380]).costs_
    yield (
        "`pairwise` under the default learner's costs, against a table",
        f"{matrix(costs=learned) / table:.2f}x",
    )
    bits = tl.EditEM(zero_diagonal=False).fit(X, questions.y[:1380]).costs_
    ratio = matrix(costs=bits, paths="all") / matrix(costs=bits)
    yield "`pairwise` over all paths, time against the best script", f"{ratio:.1f}x"
    couples = list(zip(X, Y, strict=False))[:300]
    summed = best_of(lambda: [tl.distance(a, b, costs=bits, paths="all") for a, b in couples])
    counted = best_of(lambda: [tl.expected_counts(a, b, costs=bits) for a, b in couples])
    yield "`expected_counts`, time against the all-paths `distance`", f"{counted / summed:.1f}x"


def search(data):
    trees = workloads.questions(data).trees
    whole = best_of(lambda: tl.pairwise(trees, n_jobs=1))
    close = best_of(lambda: tl.within(trees, 2, n_jobs=1))
    yield "`within` radius 2, questions", f"{show(close)}, {whole / close:.0f}x `pairwise`"
    corpus = tl.Corpus(workloads.variations(trees, 100_000))
    queries = [workloads.edited(tree, 2, 0) for tree in trees[:1000]]
    whole = best_of(lambda: tl.pairwise(queries, corpus, n_jobs=1), rounds=1)
    for name, find in [
        ("`within` radius 2", lambda: tl.within(queries, 2, corpus, n_jobs=1)),
        ("`nearest`, k = 5", lambda: tl.nearest(queries, corpus, 5, n_jobs=1)),
    ]:
        seconds = best_of(find, rounds=1)
        workload = f"{name}, 1,000 queries among 100,000 simulated questions"
        yield workload, f"{show(seconds)}, {whole / seconds:.0f}x `pairwise`"


def large(data):
    a = workloads.module(100_000, 1)
    b = workloads.edited(a, 10, 0)
    for verb in (tl.distance, tl.align):
        seconds = best_of(lambda verb=verb: verb(a, b), rounds=1)
        yield f"`{verb.__name__}`, syntax trees of 100,000 nodes, ten edits apart", show(seconds)
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{seed}.sexpr" for seed in (1, 2)]
        for seed, path in enumerate(paths):
            tl.write([workloads.module(20_000, seed)], path)
        seconds, megabytes = min(command("distance", *paths) for _ in range(2))
    yield (
        "`tedlearn distance`, dissimilar trees of 20,000 nodes",
        f"{show(seconds)}, {megabytes} MB",
    )
    pairs = [
        [workloads.shape("zigzag", size, seed) for seed in (1, 2)] for size in (500, 1000, 2000)
    ]
    times = [best_of(lambda pair=pair: tl.distance(*pair), rounds=1) for pair in pairs]
    yield "zigzags of 500, 1,000 and 2,000 nodes", ", ".join(map(show, times))


def command(*arguments, **environment):
    """The seconds and peak megabytes that a command takes."""
    watcher = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [sys.executable, "-c", watcher, sys.executable, "-m", "tedlearn", *map(str, arguments)]
    seconds, kilobytes = subprocess.check_output(line, env=os.environ | environment).split()
    return float(seconds), int(kilobytes) // 1024


def startup(data):
    yield "`tedlearn --help`", show(min(command("--help")[0] for _ in range(3)))
    with tempfile.TemporaryDirectory() as cache:
        runs = [command("distance", "(a b)", "(a c d)", NUMBA_CACHE_DIR=cache)[0] for _ in range(3)]
    yield (
        "`tedlearn distance`, the first run and a later one",
        f"{show(runs[0])}, {show(min(runs))}",
    )


def workflow(data):
    """Each step on 2,500 questions, and on ten times as many simulated from them."""
    questions = workloads.questions(data)
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        usual = dict(steps(questions, 2500, Path(small)))
        for step, figure in steps(questions, 25_000, Path(large)):
            yield f"{step}, with 2,500 and 25,000 trees", f"{usual[step]}; {figure}"


def steps(questions, size, folder):
    sources, table, saved = np.arange(size) % 2500, folder / "trees.tsv", folder / "model"
    trees = [
        workloads.edited(questions.trees[k], 2 * (seed >= 2500), seed)
        for seed, k in enumerate(sources)
    ]
    tl.write(trees, table, y=questions.y[sources], groups=sources)
    yield "`load_dataset`", show(best_of(lambda: tl.load_dataset(table), 1))
    seconds, megabytes = command("train", table, "-o", saved)
    yield "`tedlearn train`", f"{show(seconds)}, {megabytes} MB"
    yield "`load`", show(best_of(lambda: tl.load(saved), 1))
    model = tl.load(saved)
    yield "`save`", show(best_of(lambda: tl.save(model, saved), 1))
    yield "`predict`, one tree", show(best_of(lambda: model.predict(questions.trees[-1:])))
    yield "`predict`, 261 trees", show(best_of(lambda: model.predict(questions.trees[2500:]), 1))
    yield (
        "`tedlearn report` of the model",
        show(command("report", saved, "-o", folder / "r.html")[0]),
    )
    seconds, megabytes = command("evaluate", table, "--folds", 2)
    yield "`tedlearn evaluate --folds 2`", f"{show(seconds)}, {megabytes} MB"


def main():
    groups = {each.__name__: each for each in (threads, costs, search, large, startup, workflow)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds trees/")
    parser.add_argument("groups", nargs="*", default=list(groups))
    arguments = parser.parse_args()
    print("| workload | result |\n|---|--:|")
    for group in arguments.groups:
        for workload, result in groups[group](arguments.data):
            print(f"| {workload} | {result} |", flush=True)


if __name__ == "__main__":
    main()
