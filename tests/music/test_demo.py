from collections import Counter

import numpy as np

from tedlearn.music import demo_corpus
from tedlearn.music.tunes import tunes


def test_the_written_barlines_agree_with_the_meters():
    assert len({tune.pitches for tune in tunes()}) == 20
    for tune in tunes():
        assert 8 <= len(tune.bars) <= 12
        assert set(np.diff([bar.start for bar in tune.bars])) == {tune.bars[0].length}, tune.id


def test_the_corpus_is_seeded_and_has_the_pascal_shape():
    corpus = demo_corpus(seed=1)
    assert corpus == demo_corpus(seed=1) != demo_corpus(seed=2)
    assert list(Counter(corpus.y).values()) == [21] * 20
    assert list(Counter(corpus.groups).values()) == [60] * 7
    assert len({melody.notes for melody in corpus.melodies}) == 420
    assert len({melody.id for melody in corpus.melodies}) == 420
