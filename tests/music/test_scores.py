import gzip
import json
import zipfile
from fractions import Fraction

import pytest

from tedlearn import TedlearnError, music

music21 = pytest.importorskip("music21")


@pytest.fixture
def abc(tmp_path):
    def read(body, meter="2/4", key="C"):
        path = tmp_path / "tune.abc"
        path.write_text(f"X:1\nT:Tune\nM:{meter}\nL:1/8\nK:{key}\n{body}\n")
        [melody] = music.read(path)
        return melody

    return read


def starts(melody):
    return [bar.start for bar in melody.bars]


def test_pickup_tie_and_key(abc):
    melody = abc("D | G2 A2- | A2 F2 | G4 |]", key="G")
    assert melody.notes == ((0, 0.5, 62), (0.5, 1, 67), (1.5, 2, 69), (3.5, 1, 66), (4.5, 2, 67))
    assert (melody.pickup, melody.tonic, starts(melody)) == (0.5, 7, [-1.5, 0.5, 2.5, 4.5])


def test_graces_and_chord_symbols_are_left_out_and_a_chord_gives_its_top(abc):
    melody = abc('"Am"{d}c2 (3BAG | "G7"[CEG]2 z2 | C4 |]')
    assert melody.pitches == (72, 71, 69, 67, 67, 60)
    assert [note.duration for note in melody.notes] == pytest.approx([1, *[1 / 3] * 3, 1, 2])


def test_a_bar_split_by_a_repeat_sign_is_rejoined(abc):
    assert starts(abc("C | D2 E2 | F3 :: G | A2 B2 | c3 :|")) == [-1.5, 0.5, 2.5, 4.5, 6.5]


@pytest.mark.parametrize(
    "endings",
    [
        "|1 E4 :|2 F4 |",
        "|[1 E4 :|[2 F4 |",
        "| [1 E4 :| [2 F4 ||",
        "|1 E4 :|]2 F4 |",
        "|1 E4 :|2 A4 :|3 F4 |",
        "|[1-3 E4 :|[4 F4 |",
        "|1,2 E4 :|3 F4 |",
    ],
)
def test_a_repeat_is_read_once_with_its_last_ending(abc, endings):
    melody = abc(f"|: C4 | D4 {endings} G4 |]")
    assert melody.notes == ((0, 2, 60), (2, 2, 62), (4, 2, 65), (6, 2, 67))
    assert starts(melody) == [0, 2, 4, 6]


@pytest.mark.parametrize("change", ["\nM:3/4\n", "[M:3/4]"])
def test_meter_change(abc, change):
    melody = abc(f"C4 | D4 |{change} E6 | F6 |]")
    assert melody.bars == ((0, 2, 4), (2, 2, 4), (4, 3, 4), (7, 3, 4))
    assert melody.pitches == (60, 62, 64, 65)


def test_an_accidental_lasts_to_the_barline(abc):
    assert abc("^F F G F | F4 | C4 |]").pitches == (66, 66, 67, 66, 65, 60)


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("F4 |[K:G] F4 |", [(0, 2, 65), (2, 2, 66)]),
        ("C4 |[L:1/4] D2 |", [(0, 2, 60), (2, 2, 62)]),
        ("!trill!HC2 ~D>E | % G4", [(0, 1, 60), (1, 0.75, 62), (1.75, 0.25, 64)]),
        ("C2 ^F2- | F2 F2 |", [(0, 1, 60), (1, 2, 66), (3, 1, 65)]),
        ("C2 x2 | Z2 | D4 |", [(0, 1, 60), (6, 2, 62)]),
        ("V:1\nC4|\nV:2\nc4|\n[V:1] D4|\n[V:2] d4|", [(0, 2, 72), (2, 2, 74)]),
        ("c4 & C4 | d4 & D2 D2 :| e4", [(0, 2, 72), (2, 2, 74), (4, 2, 76)]),
        ("C4 |[M:C|] D8 |", [(0, 2, 60), (2, 4, 62)]),
        ("C4 ! | D4 | ! E4 |", [(0, 2, 60), (2, 2, 62), (4, 2, 64)]),
        ("[c-e-]2 [ce]2 |", [(0, 2, 76)]),
        ("[D^F]2 F2 | ^G2 [EG]2 |", [(0, 1, 66), (1, 1, 66), (2, 1, 68), (3, 1, 68)]),
    ],
)
def test_abc_as_people_write_it(abc, body, notes):
    assert list(abc(body).notes) == notes


@pytest.mark.parametrize(
    ("key", "pitches"),
    [
        ("D middle=d", (64, 66, 71, 73, 73)),
        ("D =c", (64, 66, 71, 72, 72)),
        ("D Phr ^f", (63, 66, 70, 72, 72)),
        ("D exp _b", (64, 65, 70, 72, 72)),
    ],
)
def test_a_key_may_change_its_signature(abc, key, pitches):
    melody = abc("EFBc |[K:clef=bass] c4 |", key=key)
    assert (melody.pitches, melody.tonic) == (pitches, 2)


