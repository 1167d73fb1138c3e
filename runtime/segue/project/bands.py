"""Who plays a song, and having Segue's share of it played again."""

from dataclasses import replace

from segue.arranging import perform
from segue.arranging.erasing import erase
from segue.arranging.lifting import band_parts
from segue.controls import Controls
from segue.jobs import fitting_band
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


def with_the_bar_before(song: Song, span: Span) -> Span:
    """If that bar's accompaniment is all Segue's, it is played again, so that it fills into the new section."""
    start = song.sheet.bars[song.sheet.bar_at(span.start_pulse - 1)].start_pulse
    first, stop = (song.pulse_to_tick(pulse) - early_ticks(song) for pulse in (start, span.start_pulse))
    there = [note for note in song.notes(*song.playing(*BAND)) if first <= note.start_tick < stop]
    return Span(start, span.end_pulse) if there and all(note.by_segue for note in there) else span


def silenced(song: Song, span: Span) -> Song:
    """Without the accompaniment that Segue played there, but for what is locked."""
    return erase(song, span, band_parts(song))


def replayed_song(song: Song, span: Span, controls: Controls) -> Song:
    """The melody and the user's notes stay as they are."""
    if not song.sheet.chords:
        return song
    if song.sheet.sections:
        controls = with_a_band(song, controls)
    if song.sheet.sections and song.sheet.melody and song.sheet.melody[-1][:2] == song.sheet.bars[-1][:2]:
        controls = replace(controls, ending="final")  # a song whose last note fills its last bar has ended
    return perform(silenced(song, span), Draft(song.sheet, new_chords=span), controls)
