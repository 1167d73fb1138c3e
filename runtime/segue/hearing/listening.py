"""From a Clip to a Song."""

from dataclasses import replace

import numpy as np

from segue.arrays import Array, distinct
from segue.errors import SegueError
from segue.hearing.bars import empty_sheet, find_bar_lines, stated_meters
from segue.hearing.hints import Hints
from segue.hearing.key import find_key
from segue.hearing.melody import find_melody, is_bass, is_line, top_line
from segue.hearing.notes import SEGUE_TRACKS, Notes, clip_notes, find_drums
from segue.hearing.parts import with_parts
from segue.hearing.progression import overlaid, played_chords, written_chords
from segue.hearing.quantize import QUARTER, beat_edges, find_swing, quantize_melody
from segue.midi.reading import KEY
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, MELODY_TRACK, Clip, Tempo
from segue.music.sheet import ChordSpan, MelodyNote, between
from segue.music.song import Contents, Song
from segue.music.theory import Meter


def hear(clip: Clip, hints: Hints = Hints()) -> Song:
    """The melody, chords, key, bars and feel of a clip.

    The song's clip has the same tracks, with each note in a part. Its tempo, meters and end are as hinted or heard.
    """
    drums = _drums(clip, hints)
    played, is_drum = clip_notes(clip, drums)
    notes = played[~is_drum]
    if not len(played):
        raise SegueError(f'{clip.name} has no notes. In FL Studio, run "Prepare for MIDI export" before exporting.')
    if not len(notes):
        raise SegueError(f"{clip.name} holds only drums. Choose a clip with a melody, chords or a bass line.")
    sung = _users_melody(clip, notes, hints)
    tune = sung | _on(clip, notes, MELODY_TRACK)

    grid = find_bar_lines(clip, hints, notes, notes[tune], notes[~tune], bool(drums))
    origin = grid.origin(played.start[0])
    played, notes = played.earlier(origin + grid.lag), notes.earlier(origin + grid.lag)
    last_release = max(note.end_tick for track in clip.tracks for note in track.notes)
    file_end = _meant_end_tick(clip, last_release, grid.meters[-1][1]) * QUARTER / clip.ticks_per_quarter - origin
    sheet = empty_sheet(grid, origin, played, notes[~tune], file_end)
    song = Song(
        replace(clip, meters=stated_meters(clip, grid)),
        sheet,
        "nothing",
        origin_tick=round(origin * clip.ticks_per_quarter / QUARTER),
        swing=hints.swing or find_swing(played.start, beat_edges(sheet.bars)),
    )
    song = with_parts(song, played[is_drum], notes, tune)

    melody = between(_melody(song, notes[sung], notes[tune & ~sung]), 0, sheet.end_pulse)
    chords = () if melody and hints.contents == "melody" else _chords(song, notes, tune)
    sheet = replace(
        sheet, melody=melody, chords=chords, key=hints.key or find_key(melody, chords, _stated_sharps(clip))
    )
    end_tick = max(song.pulse_to_tick(sheet.end_pulse), last_release)
    tempos = (Tempo(0, hints.tempo_bpm),) if hints.tempo_bpm else clip.tempos
    contents: Contents = "both" if melody and chords else "melody" if melody else "chords"
    if not melody and (hints.contents == "bass" if hints.contents else all(map(is_bass, notes.by_track()))):
        contents = "bass"
    return replace(song, clip=replace(song.clip, end_tick=end_tick, tempos=tempos), sheet=sheet, contents=contents)


def _drums(clip: Clip, hints: Hints) -> frozenset[tuple[int, int]]:
    """What the musician calls a melody or chords is not drums, whatever its channel."""
    drums = find_drums(clip)
    pitched = {
        index for index, track in enumerate(clip.tracks) if any((index, n.channel) not in drums for n in track.notes)
    }
    if hints.contents and not pitched:
        return frozenset()
    return frozenset(kit for kit in drums if kit[0] != hints.melody_track or kit[0] in pitched)


def _stated_sharps(clip: Clip) -> int:
    """In the file's only key signature; negative for flats."""
    stated = {data[2:3] for track in clip.tracks for _, data in track.events if data.startswith(KEY)}
    return int.from_bytes(stated.pop(), signed=True) if len(stated) == 1 else 0


def _meant_end_tick(clip: Clip, last_release: int, meter: Meter) -> int:
    """Segue pads its files to the bar line after the user's last release or controller, and that is no rest."""
    last = max([last_release, *(event.tick for track in clip.tracks for event in track.events[-1:])])
    padded = clip.end_tick - last < meter.bar_pulses * clip.ticks_per_quarter / QUARTER
    return 0 if padded and any(track.name in SEGUE_TRACKS for track in clip.tracks) else clip.end_tick


def _on(clip: Clip, notes: Notes, *names: str) -> Array:
    return np.isin(notes.track, [index for index, track in enumerate(clip.tracks) if track.name in names])


def _users_melody(clip: Clip, notes: Notes, hints: Hints) -> Array:
    sung = np.zeros(len(notes), bool)
    candidates = ~_on(clip, notes, *SEGUE_TRACKS)
    if hints.melody_track is not None:
        if hints.melody_track not in notes.track:
            raise SegueError(f"{clip.name} has no notes on track {hints.melody_track + 1}.")
        candidates = (notes.track == hints.melody_track) & ~_on(clip, notes, MELODY_TRACK)
    if hints.contents not in ("chords", "bass") and candidates.any():
        written = _on(clip, notes, MELODY_TRACK).any()
        insist = hints.melody_track is not None or (hints.contents is not None and not written)
        sung[candidates] = find_melody(notes[candidates], clip.tracks, insist)
    return sung


def _melody(song: Song, users: Notes, written: Notes) -> tuple[MelodyNote, ...]:
    """Where the two sound at once, Segue's melody is the newer."""
    if len(written):
        latest = np.searchsorted(written.start, users.start + 1) - 1
        users = users[(latest < 0) | (written.end[latest] <= users.start + 1)]
    tops = (part if is_line(part) else part[top_line(part)] for part in (users, written))
    rows = [np.c_[part.start, part.end, part.pitch] for part in tops]
    return quantize_melody(np.concatenate(rows), song.sheet.bars, song.swing)


def _chords(song: Song, notes: Notes, tune: Array) -> tuple[ChordSpan, ...]:
    clip = song.clip
    users = ~_on(clip, notes, CHORDS_TRACK, BASS_TRACK) | tune
    written = _on(clip, notes, CHORDS_TRACK) & ~tune
    if not written.any():
        users[:] = True
    chords = played_chords(notes[users], notes[users & ~tune], song.sheet.bars, song.swing)
    for index in distinct(notes.track[written]).tolist():
        chords = overlaid(chords, written_chords(song, clip.tracks[index], notes[written & (notes.track == index)]))
    return between(chords, 0, song.sheet.end_pulse)
