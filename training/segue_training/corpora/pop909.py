"""POP909's songs, from their bar-aligned text files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from statistics import mean

from segue.encoding.grid import STEP_PULSES
from segue.music.sheet import ChordSpan, LeadSheet, MelodyNote, Section
from segue.music.symbols import parse_chord
from segue.music.theory import PULSES_PER_QUARTER, Chord, Meter
from segue_training.corpora.archives import corpus_files
from segue_training.corpora.piece import Piece, split_by_number, with_key

CHORUS_LIFT = 2  # semitones above the verse, at which a later phrase that comes back is part of the chorus
HARTE_QUALITIES = {
    **{"maj": "", "maj6": "6", "maj7": "maj7", "maj9": "maj7", "7": "7", "9": "7", "11": "7", "13": "7"},
    **{"min": "m", "min6": "m6", "min7": "m7", "min9": "m7", "min11": "m7", "minmaj7": "m", "hdim7": "m7b5"},
    **{quality: quality for quality in ("dim", "dim7", "aug", "sus2", "sus4")},
}


def harte_chord(label: str) -> Chord | None:
    """A label such as `Bb:min7/5`. The tones and root listed beside it in the files are often wrong."""
    match = re.match(r"([A-G][#b]?):(\w*)", label)
    quality = "7sus4" if "sus4(b7" in label else HARTE_QUALITIES.get(match[2], "") if match else ""
    return parse_chord(match[1] + quality) if match else None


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


def sections(labels: str, sheet: LeadSheet) -> tuple[Section, ...]:
    """The sung phrases of a form such as `i4A8B8b4A8X4`, where a letter names a phrase and a number counts its bars."""
    phrases = re.findall(r"([A-Za-z])(\d+)", labels)
    edges = [0, *accumulate(int(bars) for _, bars in phrases)]
    lettered = (Section(letter, edges[n], min(edges[n + 1], len(sheet.bars))) for n, (letter, _) in enumerate(phrases))
    sung = [phrase for phrase in lettered if phrase.name.isupper() and phrase.first_bar < len(sheet.bars)]
    heights = {p.name: mean([note.pitch for note in sheet.excerpt(*p[1:3]).melody] or [0]) for p in sung}
    letters = [phrase.name for phrase in sung]
    return tuple(phrase._replace(name=section_name(phrase.name, letters, heights)) for phrase in sung)


def section_name(letter: str, letters: list[str], heights: dict[str, float]) -> str:
    """The labels say only what comes back, and X never does. The chorus is the highest that does, after the first."""
    returning = [other for other in heights if other not in ("X", letters[0]) and letters.count(other) > 1]
    if not returning:
        return "Phrase"
    chorus = letters.index(max(returning, key=heights.__getitem__))
    if letters.index(letter) < chorus:
        leads_to_it = letter == letters[chorus - 1] and letter != letters[0]
        return "Phrase" if letter == "X" else "Pre-chorus" if leads_to_it else "Verse"
    lifted = letter in returning and heights[letter] > heights[letters[0]] + CHORUS_LIFT
    return "Chorus" if lifted or letter == letters[chorus] else "Bridge"


def pieces() -> Iterator[Piece]:
    files = corpus_files("pop909")
    for number in range(1, 910):
        names = ("melody", "finalized_chord", "human_label1")
        melody, chords, labels = (files[f"POP909/{number:03}/{name}.txt"].decode() for name in names)
        sheet = lead_sheet(melody, chords)
        sheet = with_key(replace(sheet, sections=sections(labels, sheet)))
        yield Piece(f"pop909_{number:03}", split_by_number(number), sheet, "pop")
