import subprocess
import sys

import mido
import pytest

from tedlearn import TedlearnError, music
from tedlearn.music import files

WALTZ = [(0, 2, 60), (2, 1, 62), (3, 2, 64), (5, 1, 65), (6, 3, 67)]


def track(notes, *meta, channel=0):
    events = [(onset, 80, pitch) for onset, _, pitch in notes]
    events += [(onset + duration, 0, pitch) for onset, duration, pitch in notes]
    messages, now = mido.MidiTrack(meta), 0
    for time, velocity, pitch in sorted(events):
        wait = round(480 * time) - now
        now += wait
        messages.append(
            mido.Message("note_on", note=pitch, velocity=velocity, channel=channel, time=wait)
        )
    return messages


def meter(numerator):
    return mido.MetaMessage("time_signature", numerator=numerator, denominator=4)


@pytest.fixture
def read(tmp_path):
    def save_and_read(*tracks, **options):
        mido.MidiFile(tracks=list(tracks)).save(tmp_path / "take.mid")
        [melody] = music.read(tmp_path / "take.mid", **options)
        return melody

    return save_and_read


def test_notes_meter_and_key(read):
    melody = read(track(WALTZ, meter(3), mido.MetaMessage("key_signature", key="Bbm")))
    assert (melody.id, list(melody.notes), melody.tonic) == ("take", WALTZ, 10)
    assert melody.bars == ((0, 3, 4), (3, 3, 4), (6, 3, 4))


def test_a_writers_defaults_are_not_believed(read):
    in_c = mido.MetaMessage("key_signature", key="C")
    assert read(track(WALTZ, in_c)).tonic is None
    assert read(track(WALTZ)).bars == ()
    assert read(track(WALTZ, meter(4))).bars == ()
    loose = [(onset * 1.013, duration, pitch) for onset, duration, pitch in WALTZ]
    assert read(track(loose, meter(3))).bars == ()


def test_the_tune_is_found_among_drums_bass_and_chords(read):
    drums = track([(beat, 1, 81) for beat in range(9)], channel=9)
    bass = track([(beat, 1, 40) for beat in range(9)], channel=1)
    chords = track([(3 * bar, 3, pitch) for bar in range(3) for pitch in (60, 64, 67)], channel=2)
    melody = read(drums, bass, chords, track(WALTZ))
    assert (list(melody.notes), melody.part) == (WALTZ, "track 4")
    assert read(drums, bass, chords, track(WALTZ), part="track 2").pitches == (40,) * 9
    assert list(read(mido.merge_tracks([drums, bass, track(WALTZ)])).notes) == WALTZ


@pytest.mark.parametrize("tempo", [0.25, 1, 4])
def test_spread_chords_held_notes_and_legato(read, tempo):
    played = [(0, 2, 48), (0.05, 2.1, 72), (1, 0.5, 55), (2, 1, 71), (2.05, 1, 50), (3, 1, 74)]
    melody = read(track([(at * tempo, held * tempo, pitch) for at, held, pitch in played]))
    assert melody.pitches == (72, 71, 74)
    assert melody.notes[0].duration == pytest.approx(1.95 * tempo)


def test_every_unreadable_file_is_named(read, tmp_path):
    read(track(WALTZ))
    (tmp_path / "cut.mid").write_bytes((tmp_path / "take.mid").read_bytes()[:30])
    (tmp_path / "text.MID").write_text("not music at all")
    (tmp_path / "._take.mid").write_text("a resource fork")
    mido.MidiFile(tracks=[track(WALTZ, channel=9)]).save(tmp_path / "drums.mid")
    with pytest.raises(TedlearnError, match=r"(?s)3 of 4.*cut.mid.*drums.mid.*no pitch.*text.MID"):
        music.read(tmp_path)
    with pytest.raises(TedlearnError, match=r"absent.mid: no such file"):
        music.read(tmp_path / "absent.mid")


def test_without_music21_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(TedlearnError, match=r'pip install "tedlearn\[music\]"'):
        music.read("tune.abc")


def test_midi_and_the_demo_load_no_heavy_library(read, tmp_path):
    read(track(WALTZ))
    code = (
        "import sys; from tedlearn import music; music.read(sys.argv[1]); music.demo_corpus();"
        "assert not {'music21', 'numba', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


def test_a_linked_folder_is_not_skipped_in_silence(read, tmp_path):
    read(track(WALTZ))
    (tmp_path / "more").symlink_to(tmp_path.parent)
    with pytest.raises(TedlearnError, match="more is a link"):
        music.read(tmp_path)
