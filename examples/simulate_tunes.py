"""Write simulated performances of six public-domain tunes as MIDI files.

    python examples/simulate_tunes.py

This makes tunes/ with one subfolder a tune, players.csv, and query.mid. Each performance has its
own mistakes, key and tempo.
"""

import random
from pathlib import Path

import mido

import tedlearn as tl

TUNES, PLAYERS, TAKES = 6, 7, 3  # the last two describe the demo corpus


def write_midi(melody, path, rng):
    track, now = mido.MidiTrack(), 0
    ticks, shift = rng.randint(380, 580), rng.randint(-6, 5)
    for onset, duration, pitch in melody.notes:
        start, end = round(onset * ticks), round((onset + duration) * ticks)
        track.append(mido.Message("note_on", note=pitch + shift, time=start - now))
        track.append(mido.Message("note_off", note=pitch + shift, time=end - start))
        now = end
    with path.open("xb") as file:
        mido.MidiFile(tracks=[track]).save(file=file)


def main():
    rng, corpus = random.Random(0), tl.music.demo_corpus()
    if taken := [name for name in ("tunes", "players.csv", "query.mid") if Path(name).exists()]:
        raise SystemExit(f"{taken[0]} already exists: run this in another folder")
    rows = ["id,group"]
    for index in range(0, TUNES * PLAYERS * TAKES, TAKES):
        tune, player = (each[index].lower().replace(" ", "-") for each in (corpus.y, corpus.groups))
        Path("tunes", tune).mkdir(parents=True, exist_ok=True)
        write_midi(corpus.melodies[index], Path("tunes", tune, f"{tune}-{player}.mid"), rng)
        rows.append(f"{tune}-{player},{player}")
    Path("players.csv").write_text("\n".join(rows) + "\n")
    another_take = corpus.y.index("Ode to joy") + 1
    write_midi(corpus.melodies[another_take], Path("query.mid"), rng)


if __name__ == "__main__":
    main()
