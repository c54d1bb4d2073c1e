"""A reference pitch for melodies that state no key."""

import numpy as np

from tedlearn.music.melody import Melody

# How well each degree fits a major key, from Krumhansl and Kessler's (1982) listening tests.
_MAJOR = np.array([6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88])
_KEYS = np.array([np.roll(_MAJOR, tonic) for tonic in range(12)])


def guess_tonic(melody: Melody) -> int:
    """Return the pitch class of the major key that fits best. It moves with any transposition."""
    pitches = np.array(melody.pitches)
    last = pitches[-1]  # counting from a note of the melody breaks ties alike in every key
    fit = _KEYS @ np.bincount((pitches - last) % 12, minlength=12)
    return int(last + fit.argmax()) % 12
