import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from samples import labelled_trees, random_matrix, random_trees

import tedlearn as tl

STORED = Path(__file__).parent / "format_1"
TREES, Y = labelled_trees(0, 30)


@pytest.fixture
def saved(tmp_path):
    tl.save(tl.NeighborsClassifier(n_neighbors=3).fit(TREES, Y), tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = json.dumps(json.loads(members["model.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    "costs",
    [
        tl.Costs(insert={"a": 2}, substitute={("a", "b"): 0.3}, relabelings=[{}, {"a": "c"}]),
        tl.Costs.from_matrix("abc", random_matrix(0), weights=tl.AttributeWeights("w", power=2)),
        tl.Costs.from_vectors("ab", [[0, 1], [0.2, 0.7]], delete=3),
    ],
)
def test_costs_and_attributes_survive(costs, tmp_path):
    trees = [tree.with_attributes(w=1 + tree.depths) for tree in random_trees(0, 8)]
    learner = tl.FixedCosts(costs=costs).fit(trees)
    tl.save(learner, tmp_path / "model")
    assert np.array_equal(tl.load(tmp_path / "model").transform(trees), learner.transform(trees))


@pytest.mark.parametrize("classes", [[7, 8, 9], [True, False, True], ["é", "a\0b", "=1"]])
def test_classes_keep_their_type(classes, tmp_path):
    y = np.array(classes * 10, dtype=object)
    tl.save(tl.NeighborsClassifier(n_neighbors=1).fit(TREES, y), tmp_path / "model")
    assert repr(tl.load(tmp_path / "model").predict(TREES).tolist()) == repr(y.tolist())


def test_a_callable_is_refused_and_the_old_file_stays(saved):
    before = saved.read_bytes()
    with pytest.raises(tl.TedlearnError, match="callable"):
        tl.save(tl.NeighborsClassifier(costs=tl.Costs(insert=len)).fit(TREES, Y), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_newer_file_says_to_upgrade(saved):
    rewrite(saved, version=2)
    with pytest.raises(tl.TedlearnError, match="upgrade tedlearn"):
        tl.load(saved)


@pytest.mark.parametrize("model", [{"kind": "costs", "id": 0, "fields": {}}, {"same": 3}])
def test_a_malformed_document_is_damaged(saved, model):
    rewrite(saved, model=model)
    with pytest.raises(tl.TedlearnError, match="damaged"):
        tl.load(saved)


def test_damage_is_refused_or_harmless(saved):
    whole, expected, rng = saved.read_bytes(), tl.load(saved).predict(TREES), random.Random(0)
    refused = 0
    for _ in range(200):
        place = rng.randrange(len(whole))
        flipped = bytes([whole[place] ^ 1 << rng.randrange(8)])
        saved.write_bytes(whole[:place] + rng.choice([b"", flipped + whole[place + 1 :]]))
        try:
            assert np.array_equal(tl.load(saved).predict(TREES), expected)
        except tl.TedlearnError:
            refused += 1
    assert refused > 100


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(tl.TedlearnError, match="nowhere"):
        tl.load(tmp_path / "nowhere")


@pytest.mark.parametrize("path", sorted(STORED.glob("*.model")), ids=lambda path: path.stem)
def test_files_of_format_1_still_predict_alike(path):
    stored = json.loads((STORED / "predictions.json").read_text())
    queries = stored["trees"]
    if path.stem == "melody":
        queries = [tl.music.Melody(notes) for notes in stored["melodies"]]
    model, expected = tl.load(path), stored["answers"][path.stem]
    scores = getattr(model, "predict_proba", None) or model.decision_function
    assert model.predict(queries).tolist() == expected["labels"]
    assert scores(queries) == pytest.approx(np.array(expected["scores"]), abs=1e-6)
