"""Read ABC from music21's tokens. Its streams lose changes of meter and mix up voices."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from music21 import abcFormat
from music21.pitch import Pitch

from tedlearn.errors import TedlearnError
from tedlearn.music.abc_text import ACCIDENTAL, METER, split_tunes, split_voices
from tedlearn.music.melody import Melody, Note
from tedlearn.music.staves import Staff, melodies_of


def read_abc(path: Path, part: int | str | None) -> list[Melody]:
    """Return one melody for each tune in the file."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")  # notes are ASCII
    tunes = []
    for number, (line, tune) in enumerate(split_tunes(text), 1):
        try:
            tunes.append([_staff(name, lines) for name, lines in split_voices(tune)])
        except Exception as error:  # music21 raises errors of every type on bad notation
            cause = f"tune {number}, from line {line}, cannot be read as ABC: {error}"
            raise TedlearnError(cause) from error
    return melodies_of(tunes, path.stem, part)


class _Accidentals:
    """What changes a note's pitch. music21 knows the key's plain signature only."""

    def __init__(self) -> None:
        self.of_key: dict[str, int] = {}  # semitones, by letter
        self.of_bar: dict[str, int] = {}
        self.tied: dict[str, int] = {}  # these reach over a barline

    def pitches(self, token: Any) -> list[int]:
        """The MIDI numbers of a note, a chord or a rest."""
        pitches = []
        sounding: dict[str, int] = {}
        for note in getattr(token, "subTokens", [token]):
            if not note.isRest:
                written = Pitch(note.pitchName)
                self.of_bar |= _marked(note.src)
                in_force = self.of_key | self.tied | self.of_bar
                sounding[written.step] = in_force.get(written.step, round(written.alter))
                pitches.append(round(written.ps - written.alter) + sounding[written.step])
        self.tied = sounding if _is_tied(token) else {}
        return pitches


def _staff(name: str, lines: list[str]) -> Staff:
    handler = abcFormat.ABCHandler(abcVersion=(1, 6, 0))  # which carries no accidentals on
    handler.process("\n".join(lines) + "\n")
    staff = Staff(name, has_lyrics=any(line.startswith("w:") for line in lines))
    metered = any(map(METER.match, lines))
    accidentals = _Accidentals()
    time = bar_length = Fraction(0)
    ending_number, ending_start = "", 0.0
    for token in handler.tokens:
        now = float(time)
        if isinstance(token, abcFormat.ABCNote):
            length = _length(token)
            for pitch in accidentals.pitches(token) if length else ():
                staff.notes.append((Note(now, float(length), pitch), _is_tied(token)))
            time += length
            if not metered:  # with no bar to last for, an accidental marks one note
                accidentals.of_bar.clear()
        elif isinstance(token, abcFormat.ABCBar):
            staff.barlines.add(now)
            accidentals.of_bar.clear()
        elif not isinstance(token, abcFormat.ABCMetadata):
            continue
        elif token.tag == "M" and (meter := token.getTimeSignatureParameters()):
            staff.meters[now] = meter[:2]
            bar_length = Fraction(4 * meter[0], meter[1])
        elif token.tag == "Z":
            time += bar_length * (int(token.data) or 1)
        elif token.tag == "E":
            if ending_number and token.data > ending_number:
                staff.early_endings.append((ending_start, now))
            ending_number, ending_start = token.data, now
        elif token.tag == "S":
            accidentals.of_key |= _marked(token.data)
        elif token.tag == "K":
            accidentals.of_key.clear()
            if not time and (tonic := re.match("[A-G][#b]?", token.data)):
                staff.tonic = Pitch(tonic[0].replace("b", "-")).pitchClass
    staff.end = float(time)
    return staff


def _marked(text: str) -> dict[str, int]:
    """The semitones that each written accidental adds, by letter."""
    found = ACCIDENTAL.findall(text)
    return {letter.upper(): signs.count("^") - signs.count("_") for signs, letter in found}


def _is_tied(token: Any) -> bool:
    return token.tie in ("start", "continue")


def _length(token: Any) -> Fraction:
    length = Fraction(token.quarterLength).limit_denominator()
    if token.activeTuplet:
        length *= Fraction(token.activeTuplet.tupletMultiplier())
    return length
