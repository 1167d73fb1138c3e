"""Long semitones and minor ninths between the melody and what is really played under it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from segue.arranging.feel import SIXTEENTH
from segue.arranging.groove import Hit
from segue.arranging.lifting import PITCHED
from segue.controls import Controls
from segue.music.sheet import Draft, LeadSheet, MelodyNote, between
from segue.music.song import Song

GRATING = (1, -1, 13, -13)  # semitones
LONG = 7  # pulses: more than an eighth
LONG_STEPS = 3  # the same, in sixteenths


def giving_way(hits: Iterable[Hit], sheet: LeadSheet, players: Sequence[int]) -> Iterator[Hit]:
    """A note of those players that would grate against the melody moves to another of the chord, or is left out."""
    melody = [note for note in sheet.melody if note.end_pulse - note.start_pulse > LONG]
    starts, ends = [note.start_pulse for note in melody], [note.end_pulse for note in melody]
    for hit in hits:
        start, end, player, pitch = hit[:4]
        if end - start <= LONG or player not in players:
            yield hit
            continue
        above = [note.pitch for note in melody[bisect_right(ends, start + LONG) : bisect_left(starts, end - LONG)]]
        if not any(sung - pitch in GRATING for sung in above):
            yield hit
            continue
        chords = between(sheet.chords, int(start + 2), int(end - 2))
        for other in (pitch + step for step in (-1, 1, -2, 2, -3, 3, -4, 4, -5)):
            suits = all(other % 12 in span.chord.pitch_classes for span in chords)
            if suits and 0 <= other < 128 and not any(sung - other in GRATING for sung in above):
                yield hit._replace(pitch=other)
                break


def clear_of(song: Song, draft: Draft, controls: Controls) -> LeadSheet:
    """The draft's sheet, with each new melody note that would grate against the song's band moved by a step."""
    sheet, span = draft.sheet, draft.new_melody
    if not span:
        return sheet
    first = span.start_pulse // SIXTEENTH
    roll = np.zeros((span.end_pulse // SIXTEENTH - first + 1, 128 + 2 * 16), bool)  # 16 keys to spare at each end
    for note in song.notes(*song.playing(*PITCHED)):
        start, end = (round(song.tick_to_pulse(tick) / SIXTEENTH) - first for tick in note[:2])
        roll[max(start, 0) : max(end, start + 1, 0), note.pitch + 16] = True
    lasting = roll[:-2] & roll[1:-1] & roll[2:]

    def grates(start: int, end: int, pitch: int) -> bool:
        steps = slice(start // SIXTEENTH - first, max(-(-end // SIXTEENTH) - first - LONG_STEPS + 1, 0))
        return bool(lasting[steps, [pitch + 16 + step for step in GRATING]].any())

    def cleared(run: list[MelodyNote]) -> list[MelodyNote]:
        start, end, pitch = run[0].start_pulse, run[-1].end_pulse, run[0].pitch
        new = span.start_pulse <= start and end <= span.end_pulse and not any(note in draft.locked for note in run)
        if not (new and end - start > LONG and grates(start, end, pitch)):
            return run
        scale = sheet.key_at(start).scale
        tones = {tone for _, _, chord in between(sheet.chords, start, start + 1) for tone in chord.pitch_classes}
        others = [
            other
            for other in (pitch + step for step in (-1, 1, -2, 2, -3, 3))
            if controls.lowest_pitch <= other <= controls.highest_pitch
            and (other % 12 in scale or (other % 12 in tones and not controls.in_key))
            and not grates(start, end, other)
        ]
        best = min(others, key=lambda other: abs(other - pitch) + 2 * (other % 12 not in tones), default=pitch)
        return [note._replace(pitch=best) for note in run]

    runs: list[list[MelodyNote]] = []  # a pitch struck again and again grates as a held one does
    for sung in sheet.melody:
        if not runs or runs[-1][-1][1:] != (sung.start_pulse, sung.pitch) or sung.start_pulse == span.start_pulse:
            runs.append([])
        runs[-1].append(sung)
    return replace(sheet, melody=tuple(note for run in runs for note in cleared(run)))
