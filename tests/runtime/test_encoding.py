"""Lead sheets to tokens and back, and what a model may see."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.encoding.conditioning import BLOCKS, conditioning
from segue.encoding.grid import Grid
from segue.encoding.scene import Scene
from segue.encoding.surroundings import surroundings
from segue.encoding.vocabulary import HARMONY, MELODY
from segue.music.sheet import ChordSpan, LeadSheet, MelodyNote
from segue.music.theory import Chord, Key, Meter
from segue_training.corpora.corpus import STUDIO_VOCABULARY as VOCABULARY
from segue_training.corpora.piece import NAMED_QUALITIES

DIVISIONS = [(0,), (0, 6), (0, 3, 6, 9), (0, 9), (0, 4, 8), (0, 8)]  # of a quarter, in pulses


@st.composite
def sheets(draw):
    sheet = LeadSheet(key=Key(draw(st.integers(0, 11)))).with_more_bars(2, Meter(draw(st.sampled_from([2, 3, 4, 5]))))
    beats = range(0, sheet.end_pulse, 12)
    edges = [beat + offset for beat in beats for offset in draw(st.sampled_from(DIVISIONS))] + [sheet.end_pulse]
    octave = 12 * draw(st.integers(2, 7))
    notes = (MelodyNote(a, b, octave + draw(st.integers(0, 12))) for a, b in pairwise(edges) if draw(st.booleans()))
    chords = draw(
        st.lists(
            st.builds(Chord, st.integers(0, 11), st.sampled_from(NAMED_QUALITIES), st.none(), st.just(())),
            min_size=2,
            max_size=2,
            unique=True,
        )
    )
    spans = (ChordSpan(bar.start_pulse, bar.end_pulse, chord) for bar, chord in zip(sheet.bars, chords, strict=True))
    return replace(sheet, melody=tuple(notes), chords=tuple(spans))


@given(sheets())
def test_repeated_notes_rests_and_triplets_survive_in_any_key_and_register(sheet):
    shift = VOCABULARY.shift_for(sheet)
    tokens = VOCABULARY.encode(sheet, shift)
    assert tuple(VOCABULARY.decode_melody(tokens[:, MELODY], shift=shift)) == sheet.melody
    assert tuple(VOCABULARY.decode_chords(tokens[:, HARMONY], shift=shift)) == sheet.chords


@pytest.mark.parametrize(("quality", "spelt"), [("mMaj7", "m"), ("7sus2", "sus2"), ("5", "m"), ("m6", "m6")])
def test_a_chord_that_the_model_lacks_becomes_its_nearest(quality, spelt):
    assert VOCABULARY.harmony[VOCABULARY.chord_token(Chord(2, quality, bass=9))] == Chord(2, spelt)


def scenes(known, live):
    """Two scenes that differ in what is not known, and from step 40 on."""
    grid, rng = Grid.of(LeadSheet().with_more_bars(6)), np.random.default_rng(0)
    one, other = rng.integers(3, VOCABULARY.sizes, (2, len(grid), 2))
    known = np.broadcast_to(known, one.shape)
    other[:40] = np.where(known, one, other)[:40]
    return (Scene(VOCABULARY, grid, tokens, known, live) for tokens in (one, other))


def everything_told(scene):
    return np.hstack([conditioning(scene, list(BLOCKS)), surroundings(scene, np.arange(len(scene.grid)))])


def test_what_is_to_be_written_is_never_told():
    assert np.array_equal(*map(everything_told, scenes([False, False], live=False)))


@pytest.mark.parametrize("live", [True, False])
def test_the_melody_ahead_is_seen_except_live(live):
    one, other = map(everything_told, scenes([True, False], live))
    assert np.array_equal(one[:40], other[:40]) == live
    assert not np.array_equal(one[40], other[40])
