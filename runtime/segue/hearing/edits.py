"""A lead sheet that follows edits to the notes."""

from dataclasses import replace
from itertools import zip_longest

from segue.hearing.chords import joined
from segue.hearing.listening import contents_of, on_the_sheet
from segue.hearing.markers import read_markings
from segue.hearing.melody import sung_melody
from segue.hearing.notes import clip_notes
from segue.hearing.parts import PITCHED
from segue.hearing.progression import find_chords
from segue.hearing.quantize import EIGHTH, SIXTEENTH
from segue.music.clip import Note, Track
from segue.music.sheet import LeadSheet, between
from segue.music.song import Song

CONTEXT_BARS = 2  # heard on either side of an edit


def hear_edit(before: Song, after: Song) -> Song:
    """`after`, whose notes were edited, with the melody and chords heard again in the bars that changed.

    Bars are added for notes past the end. Bar lines, keys, swing and sections stay.
    """
    changed = [note for note in _changed_notes(before, after) if note.part < len(after.parts)]
    if not changed:
        return after
    song = _long_enough(after, max(note.end_tick for note in changed))
    sheet = song.sheet
    first = sheet.bar_at(song.tick_to_pulse(min(note.start_tick for note in changed)) - SIXTEENTH / 2)
    last = sheet.bar_at(song.tick_to_pulse(max(note.end_tick for note in changed)))
    start, end = sheet.bars[first].start_pulse, min(sheet.bars[last].end_pulse, sheet.end_pulse)
    bars = sheet.bars[max(first - CONTEXT_BARS, 0) : last + 1 + CONTEXT_BARS]

    first_tick, stop_tick = song.pulse_to_tick(bars[0].start_pulse), song.pulse_to_tick(bars[-1].end_pulse)
    nearby = (
        replace(track, notes=tuple(n for n in track.notes if n.end_tick > first_tick and n.start_tick < stop_tick))
        for track in song.clip.tracks
    )
    notes = on_the_sheet(song, clip_notes(replace(song.clip, tracks=tuple(nearby))))
    notes, roles = notes[notes.among(song.playing(*PITCHED))], {song.role(note) for note in changed}
    if "melody" in roles:
        earlier = [note for note in sheet.melody if note.start_pulse < start]
        new = [note for note in sung_melody(song, notes, bars) if start <= note.start_pulse < end]
        later = [note for note in sheet.melody if note.start_pulse >= end]
        earlier = list(between(earlier, 0, new[0].start_pulse if new else end))
        new = list(between(new, start, later[0].start_pulse if later else sheet.end_pulse))
        sheet = replace(sheet, melody=(*earlier, *new, *later))
    if roles & {"chords", "bass", "other"}:
        heard = between(find_chords(song, notes, bars, read_markings(song).chords), start, end)
        chords = *between(sheet.chords, 0, start), *heard, *between(sheet.chords, end, sheet.end_pulse)
        sheet = replace(sheet, chords=tuple(joined(chords, exactly=True)))
    song = replace(song, sheet=sheet)
    return replace(song, contents=contents_of(song))


def _changed_notes(before: Song, after: Song) -> set[Note]:
    """As they were and as they are. A lock changes nothing that is heard."""
    changed: set[Note] = set()
    for old, new in zip_longest(before.clip.tracks, after.clip.tracks, fillvalue=Track()):
        if old.notes != new.notes:
            differing = set(old.notes) ^ set(new.notes)
            was, now = ({n._replace(locked=False) for n in differing.intersection(t.notes)} for t in (old, new))
            changed |= was ^ now
    return changed


def _long_enough(song: Song, tick: int) -> Song:
    sheet: LeadSheet = song.sheet
    beyond = song.tick_to_pulse(tick) - EIGHTH
    last_release = max((note.end_tick for track in song.clip.tracks for note in track.notes), default=0)
    if beyond <= sheet.end_pulse or last_release < tick:
        return song
    missing = max(beyond - sheet.bars[-1].end_pulse, 0)
    sheet = sheet.with_more_bars(-int(-missing // sheet.bars[-1].meter.bar_pulses))
    end_tick = max(song.clip.end_tick, song.pulse_to_tick(sheet.end_pulse), tick)
    return replace(song, sheet=sheet, clip=replace(song.clip, end_tick=end_tick))
