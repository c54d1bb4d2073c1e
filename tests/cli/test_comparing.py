import json
from pathlib import Path
from xml.etree import ElementTree

import mido
import numpy as np
import pytest

import tedlearn as tl

A, B = "(a (b x y))", "(a x (b y))"


def test_distance_takes_files_typed_trees_and_options(run):
    Path("a.ptb").write_text(A)
    assert run("distance", "a.ptb", B).stdout == "2\n"
    assert run("distance", A, B, "--normalize", "sum").stdout == "0.25\n"
    assert run("distance", A, B, "--variant", "selkow").stdout == "2\n"
    assert run("distance", "(a (b c))", "(a c)", "--variant", "selkow").stdout == "2\n"
    Path("costs.csv").write_text("source,target,cost\nb,(none),0.25\n")
    assert run("distance", A, B, "--costs", "costs.csv").stdout == "1.25\n"


@pytest.mark.parametrize("command", ["distance", "diff", "pairwise", "search"])
def test_bad_input_gets_its_cause(run, command):
    assert "unbalanced" in run.error(command, "(a (b)", B)
    Path("empty.ptb").touch()
    assert "empty.ptb: the file is empty" in run.error(command, A, "empty.ptb")
    assert "no such file" in run.error(command, A, "missing.ptb")
    for cost, cause in [("-1", "negative"), ("nan", "NaN")]:
        Path("costs.csv").write_text(f"source,target,cost\na,b,{cost}\n")
        assert cause in run.error(command, A, B, "--costs", "costs.csv")


