"""Putting a draft onto Segue's tracks."""

import dataclasses
from collections.abc import Iterable, Sequence
from math import lcm

from segue.arranging.channels import FINGERED_BASS, PIANO, choose_channel, pedal_lifts, set_up
from segue.arranging.erasing import MARKER, erase
from segue.arranging.feel import Level, Stroke, play, swung_tick
from segue.arranging.patterns import bass_strokes, chord_strokes, melody_strokes
from segue.controls import Controls
from segue.music.clip import (
    BASS_TRACK,
    CHORDS_TRACK,
    DEFAULT_BPM,
    MELODY_TRACK,
    Clip,
    Event,
    MeterChange,
    Note,
    Tempo,
    Track,
)
from segue.music.part import Part, Role
from segue.music.sheet import ChordSpan, Draft, LeadSheet, Span, Timed, between
from segue.music.song import Contents, Song
from segue.music.symbols import chord_name
from segue.music.theory import Chord, Key

TICKS_PER_QUARTER = 480
COARSEST_TICKS_PER_QUARTER = 48
PEDAL_TRACK = "Pedal release"
TRACK_NAMES = {"melody": MELODY_TRACK, "chords": CHORDS_TRACK, "bass": BASS_TRACK}


def perform(song: Song, draft: Draft, controls: Controls, *, replace: bool = False) -> Song:
    """`song` with the draft's new stretches played onto Segue's tracks, in place of what those held there.

    With `replace`, the user's own notes of that part are removed from the stretch too.
    """
    song = _fine_enough(song)
    sheet, before = draft.sheet, song
    melody, chords = _within(sheet.melody, draft.new_melody), _within(sheet.chords, draft.new_chords)
    tune, backing = _users_notes(song)

    if draft.new_melody:
        song = erase(song, _from_first_note(sheet, draft.new_melody), melody=True, users_too=replace)
    if draft.new_chords:
        song = erase(song, draft.new_chords, melody=False, users_too=replace)
    lost_bass = len(song.notes(*_own(song, "bass"))) < len(before.notes(*_own(before, "bass")))
    song = dataclasses.replace(song, sheet=sheet)
    if melody:
        level = Level(tune or backing, 1.0 if tune or not backing else 1.1)
        song = _add(song, "melody", list(melody_strokes(melody)), level, tune, PIANO)
    if chords:
        level = Level(backing or tune, 1.0 if backing else 0.82)
        strokes = list(chord_strokes(sheet, chords, controls, _hand_before(song, chords[0], backing)))
        song = _add(song, "chords", strokes, level, backing, PIANO, _markers(song, chords))
        if controls.bass or lost_bass:
            level = Level(backing or tune, 1.0 if backing else 0.92)
            song = _add(song, "bass", list(bass_strokes(sheet, chords)), level, [], FINGERED_BASS)

    tracks = song.clip.tracks
    if sheet.end_pulse > before.sheet.end_pulse:
        join = song.pulse_to_tick(before.sheet.end_pulse)
        if lifts := pedal_lifts(song.clip, join):
            tracks += (Track(PEDAL_TRACK, events=tuple(sorted(lifts))),)
    clip = dataclasses.replace(
        song.clip,
        tracks=tracks,
        end_tick=_end_tick(song),
        tempos=song.clip.tempos or (Tempo(0, DEFAULT_BPM),),
        meters=song.clip.meters or tuple(MeterChange(0, bar.meter) for bar in sheet.bars[:1]),
    )
    return dataclasses.replace(song, clip=clip, contents=_contents(sheet))


def song_from_sheet(sheet: LeadSheet, tempo_bpm: float, controls: Controls, name: str, swing: float = 0.5) -> Song:
    """Typed chords, or an empty sheet, as a song with no tracks but Segue's."""
    changes = [bar for index, bar in enumerate(sheet.bars) if not index or bar.meter != sheet.bars[index - 1].meter]
    blank = Song(Clip(name, TICKS_PER_QUARTER, 0, tempos=(Tempo(0, tempo_bpm),)), sheet, "nothing", swing=swing)
    meters = tuple(MeterChange(blank.pulse_to_tick(bar.start_pulse), bar.meter) for bar in changes)
    whole = Span(0, sheet.end_pulse)
    song = dataclasses.replace(blank, clip=dataclasses.replace(blank.clip, meters=meters))
    return perform(song, Draft(sheet, whole, whole), controls)


def _within(items: Sequence[Timed], span: Span | None) -> list[Timed]:
    return [item for item in items if span.start_pulse <= item.start_pulse < span.end_pulse] if span else []


def _from_first_note(sheet: LeadSheet, span: Span) -> Span:
    """The melody's new stretch, less the end of a note that is held over into it."""
    held = (note.end_pulse for note in sheet.melody if note.start_pulse < span.start_pulse < note.end_pulse)
    return Span(min(next(held, span.start_pulse), span.end_pulse), span.end_pulse)


def _contents(sheet: LeadSheet) -> Contents:
    if sheet.melody:
        return "both" if sheet.chords else "melody"
    return "chords" if sheet.chords else "nothing"


