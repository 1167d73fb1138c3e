"""Each control moves what it names, on average over many takes."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import segue
from segue import Controls

SONG = segue.hear(segue.demo_clip())
TUNE = segue.song_from_sheet(replace(SONG.sheet, chords=()), 100, Controls(), "tune")


def continued(**controls):
    takes = segue.continue_song(SONG, 8, controls=Controls(**controls), takes=16, seed=0)
    return [take.draft.sheet for take in takes]


def new_bars(**controls):
    return [sheet.excerpt(8, 16) for sheet in continued(**controls)]


def mean(measure, sheets):
    return np.mean([measure(sheet) for sheet in sheets])


def mean_interval(sheet):
    return abs(np.diff([note.pitch for note in sheet.melody])).mean()


def bars_heard_before(sheet):
    bars = [sheet.excerpt(bar, bar + 1).melody for bar in range(16)]
    return sum(bars[bar] in bars[:bar] for bar in range(8, 16))


@pytest.mark.parametrize(
    ("control", "values", "measure"),
    [
        ("temperature", (0.7, 2), mean_interval),
        ("chord_temperature", (0.4, 1.8), lambda sheet: len({span.chord for span in sheet.chords})),
        ("density", (-1, 0, 1), lambda sheet: len(sheet.melody)),
        ("chord_rate", (-1, 0, 1), lambda sheet: len(sheet.chords)),
    ],
)
def test_a_control_moves_its_measure(control, values, measure):
    results = [mean(measure, new_bars(**{control: value})) for value in values]
    assert all(more > 1.15 * less for less, more in pairwise(results))


def test_echo_brings_back_more_of_the_clip():
    far, near = (mean(bars_heard_before, continued(echo=echo)) for echo in (-1, 1))
    assert near > far + 2


def test_chord_rate_moves_the_likeliest_harmony():
    slow, usual, fast = (segue.harmonize(TUNE, controls=Controls(chord_rate=rate), seed=0)[0] for rate in (-1, 0, 1))
    assert len(slow.draft.sheet.chords) < len(usual.draft.sheet.chords) < len(fast.draft.sheet.chords)


@pytest.mark.parametrize(("lowest", "highest"), [(40, 55), (64, 71), (84, 100)])
def test_the_melody_keeps_to_its_range(lowest, highest):
    pitches = {n.pitch for sheet in new_bars(lowest_pitch=lowest, highest_pitch=highest) for n in sheet.melody}
    assert lowest <= min(pitches) < max(pitches) <= highest


@pytest.mark.parametrize("in_key", [True, False])
def test_in_key_leaves_nothing_outside_it(in_key):
    sheets = new_bars(in_key=in_key, temperature=1.8, chord_temperature=1.8)
    sung = {note.pitch % 12 for sheet in sheets for note in sheet.melody}
    played = {pitch for sheet in sheets for span in sheet.chords for pitch in span.chord.pitch_classes}
    scale = set(SONG.sheet.key.scale)
    assert (sung <= scale, played <= scale) == (in_key, in_key)


def test_a_final_ending_comes_to_rest_on_the_tonic():
    for sheet in new_bars(ending="final"):
        note, tonic = sheet.melody[-1], SONG.sheet.key.tonic
        assert (note.pitch % 12, sheet.chords[-1].chord.root) == (tonic, tonic)
        assert note[:2] == sheet.bars[-1][:2]


def test_a_loop_leads_back_to_the_first_note():
    def leap_back(sheet):
        return abs(sheet.melody[-1].pitch - SONG.sheet.melody[0].pitch)

    assert mean(leap_back, new_bars(ending="loop")) < 0.8 * mean(leap_back, new_bars(ending="open"))


def test_pop_is_more_syncopated_than_folk():
    def held_over_a_beat(sheet):
        return np.mean(
            [note.start_pulse % 12 and note.start_pulse // 12 < (note.end_pulse - 1) // 12 for note in sheet.melody]
        )

    folk, pop = (
        mean(
            held_over_a_beat,
            [take.draft.sheet for take in segue.new_song(8, controls=Controls(style=style), takes=8, seed=0)],
        )
        for style in ("folk", "pop")
    )
    assert pop > 2 * folk


def test_more_candidates_keep_closer_to_the_clips_pace():
    def miss(sheet):
        return abs(len(sheet.melody) - len(SONG.sheet.melody))

    assert mean(miss, new_bars(candidates=16)) < mean(miss, new_bars(candidates=1))
