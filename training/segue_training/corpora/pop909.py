"""POP909's songs, from their bar-aligned text files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from segue.encoding.grid import STEP_PULSES
from segue.music.sheet import ChordSpan, LeadSheet, MelodyNote
from segue.music.symbols import parse_chord
from segue.music.theory import PULSES_PER_QUARTER, Chord, Meter
from segue_training.corpora.archives import members, open_archive
from segue_training.corpora.piece import Piece, Split

SPLITS: dict[str, Split] = {"0": "test", "5": "valid"}  # by the last digit of a song's number
HARTE_QUALITIES = {
    **{"maj": "", "maj6": "6", "maj7": "maj7", "maj9": "maj7", "7": "7", "9": "7", "11": "7", "13": "7"},
    **{"min": "m", "min6": "m6", "min7": "m7", "min9": "m7", "min11": "m7", "minmaj7": "m", "hdim7": "m7b5"},
    **{quality: quality for quality in ("dim", "dim7", "aug", "sus2", "sus4")},
}


def harte_chord(label: str) -> Chord | None:
    """A label such as `Bb:min7/5`. The tones and root listed beside it in the files are often wrong."""
    match = re.match(r"([A-G][#b]?):(\w*)", label)
    return parse_chord(match[1] + HARTE_QUALITIES.get(match[2], "")) if match else None


def lead_sheet(melody_text: str, chord_text: str) -> LeadSheet:
    melody, chords, pulse, end = [], [], 0, 0
    for line in melody_text.splitlines():
        pitch, steps = map(int, line.split())
        if pitch and steps:
            melody.append(MelodyNote(pulse, pulse + steps * STEP_PULSES, pitch))
        pulse += steps * STEP_PULSES
    for line in chord_text.splitlines():
        label, *_, beats = line.split()
        start, end = end, end + int(beats) * PULSES_PER_QUARTER
        if chord := harte_chord(label):
            chords.append(ChordSpan(start, end, chord))
    sheet = LeadSheet().with_more_bars(-(-max(pulse, end) // Meter().bar_pulses))
    return replace(sheet, melody=tuple(melody), chords=tuple(chords))


def pieces() -> Iterator[Piece]:
    with open_archive("pop909") as archive:
        names = members(archive, "POP909/")
        for number in (f"{number:03}" for number in range(1, 910)):
            texts = (archive.read(names[f"POP909/{number}/{n}.txt"]).decode() for n in ("melody", "finalized_chord"))
            yield Piece(f"pop909_{number}", SPLITS.get(number[-1], "train"), lead_sheet(*texts), "pop")
