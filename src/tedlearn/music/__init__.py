"""Melodies: read them from MIDI files and scores, turn them into trees, and name their tune."""

import lazy_loader

_own_name, _, _own_names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [*_own_names, "MelodyClassifier"]


def __getattr__(name):
    # The classifier lives a layer above, where a stub cannot point.
    if name == "MelodyClassifier":
        from tedlearn.classify.melody import MelodyClassifier

        return MelodyClassifier
    return _own_name(name)


def __dir__():
    return __all__
