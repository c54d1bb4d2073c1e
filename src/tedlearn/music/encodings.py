"""Ways to hand melodies to a tree classifier: each gives the trees and the costs to start from."""

from dataclasses import dataclass
from functools import cache
from itertools import product, repeat

import numpy as np

from tedlearn.costs.costs import Costs
from tedlearn.costs.weights import AttributeWeights
from tedlearn.music.melody import Melody, check_melody
from tedlearn.music.meter import divide_bars, onset_levels
from tedlearn.music.tonic import guess_tonic
from tedlearn.music.trees import LABELS, note_lengths, to_tree, under_root
from tedlearn.trees.tree import Tree

_LENGTHS = ("short", "medium", "long")
_LENGTH_EDGES = (0.75, 1.5)  # times the average note
_MOVES = ("down", "level", "up")
_BEATS = ("strong", "weak", "off")  # the start of a bar, of a first division of it, or neither
_NOTE_KINDS = np.array(list(product(range(12), range(len(_LENGTHS)), range(len(_MOVES)))))


@dataclass(frozen=True)
class NoteEncoding:
    """One leaf a note, labelled with its pitch, length and direction. Needs no key or meter.

    The tree is the same, bit for bit, in every key and at every tempo.

    >>> NoteEncoding().tree(Melody([(0, 1, 67), (1, 1, 71), (2, 4, 67)])).labels
    ('-', '0 short level', '4 short up', '0 long down')
    """

    def tree(self, melody: Melody) -> Tree:
        """Return the melody's tree."""
        check_melody(melody)
        pitches, lengths = np.array(melody.pitches), note_lengths(melody)
        # The tonic only names the labels: the costs try all twelve transpositions.
        degrees = (pitches - guess_tonic(melody)) % 12
        moves = np.sign(np.diff(pitches, prepend=pitches[0])) + 1
        labels = list(map(_note_label, degrees, np.digitize(lengths, _LENGTH_EDGES), moves))
        return under_root(labels, [1] * len(labels), lengths)

    def costs(self) -> Costs:
        """Return costs under which a near miss is cheap and a long note counts for more."""
        return _note_costs()


@dataclass(frozen=True)
class BeatEncoding:
    """The trees of `NoteEncoding`, whose labels also say how strong a beat each note starts on.

    >>> BeatEncoding().tree(Melody([(0, 1, 67), (1, 1, 71)], [(0, 2, 4)])).labels
    ('-', '0 medium level strong', '4 medium up weak')
    """

    def tree(self, melody: Melody) -> Tree:
        """Return the melody's tree. Without bars, every beat is weak."""
        notes = NoteEncoding().tree(melody)
        levels = onset_levels(melody, divide_bars(melody, 1), 1) if melody.bars else repeat(1)
        labels = map("{} {}".format, notes.labels[1:], map(_BEATS.__getitem__, levels))
        return under_root(list(labels), [1] * (notes.size - 1), notes.attributes["duration"][1:])

    def costs(self) -> Costs:
        """Return costs under which each step in pitch, length, direction or beat is cheap."""
        return _beat_costs()


@dataclass(frozen=True, kw_only=True)
class BarEncoding:
    """The metrical trees of `to_tree`, under unit costs in the best of twelve transpositions.

    >>> print(BarEncoding(max_depth=1).tree(Melody([(0, 1, 67), (1, 1, 71)], [(0, 2, 4)], 7)))
    (- (0 0 4))
    """

    max_depth: int = 3
    propagation: str = "first"

    def tree(self, melody: Melody) -> Tree:
        """Return the melody's tree."""
        return to_tree(melody, max_depth=self.max_depth, propagation=self.propagation)

    def costs(self) -> Costs:
        """Return unit costs that try every transposition."""
        return Costs(
            relabelings=[
                {LABELS[degree]: LABELS[(degree + shift) % 12] for degree in range(12)}
                for shift in range(12)
            ]
        )


def _note_label(degree: int, length: int, move: int) -> str:
    return f"{degree % 12} {_LENGTHS[length]} {_MOVES[move]}"


@cache
def _note_costs() -> Costs:
    labels = [_note_label(*kind) for kind in _NOTE_KINDS]
    semitones, lengths, moves = np.abs(_NOTE_KINDS[:, None] - _NOTE_KINDS).T
    matrix = np.ones((len(labels) + 1, len(labels) + 1))
    matrix[0, 0] = 0
    matrix[1:, 1:] = np.minimum(semitones, 12 - semitones).clip(max=2) / 2 + (lengths + moves) / 4
    shifted = [
        [_note_label(degree + shift, length, move) for degree, length, move in _NOTE_KINDS]
        for shift in range(12)
    ]
    return Costs.from_matrix(
        labels,
        matrix,
        weights=AttributeWeights("duration", power=0.5),
        relabelings=[dict(zip(labels, each, strict=True)) for each in shifted],
    )


@cache
def _beat_costs() -> Costs:
    notes = _note_costs()
    kinds = np.array([(*kind, beat) for kind in _NOTE_KINDS for beat in range(len(_BEATS))])
    semitones, *others = np.abs(kinds[:, None] - kinds).T
    steps = np.minimum(semitones, 12 - semitones).clip(max=2) + sum(others)
    matrix = np.pad(0.3 * steps, (1, 0), constant_values=1)
    matrix[0, 0] = 0
    relabelings = [
        {f"{old} {beat}": f"{each[old]} {beat}" for old in notes.labels for beat in _BEATS}
        for each in notes.relabelings
        if isinstance(each, dict)
    ]
    return Costs.from_matrix(
        list(relabelings[0]), matrix, weights=notes.weights, relabelings=relabelings
    )
