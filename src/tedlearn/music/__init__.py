"""Melodies: read them from MIDI files and scores, turn them into trees, and name their tune."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
