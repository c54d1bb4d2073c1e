"""Turn a melody into a tree: a metrical tree after Rizo, or a row of notes if it has no bars."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tedlearn.errors import check_choice
from tedlearn.music.analysis import harmonic_tones
from tedlearn.music.melody import Melody, check_melody
from tedlearn.music.meter import Span, divide_bars, onset_levels
from tedlearn.music.tonic import guess_tonic
from tedlearn.trees.tree import Tree

REST = "-"
LABELS = (*map(str, range(12)), REST)
PROPAGATIONS = ("first", "longest", "analysis")
_DEEPEST = 8
_LONG_NOTE = 1.5  # times the average note


def to_tree(melody: Melody, *, max_depth: int = 3, propagation: str = "first") -> Tree:
    """Return a melody's tree, labelled with semitones above the tonic and "-" for a rest.

    Each bar is a subtree, divided by the meter at most `max_depth` times. An inner node takes the
    label of one of its notes, by `propagation`: the "first", the "longest" or melodic "analysis".
    A melody without bars has one leaf a note, and a long note also gets a parent with its label.

    The attribute "duration" holds each node's length, in units of the melody's average note.

    >>> print(to_tree(Melody([(0, 1, 60), (1, 0.5, 64), (1.5, 0.5, 67)], [(0, 2, 4)], tonic=0)))
    (- (0 0 (4 4 7)))
    """
    check_melody(melody)
    check_choice("propagation", propagation, PROPAGATIONS)
    check_choice("max_depth", max_depth, range(_DEEPEST + 1))
    tonic = guess_tonic(melody) if melody.tonic is None else melody.tonic
    degrees = [LABELS[(pitch - tonic) % 12] for pitch in melody.pitches]
    if melody.bars:
        return _metrical_tree(melody, degrees, max_depth, propagation)
    labels, sizes, lengths = [], [], []
    for degree, length in zip(degrees, note_lengths(melody), strict=True):
        for size in (2, 1) if length > _LONG_NOTE else (1,):  # lets unit costs see the rhythm
            labels.append(degree)
            sizes.append(size)
            lengths.append(length)
    return under_root(labels, sizes, lengths)


def note_lengths(melody: Melody) -> NDArray[np.float64]:
    """The time from each onset to the next, in units of the average note."""
    return _relative(_onset_gaps(melody), melody)


def under_root(labels: Sequence[str], sizes: Sequence[int], lengths: Iterable[float]) -> Tree:
    """Join subtrees, given in preorder, under a root that is the same for every melody."""
    tree = Tree.from_preorder([REST, *labels], [1 + len(labels), *sizes])
    return tree.with_attributes(duration=[1, *lengths])


def _onset_gaps(melody: Melody) -> NDArray[np.float64]:
    """These vary less between performers than how long each note is held."""
    last = melody.notes[-1]
    return np.diff([*(note.onset for note in melody.notes), last.onset + last.duration])


def _relative(lengths: ArrayLike, melody: Melody) -> NDArray[np.float64]:
    """Lengths over the notes' geometric mean, rounded so that every tempo gives the same bits."""
    doublings = np.log2(lengths) - np.log2(_onset_gaps(melody)).mean()
    # The odd offset keeps the round ratios of written music away from the rounding's edges.
    return np.exp2(np.floor(doublings * 32 + 0.5137) / 32)


def _metrical_tree(
    melody: Melody, degrees: Sequence[str], max_depth: int, propagation: str
) -> Tree:
    spans = divide_bars(melody, max_depth)
    rank = _ranking(melody, spans, max_depth, propagation)
    labels: list[str] = []
    sizes: list[int] = []
    lengths: list[float] = []

    def add(span: Span) -> int | None:
        """Append a span's nodes, and return the note that stands for it."""
        node = len(labels)
        labels.append(REST)
        sizes.append(1)
        lengths.append(span.length)
        notes = [note for note in map(add, span.parts) if note is not None]
        note = max(notes, key=rank, default=span.note)  # of equals, the stronger beat
        if note is not None:
            labels[node] = degrees[note]
        sizes[node] = len(labels) - node
        return note

    for bar in spans:
        add(bar)
    return under_root(labels, sizes, _relative(lengths, melody))


def _ranking(
    melody: Melody, spans: Sequence[Span], max_depth: int, propagation: str
) -> Callable[[int], Any]:
    """How strongly each note claims its parent's label."""
    if propagation == "first":
        return lambda note: 0
    if propagation == "longest":
        return lambda note: round(melody.notes[note].duration, 6)
    harmonic = harmonic_tones(melody.notes, onset_levels(melody, spans, max_depth))
    return harmonic.__getitem__
