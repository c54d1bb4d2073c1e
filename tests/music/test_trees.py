import random
from dataclasses import replace

import numpy as np
import pytest

from tedlearn import TedlearnError
from tedlearn.music import Melody, to_tree
from tedlearn.music.analysis import harmonic_tones


def bar(meter, *notes, start=0):
    """One bar in C from (duration, degree) pairs; a degree of None is a rest."""
    onsets = start + np.cumsum([0] + [duration for duration, _ in notes])
    placed = [
        (onset, duration, 60 + degree)
        for onset, (duration, degree) in zip(onsets, notes, strict=False)
        if degree is not None
    ]
    return Melody(placed, [(0, *meter)], tonic=0)


@pytest.mark.parametrize(
    ("melody", "expected"),
    [
        (bar((4, 4), (2, 0), (1, 4), (1, 7)), "(0 0 (4 4 7))"),
        (bar((3, 4), (1.5, 0), (0.5, 4), (1, 7)), "(0 0 (0 0 4) 7)"),
        (bar((6, 8), (1.5, 0), (1, 4), (0.5, 7)), "(0 0 (4 4 4 7))"),
        (bar((9, 8), (3, 0), (0.5, 4), (1, 7)), "(0 0 0 (4 4 7 7))"),
        (bar((12, 8), (4.5, 0), (1, 4), (0.5, 7)), "(0 0 (0 0 (4 4 4 7)))"),
        (bar((5, 8), (1.5, 0), (1, 4)), "(0 0 0 0 4 4)"),
        (bar((2, 4), (1, 0), (1 / 3, 4), (1 / 3, 7), (1 / 3, 11)), "(0 0 (4 4 7 11))"),
        (bar((3, 4), (1, 7), start=2), "(7 - - 7)"),
        (bar((2, 4), (1, 4), (0.5, None), (0.5, 7)), "(4 4 (7 - 7))"),
    ],
)
def test_bars_are_split_by_their_meter(melody, expected):
    assert str(to_tree(melody, propagation="first").children[0]) == expected


def test_depth_limit():
    run = bar((2, 4), *[(0.25, degree) for degree in range(8)])
    assert str(to_tree(run, max_depth=1, propagation="first")) == "(- (0 0 4))"
    assert [to_tree(run, max_depth=depth).size for depth in range(5)] == [2, 4, 8, 16, 16]


def test_propagation_rules():
    # The F on beat 3 is an appoggiatura: reached by leap, it steps back to a longer E.
    melody = bar((4, 4), (2, 0), (0.5, 5), (1.5, 4))
    labels = {
        rule: to_tree(melody, propagation=rule).children[0].children[1].label
        for rule in ("analysis", "first", "longest")
    }
    assert labels == {"analysis": "4", "first": "5", "longest": "4"}


@pytest.mark.parametrize(
    ("degrees", "durations", "levels", "harmonic"),
    [
        ((0, 2, 4), (1, 0.5, 1), (0, 2, 1), False),  # passing tone
        ((4, 5, 4), (1, 0.5, 1), (0, 2, 1), False),  # neighbour tone
        ((2, 0, 0), (1, 0.5, 1), (1, 2, 0), False),  # anticipation
        ((5, 5, 4), (1, 0.5, 1), (1, 0, 2), False),  # suspension
        ((0, 4, 7), (1, 0.5, 1), (0, 2, 1), True),  # arpeggio
        ((0, 2, 4), (1, 2, 1), (0, 2, 1), True),  # too long to be passing
    ],
)
def test_melodic_analysis(degrees, durations, levels, harmonic):
    notes = bar((4, 4), *zip(durations, degrees, strict=True)).notes
    assert harmonic_tones(notes, levels) == [True, harmonic, True]


def test_without_bars_durations_are_attributes():
    tree = to_tree(Melody([(0, 0.9, 60), (1, 0.3, 64), (3, 4, 67)], tonic=0))
    assert str(tree) == "(- 0 4 (7 7))"
    assert tree.attributes["duration"].tolist() == [1, 0.5, 1, 2, 2]


@pytest.mark.parametrize("seed", range(20))
def test_key_and_tempo_change_no_bit_of_the_tree(seed):
    draw = random.Random(seed)
    onsets = np.cumsum([draw.choice([0.5, 1, 1, 2, draw.random() + 0.1]) for _ in range(seed + 1)])
    melody = Melody([(onset, 0.1, draw.randrange(55, 80)) for onset in onsets])
    tempo = draw.uniform(0.2, 5)
    notes = [(7 + onset * tempo, held * tempo, pitch) for onset, held, pitch in melody.notes]
    changed = replace(melody, notes=notes).transpose(draw.randrange(-12, 12))
    assert to_tree(changed).flat == to_tree(melody).flat


@pytest.mark.parametrize(
    "make",
    [
        lambda: Melody([]),
        lambda: Melody([60, 62]),
        lambda: Melody([(0, 0, 60)]),
        lambda: Melody([(0, 1, 60), (0, 1, 64)]),
        lambda: Melody([(9, 1, 60)], [(0, 4, 4)]),
        lambda: to_tree([Melody([(0, 1, 60)])]),
        lambda: to_tree(Melody([(0, 1, 60)]), propagation="loudest"),
        lambda: to_tree(Melody([(0, 1, 60)]), max_depth=99),
    ],
)
def test_bad_input_is_refused(make):
    with pytest.raises(TedlearnError):
        make()


def test_a_tonic_is_a_pitch_class():
    with pytest.raises(TedlearnError, match=r"tonic must be 0, .* not 'G'"):
        Melody([(0, 1, 67)], tonic="G")
