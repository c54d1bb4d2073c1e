"""Emms' question categorisation, with all-paths EM added: Figures 1 and 2, swaps and kernels.

    python experiments/emms.py DATA [--figures docs/figures] [--cache FOLDER]

DATA holds trees/questionbank.tsv. With --cache, an interrupted run resumes at its next fold.
"""

import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from running import cached, paper_options

import tedlearn as tl
from tedlearn.classify.evaluation import stratified_folds
from tedlearn.classify.neighbors import vote_shares
from tedlearn.distances.blocks import smallest

KS = [1, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200]
TICKS = [1, 2, 5, 10, 20, 50, 100, 200]
LAMBDAS = [0.99, 0.9, 0.5, 0.1]
ALGORITHMS = {"Viterbi EM": {"weigh_scripts": True}, "all-paths EM": {"paths": "all"}}
UNIT, START = "unit costs", "C_u(3), not adapted"
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7"]


def smoothed(algorithm: str) -> str:
    return f"{algorithm}, λ = 0.99"


def zeroed(algorithm: str, share: float) -> str:
    return f"{algorithm}, λ = {share}, zeroed"


def distances(test: tl.Corpus, train: tl.Corpus, y: np.ndarray, n_jobs: int | None):
    """Each method's name and its matrix. One fit serves every λ, and one matrix every k."""

    def under(costs, **options):
        return tl.pairwise(test, train, costs=costs, n_jobs=n_jobs, **options)

    yield UNIT, under(None)
    for algorithm, options in ALGORITHMS.items():
        table = tl.EditEM(n_jobs=n_jobs, **options).fit(train, y).probabilities_
        yield algorithm, under(table.to_costs(0))
        yield smoothed(algorithm), under(table.to_costs(0.01))
        for share in LAMBDAS:
            yield zeroed(algorithm, share), under(table.to_costs(1 - share, zero_diagonal=True))
    yield smoothed("all-paths EM and distance"), under(table.to_costs(0.01), paths="all")
    yield START, under(table.to_costs(1))
    yield "kernel, negated", -tl.subset_tree_kernel(test, train, n_jobs=n_jobs)
    yield "kernel, normalised", tl.KernelDistance(n_jobs=n_jobs).pairwise(test, train)


def run_fold(trees: tl.Corpus, y: np.ndarray, fold, n_jobs: int | None) -> dict:
    """How many test trees each method gets right: by k, and once for the SVM."""
    began, (kept, held) = time.perf_counter(), fold
    train, test = trees.take(kept), trees.take(held)
    curves = {}
    for name, matrix in distances(test, train, y[kept], n_jobs):
        nearest, indices = smallest(matrix, KS[-1])
        classes = y[kept][indices]
        votes = (vote_shares(nearest[:, :k], classes[:, :k], y.max() + 1, "dudani") for k in KS)
        curves[name] = [int(np.sum(shares.argmax(axis=1) == y[held])) for shares in votes]
    svm = tl.KernelClassifier(n_jobs=n_jobs).fit(train, y[kept])
    right = int(np.sum(svm.predict(test) == y[held]))
    return {"curves": curves, "svm": right, "seconds": time.perf_counter() - began}


def draw(path: Path, curves: dict, series_of) -> None:
    """One panel for each EM algorithm. `series_of` gives its curves' names and their captions."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    panels = figure.subplots(1, len(ALGORITHMS), sharey=True)
    for panel, algorithm in zip(panels, ALGORITHMS, strict=True):
        panel.plot(KS, curves[UNIT], "v--", color="black", markersize=4, label=UNIT)
        styles = zip(COLOURS, "o^sD", strict=True)
        for (name, label), (colour, marker) in zip(series_of(algorithm), styles, strict=False):
            panel.plot(KS, curves[name], marker=marker, color=colour, markersize=4, label=label)
        panel.set(xscale="log", xlabel="neighbours, k", title=algorithm)
        panel.set_xticks(TICKS, map(str, TICKS))
        panel.minorticks_off()
        panel.grid(axis="y", color="0.9")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("% correct")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def first_series(algorithm: str) -> list[tuple[str, str]]:
    return [(START, START), (algorithm, "adapted"), (smoothed(algorithm), "adapted, λ = 0.99")]


def second_series(algorithm: str) -> list[tuple[str, str]]:
    return [(zeroed(algorithm, share), f"λ = {share}, zeroed") for share in LAMBDAS]


def print_swaps(trees: tl.Corpus, y: np.ndarray, n_jobs: int | None) -> None:
    """The cheapest substitutions after a fit on every tree, and the ranks of the paper's."""
    papers = "?/. NNP/NN VBD/VBZ NNS/NN a/the was/is 's/is The/the you/I can/do many/much"
    for algorithm, options in ALGORITHMS.items():
        began = time.perf_counter()
        costs = tl.EditEM(n_jobs=n_jobs, **options).fit(trees, y).costs_
        seconds = time.perf_counter() - began
        swaps = costs.cheapest(len(costs.labels) ** 2).substitutions
        ranks = {(x, z): rank for rank, (x, z, _) in enumerate(swaps, 1)}
        print(f"\n{algorithm}: fitted in {seconds:.1f} s, and lists {len(swaps)} swaps")
        print("  cheapest:", ", ".join(f"{x}/{z} {cost:.2f}" for x, z, cost in swaps[:12]))
        for swap in [*papers.split(), "city/state", "city/country"]:
            x, z = swap.split("/")
            print(f"  {swap:<14}{costs(x, z):6.2f} bits, rank {ranks.get((x, z), 'none')}")


def main() -> None:
    given = paper_options(__doc__)
    data = tl.load_dataset(given.data / "trees" / "questionbank.tsv")
    trees, y = tl.Corpus(data.trees), np.unique(data.y, return_inverse=True)[1]

    results = []
    for number, fold in enumerate(stratified_folds(y, count=10, seed=given.seed), 1):
        path = given.cache and given.cache / f"seed{given.seed}-fold{number}.json"
        results.append(cached(path, run_fold, trees, y, fold, given.jobs))
        print(f"fold {number}: {results[-1]['seconds']:.0f} s", flush=True)
    curves = {
        name: 100 * np.sum([each["curves"][name] for each in results], axis=0) / len(y)
        for name in results[0]["curves"]
    }

    print(f"\n{'% correct at k =':<38}", *(f"{k:>4}" for k in KS), " best on the test folds")
    for name, curve in curves.items():
        best = f" {curve.max():.1f} at k = {KS[curve.argmax()]}"
        print(f"{name:<38}", *(f"{each:4.1f}" for each in curve), best)
    print(f"kernel, SVM: {100 * sum(each['svm'] for each in results) / len(y):.1f}")
    draw(given.figures / "emms-smoothing.png", curves, first_series)
    draw(given.figures / "emms-zeroing.png", curves, second_series)
    print_swaps(trees, y, given.jobs)


if __name__ == "__main__":
    main()
