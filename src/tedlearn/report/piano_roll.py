"""Melodies as piano rolls: time runs across, and pitch up."""

from collections.abc import Sequence

from markupsafe import Markup

from tedlearn.distances.alignment import Alignment
from tedlearn.music.encodings import BeatEncoding, NoteEncoding
from tedlearn.music.melody import Melody
from tedlearn.report import canvas
from tedlearn.report.canvas import LEGEND_HEIGHT, MARGIN, element
from tedlearn.report.steps import Step, counted, describe, steps_of

_PITCH_NAMES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
_AXIS_WIDTH, _NAME_HEIGHT = 28, 22
_SEMITONE_HEIGHT, _MOST_HEIGHT = 6, 170
_LEAST_NOTE_WIDTH = 5  # on average: a long melody widens its picture
_MOST_NOTES = 1000


class _Roll:
    """A melody stretched over a given width, so that the tempo does not show."""

    def __init__(self, melody: Melody, top: float, width: float) -> None:
        self.melody, self.notes, self.top = melody, melody.notes[:_MOST_NOTES], top
        pitches = [note.pitch for note in self.notes]
        self.pitches = range(min(pitches) - 1, max(pitches) + 2)
        self.start, self.end = self.notes[0].onset, max(at + span for at, span, _ in self.notes)
        self.right = width - MARGIN
        self.beat = (self.right - MARGIN - _AXIS_WIDTH) / (self.end - self.start)
        self.semitone = min(_SEMITONE_HEIGHT, _MOST_HEIGHT / len(self.pitches))
        self.bottom = top + self.semitone * len(self.pitches)

    def x(self, time: float) -> float:
        return MARGIN + _AXIS_WIDTH + self.beat * (time - self.start)

    def y(self, pitch: int) -> float:
        return self.bottom - self.semitone * (pitch - self.pitches[0] + 0.5)

    def grid(self) -> Markup:
        """A line at each C and G, and at each bar."""
        marked = [pitch for pitch in self.pitches[:128] if pitch % 12 in (0, 7)]
        left = self.x(self.start)
        lines = [f"M{left:.0f} {self.y(pitch):.1f}H{self.right:.0f}" for pitch in marked]
        bars = [bar.start for bar in self.melody.bars if self.start < bar.start < self.end]
        lines += [
            f"M{self.x(time):.1f} {self.top:.0f}V{self.bottom:.0f}"
            for time in [self.start, *bars, self.end]
        ]
        names = [
            element("text", pitch_name(pitch), class_="aside", x=MARGIN, y=self.y(pitch))
            for pitch in marked
        ]
        if left_out := len(self.melody.notes) - len(self.notes):
            words = f"and {counted(left_out, 'more note')}"
            names.append(element("text", words, class_="aside", x=self.right - 150, y=self.top))
        return Markup().join([element("path", class_="grid", d="".join(lines)), *names])

    def note(self, index: int) -> Markup:
        onset, duration, pitch = self.notes[index]
        size = {"width": max(2.0, self.beat * duration), "height": 7, "rx": 2}
        return element("rect", class_="note", x=self.x(onset), y=self.y(pitch) - 3.5, **size)

    def middle(self, index: int) -> str:
        onset, duration, pitch = self.notes[index]
        return f"{self.x(onset + duration / 2):.1f} {self.y(pitch):.1f}"


def pitch_name(pitch: int) -> str:
    """A MIDI number as a letter and an octave.

    >>> pitch_name(60)
    'C4'
    """
    return f"{_PITCH_NAMES[pitch % 12]}{pitch // 12 - 1}"


def aligns_notes(alignment: Alignment, melodies: Sequence[Melody]) -> bool:
    """Whether node n of each tree is note n of its melody, counting from 1."""
    trees = [alignment.source, alignment.target]
    return any(trees == list(map(each.tree, melodies)) for each in (NoteEncoding(), BeatEncoding()))


def melody_svg(melody: Melody, *, width: int = 460) -> Markup:
    """Draw one melody."""
    roll = _Roll(melody, MARGIN, width)
    parts = [roll.grid(), *map(roll.note, range(len(roll.notes)))]
    title = f"A melody of {counted(len(melody.notes), 'note')}"
    return canvas.picture(parts, width, roll.bottom + MARGIN, title=title)


def melodies_svg(
    alignment: Alignment, melodies: Sequence[Melody], *, names: Sequence[str], width: int = 900
) -> Markup:
    """Draw two melodies and, if the alignment is of their notes, each note's edit and partner."""
    longest = min(_MOST_NOTES, max(len(melody.notes) for melody in melodies))
    width, top = max(width, _LEAST_NOTE_WIDTH * longest), float(MARGIN)
    parts, headings, rolls = [], [], []
    for melody, name in zip(melodies, names, strict=True):
        rolls.append(_Roll(melody, top + _NAME_HEIGHT, width))
        headings.append(canvas.heading(name, MARGIN, top + 6)[0])
        parts.append(rolls[-1].grid())
        top = rolls[-1].bottom + 16
    steps = steps_of(alignment)
    if aligns_notes(alignment, melodies):
        parts += [_step(step, rolls) for step in steps]
    else:
        parts += [roll.note(index) for roll in rolls for index in range(len(roll.notes))]
        steps = []
    parts += [*headings, canvas.legend(steps, alignment.cost, top + 8)[0]]  # above the links
    title = "Two melodies and the edits between them"
    return canvas.picture(parts, width, top + LEGEND_HEIGHT, title=title)


def _step(step: Step, rolls: Sequence[_Roll]) -> Markup:
    notes = {
        roll: node - 1
        for roll, node in zip(rolls, step.nodes, strict=True)
        if node and node <= len(roll.notes)
    }
    if not notes:
        return Markup()
    pitches = {roll: pitch_name(roll.notes[index].pitch) for roll, index in notes.items()}
    old, new = map(pitches.get, rolls)
    link = element("path", class_="link", d="M" + "L".join(r.middle(n) for r, n in notes.items()))
    # A substitution may keep the pitch, and change only the length, direction or beat.
    paired = {"keep": f"{old} matches {new}", "substitute": f"{old} → {new}"}
    words = paired[step.kind] if old and new else describe(old, new)
    return canvas.step_group(step, words, link, *(roll.note(n) for roll, n in notes.items()))
