"""The openings of twenty public-domain tunes, 8 to 12 bars each, in C major or A minor."""

import re

from tedlearn.music.melody import Bar, Melody, Note

# Name: (meter, tonic, notes in a quarter, bars). The notes follow ABC: C is middle C, c is an
# octave higher and C, an octave lower; ^ sharpens one note, z is a rest and a number multiplies
# the length. The last note may run into another bar.
_TUNES = {
    "Toccata and fugue": ((2, 4), 9, 4, """
        e d e6 | z2 d c B A ^G2 | A6 z2 | E D E6 | z2 B,2 C2 ^G,2 | A,6 z2 |
        E, D, E,6 | z2 D, C, B,, A,, ^G,,2 | A,,8"""),
    "Ave Maria": ((4, 4), 0, 2, """
        e8 | f6 z f | g6 d2 | e6 z2 | a5 A B c | d3 e d2 z2 | g5 G A B | c3 d c2 z2"""),
    "Ode to joy": ((4, 4), 0, 2, """
        E2 E2 F2 G2 | G2 F2 E2 D2 | C2 C2 D2 E2 | E3 D D4 |
        E2 E2 F2 G2 | G2 F2 E2 D2 | C2 C2 D2 E2 | D3 C C4"""),
    "Eine kleine Nachtmusik": ((2, 4), 0, 2, """
        c2 z G | c2 z G | c G c e | g2 z2 | f2 z d | f2 z d | f d B d | G2 z2"""),
    "Bridal chorus": ((2, 4), 0, 4, """
        G4 c3 c | c6 z2 | G4 d3 B | c6 z2 | G4 c3 f | f4 e3 d | c4 B3 c | d6 z2"""),
    "Alouette": ((4, 4), 0, 2, """
        C3 D E2 E2 | D C D E C2 G,2 | C3 D E2 E2 | D C D E C4 |
        C C C C C E G2 | G A G F E D C2 | G G G2 G, G, G,2 | G8"""),
    "Oh! Susanna": ((2, 4), 0, 4, """
        C D | E2 G2 G3 A | G2 E2 C3 D | E2 E2 D2 C2 | D6 C D |
        E2 G2 G3 A | G2 E2 C3 D | E2 E2 D2 D2 | C6"""),
    "Happy birthday": ((3, 4), 0, 4, """
        G3 G | A4 G4 c4 | B8 G3 G | A4 G4 d4 | c8 G3 G | g4 e4 c4 | B4 A4 f3 f | e4 c4 d4 | c8"""),
    "Twinkle, twinkle, little star": ((2, 4), 0, 2, """
        C C G G | A A G2 | F F E E | D D C2 | G G F F | E E D2 |
        G G F F | E E D2 | C C G G | A A G2 | F F E E | D D C2"""),
    "Jingle bells": ((4, 4), 0, 2, """
        E2 E2 E4 | E2 E2 E4 | E2 G2 C3 D | E8 | F2 F2 F3 F | F2 E2 E2 E E | E2 D2 D2 E2 | D4 G4"""),
    "Frère Jacques": ((4, 4), 0, 2, """
        C2 D2 E2 C2 | C2 D2 E2 C2 | E2 F2 G4 | E2 F2 G4 |
        G A G F E2 C2 | G A G F E2 C2 | C2 G,2 C4 | C2 G,2 C4"""),
    "Greensleeves": ((6, 8), 9, 4, """
        A2 | c4 d2 e3 f e2 | d4 B2 G3 A B2 | c4 A2 A3 ^G A2 | B4 ^G2 E4 A2 |
        c4 d2 e3 f e2 | d4 B2 G3 A B2 | c3 B A2 ^G3 ^F ^G2 | A6 A4"""),
    "Amazing grace": ((3, 4), 0, 2, """
        G2 | c4 e c | e4 d2 | c4 A2 | G4 G2 | c4 e c | e4 d2 | g10"""),
    "Silent night": ((6, 8), 0, 4, """
        G3 A G2 E6 | G3 A G2 E6 | d4 d2 B6 | c4 c2 G6 | A4 A2 c3 B A2 | G3 A G2 E6 |
        A4 A2 c3 B A2 | G3 A G2 E6 | d4 d2 f3 d B2 | c6 e6 | c2 G2 E2 G3 F D2 | C12"""),
    "Auld lang syne": ((4, 4), 0, 2, """
        G2 | c3 c c2 e2 | d3 c d2 e2 | c3 c e2 g2 | a6 a2 |
        g3 e e2 c2 | d3 c d2 e2 | c3 A A2 G2 | c6"""),
    "Brahms's lullaby": ((3, 4), 0, 2, """
        E E | G3 E E2 | G4 E G | c2 B3 A | A2 G2 D E | F2 D2 D E | F4 D F | B A G2 B2 | c4"""),
    "Minuet in G": ((3, 4), 0, 2, """
        G2 C D E F | G2 C2 C2 | A2 F G A B | c2 C2 C2 |
        F2 G F E D | E2 F E D C | B,2 C D E C | D6"""),
    "Für Elise": ((3, 8), 9, 4, """
        e ^d | e ^d e B d c | A2 z C E A | B2 z E ^G B | c2 z E e ^d |
        e ^d e B d c | A2 z C E A | B2 z E c B | A4"""),
    "Yankee Doodle": ((2, 4), 0, 2, """
        c c d e | c e d G | c c d e | c2 B2 | c c d e | f e d c | B G A B | c2 c2"""),
    "Au clair de la lune": ((2, 4), 0, 2, """
        C C C D | E2 D2 | C E D D | C4 | C C C D | E2 D2 | C E D D | C4 |
        D D D D | A,2 A,2 | D C B, A, | G,4"""),
}  # fmt: skip
_PITCHES = dict(zip("CDEFGAB", (60, 62, 64, 65, 67, 69, 71), strict=True))
_TOKEN = re.compile(r"(\^?)([A-Ga-gz|])(,*)(\d*)")


def tunes() -> list[Melody]:
    """Return the tunes as written. Each one's id is its name."""
    return [_tune(name, *written) for name, written in _TUNES.items()]


def _tune(name: str, meter: tuple[int, int], tonic: int, per_quarter: int, text: str) -> Melody:
    notes, barlines, time = [], [], 0.0
    for sharp, letter, lower, count in _TOKEN.findall(text):
        if letter == "|":
            barlines.append(time)
            continue
        duration = int(count or 1) / per_quarter
        if letter != "z":
            octave = letter.islower() - len(lower)
            notes.append(Note(time, duration, _PITCHES[letter.upper()] + len(sharp) + 12 * octave))
        time += duration
    length = Bar(0, *meter).length
    starts = [barlines[0] - length, *barlines]
    if time > starts[-1] + length:
        starts.append(starts[-1] + length)
    return Melody(notes, [Bar(start, *meter) for start in starts], tonic, id=name)
