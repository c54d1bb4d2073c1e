"""From written music to a melody: ties, repeats, pickups and irregular bars, in any notation."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from tedlearn.errors import TedlearnError
from tedlearn.music.melody import EPSILON, MAX_BARS, Bar, Melody, Note
from tedlearn.music.parts import Part, choose_part, top_line


@dataclass
class Staff:
    """One part as written, without grace notes. Times are quarter notes from its start."""

    name: str
    notes: list[tuple[Note, bool]] = field(default_factory=list)  # True: tied to the next
    barlines: set[float] = field(default_factory=set)
    meters: dict[float, tuple[int, int]] = field(default_factory=dict)
    early_endings: list[tuple[float, float]] = field(default_factory=list)  # before a repeat
    end: float = 0.0
    tonic: int | None = None
    has_lyrics: bool = False


def melodies_of(
    tunes: Sequence[Sequence[Staff]], name: str, part: int | str | None
) -> list[Melody]:
    """Return the melody of each tune's staves. With several tunes, the ids end in #1, #2, ..."""
    if len(tunes) == 1:
        return [_melody(tunes[0], name, part)]
    melodies = []
    for number, staves in enumerate(tunes, 1):
        try:
            melodies.append(_melody(staves, f"{name}#{number}", part))
        except TedlearnError as error:
            raise TedlearnError(f"tune {number}: {error}") from error
    return melodies


def _melody(staves: Sequence[Staff], name: str, wanted: int | str | None) -> Melody:
    staves = [staff for staff in staves if staff.notes]
    parts = [Part(staff.name, _sounding_notes(staff), staff.has_lyrics) for staff in staves]
    chosen = choose_part(parts, wanted)
    return Melody(
        top_line(parts[chosen].notes),
        bars=_bars(staves[chosen]),
        tonic=staves[chosen].tonic,
        id=name,
        part=parts[chosen].name,
        parts=[part.name for part in parts],
    )


def _once_through(staff: Staff) -> Callable[[float], float | None]:
    """From a written time to when it is played, or to None within an early ending."""
    endings = sorted(staff.early_endings)
    skipped = [0, *accumulate(end - start for start, end in endings)]

    def played_at(written: float) -> float | None:
        begun = bisect_left(endings, (written + EPSILON,))
        if begun and written < endings[begun - 1][1] - EPSILON:
            return None
        return written - skipped[begun]

    return played_at


def _sounding_notes(staff: Staff) -> list[Note]:
    notes: list[Note] = []
    open_ties: dict[int, int] = {}  # pitch -> index in notes
    played_at = _once_through(staff)
    for (written, duration, pitch), tied in staff.notes:
        if (onset := played_at(written)) is None:
            continue
        index = len(notes)
        held = notes[open_ties[pitch]] if pitch in open_ties else None
        if held and abs(held.onset + held.duration - onset) < EPSILON:
            index = open_ties.pop(pitch)
            notes[index] = held._replace(duration=held.duration + duration)
        else:
            notes.append(Note(onset, duration, pitch))
        if tied:
            open_ties[pitch] = index
    return notes


def _bars(staff: Staff) -> list[Bar]:
    """Pad a pickup, rejoin a bar that a repeat sign splits, and supply missing barlines."""
    if not staff.meters:
        return []
    lines = sorted(line for line in {0.0, *staff.barlines, *staff.meters} if line < staff.end)
    meter = staff.meters[min(staff.meters)]
    bars: list[Bar] = []
    played_at = _once_through(staff)
    for line, next_line in pairwise([*lines, staff.end]):
        meter = staff.meters.get(line, meter)
        if (start := played_at(line)) is None:
            continue
        length, full = next_line - line, Bar(start, *meter).length
        if bars and start + length < bars[-1].start + bars[-1].length + EPSILON:
            continue
        count = math.ceil(length / full - EPSILON)
        if len(bars) + count > MAX_BARS:
            raise TedlearnError(f"it has more than {MAX_BARS:,} bars")
        if not bars and len(lines) > 1:
            start += length - count * full
        bars += [Bar(start + index * full, *meter) for index in range(count)]
    return bars
