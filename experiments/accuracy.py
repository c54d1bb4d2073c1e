"""Every method on every corpus, on the same folds: percent correct, and the first fold's fit time.

    python experiments/accuracy.py DATA [--corpus NAME]... [--method NAME]... [--cache FOLDER]

DATA holds trees/ and melodies/. With --cache, each finished fold is kept and a later run resumes
there; delete the folder when the code changes. So --first-folds can take the times on an idle
machine, and several runs can then share the rest. The spread is the standard deviation over folds
or, where the corpus is shuffled several times, over shuffles.
"""

import argparse
import random
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from running import cached, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

import tedlearn as tl
from tedlearn.classify import methods
from tedlearn.classify.evaluation import evaluate, stratified_folds


class Task(NamedTuple):
    samples: list[Any]
    y: np.ndarray
    groups: np.ndarray | None
    shuffles: list[list[tuple[np.ndarray, np.ndarray]]]  # each a list of folds


def shuffled(name: str, folder: Path, shuffles: int = 1) -> Task:
    data = tl.load_dataset(folder / "trees" / f"{name}.tsv")
    folds = [stratified_folds(data.y, count=10, seed=seed) for seed in range(shuffles)]
    return Task(data.trees, data.y, None, folds)


def inex(folder: Path) -> Task:
    train, test = (
        tl.load_dataset(folder / "trees" / f"inex2005_{part}.tsv") for part in ("train", "test")
    )
    split = tuple(np.split(np.arange(len(train) + len(test)), [len(train)]))
    return Task(train.trees + test.trees, np.concatenate([train.y, test.y]), None, [[split]])


def songs(folder: Path) -> tuple[list[Any], np.ndarray, np.ndarray]:
    """Melodies, each transposed at random; tunes; and the recording or singer in each name."""
    data, draw = tl.load_dataset(folder), random.Random(0)
    groups = np.array([Path(name).name.split("_")[0] for name in data.ids])
    return [melody.transpose(draw.randint(-6, 6)) for melody in data.melodies], data.y, groups


def meertens(folder: Path) -> Task:
    melodies, y, recordings = songs(folder / "melodies" / "meertens-kern")
    return Task(melodies, y, recordings, [stratified_folds(y, recordings, count=3)])


def hummed(folder: Path) -> Task:
    melodies, y, singers = songs(folder / "melodies" / "hummed")
    return Task(melodies, y, singers, [list(LeaveOneGroupOut().split(y, y, singers))])


CORPORA = {
    "questionbank": partial(shuffled, "questionbank"),
    "meertens-kern": meertens,
    "hummed": hummed,
    "inex2005": inex,
    "glycan_kingdom": partial(shuffled, "glycan_kingdom"),
    **{name: partial(shuffled, name, shuffles=5) for name in ("cystic", "leukemia", "sorting")},
}


def terms(tree: tl.Tree, *, leaves_only: bool) -> list[str]:
    """Lower-cased labels in preorder, and each two in a row."""
    nodes = zip(tree.labels, tree.sizes, strict=True)
    words = [label.lower() for label, size in nodes if size == 1 or not leaves_only]
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def tf_idf(*, leaves_only: bool) -> Any:
    vectorizer = TfidfVectorizer(analyzer=partial(terms, leaves_only=leaves_only))
    return make_pipeline(vectorizer, LinearSVC(random_state=0))


BASELINES = {
    "tfidf-leaves": partial(tf_idf, leaves_only=True),
    "tfidf-nodes": partial(tf_idf, leaves_only=False),
}


def classifier(method: str, *, melodies: bool, n_jobs: int | None) -> Any:
    """A method that cannot try each transposition gets a melody in its known or guessed key."""
    if method in BASELINES:
        model, tree_of = BASELINES[method](), tl.music.NoteEncoding().tree
    elif method.startswith("kernel"):
        model, tree_of = methods.build(method, n_jobs=n_jobs), tl.music.to_tree
    else:
        return methods.build(method, melodies=melodies, n_jobs=n_jobs)
    to_trees = FunctionTransformer(lambda given: list(map(tree_of, given)))
    return make_pipeline(to_trees, model) if melodies else model


def run_fold(model: Any, task: Task, fold: tuple[np.ndarray, np.ndarray]) -> dict:
    score = evaluate({"": model}, task.samples, task.y, task.groups, folds=[fold])[""]
    tested = len(score.tested)
    return {"correct": round(score.mean * tested), "tested": tested, "seconds": score.fit_seconds}


def cell(model: Any, task: Task, folder: Path | None) -> tuple[str, str]:
    """One method's accuracy and fitting time on one corpus."""
    found = [
        [
            cached(folder and folder / f"{s}-{f}.json", run_fold, model, task, fold)
            for f, fold in enumerate(folds)
        ]
        for s, folds in enumerate(task.shuffles)
    ]
    correct, tested = (
        np.array([[fold[count] for fold in folds] for folds in found])
        for count in ("correct", "tested")
    )
    parts = correct.sum(axis=1) / tested.sum(axis=1) if len(found) > 1 else (correct / tested)[0]
    spread = f" ± {100 * parts.std(ddof=1):.1f}" if len(parts) > 1 else ""
    return f"{100 * correct.sum() / tested.sum():.1f}{spread}", f"{found[0][0]['seconds']:.1f}"


def main() -> None:
    known = [*methods.METHODS, *BASELINES]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--method", action="append", choices=known)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--first-folds", action="store_true", help="run one fold of each corpus")
    options = parser.parse_args()
    corpora = options.corpus or list(CORPORA)

    rows: dict[str, list[tuple[str, str]]] = {method: [] for method in options.method or known}
    for corpus in corpora:
        task = CORPORA[corpus](options.data)
        if options.first_folds:
            task = task._replace(shuffles=[task.shuffles[0][:1]])
        melodies = isinstance(task.samples[0], tl.music.Melody)
        for method, row in rows.items():
            model = classifier(method, melodies=melodies, n_jobs=options.jobs)
            row.append(cell(model, task, options.cache and options.cache / corpus / method))
            print(f"{corpus}, {method}: {row[-1][0]}% in {row[-1][1]} s a fit", file=sys.stderr)

    for place, title in enumerate(["% correct", "seconds a fit"]):
        body = [[f"`{method}`", *(each[place] for each in row)] for method, row in rows.items()]
        print_table([title, *corpora], body)


if __name__ == "__main__":
    main()