def test_the_beats_of_a_meter_are_added(abc):
    assert abc("C2 D3 | E5 |", meter="(2+3)/8").bars == ((0, 5, 8), (2.5, 5, 8))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.abc", "X:1\nK:C\nCD|\n\nX:2\nK:C\nCé|\n", "tune 2, from line 5.*'é' is not a note"),
        ("a.krn", "**kern\n4c\n4x\n4d\n*-\n", "line 3: '4x' is not a kern note"),
    ],
)
def test_a_bad_note_is_not_skipped(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(TedlearnError, match=f"{name}: {message}"):
        music.read(tmp_path / name)


def test_kern_endings(tmp_path):
    text = "**kern *>[A,A1,A,A2] *>norep[A,A2] *M2/4 *>A =1 2c =2 *>A1 2d =:|! *>A2 2e == *-"
    (tmp_path / "a.krn").write_text(text.replace(" ", "\n"))
    [melody] = music.read(tmp_path / "a.krn")
    assert (melody.notes, starts(melody)) == (((0, 2, 60), (2, 2, 64)), [0, 2])


def test_no_meter_gives_no_bars(abc):
    assert abc("C2 D2 | E2 F3 | G4 |]", meter="none").bars == ()


def test_a_tune_without_barlines_is_barred_by_its_meter(abc):
    assert starts(abc("C2 D2 E2 F2 G4")) == [0, 2, 4]


def test_many_tunes_keep_their_order_and_get_distinct_ids(tmp_path):
    tunes = [f"X:{x}\nM:2/4\nL:1/8\nK:C\n{note}4|{note}4|]\n" for x, note in ("2C", "1D", "1E")]
    (tmp_path / "book.abc").write_text("A book\n\n" + "\nA dance from Cadgwith\n\n".join(tunes))
    found = {melody.id: melody.pitches for melody in music.read(tmp_path / "book.abc")}
    assert found == {"book#1": (60, 60), "book#2": (62, 62), "book#3": (64, 64)}


def test_kern_saved_on_windows(tmp_path):
    text = "**kern\n*M3/4\n*k[b-]\n*d:\n4A\n=1\n8qe\n[2.d\n=2\n4d]\n4r\n4f\n==\n*-\n"
    (tmp_path / "A.KRN").write_text(text, encoding="utf-8-sig", newline="\r\n")
    [melody] = music.read(tmp_path)
    assert melody.notes == ((0, 1, 57), (1, 4, 62), (6, 1, 65))
    assert (melody.tonic, melody.pickup) == (2, 1)


def test_the_part_is_chosen_or_named(tmp_path):
    score = music21.stream.Score()
    for name, notes in (("Flute", "c'2 d' e'1"), ("Tenor", "C2 D E1")):
        part = music21.converter.parse(f"tinyNotation: 4/4 {notes}")
        part.partName = name
        score.insert(0, part)
    part.flatten().notes[0].lyric = "la"
    path = score.write("musicxml", tmp_path / "duet.musicxml")
    [melody] = music.read(path)
    assert (melody.part, melody.parts, melody.pitches[0]) == ("Tenor", ("Flute", "Tenor"), 48)
    assert music.read(path, part="flute") == music.read(path, part=1) != [melody]
    with pytest.raises(TedlearnError, match="its parts are 1 'Flute', 2 'Tenor'"):
        music.read(path, part=3)


def test_musicxml_endings(tmp_path):
    part = music21.converter.parse("tinyNotation: 2/4 c2 d2 e2 f2")
    music21.repeat.insertRepeatEnding(part, 2, 2, 1, inPlace=True)
    music21.repeat.insertRepeatEnding(part, 3, 3, 2, inPlace=True)
    [melody] = music.read(part.write("mxl", tmp_path / "song.mxl"))
    assert melody.notes == ((0, 2, 60), (2, 2, 64), (4, 2, 65))


def test_awkward_files(shared_data):
    folder = shared_data / "melodies"
    rows = (folder / "awkward-openings.tsv").read_text().splitlines()[1:]
    assert len(rows) == 16
    for name, opening in (row.split("\t") for row in rows):
        pitches = tuple(map(int, opening.split()))
        melodies = music.read(folder / "awkward" / name)
        assert melodies[0].pitches[: len(pitches)] == pitches, name
        assert len(melodies) == (13 if name.startswith("multi_tune") else 1)
        assert all(music.to_tree(melody).size > 10 for melody in melodies)


def test_meertens_notes_match_the_published_features(shared_data):
    folder = shared_data / "melodies"
    melodies = {melody.id: melody for melody in music.read(folder / "meertens-kern")}
    with gzip.open(folder / "meertens-notes.jsonl.gz") as lines:
        records = list(map(json.loads, lines))
    assert len(melodies) == len(records) == 360
    for record in records:
        melody, expected = melodies[record["id"]], record["features"]
        assert list(melody.pitches) == expected["midipitch"]
        durations = [float(Fraction(text)) for text in expected["duration_frac"]]
        assert [note.duration for note in melody.notes] == pytest.approx(durations)
        assert bool(melody.bars) != record["freemeter"]
        if melody.bars:
            beat = durations[0] / Fraction(expected["beatfraction"][0])
            assert melody.pickup == pytest.approx(
                -(expected["beat"][0] - 1) * beat % melody.bars[0].length
            ), melody.id


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "long.mid").open("wb") as file:
        file.truncate(101 * 2**20)
    with zipfile.ZipFile(tmp_path / "long.mxl", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.write(tmp_path / "long.mid", "score.xml")
    for name in ("long.mid", "long.mxl"):
        with pytest.raises(TedlearnError, match=f"{name}: .* up to 100 MB"):
            music.read(tmp_path / name)
