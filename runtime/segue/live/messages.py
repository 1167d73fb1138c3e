"""The MIDI messages of a jam. Inside Segue each part has a fixed channel."""

from segue.music.clip import DRUM_CHANNEL

PLAYER, MELODY, CHORDS, BASS, CLICK = 0, 1, 2, 3, DRUM_CHANNEL
NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, SYSTEM = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xF0
SUSTAIN, ALL_SOUND_OFF, ALL_NOTES_OFF = 64, 120, 123


def note(channel: int, pitch: int, velocity: int) -> bytes:
    """A strike or, with no velocity, a release."""
    return bytes(((NOTE_ON if velocity else NOTE_OFF) | channel, pitch, velocity))


def is_note(message: bytes) -> bool:
    return message[0] & 0xF0 in (NOTE_ON, NOTE_OFF)


def is_strike(message: bytes) -> bool:
    return message[0] & 0xF0 == NOTE_ON and message[2] > 0


def channel_of(message: bytes) -> int:
    return message[0] & 0x0F


def on_channel(message: bytes, channel: int) -> bytes:
    return bytes((message[0] & 0xF0 | channel,)) + message[1:]
