"""Takes keep a clip's form, mode, colour and register."""

from itertools import pairwise

import numpy as np
import pytest

from segue.composing.faults import loops_across_phrases
from tests.support import character
from tests.support.character import BLUES_CHORDS, BLUES_TUNES, COLOURS, HIGH_TUNE, JAZZ, MODAL, is_rich
from tests.support.composing import BAR, continued, harmonized, mean, melodies, new_bars, time_in_chord, time_on, typed

TRIADS = COLOURS["Triads"]


@pytest.mark.parametrize("name", BLUES_TUNES)
def test_a_blues_goes_round_again(name):
    assert sum(map(character.is_twelve_bar, new_bars(BLUES_TUNES[name], 12, takes=24))) >= 16


@pytest.mark.parametrize("name", BLUES_CHORDS)
def test_a_melody_over_a_blues_has_blue_notes(name):
    assert 0.1 < character.blue_share(melodies(BLUES_CHORDS[name], takes=24)) < 0.45


@pytest.mark.parametrize("name", MODAL)
def test_a_mode_stays_what_it_is(name):
    takes = new_bars(MODAL[name], takes=32)
    assert character.in_mode(takes) > 0.95
    assert time_on(takes, lambda chord: chord.root == MODAL[name].key.tonic) > 0.2


def test_power_chords_go_on_as_power_chords():
    assert time_on(new_bars(MODAL["E Phrygian, in power chords"]), lambda chord: chord.quality == "5") > 0.9


def test_sevenths_and_tensions_come_at_the_clips_rate():
    triads, sevenths, ninths = (new_bars(sheet, takes=32) for sheet in COLOURS.values())
    assert time_on(triads, is_rich) < 0.25 < 0.6 < time_on(sevenths, is_rich)
    assert time_on(triads + sevenths, lambda chord: chord.tensions) == 0
    assert time_on(ninths, lambda chord: chord.tensions) > 0.5


def test_diatonic_sevenths_do_not_lead_out_of_the_key():
    takes = new_bars(COLOURS["Diatonic sevenths"], takes=16)
    assert time_on(takes, lambda chord: set(chord.pitch_classes) <= set(TRIADS.key.scale)) > 0.85


def test_inversions_come_where_the_clip_has_them_and_let_the_bass_walk():
    takes = new_bars(typed(chords="C G/B Am C/G F C/E Dm G"), takes=12)
    inverted = [(a.chord, b.chord) for take in takes for a, b in pairwise(take.chords) if b.chord.bass is not None]
    assert len(inverted) >= 6
    assert all(chord.bass in chord.pitch_classes[1:] for _, chord in inverted)
    assert np.mean([(chord.bass - before.bass_class) % 12 in (0, 1, 2, 10, 11) for before, chord in inverted]) > 0.8
    assert not time_on(new_bars(TRIADS), lambda chord: chord.bass is not None)


def test_a_jazz_tune_gets_two_fives_of_both_kinds():
    major, minor = (np.mean([character.two_fives(t) for t in new_bars(s, 16, takes=32)], axis=0) for s in JAZZ.values())
    assert major[0] > 1.5 and minor[1] > 0.25


def test_more_colour_gives_richer_chords_that_still_suit_the_melody():
    plain, rich = (harmonized(TRIADS, 6, chord_temperature=amount) for amount in (1, 1.8))
    assert time_on(rich, is_rich) > time_on(plain, is_rich) + 0.3
    assert time_on(rich[:1], is_rich) > 0.4
    assert mean(time_in_chord, rich) > 0.7


def test_a_jazz_harmonization_is_mostly_sevenths():
    assert time_on(harmonized(TRIADS, 12, style="jazz"), is_rich) > 0.5


def test_a_chorus_lies_above_its_verse_and_is_not_the_verse_again():
    assert np.mean(character.chorus_lifts(32)) > 2
    bars = [[take.excerpt(bar, bar + 1).melody for bar in range(16)] for take in character.choruses(32)]
    assert np.mean([bar in take[:8] for take in bars for bar in take[8:]]) < 0.15


@pytest.mark.parametrize("echo", [0, 1])
def test_a_long_line_stays_singable_and_never_loops_across_its_phrases(echo):
    for take in continued(HIGH_TUNE, 128, takes=3, echo=echo):
        low, high = np.percentile([note.pitch for note in take.melody], [1, 99])
        assert low >= 60 and high <= 87
        prints = np.array([hash(take.excerpt(bar, bar + 1).melody) for bar in range(136)])
        assert not any(loops_across_phrases(prints[:stop], 16) for stop in range(32, 137, 8))


def test_a_loop_of_six_bars_cuts_across_phrases_of_eight_and_one_of_four_does_not():
    assert [loops_across_phrases(np.arange(24) % length, 8) for length in (6, 4, 24)] == [True, False, False]


def test_a_melody_over_a_short_loop_leaves_no_bar_empty():
    takes = melodies(COLOURS["Ninths, with no melody"].excerpt(0, 4), takes=32)
    assert all(len({note.start_pulse // BAR for note in take.melody}) == 4 for take in takes)
