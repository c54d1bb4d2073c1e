"""Split a melody's bars top-down, by the meter, until one note or rest fills each span."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tedlearn.music.melody import EPSILON, Bar, Melody


class Span(NamedTuple):
    """A bar or a division of one. A span that is not divided holds a note's index, or None."""

    start: float
    length: float
    parts: tuple["Span", ...] = ()
    note: int | None = None


def divide_bars(melody: Melody, max_depth: int) -> list[Span]:
    """Return one span for each bar from the first note's to the last note's."""
    onsets = [note.onset for note in melody.notes]
    ends = [note.onset + note.duration for note in melody.notes]
    changes = sorted(onsets + ends)

    def divide(start: float, length: float, stop: float, splits: Sequence[int], depth: int) -> Span:
        end = min(start + length, stop)
        inside = _between(changes, start, end)
        if start < stop - EPSILON and inside and depth < max_depth:
            count = splits[0] if splits else _free_split(inside, start, length)
            step = length / count
            parts = (
                divide(start + index * step, step, stop, splits[1:], depth + 1)
                for index in range(count)
            )
            return Span(start, length, tuple(parts))
        # The note that sounds at the start, or else the first to begin within the span.
        index = bisect_left(onsets, start + EPSILON) - 1
        if index < 0 or ends[index] < start + EPSILON:
            index += 1
        sounds = start < stop - EPSILON and index < len(onsets) and onsets[index] < end - EPSILON
        return Span(start, length, note=index if sounds else None)

    stops = [bar.start for bar in melody.bars[1:]] + [float("inf")]
    return [
        divide(bar.start, bar.length, stop, _splits(bar), 0)
        for bar, stop in zip(melody.bars, stops, strict=True)
        if min(stop, bar.start + bar.length) > onsets[0] + EPSILON
        and bar.start < ends[-1] - EPSILON
    ]


def onset_levels(melody: Melody, bars: Sequence[Span], max_depth: int) -> list[int]:
    """For each note, the depth of the largest span that starts with it: 0 on a downbeat."""
    levels = [max_depth + 1] * len(melody.notes)
    onsets = [note.onset for note in melody.notes]
    for span, depth in walk(bars):
        index = bisect_left(onsets, span.start - EPSILON)
        if index < len(onsets) and onsets[index] < span.start + EPSILON:
            levels[index] = min(levels[index], depth)
    return levels


def walk(spans: Sequence[Span], depth: int = 0) -> Iterator[tuple[Span, int]]:
    """Yield each span with its depth, in preorder."""
    for span in spans:
        yield span, depth
        yield from walk(span.parts, depth + 1)


def _splits(bar: Bar) -> list[int]:
    """The divisions down to the time signature's unit: 12/8 gives 2, 2, 3 and 7/8 gives 7."""
    splits, rest = [], bar.numerator
    for factor in (2, 3):
        while rest % factor == 0:
            splits.append(factor)
            rest //= factor
    return splits if rest == 1 else [bar.numerator]


def _free_split(changes: Sequence[float], start: float, length: float) -> int:
    """Below the meter's unit a span is halved, unless it holds a triplet."""

    def falls_on(parts: int) -> bool:
        places = ((time - start) / length * parts for time in changes)
        return any(abs(place - round(place)) < 1e-3 for place in places)

    return 3 if falls_on(3) and not falls_on(2) else 2


def _between(times: list[float], start: float, end: float) -> list[float]:
    return times[bisect_left(times, start + EPSILON) : bisect_left(times, end - EPSILON)]
