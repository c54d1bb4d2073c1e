"""A melody: one note at a time, with its bars and tonic where the source really gives them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from tedlearn.errors import TedlearnError, check_choice

MAX_BARS = 20_000
EPSILON = 1e-6  # of a quarter note: times closer than this are one time


class Note(NamedTuple):
    """A note. Times are in quarter notes, or in any one unit if the melody has no bars."""

    onset: float
    duration: float
    pitch: int  # MIDI number: 60 is middle C


class Bar(NamedTuple):
    """A bar and its time signature. The bar of a pickup starts before the melody does."""

    start: float
    numerator: int
    denominator: int

    @property
    def length(self) -> float:
        """The length of a full bar, in quarter notes."""
        return 4 * self.numerator / self.denominator


@dataclass(frozen=True, repr=False)
class Melody:
    """Notes in time order. Rests are the gaps between them.

    `bars` is empty if the meter is unknown, and `tonic` (0 for C, up to 11 for B) is None if the
    key is. `part` names the part of the file that was read, out of `parts`.

    >>> Melody([(0, 1, 60), (1, 0.5, 62)], id="rise").transpose(2).pitches
    (62, 64)
    """

    notes: Sequence[Note]
    bars: Sequence[Bar] = ()
    tonic: int | None = None
    id: str = ""
    part: str = ""
    parts: Sequence[str] = ()

    def __post_init__(self) -> None:
        try:
            notes = tuple(Note(float(at), float(span), round(key)) for at, span, key in self.notes)
            bars = tuple(Bar(float(at), int(count), int(unit)) for at, count, unit in self.bars)
        except (TypeError, ValueError, OverflowError) as error:
            raise TedlearnError(
                "a note is (onset, duration, pitch) and a bar is (start, numerator, denominator), "
                f"all numbers: {error}"
            ) from error
        _check(notes, bars)
        check_choice("tonic", self.tonic, [*range(12), None])
        for name, value in (("notes", notes), ("bars", bars), ("parts", tuple(self.parts))):
            object.__setattr__(self, name, value)

    @property
    def pitches(self) -> tuple[int, ...]:
        """Each note's MIDI number."""
        return tuple(note.pitch for note in self.notes)

    @property
    def pickup(self) -> float:
        """The quarter notes from the first note to the first downbeat; 0 without bars."""
        first = self.notes[0].onset
        return next((max(0.0, at - first) for at, _, _ in self.bars if at > first - EPSILON), 0.0)

    def transpose(self, semitones: int) -> Melody:
        """Return this melody higher by `semitones`, or lower if that is negative."""
        notes = [note._replace(pitch=note.pitch + semitones) for note in self.notes]
        tonic = None if self.tonic is None else (self.tonic + semitones) % 12
        return replace(self, notes=notes, tonic=tonic)

    def __repr__(self) -> str:
        part = f", part {self.part!r} of {len(self.parts)}" if len(self.parts) > 1 else ""
        return f"<Melody {self.id!r}: {len(self.notes)} notes, {len(self.bars) or 'no'} bars{part}>"


def check_melody(given: object) -> None:
    """Refuse what is not a melody, such as a path or the list that `read` returns."""
    if not isinstance(given, Melody):
        raise TedlearnError(
            f"expected a Melody, not a {type(given).__name__}; music.read gives a list of them"
        )


def as_melodies(given: Iterable[Melody]) -> list[Melody]:
    """Return a checked list of melodies."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TedlearnError(f"expected a list of melodies, not a {type(given).__name__}")
    melodies = list(given)
    for melody in melodies:
        check_melody(melody)
    return melodies


def _check(notes: Sequence[Note], bars: Sequence[Bar]) -> None:
    if not notes:
        raise TedlearnError("a melody needs at least one note")
    if not all(math.isfinite(note.onset) and 0 < note.duration < math.inf for note in notes):
        raise TedlearnError("each note needs a finite onset and a positive duration")
    if any(after.onset <= before.onset for before, after in pairwise(notes)):
        raise TedlearnError("each note of a melody must start after the note before it")
    if len(bars) > MAX_BARS:
        raise TedlearnError(f"a melody can have at most {MAX_BARS:,} bars")
    if not all(0 < bar.numerator < 256 and bar.denominator > 0 for bar in bars):
        raise TedlearnError("a time signature needs 1 to 255 beats of a positive unit")
    if any(after.start <= before.start for before, after in pairwise(bars)):
        raise TedlearnError("each bar must start after the bar before it")
    if bars and not (
        bars[0].start - EPSILON < notes[0].onset
        and notes[-1].onset < bars[-1].start + bars[-1].length
    ):
        raise TedlearnError("the bars must cover every note")
