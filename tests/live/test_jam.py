"""A jam and its clocks, turned by hand through made-up seconds."""

import pytest

from segue.live.lineup import DRUMS, PLAYER
from segue.midi.messages import CLOCK, CONTINUE, SONG_POSITION, START, STOP, channel_of, is_strike
from segue_host.live.clocks import MidiClock, OwnClock
from segue_host.live.jam import HIGH_CLICK, LOW_CLICK, Jam
from tests.support.jamming import BAR, BEAT, keys, left_down, new_engine, tune

TICK_SECONDS = 60 / 90 / 24


def tick(clock, count, since=0.0, source="DAW"):
    for index in range(count):
        clock.hear(bytes([CLOCK]), source, now := since + index * TICK_SECONDS)
    return now


def test_the_midi_clock_starts_stops_continues_and_locates():
    clock = MidiClock(120)
    assert clock.position(tick(clock, 10)) is None  # ticks alone are no start
    clock.hear(bytes([START]), "DAW", 1)
    assert clock.position(1) is None
    assert clock.position(now := tick(clock, 25, 1)) == BEAT
    assert clock.bpm == pytest.approx(90)
    assert clock.position(now + TICK_SECONDS / 2) == pytest.approx(BEAT + 0.25)
    assert clock.position(now + 0.3) < BEAT + 0.5
    assert clock.position(now + 0.6) is None  # the cable was pulled
    clock.hear(bytes([STOP]), "DAW", 3)
    assert clock.position(tick(clock, 5, 3)) is None
    clock.hear(bytes([CONTINUE]), "DAW", 4)
    assert clock.position(tick(clock, 1, 4)) == BEAT + 0.5
    clock.hear(bytes([SONG_POSITION, 0, 2]), "DAW", 4)
    assert clock.position(tick(clock, 1, 4)) == 16 * BAR


def test_a_clock_that_arrives_by_two_routes_is_counted_once():
    clock = MidiClock(120)
    for source in ("one", "other"):
        clock.hear(bytes([CONTINUE]), source, 0)
        now = tick(clock, 5, source=source)
    assert clock.position(now) == 2


def test_a_change_of_tempo_keeps_the_place():
    clock = OwnClock(60)
    assert (clock.position(10), clock.position(11)) == (0, BEAT)
    clock.set_tempo(120, 11)
    assert clock.position(12) == 3 * BEAT


def jam_for(pulses):
    """A jam at a pulse a second, and what it has sounded."""
    heard, coming = [], keys(tune(4))
    jam = Jam(new_engine(), OwnClock(5), sound=heard.append, click=True)
    for pulse in range(pulses):
        while coming[0][0] <= pulse:
            jam.play(coming.pop(0)[1])
        jam.turn(pulse)
    return jam, heard


def test_it_sounds_the_player_the_click_and_the_band():
    _, heard = jam_for(3 * BAR)
    strikes = [message for message in heard if is_strike(message)]
    assert [m[1] for m in strikes if channel_of(m) == DRUMS] == [HIGH_CLICK, LOW_CLICK, LOW_CLICK, LOW_CLICK] * 3
    assert [m[1] for m in strikes if channel_of(m) == PLAYER] == [pitch for *_, pitch in tune(3)]
    assert {channel_of(message) for message in strikes} == {0, 2, 3, 9}


def test_after_the_computer_slept_nothing_stale_is_played():
    jam, heard = jam_for(3 * BAR - 6)
    assert jam.engine.keys.down
    before = len(heard)
    jam.turn(1000 * BAR + 7)
    assert jam.pulse == 3 * BAR + 7
    assert sum(map(is_strike, heard[before:])) <= 5
    assert left_down(heard) == jam.engine.keys.down | jam.player.keys.down
