"""Read ABC from music21's tokens. Its streams lose changes of meter and mix up voices."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from music21 import abcFormat
from music21.pitch import Pitch

from tedlearn.errors import TedlearnError
from tedlearn.music.melody import Melody, Note
from tedlearn.music.staves import Staff, melodies_of

_FIELD = re.compile(r"[A-Za-z+]:(?![|:])")
_INLINE_FIELD = re.compile(r"\[([A-Za-z]:[^\]|]*)\]")
# Chord symbols, grace notes and decorations.
_NOT_NOTES = re.compile(r'"[^"]*"|\{[^}]*\}|![^!|]*!|\+[a-z]+\+|[H-Wh-wy~.`\\]')


def read_abc(path: Path, part: int | str | None) -> list[Melody]:
    """Return one melody for each tune in the file."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    header, *tunes = re.split(r"^[ \t]*X:.*", text, flags=re.MULTILINE)
    shared = "".join(re.findall(r"^[LM]:.*\n", header, flags=re.MULTILINE))
    found = []
    for number, tune in enumerate([shared + tune for tune in tunes] or [text], 1):
        try:
            found.append([_staff(name, lines) for name, lines in _voices(tune)])
        except Exception as error:  # music21 raises errors of every type on bad notation
            raise TedlearnError(f"tune {number} cannot be read as ABC: {error}") from error
    return melodies_of(found, path.stem, part)


def _voices(tune: str) -> list[tuple[str, list[str]]]:
    """Each voice's name and lines, under the tune's header, with each field on its own line."""
    header: list[str] = []
    bodies: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    voice, in_header, after_blank = "1", True, False
    for written in tune.splitlines():
        after_blank = after_blank or not (in_header or written.strip())
        written = written.partition("%")[0].strip()
        if not _FIELD.match(written) and (in_header or (after_blank and "|" not in written)):
            continue  # prose, before the key or after the blank line that ends the tune
        for line in [written] if _FIELD.match(written) else _INLINE_FIELD.split(written):
            if line.startswith("V:"):
                named = (line[2:].split() or ["1"])[0]
                title = re.search(r'(?:name|nm)="([^"]+)"', line)
                names[named] = title[1] if title else names.get(named, named)
                voice = next(iter(names)) if in_header else named
            elif not _FIELD.match(line):
                bodies.setdefault(voice, []).append(_plain(line))
            elif line[0] in "KLMw":
                (header if in_header else bodies.setdefault(voice, [])).append(line)
                in_header = in_header and line[0] != "K"
    if in_header:
        raise TedlearnError("it has no K: line")
    if not any(line.startswith("L:") or re.match(r"M:\s*[C\d]", line) for line in header):
        header.insert(0, "L:1/8")
    return [(names.get(voice, voice), header + body) for voice, body in bodies.items()]


def _plain(music: str) -> str:
    """Only notes, rests and barlines. Whole bars of rest, which music21 skips, become a field."""
    plain = _NOT_NOTES.sub("", music).replace("x", "z")
    if stray := re.search(r"[^\W\d_A-Ga-gzXZ]", plain):  # music21 would read it as middle C
        raise TedlearnError(f"{stray[0]!r} is not a note, in the line {music!r}")
    return re.sub(r"[XZ](\d*)", r"\nZ:0\1\n", plain)


def _staff(name: str, lines: list[str]) -> Staff:
    # An accidental lasts to the end of its bar, so without a meter it marks one note only.
    metered = any(re.match(r"M:\s*[C\d]", line) for line in lines)
    handler = abcFormat.ABCHandler(abcVersion=(2, 1, 0) if metered else (1, 6, 0))
    handler.process("\n".join(lines) + "\n")
    staff = Staff(name, has_lyrics=any(line.startswith("w:") for line in lines))
    time, first_ending = Fraction(0), None
    last_note: Any = None
    for token in handler.tokens:
        if isinstance(token, abcFormat.ABCNote):
            if token.tie in ("stop", "continue") and _letter(token) == _letter(last_note) != "":
                token.pitchName = last_note.pitchName  # a tie carries an accidental over a barline
            time += _add_notes(staff, token, float(time))
            last_note = token
        elif isinstance(token, abcFormat.ABCBar):
            staff.barlines.add(float(time))
            if token.isRepeatBracket() == 1:
                first_ending = float(time)
            elif token.isRepeatBracket() == 2 and first_ending is not None:
                staff.early_endings.append((first_ending, float(time)))
                first_ending = None
        elif isinstance(token, abcFormat.ABCMetadata):
            if token.isMeter() and (meter := token.getTimeSignatureParameters()):
                staff.meters[float(time)] = meter[:2]
            elif token.tag == "Z" and staff.meters:
                beats, unit = staff.meters[max(staff.meters)]
                time += Fraction(4 * beats, unit) * (int(token.data) or 1)
            elif token.isKey() and not time and (tonic := re.match("[A-G][#b]?", token.data)):
                staff.tonic = Pitch(tonic[0].replace("b", "-")).pitchClass
    staff.end = float(time)
    return staff


def _letter(token: Any) -> str:
    return re.sub("[-#n]", "", getattr(token, "pitchName", None) or "")


def _add_notes(staff: Staff, token: Any, onset: float) -> Fraction:
    """Add a note, chord or rest to the staff, and return its length."""
    length = Fraction(token.quarterLength).limit_denominator()
    if token.activeTuplet:
        length *= Fraction(token.activeTuplet.tupletMultiplier())
    for member in getattr(token, "subTokens", [token]):
        if length and not member.isRest:
            note = Note(onset, float(length), round(Pitch(member.pitchName).ps))
            staff.notes.append((note, token.tie in ("start", "continue")))
    return length
