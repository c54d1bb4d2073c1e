"""Melodic analysis: tell the notes that carry the harmony from those that ornament them."""

from collections.abc import Sequence

from tedlearn.music.melody import EPSILON, Note


def harmonic_tones(notes: Sequence[Note], levels: Sequence[int]) -> list[bool]:
    """Whether each note is harmonic. `levels` holds 0 for a downbeat and more for weaker places."""
    harmonic = [True] * len(notes)
    for index in range(1, len(notes) - 1):
        before, note, after = notes[index - 1 : index + 2]
        if after.onset > note.onset + note.duration + EPSILON:
            continue  # a note before a rest resolves to nothing
        arrival, departure = note.pitch - before.pitch, after.pitch - note.pitch
        level = levels[index]
        if level > levels[index + 1]:
            # Passing tone, neighbour tone or anticipation: weak, short, and reached by step.
            short = note.duration < min(before.duration, after.duration) + EPSILON
            harmonic[index] = not (short and _is_step(arrival) and abs(departure) <= 2)
        elif level < levels[index + 1] and _is_step(departure):
            # Suspension or appoggiatura: strong, and resolving by step onto a longer note.
            suspended = arrival == 0 and departure < 0
            leaning = abs(arrival) > 2 and arrival * departure < 0
            resolves = after.duration > note.duration + EPSILON
            harmonic[index] = not (resolves and (suspended or leaning))
    return harmonic


def _is_step(semitones: int) -> bool:
    return 1 <= abs(semitones) <= 2
