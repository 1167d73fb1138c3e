"""The tunes and arrangements that hearing is fitted and measured on."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from segue.midi import parse_midi
from segue.music.clip import Clip, Track
from segue.music.sheet import ChordSpan, LeadSheet, MelodyNote
from segue.music.symbols import parse_chord, parse_key
from segue.music.theory import PULSES_PER_QUARTER, QUALITIES, Chord, Key, Meter

SIXTEENTH = PULSES_PER_QUARTER // 4


def archive(variable: str, name: str) -> zipfile.ZipFile:
    if variable not in os.environ:
        raise SystemExit(f"Set {variable} to the folder that holds {name}.")
    return zipfile.ZipFile(Path(os.environ[variable]) / name)


@cache
def pop_sheets(split: str) -> list[LeadSheet]:
    """POP909's songs in one key. Numbers that end in 0 are for testing, in 5 for validation."""
    songs, sheets = archive("SEGUE_CORPORA", "pop909.zip"), []
    for number in range(1, 910):
        if {0: "test", 5: "valid"}.get(number % 10, "train") != split:
            continue
        keys, notes, labels = (
            songs.read(f"POP909/{number:03}/{name}.txt").decode().strip().splitlines()
            for name in ("analyzed_key", "melody", "finalized_chord")
        )
        melody, chords, now = [], [], 0
        for pitch, steps in (map(int, line.split()) for line in notes):
            melody += [MelodyNote(now, now + steps * SIXTEENTH, pitch)] if pitch and steps else []
            now += steps * SIXTEENTH
        now = 0
        for label, *_, beats in map(str.split, labels):
            start, now = now, now + int(beats) * PULSES_PER_QUARTER
            if (match := re.match(r"[A-G][#b]?:\w+", label)) and (chord := parse_chord(match[0])):
                chords.append(ChordSpan(start, now, chord))
        if len(keys) == 1 and keys[0].count(":") == 1:
            bars = LeadSheet().with_more_bars(now // Meter().bar_pulses)
            sheets.append(replace(bars, melody=tuple(melody), chords=tuple(chords), key=parse_key(keys[0])))
    return sheets


def folk_files(split: str) -> Iterator[Clip]:
    """Nottingham's tunes in one meter that have chords. Each file starts on its pickup."""
    tunes = archive("SEGUE_CORPORA", "nottingham.zip")
    for name in sorted(name for name in tunes.namelist() if f"/{split}/" in name and name.endswith(".mid")):
        clip = parse_midi(tunes.read(name), name)
        if len(clip.tracks) == 3 and len({meter for _, meter in clip.meters}) == 1 and clip.tracks[2].notes:
            yield clip


def folk_downbeat_tick(clip: Clip) -> int:
    """The place in the bar where chords most often start, which is nearly always the first chord's."""
    bar_ticks = clip.meters[0].meter.bar_pulses * clip.ticks_per_quarter // PULSES_PER_QUARTER
    places = [start % bar_ticks for start in sorted({note.start_tick for note in clip.tracks[2].notes})]
    return max(dict.fromkeys(places), key=places.count)


@cache
def folk_sheets(split: str) -> list[LeadSheet]:
    """Each tune from its first downbeat."""
    sheets = []
    for clip in folk_files(split):
        scale, downbeat = PULSES_PER_QUARTER / clip.ticks_per_quarter, folk_downbeat_tick(clip)
        melody = [
            MelodyNote(round((start - downbeat) * scale), round((end - downbeat) * scale), pitch)
            for start, (end, pitch) in {n.start_tick: (n.end_tick, n.pitch) for n in clip.tracks[1].notes}.items()
            if start >= downbeat
        ]
        chords = [
            ChordSpan(round((start - downbeat) * scale), round((end - downbeat) * scale), chord)
            for start, end, chord in labelled_chords(clip.tracks[2])
            if start >= downbeat and chord
        ]
        signatures = {data[2:] for track in clip.tracks for _, data in track.events if data.startswith(b"\xff\x59")}
        if len(signatures) == 1:
            sharps, minor = signatures.pop()
            key, meter = (
                Key((7 * (sharps - 256 * (sharps > 127)) + 9 * minor) % 12, "minor" if minor else "major"),
                clip.meters[0].meter,
            )
            bars = LeadSheet().with_more_bars(-(-melody[-1].end_pulse // meter.bar_pulses), meter)
            sheets.append(replace(bars, melody=tuple(melody), chords=tuple(chords), key=key))
    return sheets


def labelled_chords(track: Track) -> list[tuple[int, int, Chord | None]]:
    """A track of root-position labels as start tick, end tick and chord; None for a quality that Segue lacks."""
    qualities = {frozenset(intervals): quality for quality, intervals in QUALITIES.items()}
    struck = defaultdict(list)
    for note in track.notes:
        struck[note.start_tick].append(note)
    labels = []
    for start, notes in struck.items():
        root = min(note.pitch for note in notes)
        quality = qualities.get(frozenset((note.pitch - root) % 12 for note in notes))
        labels.append((start, notes[0].end_tick, None if quality is None else Chord(root % 12, quality)))
    return labels


@cache
def arrangements(kind: str, held_out: bool) -> list[Clip]:
    """`melody` or `chords`. Every third song is held out: nothing is fitted on it."""
    songs = archive("SEGUE_TEST_MIDI", "arrangements.zip")
    names = sorted(name for name in songs.namelist() if name.startswith(kind) and name.endswith(".mid"))
    return [parse_midi(songs.read(name), name) for index, name in enumerate(names) if (index % 3 == 2) == held_out]


def labelled_beats(clip: Clip) -> tuple[Clip, list[tuple[int, Chord]]]:
    """A song of the `chords` kind as its piano alone, and the middle tick and chord of each labelled beat."""
    piano, labels = (track for track in clip.tracks if track.notes)
    beat = clip.ticks_per_quarter
    beats = [
        (tick, chord)
        for start, end, chord in labelled_chords(labels)
        for tick in range(start + beat // 2, end, beat)
        if chord
    ]
    return replace(clip, tracks=(Track("", piano.notes, piano.events),)), beats
