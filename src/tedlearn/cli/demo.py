"""`tedlearn demo`."""

from __future__ import annotations

import click

import tedlearn as tl
from tedlearn.classify import methods
from tedlearn.cli import options
from tedlearn.cli.evaluating import print_scores, with_baselines
from tedlearn.cli.output import print_table, say

_OPENING = 16  # notes. Whole tunes are so easy that they leave nothing to learn.
# The learner takes hints from spelling, so names such as C and C# would give neighbours away.
_PITCH_CLASSES = "mnopqrstuvwx"
_INTERVALS = (
    ("a semitone", "C# or B"),
    ("a whole tone", "D or Bb"),
    ("a minor third", "Eb or A"),
    ("a major third", "E or Ab"),
    ("a fourth", "F or G"),
    ("a tritone", "F#"),
)
_BAR_LENGTH = 30


@click.command()
@options.jobs
def demo(n_jobs: int | None) -> None:
    """Learn to name tunes from simulated performances."""
    from tedlearn.classify.evaluation import stratified_folds

    data = _openings()
    click.echo(
        f"{len(set(data.y))} public-domain tunes, in {len(data)} simulated performances full of "
        f"mistakes.\nThe task: name a new player's tune, in any key, from its first {_OPENING} "
        "pitches alone."
    )
    say("Learning. A first run also compiles the kernels, which takes about half a minute.")
    transpositions = [
        {pitch: _PITCH_CLASSES[place - shift] for place, pitch in enumerate(_PITCH_CLASSES)}
        for shift in range(12)
    ]
    settings = {"costs": tl.Costs(relabelings=transpositions), "normalize": True, "n_jobs": n_jobs}
    split = stratified_folds(data.y, data.groups)[:1]
    scores = with_baselines(data, [methods.DEFAULT], folds=split, seed=0, **settings)
    click.echo()
    print_scores(scores, timed=False)  # a first run would time the compiler
    model = methods.build(methods.DEFAULT, melodies=False, seed=0, **settings)
    _print_costs(model.fit(data.trees, data.y, groups=data.groups).learner_.costs_)
    click.echo("\nNext, on your own trees or tunes: tedlearn evaluate DATA")


def _openings() -> tl.Dataset:
    import numpy as np

    melodies, y, groups = tl.music.demo_corpus()
    trees = [
        tl.Tree("tune", [tl.Tree(_PITCH_CLASSES[pitch % 12]) for pitch in each.pitches[:_OPENING]])
        for each in melodies
    ]
    return tl.Dataset(trees, np.array(y), [melody.id for melody in melodies], np.array(groups))


def _print_costs(costs: tl.Costs) -> None:
    """Wrong notes by interval, cheapest first. Every key has the same costs."""
    edits = sorted(
        (costs(_PITCH_CLASSES[0], _PITCH_CLASSES[semitones]), *names)
        for semitones, names in enumerate(_INTERVALS, 1)
    )
    click.echo(
        "\nThe simulated players miss notes by a semitone or a whole tone. The learner is not\n"
        "told so: all wrong notes start at the same cost. Learned from all performances:\n"
    )
    rows = [
        (interval, example, f"{cost:.2f}", "#" * round(_BAR_LENGTH * cost / edits[-1][0]))
        for cost, interval, example in edits
    ]
    print_table(["a note off by", "in place of C", "cost", ""], rows, left=4)
