"""Model files: a zip archive of one JSON document and NumPy arrays. Loading runs no code from it.

The document names each object by a *kind*, never by its class, so the code is free to move.
"""

import importlib
import json
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tedlearn.atomic import atomic_write
from tedlearn.distances.corpus import Corpus, encode_labels, starts_of
from tedlearn.errors import TedlearnError
from tedlearn.trees.tree import Tree

FORMAT = "tedlearn model"
VERSION = 1
MOST_BYTES = 8 << 30

_DOCUMENT = "model.json"
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_BAD_CONTENT = (AttributeError, LookupError, TypeError, ValueError)

# Each of these classes has `to_record` and `from_record`.
_KINDS = {
    "attribute weights": "costs.weights.AttributeWeights",
    "context weights": "costs.context_weights.ContextWeights",
    "costs": "costs.costs.Costs",
    "edit em": "learning.em.EditEM",
    "electorate": "classify.electorate.Electorate",
    "fixed costs": "learning.base.FixedCosts",
    "gesl": "learning.gesl.GESL",
    "kernel classifier": "classify.kernel.KernelClassifier",
    "kernel distance": "learning.kernel_distance.KernelDistance",
    "landmark classifier": "classify.landmarks.LandmarkClassifier",
    "melody classifier": "classify.melody.MelodyClassifier",
    "neighborhood costs": "learning.neighborhood.NeighborhoodCosts",
    "neighbors classifier": "classify.neighbors.NeighborsClassifier",
    "separators": "classify.landmarks.Separators",
    "tree classifier": "classify.default.TreeClassifier",
}
_KIND_OF = {f"tedlearn.{place}": kind for kind, place in _KINDS.items()}


class Saved(NamedTuple):
    """A model, and what `save` was told about its training trees."""

    model: Any
    reading: dict[str, Any]
    ids: list[str]


def save(
    model: Any,
    path: str | os.PathLike[str],
    *,
    reading: Mapping[str, Any] | None = None,
    ids: Sequence[str] = (),
) -> None:
    """Write a classifier, a learner or costs to one file. A failed save leaves the old file.

    `reading` holds options of `read` that shaped the trees, for the commands to read queries by.
    `ids` name the training trees in the commands' explanations.
    """
    writer = _Writer()
    document = {
        "format": FORMAT,
        "version": VERSION,
        "reading": dict(reading or {}),
        "ids": list(map(str, ids)),
        "model": writer.encode(model),
    }
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_DOCUMENT, json.dumps(document))
        for number, array in enumerate(writer.arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Any:
    """Read what `save` wrote."""
    return load_saved(path).model


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file looks like a model, whole or not."""
    with suppress(OSError):
        if Path(path).is_file():  # a look into a pipe would use up its start
            with Path(path).open("rb") as file:
                return file.read(30 + len(_DOCUMENT))[30:] == _DOCUMENT.encode()  # past the header
    return False


def load_saved(path: str | os.PathLike[str]) -> Saved:
    """Read a model with all that was saved beside it."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115  # its errors get another message
    except OSError as error:
        raise TedlearnError(f"{path}: {error.strerror}") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise TedlearnError(f"it unpacks to more than the limit of {MOST_BYTES >> 30} GiB")
            document = json.loads(archive.read(_DOCUMENT))
            if document["format"] != FORMAT:
                raise ValueError(document["format"])
            if document["version"] > VERSION:
                raise TedlearnError(
                    f"a newer tedlearn wrote it (format {document['version']}, and this one "
                    f"reads up to {VERSION}): upgrade tedlearn"
                )
            model = _Reader(archive).decode(document["model"])
            return Saved(model, dict(document["reading"]), list(document["ids"]))
    except TedlearnError as error:
        raise TedlearnError(f"{path}: cannot load the model: {error}") from None
    except _BAD_ARCHIVE + _BAD_CONTENT as error:
        raise TedlearnError(f"{path}: damaged, or not a tedlearn model file ({error})") from None


class _Writer:
    """Turns a model into JSON values. An object met twice is written once."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.seen: dict[int, tuple[int, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple):
            return [self.encode(item) for item in value]
        if id(value) in self.seen:
            return {"same": self.seen[id(value)][0]}
        kind, fields = self.describe(value)
        self.seen[id(value)] = len(self.seen), value
        return {"kind": kind, "id": len(self.seen) - 1, "fields": fields}

    def describe(self, value: Any) -> tuple[str, Any]:
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return "objects", self.encode(value.tolist())
            self.arrays.append(value)
            return "array", len(self.arrays) - 1
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            kind, record = "mapping", value
        elif isinstance(value, Corpus):
            kind, record = "trees", _trees_to_record(value.trees)
        elif (name := f"{type(value).__module__}.{type(value).__name__}") in _KIND_OF:
            kind, record = _KIND_OF[name], value.to_record()
        elif callable(value):
            raise TedlearnError(
                f"a model whose costs hold a callable ({value!r}) cannot be saved: give the "
                "costs as numbers, mappings or a matrix"
            )
        else:
            raise TedlearnError(f"a model file cannot hold a {type(value).__name__}")
        return kind, {key: self.encode(item) for key, item in record.items()}


class _Reader:
    """Undoes `_Writer`."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.seen: dict[int, Any] = {}

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "same" in value:
            return self.seen[value["same"]]
        self.seen[value["id"]] = built = self.build(value["kind"], value["fields"])
        return built

    def build(self, kind: str, fields: Any) -> Any:
        if kind == "array":
            with self.archive.open(f"{fields}.npy") as member:
                array = np.load(member, allow_pickle=False)
                member.read()  # the checksum is verified at the end
            return array
        if kind == "objects":
            return np.array(self.decode(fields), dtype=object)
        record = {key: self.decode(item) for key, item in fields.items()}
        if kind == "mapping":
            return record
        if kind == "trees":
            return Corpus(_trees_from_record(record))
        if kind not in _KINDS:
            raise TedlearnError(f"it holds a {kind!r}, which needs a newer tedlearn")
        module, _, name = _KINDS[kind].rpartition(".")
        return getattr(importlib.import_module(f"tedlearn.{module}"), name).from_record(record)


def _trees_to_record(trees: list[Tree]) -> dict[str, Any]:
    alphabet, labels = encode_labels(trees)
    attributes = [tree.flat.attributes for tree in trees]
    return {
        "alphabet": alphabet,
        "labels": labels,
        "lengths": np.array([tree.size for tree in trees], np.int64),
        "sizes": np.frombuffer(b"".join(tree.flat.sizes for tree in trees), np.int32),
        "attribute_names": [[name for name, _ in each] for each in attributes],
        "attributes": np.frombuffer(b"".join(raw for each in attributes for _, raw in each)),
    }


def _trees_from_record(record: dict[str, Any]) -> list[Tree]:
    labels = [record["alphabet"][label] for label in record["labels"].tolist()]
    spans = pairwise(starts_of(record["lengths"]).tolist())
    trees, values = [], record["attributes"]
    for (start, end), names in zip(spans, record["attribute_names"], strict=True):
        tree = Tree.from_preorder(labels[start:end], record["sizes"][start:end])
        own, values = np.split(values, [len(names) * tree.size])
        rows = own.reshape(len(names), tree.size)
        trees.append(tree.with_attributes(**dict(zip(names, rows, strict=True))))
    return trees
