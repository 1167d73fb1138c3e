"""Every note of the player's is heard, on any channel, and none of Segue's own that comes back."""

import random
from itertools import cycle

import pytest

from segue.live.lineup import PLAYER
from segue.midi.messages import channel_of, is_note, is_strike, note, on_channel
from segue_host.live.clocks import OwnClock
from segue_host.live.inputs import UNBENT, Inputs, is_playing
from segue_host.live.jam import Jam
from tests.support.jamming import BAR, BEAT, held_chords, left_down, new_engine, part, tune

PULSE_SECONDS = 1 / 24


class Cable:
    """An input that carries the player's notes and, through `echo`, Segue's own a pulse later."""

    def __init__(self, echo=None):
        self.coming, self.sent, self.echo = [], [], echo

    def receive(self):
        arrived, self.coming = self.coming, []
        return [("DAW", message) for message in arrived]

    def send(self, message):
        self.sent.append(message)
        if self.echo:
            self.coming += self.echo(message, len(self.sent))


def jam_through(cable, notes, channels, mode="accompany", velocities=(90,)):
    """The pitches that were captured as the player's."""
    jam, dice, keys = Jam(new_engine(mode), OwnClock(120), cable, click=True), random.Random(0), []
    for (start, end, pitch), channel in zip(notes, cycle(channels)):
        keys += [(start, 1, note(channel, pitch, dice.choice(velocities))), (end, 0, note(channel, pitch, 0))]
    for pulse in range(max(keys)[0] + BAR):
        cable.coming += [message for due, _, message in sorted(key for key in keys if key[0] == pulse)]
        jam.turn(pulse * PULSE_SECONDS)
    assert sum(map(is_strike, cable.sent)) > len(notes)
    assert not jam.player.keys.down
    return sorted((start, pitch) for start, _, pitch in part(jam.engine, PLAYER))


def starts(notes):
    return sorted((start, pitch) for start, _, pitch in notes)


@pytest.mark.parametrize("channels", [[1], [2], [3], [9], range(1, 16)], ids=["2", "3", "4", "10", "MPE"])
@pytest.mark.parametrize("mode", ["accompany", "solo"])
def test_every_note_is_heard_on_any_channel(channels, mode):
    """The player keeps to the very keys that Segue plays."""
    low_tune = tune(4, shift=-24) + tune(4, 4, shift=-36) + tune(4, 8)
    high_chords = [(start, start + BEAT, pitch + 24) for start, _, pitch in held_chords(12)]
    notes = low_tune if mode == "accompany" else high_chords
    assert jam_through(Cable(), notes, channels, mode, range(60, 110)) == starts(notes)


@pytest.mark.parametrize(
    ("echo", "most_strays"),
    [
        (lambda message, _: [message], 0),
        (lambda message, _: [on_channel(message, 0)], 0),
        (lambda message, _: [message] * (channel_of(message) == 2), 0),
        (lambda message, _: [message[:2] + bytes([message[2] - is_strike(message)])] * is_note(message), 0),
        (lambda message, _: [message[:2] + bytes([127 * is_strike(message)])] * is_note(message), 9),
        (lambda message, count: [message] * (count > 60), 3),
    ],
    ids=["whole", "on one channel", "one part", "rounded", "at full velocity", "from half way"],
)
def test_echoes_cause_no_feedback(echo, most_strays):
    """A changed or a new echo takes a note or three of each part to recognise."""
    heard = jam_through(Cable(echo), tune(12), [0])
    assert set(heard) >= set(starts(tune(12)))
    assert len(heard) - len(tune(12)) <= most_strays


def test_a_key_that_arrives_by_two_routes_counts_once_however_short():
    player, tap = Inputs(), [note(5, 60, 80), note(5, 60, 0)]
    heard = [out for source in ("keys", "DAW") for message in 2 * tap for out in player.play(source, message, 0)]
    assert heard == 2 * [note(PLAYER, 60, 80), note(PLAYER, 60, 0)]


def test_two_keyboards_may_share_a_pitch_and_one_may_be_pulled_out():
    player = Inputs()
    heard = player.play("keys", note(5, 60, 80), 0) + player.play("keys", b"\xb5\x40\x7f", 0)
    heard += player.play("pads", note(9, 60, 70), 1) + player.play("keys", note(5, 64, 80), 1)
    assert sum(map(is_strike, heard)) == 3
    heard += player.play("keys", b"\xb0\x7b\x00", 2)
    assert left_down(heard) == {(PLAYER, 60)}
    assert heard[-1] == b"\xb0\x40\x00"
    assert not left_down(heard + player.lift())


def test_one_note_of_an_mpe_chord_does_not_bend_the_others():
    player = Inputs()
    player.play("MPE", note(1, 60, 80), 0)
    assert player.play("MPE", b"\xe1\x00\x50", 0) == [b"\xe0\x00\x50"]
    assert player.play("MPE", note(2, 64, 80), 0) == [UNBENT, note(PLAYER, 64, 80)]
    assert player.play("MPE", b"\xe2\x00\x50", 0) == []


@pytest.mark.parametrize("message", [b"\xc0\x05", b"\x90\x3e", b"\x90\xff\x40", b"\x05", b"\xd0\x01\x01"])
def test_what_is_not_playing_is_ignored(message):
    assert not is_playing(message)
