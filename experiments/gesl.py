"""The experiments of Bellet et al. (2016) on the Meertens songs: Tables 1 and 2, and Figure 4.

    python experiments/gesl.py DATA [--figures docs/figures] [--cache FOLDER]

DATA holds melodies/meertens-kern/, with one subfolder a tune family. Each file's name starts with
its recording and an underscore. With --cache, an interrupted run resumes at its next fit.
"""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from running import cached, paper_options

import tedlearn as tl
from tedlearn.classify.evaluation import stratified_folds
from tedlearn.learning.base import FixedCosts
from tedlearn.music.trees import LABELS

VARIANTS = {"selkow": "Selkow", "tai": "Zhang-Shasha"}
LEARNERS = {
    "unit costs": FixedCosts,
    "stochastic": lambda **options: tl.EditEM(paths="all", zero_diagonal=False, **options),
    "GESL as published": tl.GESL.paper,
    "GESL with defaults": tl.GESL,
}
FAMILIES_A_SIDE = 5


def run_fold(learner, trees: tl.Corpus, y: np.ndarray, groups: np.ndarray, fold) -> dict:
    """Both classifiers' accuracies, and the costs, from one fit."""
    kept, held = fold
    model = tl.LandmarkClassifier(learner, n_jobs=learner.n_jobs)
    model.fit(trees.take(kept), y[kept], groups[kept])
    nearest = model.learner_.transform(trees.take(held)).argmin(axis=1)
    return {
        "linear": 100 * model.score(trees.take(held), y[held]),
        "1-NN": 100 * np.mean(y[kept][nearest] == y[held]),
        "costs": model.learner_.costs_.to_matrix(LABELS).tolist(),
    }


def print_table_1(results: dict) -> None:
    print(f"\n{'Table 1: % correct':<36}{'linear':>12}{'1-NN':>12}")
    for (name, variant), folds in results.items():
        scores = ([fold[classifier] for fold in folds] for classifier in ("linear", "1-NN"))
        cells = (f"{np.mean(each):.1f} ± {np.std(each, ddof=1):.1f}".rjust(12) for each in scores)
        print(f"{f'{name}, {VARIANTS[variant]}':<36}", *cells, sep="")


def draw_figure_4(path: Path, results: dict) -> None:
    """Each learner's costs, averaged over the folds and divided by the largest."""
    names, ticks = list(LEARNERS)[1:], [*LABELS, "ε"]
    figure = Figure(figsize=(9.6, 6.2), layout="compressed")
    panels = figure.subplots(len(VARIANTS), len(names))
    for row, variant in zip(panels, VARIANTS, strict=True):
        for panel, name in zip(row, names, strict=True):
            costs = np.mean([fold["costs"] for fold in results[name, variant]], axis=0)
            costs[0, 0] = np.nan  # no edit
            costs = np.roll(costs / np.nanmax(costs), -1, axis=(0, 1))
            image = panel.imshow(costs, cmap="Greys", vmin=0, vmax=1)
            panel.set_title(f"{name}, {VARIANTS[variant]}", fontsize=10)
            panel.set_xticks(range(len(ticks)), ticks, fontsize=7)
            panel.set_yticks(range(len(ticks)), ticks, fontsize=7)
    figure.supxlabel("to (semitones above the tonic; - is a rest, ε is no node)", fontsize=10)
    figure.supylabel("from", fontsize=10)
    figure.colorbar(image, ax=panels, shrink=0.6, label="cost, as a share of the panel's largest")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def print_table_2(
    trees: tl.Corpus, y: np.ndarray, groups: np.ndarray, seed: int, n_jobs: int | None
) -> None:
    """The ten largest families, dealt in turn to two sides. Two thirds of them train."""
    largest = [family for family, _ in Counter(y.tolist()).most_common(2 * FAMILIES_A_SIDE)]
    songs, side = np.flatnonzero(np.isin(y, largest)), np.isin(y, largest[1::2])
    folds = stratified_folds(y[songs], groups[songs], count=3, seed=seed)
    kept, held = (songs[part] for part in folds[0])
    model = tl.LandmarkClassifier(tl.GESL.paper(), n_jobs=n_jobs)
    model.fit(trees.take(kept), side[kept], groups[kept])
    points = Counter(y[kept][model.reasonable_points_].tolist())
    print(f"\nTable 2: {points.total()} reasonable points among {len(kept)} training songs")
    for name, families in [("A", largest[::2]), ("B", largest[1::2])]:
        for family in families:
            print(f"{name}  {family:<45}{points[family]:>3} of {np.sum(y[kept] == family)}")
    print(f"{model.score(trees.take(held), side[held]):.1%} of {len(held)} test songs correct")
    print("Theorem 1 is", model.learner_.bound())


def main() -> None:
    given = paper_options(__doc__)
    data = tl.load_dataset(given.data / "melodies" / "meertens-kern")
    trees = tl.Corpus(tl.music.to_tree(melody, propagation="analysis") for melody in data.melodies)
    y, groups = data.y, np.array([name.split("_")[0] for name in data.ids])
    folds = stratified_folds(y, groups, count=3, seed=given.seed)

    results: dict = {}
    for name, make in LEARNERS.items():
        for variant in VARIANTS:
            for number, fold in enumerate(folds, 1):
                key = f"{name}-{variant}-seed{given.seed}-fold{number}".replace(" ", "-")
                learner = make(variant=variant, n_jobs=given.jobs)
                path = given.cache and given.cache / f"{key}.json"
                found = cached(path, run_fold, learner, trees, y, groups, fold)
                results.setdefault((name, variant), []).append(found)
                print(f"{key}: {found['linear']:.1f}", flush=True)
    print_table_1(results)
    draw_figure_4(given.figures / "gesl-costs.png", results)
    print_table_2(trees, y, groups, given.seed, given.jobs)


if __name__ == "__main__":
    main()