def _users_notes(song: Song) -> tuple[list[Note], list[Note]]:
    """Their melody, and their other pitched notes."""
    tune, backing = song.notes(*song.playing("melody")), song.notes(*song.playing("chords", "bass", "other"))
    return [note for note in tune if not note.by_segue], [note for note in backing if not note.by_segue]


def _own(song: Song, role: Role) -> list[int]:
    """The parts that Segue added in that role."""
    return [index for index in song.playing(role) if song.parts[index].by_segue]


def _hand_before(song: Song, first: ChordSpan, backing: Sequence[Note]) -> tuple[int, ...]:
    """The top three keys that played the chord before `first`, whoever played them."""
    for start_pulse, end_pulse, chord in between(song.sheet.chords, 0, first.start_pulse)[-1:]:
        start, end = song.pulse_to_tick(start_pulse + 1), song.pulse_to_tick(end_pulse - 1)
        own = song.notes(*_own(song, "chords"))
        keys = {note.pitch for note in (*backing, *own) if note.start_tick < end and note.end_tick > start}
        if len(hand := sorted(key for key in keys if key % 12 in chord.pitch_classes)) >= 3:
            return tuple(hand[-3:])
    return ()


def chord_marker(chord: Chord | None, key: Key) -> bytes:
    return MARKER + chord_name(chord, key).encode()


def _markers(song: Song, chords: Sequence[ChordSpan]) -> Iterable[Event]:
    """Each new chord's symbol, N.C. where they stop, and the symbol of an older chord that goes on after them."""
    sheet, last = song.sheet, chords[-1].end_pulse
    symbols: dict[int, Chord | None] = {end: None for _, end, _ in chords if end < sheet.end_pulse}
    for start, _, chord in (*chords, *between(sheet.chords, last, last + 1)):
        symbols[start] = chord
    by_tick = {max(swung_tick(song, pulse), 0): symbols[pulse] for pulse in sorted(symbols)}
    for part in _own(song, "chords"):
        for tick, data in song.clip.tracks[song.parts[part].track].events:
            if data[:2] == MARKER:
                by_tick.pop(tick, None)
    return (Event(tick, chord_marker(chord, sheet.key)) for tick, chord in by_tick.items())


def _add(
    song: Song,
    role: Role,
    strokes: Sequence[Stroke],
    level: Level,
    like: Sequence[Note],
    program: int,
    markers: Iterable[Event] = (),
) -> Song:
    """Extend Segue's part in that role, or start it with the sound of the notes `like`."""
    events = list(markers)
    if not _own(song, role):
        start_tick, added = max(swung_tick(song, min(strokes).start_pulse), 0), len(song.clip.tracks)
        channel, ours = choose_channel(song.clip, start_tick)
        if ours:
            events += set_up(song.clip, channel, start_tick, like, program)
        song = song.with_track(added, Track(TRACK_NAMES[role]))
        song = song.with_part(len(song.parts), Part(TRACK_NAMES[role], role, added, channel, by_segue=True))
    index = _own(song, role)[0]
    part = song.parts[index]
    track = song.clip.tracks[part.track]
    events = sorted([*track.events, *events], key=lambda event: event.tick)
    song = song.with_track(part.track, dataclasses.replace(track, events=tuple(events)))
    return song.with_notes(index, [*song.notes(index), *play(song, strokes, level, part.channel)])


def _end_tick(song: Song) -> int:
    """The end of the sheet or, if something of the user's lies beyond it, the bar line after that."""
    sheet, tracks = song.sheet, song.clip.tracks
    end = song.pulse_to_tick(sheet.end_pulse)
    last = max([0, *(n.end_tick for t in tracks for n in t.notes), *(e.tick for t in tracks for e in t.events[-1:])])
    if last <= end or not sheet.bars:
        return max(end, last)
    bar_pulses = sheet.bars[-1].meter.bar_pulses
    extra_bars = -((sheet.bars[-1].end_pulse - song.tick_to_pulse(last)) // bar_pulses)
    return max(song.pulse_to_tick(sheet.bars[-1].end_pulse + extra_bars * bar_pulses), last)


def _fine_enough(song: Song) -> Song:
    """The same music at a whole multiple of its resolution, if that is too coarse for triplets and swing."""
    clip = song.clip
    if clip.ticks_per_quarter >= COARSEST_TICKS_PER_QUARTER:
        return song
    factor = lcm(clip.ticks_per_quarter, 2 * COARSEST_TICKS_PER_QUARTER) // clip.ticks_per_quarter

    def stretched(note: Note) -> Note:
        return note._replace(start_tick=note.start_tick * factor, end_tick=note.end_tick * factor)

    tracks = tuple(
        Track(
            track.name,
            tuple(map(stretched, track.notes)),
            tuple(Event(tick * factor, data) for tick, data in track.events),
        )
        for track in clip.tracks
    )
    tempos = tuple(Tempo(tick * factor, bpm) for tick, bpm in clip.tempos)
    meters = tuple(MeterChange(tick * factor, meter) for tick, meter in clip.meters)
    finer = Clip(clip.name, clip.ticks_per_quarter * factor, clip.end_tick * factor, tracks, tempos, meters)
    return dataclasses.replace(song, clip=finer, origin_tick=song.origin_tick * factor)
