"""Read a MIDI file. Its meter and key may be a writer's defaults, so they need evidence."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

import mido

from tedlearn.music.melody import EPSILON, MAX_BARS, Bar, Melody, Note
from tedlearn.music.parts import Part, choose_part, top_line

_DRUM_CHANNEL = 9
_GRID = 24  # steps in a quarter note: 32nd notes and their triplets
_NATURALS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def read_midi(path: Path, part: int | str | None) -> list[Melody]:
    """Return the file's one melody. Times count the file's beats, so its tempo has no effect."""
    midi = mido.MidiFile(path, clip=True)
    quarter = abs(midi.ticks_per_beat)  # negative where the file counts film frames
    parts: list[Part] = []
    meters: dict[float, tuple[int, int]] = {}
    keys: list[str] = []
    for number, track in enumerate(midi.tracks, 1):
        parts += _parts(track, track.name.strip("\0 ") or f"track {number}", quarter)
        tick = 0
        for message in track:
            tick += message.time
            if message.type == "time_signature" and message.numerator:
                meters[tick / quarter] = message.numerator, message.denominator
            elif message.type == "key_signature":
                keys.append(message.key)
    chosen = parts[choose_part(parts, part)]
    notes = top_line(chosen.notes)
    bars = _bars(meters, notes)
    return [
        Melody(
            notes,
            bars=bars if bars and _follows(notes, bars) else (),
            tonic=_tonic(keys[0]) if keys and keys[0] != "C" else None,
            id=path.stem,
            part=chosen.name,
            parts=[each.name for each in parts],
        )
    ]


def _parts(track: mido.MidiTrack, name: str, quarter: int) -> list[Part]:
    """One part for each channel of the track, drums aside."""
    channels: dict[int, list[Note]] = defaultdict(list)
    held: dict[tuple[int, int], deque[int]] = defaultdict(deque)
    tick, has_lyrics = 0, False

    def release(channel: int, pitch: int) -> None:
        start = held[channel, pitch].popleft()
        if tick > start and channel != _DRUM_CHANNEL:
            channels[channel].append(Note(start / quarter, (tick - start) / quarter, pitch))

    for message in track:
        tick += message.time
        if message.type == "note_on" and message.velocity:
            held[message.channel, message.note].append(tick)
        elif message.type in ("note_on", "note_off") and held[message.channel, message.note]:
            release(message.channel, message.note)
        elif message.type == "lyrics":
            has_lyrics = True
    for key, starts in held.items():
        while starts:
            release(*key)
    return [
        Part(name if len(channels) == 1 else f"{name}, channel {channel + 1}", notes, has_lyrics)
        for channel, notes in sorted(channels.items())
    ]


def _bars(meters: dict[float, tuple[int, int]], notes: Sequence[Note]) -> list[Bar]:
    """The bars that the time signatures imply, or none if they do not cover the notes."""
    if not meters or min(meters) > notes[0].onset:
        return []
    end = notes[-1].onset + notes[-1].duration
    starts = sorted(start for start in meters if start < end)
    bars: list[Bar] = []
    for start, stop in zip(starts, [*starts[1:], end], strict=True):
        first = Bar(start, *meters[start])
        count = math.ceil((stop - start) / first.length - EPSILON)
        if len(bars) + count > MAX_BARS:
            return []
        bars += [first._replace(start=start + index * first.length) for index in range(count)]
    return bars


def _follows(notes: Sequence[Note], bars: Sequence[Bar]) -> bool:
    """Whether the notes lie on the bars' grid, with no place in the bar well above the downbeat."""
    steps = [note.onset * _GRID for note in notes]
    if sum(abs(step - round(step)) < 0.11 for step in steps) < 0.95 * len(notes):
        return False
    stress: Counter[int] = Counter()
    index = 0
    for note, step in zip(notes, steps, strict=True):
        while index + 1 < len(bars) and bars[index + 1].start < note.onset + EPSILON:
            index += 1
        stress[round(step - bars[index].start * _GRID)] += math.ceil(note.duration * _GRID)
    return stress[0] >= 0.9 * max(stress.values())


def _tonic(key: str) -> int:
    return (_NATURALS[key[0]] + key.count("#") - key.count("b")) % 12
