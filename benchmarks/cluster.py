"""Time Dask workers beside local threads, or measure the memory that writing a matrix takes.

python benchmarks/cluster.py rate DATA/trees/questionbank.tsv
python benchmarks/cluster.py memory FOLDER

Both work on simulated trees, so that there are enough distinct ones.
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import timed

import tedlearn as tl

WORKERS = 2
MILLION_PAIRS = 1e6 * (1e6 + 1) / 2


def grafted(trees, count):
    """Distinct trees, each a given one with a random subtree of another added under its root."""
    draw, made = random.Random(0), {}
    for _ in range(100 * count):
        tree, donor = draw.choice(trees), draw.choice(trees)
        children = list(tree.children)
        children.insert(draw.randint(0, len(children)), donor.subtree(draw.randrange(donor.size)))
        made[tl.Tree(tree.label, children)] = None
        if len(made) == count:
            return list(made)
    sys.exit(f"these trees are too few to make {count:,} distinct ones")


def rate(arguments):
    from distributed import Client, LocalCluster

    trees = grafted(tl.read(arguments.file), arguments.trees)
    pairs, nodes = len(trees) * (len(trees) + 1) / 2, np.mean([tree.size for tree in trees])
    print(f"{len(trees):,} trees of {nodes:.0f} nodes on average, {pairs:,.0f} pairs")
    sample = sorted(trees, key=lambda tree: tree.size)[:: max(1, len(trees) // 200)]
    tl.pairwise(sample)  # compiling and loading kernels is not part of the time
    local, expected = timed(lambda: tl.pairwise(trees, n_jobs=WORKERS))
    print(f"{WORKERS} threads: {local:.1f} s, {pairs / local:,.0f} pairs a second", flush=True)
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(lambda: tl.pairwise(sample, n_jobs=1).shape)
        began = time.process_time()
        remote, found = timed(lambda: tl.pairwise(trees, executor=client))
        driving = time.process_time() - began
    print(f"{WORKERS} workers: {remote:.1f} s, {pairs / remote:,.0f} pairs a second")
    print(f"{local / remote:.0%} of the threads' rate; equal: {np.array_equal(found, expected)}")
    hours = MILLION_PAIRS / pairs / 3600
    print(f"a million such trees: {WORKERS * remote * hours:,.0f} core-hours on workers")
    print(f"and {driving * hours:,.1f} hours in the driver and the scheduler, without the disk")


def memory(arguments):
    trees = [f"(r (a{k % 31} b{k % 37}) c{k % 41})" for k in range(arguments.trees)]
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        seconds, matrix = timed(lambda: tl.pairwise(trees, out=Path(folder) / "distances.npy"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024
        print(f"{len(trees):,} x {len(trees):,}: {matrix.nbytes / 1e9:.1f} GB in {seconds:.0f} s")
        rows = random.Random(0).sample(range(len(trees)), 100)
        equal = np.array_equal(matrix[rows], tl.pairwise([trees[row] for row in rows], trees))
        print(f"peak resident memory {peak / 1e6:,.0f} MB; 100 random rows equal: {equal}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command, name, about in [
        (rate, "file", "trees to graft"),
        (memory, "folder", "where to write the matrix, which is deleted afterwards"),
    ]:
        options = commands.add_parser(command.__name__)
        options.add_argument(name, type=Path, help=about)
        options.add_argument("--trees", type=int, default=30_000)
        options.set_defaults(command=command)
    arguments = parser.parse_args()
    arguments.command(arguments)


if __name__ == "__main__":
    main()
