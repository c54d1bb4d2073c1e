"""A simulated corpus shaped like the GESL paper's: 20 tunes, each played 21 times with mistakes."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from tedlearn.music.melody import Melody, Note
from tedlearn.music.tunes import tunes

_TAKES = 3
# For each simulated player, the chance of each kind of mistake on a note, and of a wrong pitch.
_PLAYERS = ((0.06, 0.2), (0.08, 0.3), (0.1, 0.3), (0.1, 0.4), (0.12, 0.4), (0.14, 0.5), (0.16, 0.5))
_SLIPS = (-2, -1, 1, 2)  # semitones
_TICK = 0.25  # a sixteenth note: players keep to a metronome, and are quantised


class DemoCorpus(NamedTuple):
    """Simulated performances, with each one's tune and player."""

    melodies: list[Melody]
    y: list[str]
    groups: list[str]


def demo_corpus(*, seed: int = 0) -> DemoCorpus:
    """Simulate 7 players who each play 20 public-domain tunes 3 times.

    They make the mistakes that Bellet et al. (2016) list: notes left out, grace notes added,
    pitches off by one or two semitones, and changed onsets and durations.

    >>> corpus = demo_corpus()
    >>> len(corpus.melodies), corpus.y[0], corpus.groups[0]
    (420, 'Toccata and fugue', 'player 1')
    """
    random = Random(seed)
    corpus = DemoCorpus([], [], [])
    for tune in tunes():
        for player, chances in enumerate(_PLAYERS, 1):
            for take in range(1, _TAKES + 1):
                name = f"{tune.id}, player {player}, take {take}"
                corpus.melodies.append(replace(tune, notes=_play(tune, *chances, random), id=name))
                corpus.y.append(tune.id)
                corpus.groups.append(f"player {player}")
    return corpus


def _play(tune: Melody, mistake: float, wrong_pitch: float, random: Random) -> list[Note]:
    played: list[Note] = []
    for onset, duration, pitch in tune.notes:
        end = onset + duration
        if played and random.random() < mistake:  # left out
            continue
        if random.random() < wrong_pitch:
            pitch += random.choice(_SLIPS)
        if played and random.random() < mistake:  # early or late
            moved = onset + random.choice((-2, -1, 1, 2)) * _TICK
            onset = moved if played[-1].onset < moved < end else onset
        if played and played[-1].onset + played[-1].duration > onset:
            played[-1] = played[-1]._replace(duration=onset - played[-1].onset)
        if end - onset > _TICK and random.random() < mistake:  # a grace note takes its place
            played.append(Note(onset, _TICK, pitch + random.choice(_SLIPS)))
            onset += _TICK
        if end - onset > _TICK and random.random() < mistake:  # cut short
            end -= _TICK * ((end - onset) // (2 * _TICK))
        played.append(Note(onset, end - onset, pitch))
    return played
