"""Melody recognition before any learning: 1-NN, leaving out the query's recording or singer.

    python experiments/melody_recognition.py MELODIES

MELODIES holds meertens-kern/, meertens-midi/ and hummed/, each with one subfolder a tune. Each
file's name starts with its recording or singer and an underscore.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from running import print_table

import tedlearn as tl
from tedlearn import music
from tedlearn.music.trees import PROPAGATIONS


class Songs(NamedTuple):
    paths: list[Path]
    melodies: list[music.Melody]
    tunes: np.ndarray
    groups: np.ndarray


def load(folder: Path) -> Songs:
    paths = sorted(path for path in folder.glob("*/*") if path.suffix in music.SUFFIXES)
    melodies = [melody for [melody] in music.read_files(paths)]
    tunes = np.array([path.parent.name for path in paths])
    return Songs(paths, melodies, tunes, np.array([path.stem.split("_")[0] for path in paths]))


def recognition(songs: Songs, tree_of, **measure) -> str:
    """Accuracy and mean average precision, with each query transposed at random."""
    draw = random.Random(0)
    queries = [tree_of(melody.transpose(draw.randint(-6, 6))) for melody in songs.melodies]
    distances = tl.pairwise(queries, map(tree_of, songs.melodies), **measure)
    correct, precisions = [], []
    for row, tune, group in zip(distances, songs.tunes, songs.groups, strict=True):
        others = np.flatnonzero(songs.groups != group)
        hits = songs.tunes[others[row[others].argsort(kind="stable")]] == tune
        correct.append(hits[0])
        precisions.append((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean())
    return f"{100 * np.mean(correct):.1f} / {np.mean(precisions):.3f}"


def query_milliseconds(songs: Songs) -> str:
    """The time for a loaded model to read and answer one MIDI file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        tl.save(music.MelodyClassifier().fit(songs.melodies, songs.tunes), path)
        model = tl.load(path)
    times = []
    for path in songs.paths[::5]:
        began = time.perf_counter()
        model.predict(music.read(path))
        times.append(1000 * (time.perf_counter() - began))
    first, *rest = times
    return f"median {statistics.median(rest):.1f}, slowest {max(rest):.1f}, first {first:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("melodies", type=Path)
    folder = parser.parse_args().melodies
    corpora = {name: load(folder / name) for name in ("meertens-kern", "meertens-midi", "hummed")}

    bars, notes = music.BarEncoding(), music.NoteEncoding()
    methods = [
        ("`to_tree`, unit costs", music.to_tree, None, "max"),
        ("the same in the best transposition (`BarEncoding`)", bars.tree, bars.costs(), "max"),
        ("`NoteEncoding`", notes.tree, notes.costs(), True),
    ]
    rows = [
        [name, f"`{normalize!r}`"]
        + [recognition(songs, tree, costs=costs, normalize=normalize) for songs in corpora.values()]
        for name, tree, costs, normalize in methods
    ]
    print_table(["% correct / MAP", "`normalize`", *corpora], rows)

    depths, rows = (2, 3, 4), []
    for rule in PROPAGATIONS:
        trees = [music.BarEncoding(max_depth=depth, propagation=rule).tree for depth in depths]
        figures = [recognition(corpora["meertens-kern"], tree, normalize="max") for tree in trees]
        rows.append([f"`{rule!r}`", *figures])
    print_table(["`propagation`", *(f"`max_depth={depth}`" for depth in depths)], rows)

    rows = [
        [f"{name}, {len(corpora[name].paths)} melodies", query_milliseconds(corpora[name])]
        for name in ("meertens-midi", "hummed")
    ]
    print_table(["trained on", "milliseconds a query"], rows)


if __name__ == "__main__":
    main()
