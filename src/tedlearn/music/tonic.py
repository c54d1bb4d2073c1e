"""A reference pitch for melodies that state no key."""

import numpy as np

from tedlearn.music.melody import Melody

# A major scale, with a little more weight on its tonic and its fifth.
_MAJOR = np.array([3, 0, 2, 0, 2, 2, 0, 2.5, 0, 2, 0, 2])
_KEYS = np.array([np.roll(_MAJOR, tonic) for tonic in range(12)])
_ENDING = 0.15  # what a key gains, for each note, if the melody ends on its tonic


def guess_tonic(melody: Melody) -> int:
    """Return the pitch class of the major key that fits best. It moves with any transposition."""
    pitches = np.array(melody.pitches)
    last = pitches[-1]  # counting from a note of the melody breaks ties alike in every key
    fit = _KEYS @ np.bincount((pitches - last) % 12, minlength=12)
    fit[0] += _ENDING * len(pitches)
    return int(last + fit.argmax()) % 12
