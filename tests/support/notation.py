"""Clips written out as text, for the tests of hearing."""

from dataclasses import replace
from random import Random

from segue.music.clip import Clip, Event, MeterChange, Note, Track
from segue.music.sheet import MelodyNote
from segue.music.symbols import chord_name, parse_pitch
from segue.music.theory import Chord, Meter

BEAT = 480
TUNE = "E5:1 D5:.5 C5:.5 G4:1 G4:1 A4:1.5 B4:.5 C5:2 A4:1 C5:1 D5:.5 C5:.5 A4:1 B4:1 A4:.5 B4:.5 G4:2"
BLOCKS = "C3+E3+G3:4 A2+C3+E3:4 F3+A3+C4:4 G3+B3+D4:4"
BROKEN = "C3 E3 G3 E3 C3 E3 G3 E3 A2 C3 E3 C3 A2 C3 E3 C3 F3 A3 C4 A3 F3 A3 C4 A3 G3 B3 D4 B3 G3 B3 D4 B3"
BASS = "C2:1.5 C2:.5 G1:1 C2:1 A1:1.5 A1:.5 E2:1 A1:1 F1:1.5 F1:.5 C2:1 F1:1 G1:1.5 G1:.5 D2:1 G1:1"
DRUMS = "C2+F#2 F#2 D2+F#2 F#2 " * 8
CHANGES = "C Am F G"


def track(text, name="", channel=0, beats=0.5, gate=1.0, shift=0):
    """Notes as `C4+E4:2`, with their length in beats; `-` is a rest."""
    notes, now = [], 0.0
    for word in text.split():
        pitches, _, length = word.partition(":")
        start, now = now, now + float(length or beats)
        end = start + (now - start) * gate
        notes += [
            Note(round(start * BEAT), round(end * BEAT), parse_pitch(pitch) + shift, 90, channel)
            for pitch in pitches.split("+")
            if pitch != "-"
        ]
    return Track(name, tuple(sorted(notes)))


def melody_tracks(song):
    return tuple(song.parts[part].track for part in song.playing("melody"))


def clip(*tracks, beats=None, meters=((0, (4, 4)),)):
    end = max(note.end_tick for part in tracks for note in part.notes) if beats is None else round(beats * BEAT)
    changes = tuple(MeterChange(round(beat * BEAT), Meter(*meter)) for beat, meter in meters)
    return Clip("loop.mid", BEAT, end, tracks, meters=changes)


def merged(*tracks):
    return Track("", tuple(sorted(note for part in tracks for note in part.notes)))


def melody_of(part):
    return tuple(MelodyNote(start // 40, end // 40, pitch) for start, end, pitch, *_ in part.notes)


def changes(song):
    return " ".join(chord_name(Chord(*span.chord[:2])) for span in song.sheet.chords)


def by_hand(part, seed, ticks=25):
    random = Random(seed)
    notes = (
        note._replace(
            start_tick=max(note.start_tick + random.randint(-ticks, ticks), 0),
            end_tick=note.end_tick - round(random.uniform(0.02, 0.15) * min(note.end_tick - note.start_tick, 2 * BEAT)),
            velocity=random.randint(70, 100),
        )
        for note in part.notes
    )
    return replace(part, notes=tuple(sorted(notes)))


def roles(song):
    return [part.role for part in song.parts]


def names(song):
    return " ".join(chord_name(span.chord, song.sheet.key_at(span.start_pulse)) for span in song.sheet.chords)


def played(song, *some_roles):
    return tuple(note.played for note in song.notes(*song.playing(*some_roles)))


def with_events(part, *events):
    """Each as its beat and its bytes."""
    return replace(part, events=tuple(Event(round(beat * BEAT), data) for beat, data in events))


def retouched(part, change):
    return replace(part, notes=tuple(sorted(map(change, part.notes))))