def test_diff_prints_a_row_a_step_and_colours_only_on_request(run, monkeypatch):
    lines = run("diff", A, B).stdout.splitlines()
    assert "".join(line[0] for line in lines[1:6]) == " - + "
    assert lines[-1] == "Cost 2: 1 deletion, 1 insertion"
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[31mb" in run("diff", A, B).stdout
    run("diff", A, B, "-o", "edits.txt")
    assert Path("edits.txt").read_text(encoding="utf-8").splitlines() == lines


def test_diff_gives_json_and_svg(run):
    found = json.loads(run("diff", A, B, "--json").stdout)
    assert (found["cost"], found["pairs"]) == (2, [[0, 0], [2, 1], [3, 3]])
    assert [edit["kind"] for edit in found["edits"]] == ["delete", "insert"]
    run("diff", A, B, "-o", "edits.svg")
    assert ElementTree.parse("edits.svg").getroot().tag.endswith("svg")
    assert ".png" in run.error("diff", A, B, "-o", "edits.png")
    assert "60 trees" in run.error("diff", A, "questions.tsv")


def test_pairwise_prints_or_saves_the_matrix(run):
    data = tl.load_dataset("questions.tsv")
    header, *rows = run.rows("pairwise", "questions.tsv")
    assert header[1:] == [row[0] for row in rows] == data.ids
    assert np.array_equal(np.array([row[1:] for row in rows], float), tl.pairwise(data.trees))
    run("pairwise", A, "questions.tsv", "-o", "row.npy")
    assert np.array_equal(np.load("row.npy"), tl.pairwise([A], data.trees))


def test_search_ranks_ids_with_their_classes(run):
    header, *rows = run.rows("search", "sorting/merge/popping.py", "sorting", "-k", 99)
    assert header == ["query", "rank", "id", "distance", "label"]
    assert rows[0] == ["popping", "1", "popping", "0", "merge"]
    assert len(rows) == 12
    assert [float(row[3]) for row in rows] == sorted(float(row[3]) for row in rows)
    assert run.rows("search", A, B) == [["query", "rank", "id", "distance"], [A, "1", B, "2"]]


def test_a_model_compares_by_its_learner(run):
    trees = tl.read("questions.tsv")
    learner = tl.GESL(beta=1.0, eta=0.5).fit(trees, tl.load_dataset("questions.tsv").y)
    tl.save(learner, "gesl.model")
    run("pairwise", "questions.tsv", "--costs", "gesl.model", "-o", "learned.npy")
    assert np.array_equal(np.load("learned.npy"), learner.pairwise(trees))
    assert not np.allclose(np.load("learned.npy"), tl.pairwise(trees, costs=learner.costs_))
    found = json.loads(run("diff", *trees[:2], "--costs", "gesl.model", "--json").stdout)
    assert found["cost"] == pytest.approx(learner.pairwise(trees[:2])[0, 1])
    assert "--variant" in run.error("distance", A, B, "--costs", "gesl.model", "--variant", "tai")
    assert "unit-cost script" in run("costs", "gesl.model").stderr


def test_a_model_reads_inputs_as_it_was_trained(run):
    run("train", "sorting", "--method", "unit-knn", "--node-label", "type", "-o", "code.model")
    Path("x.py").write_text("x = 1")
    Path("y.py").write_text("y = 2")
    assert run("distance", "x.py", "y.py").stdout == "2\n"
    assert run("distance", "x.py", "y.py", "--costs", "code.model").stdout == "0\n"


def test_melodies_are_compared_in_any_key_and_tempo(run, tunes):
    song = mido.MidiFile("query.mid")
    for message in song.tracks[0]:
        message.time *= 2
        if message.type.startswith("note"):
            message.note += 5
    song.save("moved.mid")
    assert run("distance", "query.mid", "moved.mid").stdout == "0\n"
    assert run.rows("search", "moved.mid", "tunes")[1][4] == "ode-to-joy"
    assert 'class="note"' in run("diff", "query.mid", tunes[0], "--svg").stdout
    assert "melodies" in run.error("distance", "query.mid", A)

    run("train", "tunes", "--method", "unit-knn", "-o", "tunes.model")
    assert "twelve keys" in run("costs", "tunes.model", "-o", "notes.csv").stderr
    for costs in ("tunes.model", "notes.csv"):
        assert run("distance", "query.mid", "moved.mid", "--costs", costs).stdout == "0\n"


def test_written_melodies_are_compared_by_their_bars(run):
    pytest.importorskip("music21")
    for name, key, notes in [("c", "C", "C D E F | G4 |"), ("g", "G", "G A B c | e4 |")]:
        Path(f"{name}.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:{key}\n{notes}\n")
    expected = tl.distance(*tl.read("c.abc"), *tl.read("g.abc"))
    assert float(run("distance", "c.abc", "g.abc").stdout) == expected > 0


def test_a_model_of_barred_melodies_shows_and_exports_the_costs_that_it_answers_by(run):
    melodies, y, _ = tl.music.demo_corpus()
    model = tl.music.MelodyClassifier(tl.NeighborsClassifier(n_neighbors=1))
    tl.save(model.fit(melodies[:42:7], y[:42:7]), "beats.model")
    run("report", "beats.model")
    assert " strong" in Path("report.html").read_text(encoding="utf-8")

    run("costs", "beats.model", "-o", "beats.csv")
    assert " strong" in Path("beats.csv").read_text(encoding="utf-8")
    for name, pitches in [("a.mid", [60, 62, 64, 65, 67]), ("b.mid", [60, 64, 65, 68, 67, 60])]:
        track = mido.MidiTrack([mido.MetaMessage("time_signature", numerator=3)])
        for pitch in pitches:
            track.append(mido.Message("note_on", note=pitch))
            track.append(mido.Message("note_off", note=pitch, time=480))
        mido.MidiFile(tracks=[track]).save(name)
    by_model, by_table = (
        float(run("distance", "a.mid", "b.mid", "--costs", costs).stdout)
        for costs in ("beats.model", "beats.csv")
    )
    assert by_table == pytest.approx(by_model)


def test_fixed_costs_need_no_matrix_for_a_distance_or_a_search(run, monkeypatch):
    monkeypatch.setattr(tl, "pairwise", None)
    assert run("distance", A, B).stdout == "2\n"
    assert run.rows("search", A, B)[1] == [A, "1", B, "2"]


@pytest.mark.parametrize("inputs", [["questions.tsv"], ["questions.tsv", "new-questions.tsv"]])
def test_a_large_table_of_distances_is_computed_in_bands(run, monkeypatch, inputs):
    whole, pairwise, sizes = run("pairwise", *inputs).stdout, tl.pairwise, []

    def watched(*trees, **options):
        matrix = pairwise(*trees, **options)
        sizes.append(matrix.size)
        return matrix

    monkeypatch.setattr("tedlearn.cli.comparing._MOST_ENTRIES_HELD", 130)
    monkeypatch.setattr(tl, "pairwise", watched)
    run("pairwise", *inputs, "-o", "bands.tsv")
    assert Path("bands.tsv").read_text(encoding="utf-8") == whole
    assert max(sizes) <= 130


def test_pairwise_never_gives_something_other_than_was_asked(run):
    assert "no such file" in run.error("pairwise", A, "")
    for name in ("matrix.npz", "matrix.npy.gz", "matrix.XLSX"):
        assert "use .npy" in run.error("pairwise", A, "-o", name)


def test_text_never_gets_the_name_of_a_binary_format(run):
    assert "use .html" in run.error("report", "questions.tsv", "-o", "report.pdf")
    run("train", "questions.tsv", "--method", "unit-knn", "-o", "unit.model")
    assert "use .csv" in run.error("costs", "unit.model", "-o", "costs.xlsx")
