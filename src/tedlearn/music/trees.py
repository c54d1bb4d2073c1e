"""Turn a melody into a tree: a metrical tree after Rizo, or a row of notes if it has no bars."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError
from tedlearn.music.analysis import harmonic_tones
from tedlearn.music.melody import Melody
from tedlearn.music.meter import Span, divide_bars, onset_levels
from tedlearn.music.tonic import guess_tonic
from tedlearn.trees.tree import Tree

REST = "-"
LABELS = (*map(str, range(12)), REST)
PROPAGATIONS = ("analysis", "first", "longest")
_DEEPEST = 8


def to_tree(
    melody: Melody, *, bars: bool = True, max_depth: int = 3, propagation: str = "analysis"
) -> Tree:
    """Return a melody's tree, labelled with semitones above the tonic and "-" for a rest.

    Each bar is a subtree, divided by the meter at most `max_depth` times. An inner node takes the
    label of one of its notes, by `propagation`: melodic "analysis", the "first" or the "longest".
    With `bars=False`, or if the melody has none, the notes are the root's children.

    The attribute "duration" holds each node's length, in units of the melody's average note.

    >>> print(to_tree(Melody([(0, 1, 60), (1, 0.5, 64), (1.5, 0.5, 67)], [(0, 2, 4)], tonic=0)))
    (0 (0 0 (4 4 7)))
    """
    if not isinstance(melody, Melody):
        raise TedlearnError(
            f"expected one Melody, not {type(melody).__name__}; music.read returns a list of them"
        )
    if propagation not in PROPAGATIONS:
        raise TedlearnError(f"propagation is one of {PROPAGATIONS}, not {propagation!r}")
    if max_depth not in range(_DEEPEST + 1):
        raise TedlearnError(f"max_depth is a whole number from 0 to {_DEEPEST}, not {max_depth!r}")
    tonic = guess_tonic(melody) if melody.tonic is None else melody.tonic
    degrees = [LABELS[(pitch - tonic) % 12] for pitch in melody.pitches]
    if bars and melody.bars:
        return _metrical_tree(melody, degrees, max_depth, propagation)
    tree = Tree.from_preorder([REST, *degrees], [1 + len(degrees)] + [1] * len(degrees))
    return tree.with_attributes(duration=[1, *_relative(_note_lengths(melody), melody)])


def _note_lengths(melody: Melody) -> NDArray[np.float64]:
    """The time from each onset to the next, which is steadier than how long a note is held."""
    last = melody.notes[-1]
    return np.diff([*(note.onset for note in melody.notes), last.onset + last.duration])


def _relative(lengths: Any, melody: Melody) -> NDArray[np.float64]:
    """Lengths in units of the average note, rounded so that every tempo gives the same bits."""
    octaves = np.log2(lengths) - np.log2(_note_lengths(melody)).mean()
    # The offset keeps the round ratios of written music away from the rounding's edges.
    return np.exp2(np.floor(octaves * 32 + 0.5137) / 32)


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
        note = max(notes, key=rank, default=span.note)  # of equals, the earliest
        if note is not None:
            labels[node] = degrees[note]
        sizes[node] = len(labels) - node
        return note

    add(Span(spans[0].start, spans[0].length, tuple(spans)))
    return Tree.from_preorder(labels, sizes).with_attributes(duration=_relative(lengths, melody))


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
