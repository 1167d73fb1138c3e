"""The MIDI that instruments are played with."""

from typing import NamedTuple

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, BEND = range(0x80, 0xF0, 0x10)
BEND_RANGE = 0x100  # stands for the run of controllers that sets it; the value is in semitones

VOLUME, PAN, EXPRESSION, PEDAL = 7, 10, 11, 64
SOUND_OFF, RESET_CONTROLS, NOTES_OFF = 120, 121, 123
NO_PROGRAM = -1
BEND_CENTRE = 8192

# What a channel has until it is told otherwise, by kind and number. Any other control rests at 0.
RESTING = {
    (CONTROL, VOLUME): 100,
    (CONTROL, PAN): 64,
    (CONTROL, EXPRESSION): 127,
    (PROGRAM, 0): NO_PROGRAM,
    (BEND, 0): BEND_CENTRE,
    (BEND_RANGE, 0): 2,
}


class Message(NamedTuple):
    frame: int  # from the start of the block
    channel: int  # any number: each of a part's tracks gets its own
    kind: int
    number: int  # the pitch or the controller; 0 for the other kinds
    value: int


def decode(data: bytes) -> tuple[int, int, int] | None:
    """The kind, number and value of a channel message, or None for anything else."""
    kind = data[0] & 0xF0 if data else 0
    if kind in (PROGRAM, PRESSURE) and len(data) >= 2:
        return kind, 0, data[1] & 127
    if not NOTE_OFF <= kind <= BEND or len(data) < 3:
        return None
    number, value = data[1] & 127, data[2] & 127
    if kind == BEND:
        return kind, 0, value << 7 | number
    return NOTE_OFF if kind == NOTE_ON and not value else kind, number, value


def encode(kind: int, number: int, value: int) -> tuple[int, ...]:
    """The bytes on MIDI channel 1."""
    if kind == BEND:
        return kind, value & 127, value >> 7
    return (kind, value) if kind in (PROGRAM, PRESSURE) else (kind, number, value)
