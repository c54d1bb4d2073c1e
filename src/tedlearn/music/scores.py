"""Read MusicXML, kern and ABC through music21."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from music21 import converter, harmony, key, spanner, stream

from tedlearn.errors import TedlearnError
from tedlearn.music.melody import EPSILON, Bar, Melody, Note
from tedlearn.music.parts import Part, choose_part, top_line


class _Measure(NamedTuple):
    """What lies between two written barlines, which may be less or more than one bar."""

    start: float
    length: float
    meter: tuple[int, int] | None


def read_score(path: Path, notation: str, part: int | str | None) -> list[Melody]:
    """Return one melody for each tune in the file."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about layout and lyrics, which are not read
        scores = list(_scores(path, notation))
    melodies = []
    for number, score in enumerate(scores, 1):
        try:
            name = path.stem if len(scores) == 1 else f"{path.stem}#{number}"
            melodies.append(_melody(score, name, part))
        except TedlearnError as error:
            where = f"tune {number}: " if len(scores) > 1 else ""
            raise TedlearnError(f"{where}{error}") from error
    return melodies


def _scores(path: Path, notation: str) -> Iterator[Any]:
    if notation == "musicxml":
        # Without forceSource, music21 would write and later load pickles in a shared folder.
        parsed = [converter.parseFile(path, format=notation, forceSource=True)]
    else:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        pieces = _abc_tunes(text) if notation == "abc" else [text]
        parsed = [converter.parseData(piece, format=notation) for piece in pieces]
    for each in parsed:
        yield from each.scores if isinstance(each, stream.Opus) else [each]


def _abc_tunes(text: str) -> list[str]:
    """Split here, because music21 reorders tunes by their number and merges those that share one."""
    header, *tunes = re.split(r"^[ \t]*X:.*$", text, flags=re.MULTILINE)
    shared = "".join(re.findall(r"^(?:%|[LM]:).*\n", header, flags=re.MULTILINE))
    # A blank line ends a tune; what follows it is prose, which would be read as notes.
    bodies = [re.split(r"\n\s*\n(?!.*\|)(?![A-Za-z]:)", tune)[0] for tune in tunes]
    return [f"{shared}X:1{body}\n" for body in bodies] or [text]


def _melody(score: Any, name: str, wanted: int | str | None) -> Melody:
    staves = []
    for number, staff in enumerate(score.parts or [score], 1):
        flat = staff.flatten()
        skipped = _early_endings(staff)
        if notes := _notes(flat, skipped):
            title = getattr(staff, "partName", None) or f"part {number}"
            has_lyrics = any(note.lyrics for note in flat.notes)
            staves.append((Part(title, notes, has_lyrics), staff, flat, skipped))
    parts = [each[0] for each in staves]
    part, staff, flat, skipped = staves[choose_part(parts, wanted)]
    return Melody(
        top_line(part.notes),
        bars=_bars(_measures(staff, flat, skipped)),
        tonic=_tonic(flat),
        id=name,
        part=part.name,
        parts=[each.name for each in parts],
    )


def _early_endings(staff: Any) -> list[tuple[float, float]]:
    """The spans of the endings that lead back to a repeat: the tune is read once through."""
    spans = sorted(
        (float(measures[0].offset), float(measures[-1].offset + measures[-1].quarterLength), first)
        for bracket in staff.recurse().getElementsByClass(spanner.RepeatBracket)
        if (measures := bracket.getSpannedElements())
        for first in [min(bracket.numberRange, default=1)]
    )
    return [
        (start, end)
        for (start, end, first), (next_start, _, next_first) in zip(spans, spans[1:], strict=False)  # noqa: RUF007
        if abs(next_start - end) < EPSILON and next_first > first
    ]


def _played_at(offset: float, skipped: Sequence[tuple[float, float]]) -> float | None:
    """The time of a written offset once the skipped spans are cut out; None inside one."""
    if any(start - EPSILON < offset < end - EPSILON for start, end in skipped):
        return None
    return offset - sum(end - start for start, end in skipped if start < offset)


def _notes(flat: Any, skipped: Sequence[tuple[float, float]]) -> list[Note]:
    """Every sounding note, with ties merged. Grace notes and chord symbols are left out."""
    notes: list[Note] = []
    tied: dict[int, int] = {}  # pitch -> index of the note whose tie is open
    for element in flat.notes:
        onset, duration = _played_at(float(element.offset), skipped), float(element.quarterLength)
        if onset is None or not duration or isinstance(element, harmony.Harmony):
            continue
        for member in element.notes if element.isChord else [element]:
            if not member.isNote:
                continue
            pitch, index = round(member.pitch.ps), len(notes)
            held = notes[tied[pitch]] if pitch in tied else None
            if held and abs(held.onset + held.duration - onset) < EPSILON:
                index = tied.pop(pitch)
                notes[index] = held._replace(duration=held.duration + duration)
            else:
                notes.append(Note(onset, duration, pitch))
            if member.tie and member.tie.type in ("start", "continue"):
                tied[pitch] = index
    return notes


def _measures(staff: Any, flat: Any, skipped: Sequence[tuple[float, float]]) -> list[_Measure]:
    meters = {
        float(each.offset): (each.numerator, each.denominator)
        for each in flat.getElementsByClass("TimeSignature")
    }
    written = {float(each.offset) for each in staff.getElementsByClass(stream.Measure)}
    end = float(flat.highestTime)
    lines = sorted(line for line in {0.0, *written, *meters} if line < end)
    measures, meter = [], None
    for line, next_line in zip(lines, [*lines[1:], end], strict=True):
        meter = meters.get(line, meter)
        if (start := _played_at(line, skipped)) is not None:
            measures.append(_Measure(start, next_line - line, meter))
    return measures


def _bars(measures: Sequence[_Measure]) -> list[Bar]:
    """Pad a pickup, rejoin a bar that a repeat sign splits, and supply missing barlines."""
    meters = [measure.meter for measure in measures if measure.meter]
    if not meters:
        return []
    bars: list[Bar] = []
    for start, length, meter in measures:
        bar = Bar(start, *(meter or meters[0]))
        if bars and start + length < bars[-1].start + bars[-1].length + EPSILON:
            continue
        count = math.ceil(length / bar.length - EPSILON)
        if not bars and len(measures) > 1:
            start += length - count * bar.length
        bars += [bar._replace(start=start + index * bar.length) for index in range(count)]
    return bars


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
