"""`tedlearn distance`, `diff`, `pairwise` and `search`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import click

import tedlearn as tl
from tedlearn.cli import options, output
from tedlearn.cli.inputs import is_typed_tree, read_inputs, read_one, read_with_classes
from tedlearn.cli.output import number
from tedlearn.errors import TedlearnError

_MOST_ENTRIES_HELD = 2**26  # of a matrix that is written as text: 512 MiB


@click.command()
@click.argument("a")
@click.argument("b")
@options.costs
@options.variant
@options.normalize
@options.reading
def distance(
    a: str, b: str, costs: str | None, variant: str | None, normalize: Any, **reading: Any
) -> None:
    """Print the edit distance between two trees.

    A and B are files, or trees typed in place, such as '(S (NP she) (VP runs))'.
    """
    from tedlearn.cli.measures import Measure

    measure = Measure(costs, reading, variant=variant, normalize=normalize)
    inputs = [read_one(text, measure.reading) for text in (a, b)]
    click.echo(number(measure.distance(*inputs)))


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("-o", "--output", "path", metavar="FILE", help="Write .svg, .json or text to a file.")
@click.option("--json", "form", flag_value="json", help="The mapping and the edits, as JSON.")
@click.option("--svg", "form", flag_value="svg", help="A picture of the trees and their mapping.")
@click.option("--full", is_flag=True, help="List unchanged nodes too, however many there are.")
@options.costs
@options.variant
@options.overwrite
@options.reading
def diff(
    a: str,
    b: str,
    path: str | None,
    form: str | None,
    full: bool,
    costs: str | None,
    variant: str | None,
    overwrite: bool,
    **reading: Any,
) -> None:
    """Show the edits that turn one tree into another.

    A and B are files, or trees typed in place. Matched nodes share a row, and the signs ~, - and +
    mark substitutions, deletions and insertions.
    """
    from tedlearn.cli.measures import Measure
    from tedlearn.report import piano_roll, records, svg, terminal

    output.check_output(path, overwrite)
    form = form or Path(path or ".").suffix.lower().removeprefix(".") or "txt"
    if form not in ("svg", "json", "txt", "diff"):
        raise TedlearnError(f"cannot write a .{form} file: use .svg, .json or .txt")
    measure = Measure(costs, reading, variant=variant)
    inputs = [read_one(text, measure.reading) for text in (a, b)]
    learner, ([source], [target]) = measure.prepare(*inputs)
    found = learner.align(source, target)
    names = _names(a, b)
    melodies = [melody for items in inputs for melody in items.melodies or ()]
    if form == "json":
        lines: Any = [json.dumps(records.alignment_record(found))]
    elif form != "svg":
        width = output.terminal_width()
        lines = terminal.diff_lines(found, names=names, width=width, fold=not full)
    elif melodies and piano_roll.aligns_notes(found, melodies):
        lines = [str(piano_roll.melodies_svg(found, melodies, names=names))]
    else:
        lines = [str(svg.alignment_svg(found, names=names))]
    if path is None:
        output.print_lines(lines)
    else:
        output.write_result(map(click.unstyle, lines), path, overwrite)


@click.command()
@click.argument("rows")
@click.argument("columns", required=False)
@click.option("-o", "--output", "path", metavar="FILE", help="A .npy, .csv or .tsv file to write.")
@options.costs
@options.variant
@options.normalize
@options.jobs
@options.overwrite
@options.reading
def pairwise(
    rows: str,
    columns: str | None,
    path: str | None,
    costs: str | None,
    variant: str | None,
    normalize: Any,
    n_jobs: int | None,
    overwrite: bool,
    **reading: Any,
) -> None:
    """Compute a matrix of distances.

    It runs from each tree in ROWS to each in COLUMNS, or in ROWS again. Both are files or folders.
    By default it is printed as a tab-separated table with ids. It is written as the work goes, so
    it may be larger than memory. With a .npy file, an interrupted command resumes when repeated.
    """
    from tedlearn.cli.measures import Measure

    as_array = path is not None and path.lower().endswith(".npy")
    if as_array:
        output.check_output(path, overwrite)
    else:
        output.check_text_output(path, overwrite, advice=".npy, .csv or .tsv")
    measure = Measure(costs, reading, variant=variant, normalize=normalize, n_jobs=n_jobs)
    texts = [rows] if columns is None else [rows, columns]
    inputs = [read_inputs([text], measure.reading) for text in texts]
    learner, trees = measure.prepare(*inputs)
    if as_array:
        matrix = learner.pairwise(*trees, out=path, overwrite=overwrite)
        output.say(f"Wrote {len(matrix):,} x {matrix.shape[1]:,} distances to {path}.")
    else:
        values = _matrix_rows(learner, *trees)
        lines = _matrix_lines(values, inputs[0].ids, inputs[-1].ids, output.separator_for(path))
        output.write_result(lines, path, overwrite)


@click.command()
@click.argument("queries")
@click.argument("corpus")
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="Trees a query.")
@options.costs
@options.variant
@options.normalize
@options.jobs
@options.reading
def search(
    queries: str,
    corpus: str,
    k: int,
    costs: str | None,
    variant: str | None,
    normalize: Any,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Find each query's nearest trees in a corpus.

    QUERIES is a file, a folder, or a tree typed in place, and CORPUS a file or a folder. The
    tab-separated columns are query, rank, id, distance and, if the corpus has classes, label.
    """
    from tedlearn.cli.measures import Measure

    measure = Measure(costs, reading, variant=variant, normalize=normalize, n_jobs=n_jobs)
    asked = read_inputs([queries], measure.reading)
    known = read_with_classes(corpus, measure.reading)
    if known.melodies:  # or short tunes would be near to everything
        measure.settings.setdefault("normalize", True)
    learner, trees = measure.prepare(asked, known)
    distances, indices = learner.nearest(*trees, min(k, len(trees[1])))
    classes = [known.y] if isinstance(known, tl.Dataset) else []
    output.print_rows([["query", "rank", "id", "distance"] + ["label"] * len(classes)])
    output.print_rows(
        [name, rank, known.ids[index], number(far), *(y[index] for y in classes)]
        for name, row, nearest in zip(asked.ids, distances, indices, strict=True)
        for rank, (far, index) in enumerate(zip(row, nearest, strict=True), 1)
    )


