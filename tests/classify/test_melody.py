import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import tedlearn as tl
from tedlearn.music import BarEncoding, BeatEncoding, MelodyClassifier, NoteEncoding, demo_corpus
from tedlearn.music.tunes import tunes

CORPUS = demo_corpus()
TRAIN, Y = CORPUS.melodies[:126:3], CORPUS.y[:126:3]
QUERIES, TRUTH = CORPUS.melodies[1:126:7], CORPUS.y[1:126:7]


def performed(melody, semitones, tempo):
    """The melody as a MIDI keyboard gives it: any key, any tempo, and no meter."""
    notes = [(at * tempo, held * tempo, pitch + semitones) for at, held, pitch in melody.notes]
    return replace(melody, notes=notes, bars=(), tonic=None)


def test_key_and_tempo_leave_the_answer_unchanged():
    model, draw = MelodyClassifier().fit(TRAIN, Y), random.Random(0)
    changed = [performed(each, draw.randint(-12, 12), draw.uniform(0.3, 3)) for each in QUERIES]
    bare, moved = zip(
        *[(performed(each, 0, 1), each.transpose(5)) for each in QUERIES], strict=True
    )
    assert np.array_equal(model.predict_proba(changed), model.predict_proba(bare))
    assert np.array_equal(model.predict_proba(moved), model.predict_proba(QUERIES))
    assert model.score(changed, TRUTH) > 0.9


@pytest.mark.parametrize("encoding", [NoteEncoding(), BeatEncoding(), BarEncoding()])
def test_a_wrong_tonic_costs_nothing(encoding):
    tree, costs = encoding.tree(tunes()[0]), encoding.costs()
    misread = {tree.relabel(transposition) for transposition in costs.relabelings}
    assert len(misread) == 12
    assert not tl.pairwise(list(misread), [tree], costs=costs).any()


def test_a_model_of_bars_answers_queries_without_them():
    model = MelodyClassifier(encoding=BarEncoding()).fit(TRAIN, Y)
    mixed = [performed(each, 5, 1.7) if place % 3 else each for place, each in enumerate(QUERIES)]
    assert model.route(mixed[0]) == (model.bar_classifier_, tl.music.to_tree(mixed[0]))
    assert model.route(mixed[1])[0] is model.note_classifier_
    assert model.predict(mixed).tolist() == [model.predict([each])[0] for each in mixed]
    assert model.score(mixed, TRUTH) > 0.85
    assert model.fit([performed(each, 0, 1) for each in TRAIN], Y).bar_classifier_ is None


def test_any_classifier_gets_the_starting_costs_unless_it_has_its_own():
    linear = MelodyClassifier(tl.LandmarkClassifier(penalty=0.1, normalize=True)).fit(TRAIN, Y)
    assert linear.note_classifier_.costs is NoteEncoding().costs()
    assert linear.classifier.costs is None
    assert linear.decision_function(QUERIES).shape == (len(QUERIES), 6)
    own = tl.Costs(insert=2)
    assert (
        MelodyClassifier(tl.NeighborsClassifier(costs=own)).fit(TRAIN, Y).route(TRAIN[0])[0].costs
        is own
    )


def test_scikit_learn_can_clone_pickle_and_tune_it():
    model = MelodyClassifier(tl.NeighborsClassifier(normalize=True))
    grid = {"classifier__n_neighbors": [1, 3], "encoding": [NoteEncoding(), BarEncoding()]}
    search = GridSearchCV(clone(model), grid, cv=2).fit(TRAIN, Y)
    assert pickle.loads(pickle.dumps(search)).score(QUERIES, TRUTH) > 0.85


@pytest.mark.parametrize("encoding", [None, BarEncoding(max_depth=2, propagation="analysis")])
def test_a_model_file_keeps_the_encoding_and_the_notes(tmp_path, encoding):
    model = MelodyClassifier(encoding=encoding).fit(TRAIN, Y, groups=CORPUS.groups[:126:3])
    tl.save(model, tmp_path / "model")
    loaded = tl.load(tmp_path / "model")
    assert (loaded.encoding, loaded.melodies_) == (encoding, TRAIN)
    queries = [*QUERIES, performed(QUERIES[0], 1, 2)]
    assert np.array_equal(loaded.predict_proba(queries), model.predict_proba(queries))


@pytest.mark.parametrize("given", [TRAIN[0], "query.mid", ["query.mid"], [tl.Tree("a")]])
def test_what_is_not_a_list_of_melodies_is_refused(given):
    with pytest.raises(tl.TedlearnError, match="expected a"):
        MelodyClassifier().fit(given, Y)


def test_meertens_with_unit_costs(shared_data):
    paths = sorted((shared_data / "melodies" / "meertens-midi").glob("*/*.mid"))
    trees = [tl.music.to_tree(melody) for [melody] in tl.music.read_files(paths)]
    families, recordings = np.array([(path.parent.name, path.stem[:9]) for path in paths]).T
    distances = tl.pairwise(trees, normalize="max")
    distances[recordings[:, None] == recordings] = np.inf
    assert np.mean(families[distances.argmin(axis=1)] == families) >= 0.94
