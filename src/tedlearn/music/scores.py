"""Read MusicXML and kern through music21's streams."""

import io
import re
import warnings
from contextlib import redirect_stderr
from itertools import pairwise
from pathlib import Path
from typing import Any

from music21 import converter, harmony, key, spanner, stream

from tedlearn.errors import TedlearnError
from tedlearn.music.melody import EPSILON, Melody, Note
from tedlearn.music.staves import Staff, melodies_of


def read_score(path: Path, notation: str, part: int | str | None) -> list[Melody]:
    """Return one melody for each tune in the file."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about layout and lyrics, which are not read
        parsed: Any
        if notation == "musicxml":
            # Without forceSource, music21 would write and later load pickles in a shared folder.
            parsed = converter.parseFile(path, format=notation, forceSource=True)
        else:
            parsed = _parse_kern(path.read_text(encoding="utf-8-sig", errors="replace"))
    tunes = [
        [_staff(each, number) for number, each in enumerate(score.parts, 1)]
        for score in (parsed.scores if isinstance(parsed, stream.Opus) else [parsed])
    ]
    return melodies_of(tunes, path.stem, part)


def _parse_kern(text: str) -> Any:
    # music21 drops a token that it cannot read, and only prints that it did.
    with redirect_stderr(io.StringIO()) as printed:
        parsed = converter.parseData(text, format="humdrum")
    if dropped := re.search(r"Error in parsing event \((.*)\) at line (\d+)", printed.getvalue()):
        raise TedlearnError(f"line {dropped[2]}: {dropped[1]} is not a kern note or rest")
    return parsed


def _staff(part: Any, number: int) -> Staff:
    flat = part.flatten()
    notes = [
        (
            Note(float(element.offset), float(element.quarterLength), round(note.pitch.ps)),
            note.tie is not None and note.tie.type in ("start", "continue"),
        )
        for element in flat.notes
        if element.quarterLength and not isinstance(element, harmony.Harmony)
        for note in (element.notes if element.isChord else [element])
        if note.isNote
    ]
    return Staff(
        part.partName or f"part {number}",
        notes,
        barlines={float(each.offset) for each in part.getElementsByClass(stream.Measure)},
        meters={
            float(each.offset): (each.numerator, each.denominator)
            for each in flat.getElementsByClass("TimeSignature")
        },
        early_endings=_early_endings(flat) + _sections_left_out(flat),
        end=float(flat.highestTime),
        tonic=_tonic(flat),
        has_lyrics=any(note.lyrics for note in flat.notes),
    )


def _early_endings(flat: Any) -> list[tuple[float, float]]:
    """The span of each numbered ending that a higher-numbered one follows."""
    endings = sorted(
        (float(bars[0].offset), float(bars[-1].offset + bars[-1].quarterLength), each.numberRange)
        for each in flat.getElementsByClass(spanner.RepeatBracket)
        if (bars := each.getSpannedElements())
    )
    return [
        (start, end)
        for (start, end, numbers), (next_start, _, next_numbers) in pairwise(endings)
        if abs(next_start - end) < EPSILON and next_numbers > numbers
    ]


def _sections_left_out(flat: Any) -> list[tuple[float, float]]:
    """kern's early endings: the sections that its list ``*>norep[A,A2]`` does not name."""
    marks = [
        (float(each.offset), each.tandem[2:])
        for each in flat.getElementsByClass("MiscTandem")
        if each.tandem.startswith("*>")
    ]
    played = next((set(name[6:-1].split(",")) for _, name in marks if name[:6] == "norep["), None)
    sections = [mark for mark in marks if "[" not in mark[1]] + [(float(flat.highestTime), "")]
    return [
        (start, end)
        for (start, name), (end, _) in pairwise(sections)
        if played and name not in played
    ]


def _tonic(flat: Any) -> int | None:
    """The first key's tonic. A bare signature counts as major, unless it is empty."""
    signatures = list(flat.getElementsByClass(key.KeySignature))
    if not signatures:
        return None
    first = signatures[0]
    for signature in signatures:
        if isinstance(signature, key.Key) and signature.offset == first.offset:
            return signature.tonic.pitchClass
    return 7 * first.sharps % 12 if first.sharps else None
