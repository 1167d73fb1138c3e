"""Standard MIDI files, in and out."""

from segue.midi.reading import parse_midi, read_midi
from segue.midi.writing import midi_bytes, to_mido, write_midi

__all__ = ["midi_bytes", "parse_midi", "read_midi", "to_mido", "write_midi"]
