"""The methods that the commands know by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tedlearn as tl


class Method(NamedTuple):
    """`make` takes `costs`, `variant`, `normalize` and `n_jobs`, and returns a classifier."""

    summary: str
    make: Callable[..., Any]
    baseline: str = "unit-knn"  # the method that does the same with unit costs


# Names are looked up late, so that listing the methods imports no estimator.
METHODS = {
    "default": Method(
        "learned costs, weighted vote of training trees",
        lambda **options: tl.TreeClassifier(**options),
    ),
    "em": Method(
        "costs from Viterbi EM, nearest neighbours",
        lambda **options: tl.NeighborsClassifier(tl.EditEM(**options)),
    ),
    "em-all": Method(
        "costs from all-paths EM, nearest neighbours",
        lambda **options: tl.NeighborsClassifier(tl.EditEM(paths="all", **options)),
    ),
    "gesl": Method(
        "GESL costs, sparse linear classifier",
        lambda n_jobs=None, **measure: tl.LandmarkClassifier(tl.GESL(**measure), n_jobs=n_jobs),
        "unit-linear",
    ),
    "gesl-knn": Method(
        "GESL costs, nearest neighbours",
        lambda **options: tl.NeighborsClassifier(tl.GESL(**options)),
    ),
    "kernel": Method(
        "subset tree kernel, SVM",
        lambda n_jobs=None, normalize="auto", **_: tl.KernelClassifier(
            normalize=True if normalize == "max" else normalize, n_jobs=n_jobs
        ),
    ),
    "kernel-knn": Method(
        "subset tree kernel, nearest neighbours",
        lambda n_jobs=None, **_: tl.NeighborsClassifier(tl.KernelDistance(n_jobs=n_jobs)),
    ),
    "unit-knn": Method(
        "unit costs, nearest neighbours",
        lambda **options: tl.NeighborsClassifier(**options),
    ),
    "unit-linear": Method(
        "unit costs, sparse linear classifier",
        lambda **options: tl.LandmarkClassifier(**options),
        "unit-linear",
    ),
}
DEFAULT = "default"


def build(name: str, *, melodies: bool = False, seed: int = 0, **options: Any) -> Any:
    """The classifier that a method's name stands for, on trees or on melodies."""
    if melodies and name.startswith("kernel"):
        raise tl.TedlearnError(
            f"the method {name} cannot compare melodies: the kernel matches whole rows of notes "
            "exactly, and in one key only"
        )
    if melodies:
        options = {"normalize": True} | options
        if name.startswith("unit-"):  # A key is never known, so even unit costs try all twelve.
            options["costs"] = tl.Costs(relabelings=tl.music.NoteEncoding().costs().relabelings)
    classifier = METHODS[name].make(**options)
    seeded = [key for key in classifier.get_params() if key.endswith("random_state")]
    classifier.set_params(**dict.fromkeys(seeded, seed))
    return tl.music.MelodyClassifier(classifier) if melodies else classifier
