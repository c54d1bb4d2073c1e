"""Reduce ABC as people write it to the plain part that music21's tokeniser reads correctly.

Each field gets a line of its own. What music21 would miss is passed on in fields that it ignores:
``Z:`` counts whole bars of rest, ``E:`` starts a numbered ending, and ``S:`` lists the accidentals
that change a key's signature.
"""

import re
from collections.abc import Iterator

from tedlearn.errors import TedlearnError

METER = re.compile(r"M:[C\d]")
ACCIDENTAL = re.compile(r"([\^_=]+)([A-Ga-g])")

_FIELD = re.compile(r"[A-Za-z+]:(?![|:])")
_INLINE_FIELD = re.compile(r"\[([A-Za-z]:(?![|:])[^\]]*)\]")
# Chord symbols, grace notes, decorations and line breaks.
_NOT_NOTES = re.compile(r'"[^"]*"|\{[^}]*\}|![^!|]*!|\+[a-z]+\+|[H-Wh-wy~.`\\!]')
_OVERLAY = re.compile(r"&.*?(?=:*\||::|$)")  # a second voice within one bar
_ENDING = re.compile(r"(?:\[|(?<=\|)|(?<=\|\]))(\d)[\d,-]*")
_TIED_CHORD = re.compile(r"\[[^\[\]|]*-\][\d/]*")
_ADDED_BEATS = re.compile(r"\(?(\d+(?:\+\d+)+)\)?")
_CLEF_SETTING = re.compile(r"\b(?:clef|middle|octave|stafflines|transpose)=\S+|\b(?:bass|alto)\b")
_KEY = re.compile(
    r"\s*(H[Pp]|none|[A-G][#b]?\s*(?:maj|min|ion|aeo|dor|phr|lyd|mix|loc|m(?![a-z]))?)?",
    re.IGNORECASE,
)


def split_tunes(text: str) -> list[tuple[int, str]]:
    """Each tune's first line number and text, under the file's own defaults."""
    header, *tunes = re.split(r"^[ \t]*X:.*", text, flags=re.MULTILINE)
    defaults = "".join(re.findall(r"^[LM]:.*\n", header, flags=re.MULTILINE))
    found, line = [], 1 + header.count("\n")
    for tune in tunes:
        found.append((line, defaults + tune))
        line += tune.count("\n")
    return found or [(1, text)]


def split_voices(tune: str) -> list[tuple[str, list[str]]]:
    """Each voice's name and plain lines, under the tune's header."""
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
                bodies.setdefault(voice, []).append(_plain_music(line))
            else:
                (header if in_header else bodies.setdefault(voice, [])).extend(_plain_field(line))
                in_header = in_header and line[0] != "K"
    if in_header:
        raise TedlearnError("it has no K: line")
    if not any(line.startswith("L:") or METER.match(line) for line in header):
        header.insert(0, "L:1/8")
    return [(names.get(voice, voice), header + body) for voice, body in bodies.items()]


def _plain_field(field: str) -> Iterator[str]:
    tag, value = field[0], field[2:].strip()
    if tag == "K":
        value = _CLEF_SETTING.sub("", value)
        if key := _KEY.split(value, maxsplit=1)[1]:  # a field may set the clef alone
            yield f"K:{key}"
        if "exp" in value:  # the accidentals listed are the whole signature
            yield "S:=a =b =c =d =e =f =g"
        yield from (f"S:{signs}{letter}" for signs, letter in ACCIDENTAL.findall(value))
    elif tag == "M" and value:
        yield "M:" + _ADDED_BEATS.sub(lambda beats: str(sum(map(int, beats[1].split("+")))), value)
    elif tag in "Lw":
        yield field


def _plain_music(music: str) -> str:
    plain = _OVERLAY.sub("", _NOT_NOTES.sub("", music)).replace("x", "z")
    if stray := re.search(r"[^\W\d_A-Ga-gzXZ]", plain):  # music21 would read it as middle C
        raise TedlearnError(f"{stray[0]!r} is not a note, in the line {music!r}")
    plain = _TIED_CHORD.sub(lambda chord: chord[0].replace("-", "") + "-", plain)
    return _ENDING.sub(r"|\nE:\1\n", re.sub(r"[XZ](\d*)", r"\nZ:0\1\n", plain))
