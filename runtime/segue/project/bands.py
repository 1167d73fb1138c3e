"""Who plays a song, and having Segue's share of it played again."""

from dataclasses import replace

from segue.arranging import perform
from segue.controls import Controls
from segue.jobs import fitting_band
from segue.music.clip import Note
from segue.music.part import Role
from segue.music.sheet import Draft, Span
from segue.music.song import Song
from segue.project.timeline import early_ticks
from segue.project.work import Bars

BAND: tuple[Role, ...] = ("chords", "bass", "drums", "other")


def with_a_band(song: Song, controls: Controls) -> Controls:
    """A song with no accompaniment of the user's gets a built-in band, unless a band or a voicing is named."""
    unnamed = controls.band == controls.voicing == "auto"
    own = any(not part.by_segue and part.role in BAND for part in song.parts)
    return replace(controls, band=fitting_band(song)) if unnamed and not own else controls


def segues_stretch(song: Song) -> Span:
    """The bars from the first of Segue's accompaniment to the last, or all of them if it has played none."""
    ticks = [note.start_tick + early_ticks(song) for note in song.notes(*song.playing(*BAND)) if note.by_segue]
    if not ticks:
        return Span(0, song.sheet.end_pulse)
    first, last = (song.sheet.bar_at(song.tick_to_pulse(tick)) for tick in (ticks[0], ticks[-1]))
    return Bars(first, last + 1).span(song.sheet)


def silenced(song: Song, span: Span) -> Song:
    """Without the accompaniment that Segue played there, but for what is locked."""
    start, end = (song.pulse_to_tick(pulse) - early_ticks(song) for pulse in span)

    def stays(note: Note) -> bool:
        return note.locked or not (note.by_segue and start <= note.start_tick < end)

    for part in song.playing(*BAND):
        if not song.parts[part].locked:
            song = song.with_notes(part, filter(stays, song.notes(part)))
    return song


def replayed_song(song: Song, span: Span, controls: Controls) -> Song:
    """The melody and the user's notes stay as they are."""
    if not song.sheet.chords:
        return song
    if song.sheet.sections:
        controls = with_a_band(song, controls)
    return perform(silenced(song, span), Draft(song.sheet, new_chords=span), controls)
