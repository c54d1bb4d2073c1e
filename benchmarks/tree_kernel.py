"""Time the subset tree kernel's matrix beside x-ted's edit distance, per pair and on one thread.

python benchmarks/tree_kernel.py DATA/trees/questionbank.tsv DATA/trees/sorting.tsv
"""

import argparse
import random
from pathlib import Path

import xted
from timing import best_of

import tedlearn as tl

MOST_TREES = 3000
XTED_PAIRS = 2000


def compare(name, trees):
    draw, flat = random.Random(0), [(tree.parents.tolist(), list(tree.labels)) for tree in trees]
    pairs = [draw.choice(flat) + draw.choice(flat) for _ in range(XTED_PAIRS)]
    theirs = best_of(lambda: xted.x_ted_batch_compute(pairs)) / len(pairs)
    # Two lists, so that symmetry saves nothing. Indexing both is part of the time.
    ours = best_of(lambda: tl.subset_tree_kernel(trees, list(trees), n_jobs=1)) / len(trees) ** 2
    print(
        f"{name}: {len(trees)} distinct trees, {ours * 1e6:.3f} µs a pair, "
        f"x-ted {theirs * 1e6:.1f} µs, {theirs / ours:.0f}x"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="files of trees")
    for path in parser.parse_args().tables:
        compare(path.stem, list(dict.fromkeys(tl.read(path)))[:MOST_TREES])


if __name__ == "__main__":
    main()
