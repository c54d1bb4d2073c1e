"""Find the melody in a file: which part holds it, and which notes of that part."""

import math
import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from tedlearn.errors import TedlearnError
from tedlearn.music.melody import Note

_MELODY_NAME = re.compile(r"melod|\b(tune|lead|vocals?|voice|sopran[oe]?|cantus)\b", re.IGNORECASE)
# Both are shares of a note's length, so the tempo cannot change which notes are kept.
# They avoid the round ratios of written music, where rounding would decide.
_CHORD_SPREAD = 0.29
_COVERED = 0.51


class Part(NamedTuple):
    """A staff, or one channel of a track. Its notes may overlap."""

    name: str
    notes: list[Note]
    has_lyrics: bool = False


def choose_part(parts: Sequence[Part], wanted: int | str | None) -> int:
    """Return the index of the part with this name or number (from 1), or of the likeliest tune."""
    if not parts:
        raise TedlearnError("it holds no pitched notes")
    if wanted is None:
        if len(parts) == 1:
            return 0
        most_notes = max(len(top_line(part.notes)) for part in parts)
        return max(range(len(parts)), key=lambda index: _tunefulness(parts[index], most_notes))
    names = [part.name.casefold() for part in parts]
    if str(wanted).casefold() in names and not isinstance(wanted, int):
        return names.index(wanted.casefold())
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(parts):
        return int(wanted) - 1
    listed = ", ".join(f"{number} {part.name!r}" for number, part in enumerate(parts, 1))
    raise TedlearnError(f"it has no part {wanted!r}; its parts are {listed}")


def top_line(notes: Sequence[Note]) -> list[Note]:
    """Keep the top of each chord, drop what lies under a held note, and trim legato overlaps."""
    line: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.onset, -note.pitch, -note.duration)):
        if line:
            last = line[-1]
            gap = note.onset - last.onset
            if gap < _CHORD_SPREAD * min(last.duration, note.duration):
                if note.pitch > last.pitch:
                    line[-1] = note
                continue
            if note.pitch < last.pitch and last.duration - gap > _COVERED * note.duration:
                continue
            if last.duration > gap + 1e-9:
                line[-1] = last._replace(duration=gap)
        line.append(note)
    return line


def _tunefulness(part: Part, most_notes: int) -> tuple[bool, bool, float]:
    """Rank by name, then lyrics, then height, less a penalty for chords and for saying little."""
    line = top_line(part.notes)
    height = fmean(note.pitch for note in line)
    single_notes = len(line) / len(part.notes)
    sparseness = max(0.0, math.log2(most_notes / len(line)) - 1)
    score = round(height + 12 * single_notes - 12 * sparseness, 6)
    return bool(_MELODY_NAME.search(part.name)), part.has_lyrics, score
