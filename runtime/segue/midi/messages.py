"""MIDI messages as bytes. The status bytes and meta types are mido's; it has no names for controllers."""

from mido import Message, MetaMessage


def _status(kind: str) -> int:
    return int(Message(kind).bytes()[0])


def _meta(kind: str) -> bytes:
    """What an Event of that kind starts with."""
    return bytes(MetaMessage(kind).bytes()[:2])


NOTE_OFF, NOTE_ON, KEY_PRESSURE = _status("note_off"), _status("note_on"), _status("polytouch")
CONTROL, PROGRAM = _status("control_change"), _status("program_change")
PRESSURE, BEND = _status("aftertouch"), _status("pitchwheel")
SYSEX, SYSEX_END = Message("sysex").bytes()  # channel messages lie below SYSEX
CLOCK, START, CONTINUE, STOP = _status("clock"), _status("start"), _status("continue"), _status("stop")
SONG_POSITION = _status("songpos")

TEXT, NAME, INSTRUMENT, LYRIC = _meta("text"), _meta("track_name"), _meta("instrument_name"), _meta("lyrics")
MARKER, CUE, PORT, CHANNEL_PREFIX = _meta("marker"), _meta("cue_marker"), _meta("midi_port"), _meta("channel_prefix")
TEMPO, METER, KEY = _meta("set_tempo"), _meta("time_signature"), _meta("key_signature")
SEQUENCE_NUMBER, SMPTE_OFFSET, END_OF_TRACK = _meta("sequence_number"), _meta("smpte_offset"), _meta("end_of_track")
META = TEXT[0]
OWN_META = _meta("sequencer_specific") + b"\x7dSegue "  # 7D is the maker's id that anyone may use

BANK, MODULATION, DATA_ENTRY, VOLUME, PAN, EXPRESSION, BANK_FINE, PEDAL = 0, 1, 6, 7, 10, 11, 32, 64
NRPN, RPN = (98, 99), (100, 101)
SOUND_OFF, RESET_CONTROLS, NOTES_OFF = 120, 121, 123
BEND_CENTRE = 8192


def kind_of(message: bytes) -> int:
    """A channel message's status, without its channel."""
    return message[0] & 0xF0


def channel_of(message: bytes) -> int:
    return message[0] & 0x0F


def on_channel(message: bytes, channel: int) -> bytes:
    return bytes((kind_of(message) | channel,)) + message[1:]


def note(channel: int, pitch: int, velocity: int) -> bytes:
    """A strike or, with no velocity, a release."""
    return bytes(((NOTE_ON if velocity else NOTE_OFF) | channel, pitch, velocity))


def is_note(message: bytes) -> bool:
    return kind_of(message) in (NOTE_ON, NOTE_OFF)


def is_strike(message: bytes) -> bool:
    return kind_of(message) == NOTE_ON and message[2] > 0


def is_control(message: bytes, *numbers: int) -> bool:
    return kind_of(message) == CONTROL and message[1] in numbers