def _names(a: str, b: str) -> list[str]:
    """What to call two inputs: their files' names or, if those are equal, their paths."""
    if is_typed_tree(a) or is_typed_tree(b):
        return ["A", "B"]
    return [a, b] if Path(a).name == Path(b).name else [Path(a).name, Path(b).name]


def _matrix_rows(
    learner: Any, sources: list[tl.Tree], targets: list[tl.Tree] | None = None
) -> Iterator[list[float]]:
    """The matrix row by row. A large one is computed in bands, so that it need not fit memory."""
    columns = tl.Corpus(targets or sources)
    height = max(1, _MOST_ENTRIES_HELD // len(columns))
    if len(sources) <= height:  # in one call, which can use the matrix's symmetry
        yield from (row.tolist() for row in learner.pairwise(sources, targets))
        return
    for top in range(0, len(sources), height):
        yield from (row.tolist() for row in learner.pairwise(sources[top : top + height], columns))


def _matrix_lines(
    values: Iterator[list[float]], rows: list[str], columns: list[str], gap: str
) -> Iterator[str]:
    from tedlearn.formats.tables import format_row

    first = next(values)  # so that a job that is refused prints no header
    yield format_row(["id", *columns], separator=gap)
    template = f"{gap}%.12g" * len(columns)
    for name, row in zip(rows, chain([first], values), strict=True):
        yield format_row([name], separator=gap) + template % tuple(row)
