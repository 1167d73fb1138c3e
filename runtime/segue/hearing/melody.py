"""Which track carries the melody, and which of its notes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from segue.arrays import Array, distinct, median
from segue.hearing.general_midi import BASSES, UNPITCHED
from segue.hearing.network import run_network
from segue.hearing.notes import TOGETHER, Notes
from segue.hearing.quantize import QUARTER, SIXTEENTH, quantize_melody
from segue.hearing.voices import LIKELY, melody_chances
from segue.music.part import Role
from segue.music.sheet import Bar, MelodyNote
from segue.music.song import Song

HIGHEST_BASS = 50  # a line that centres on D3 or below is a bass line
ONE_HAND = 16  # semitones
TRACKS_TRIED = 3
MELODY_NAME = re.compile(r"melod|vocal|voice|vox|(?<![a-z])(lead|tune|sopran|topline|voz|chant|gesang)|^s$|旋律|メロ")
BACKING_NAME = re.compile(r"chord|bass|(?<![a-z])(pad|arp|acc(omp|\b)|comp\b|back|harmon(y|ies)|rh?ythm|counter|echo)")


def find_melody(notes: Notes, leanings: Mapping[int, float], insist: bool = False) -> Array:
    """Whether each note is melody. `insist` takes the likeliest track's top line rather than none."""
    melody = np.zeros(len(notes), bool)
    parts = notes.by_part()
    leans = np.array([leanings[part.part[0]] for part in parts])
    scores = leans + (run_network("track", track_features(parts))[:, 0] if len(parts) > 1 else 0)
    bars = np.array([_bars_played(part) for part in parts])
    incidental = (bars < 0.15 * bars.max()) & (leans <= 0)
    for place in [place for place in np.argsort(-scores, kind="stable") if not incidental[place]][:TRACKS_TRIED]:
        part, expected = parts[place], insist or leans[place] > 0
        if part.is_line():
            found = np.full(len(part), expected or not (is_bass(part) or _is_arpeggio(part)))
        elif _is_doubled_line(part):
            found = np.full(len(part), True)
        else:
            found = _melody_notes(part)
            # With the accompaniment on other tracks, one hand's notes are the tune and its thickening.
            thickened = len(parts) > 1 and (_is_one_hand(part) or _is_running(part))
            if thickened if found.any() else expected or _is_running(part):
                found = _skyline(part)
        if found.any():
            melody[notes.part == part.part[0]] = found
            break
    return melody


def sung_melody(song: Song, notes: Notes, bars: Sequence[Bar]) -> tuple[MelodyNote, ...]:
    """The melody parts' notes on the sheet's grid. Where two sound at once, Segue's part is the newer."""
    parts = song.playing("melody")
    users, written = (
        notes[notes.among([i for i in parts if song.parts[i].by_segue == ours])] for ours in (False, True)
    )
    if len(written):
        latest = np.searchsorted(written.start, users.start + 1) - 1
        users = users[(latest < 0) | (written.end[latest] <= users.start + 1)]
    tops = (part if part.is_line() else part[_skyline(part)] for part in (users, written))
    rows = np.concatenate([np.array([part.start, part.end, part.pitch]).T for part in tops])
    return quantize_melody(rows, bars, song.swing, song.swung_pulses)


def leaning(name: str, program: int | None) -> float:
    """What a track's name and instrument say for its being the melody: enough to settle a close call, and no more."""
    name = name.lower()
    return -2.0 if BACKING_NAME.search(name) else 4.0 if MELODY_NAME.search(name) else -2.0 * (program in BASSES)


def backing_role(part: Notes, name: str, program: int | None) -> Role:
    if program in UNPITCHED:
        return "other"
    named = program in BASSES or "bass" in name.lower()
    if is_bass(part) or (named and part.overlapping() < 0.55 and median(part.pitch) < 60):
        return "bass"
    return "other" if part.is_line() and not _is_arpeggio(part) else "chords"


def is_bass(part: Notes) -> bool:
    """Low and, unless very low, less given to steps than a man's voice."""
    centre, leaps = median(part.pitch), abs(np.diff(part.pitch))
    stepwise = np.sum((leaps > 0) & (leaps <= 2)) > 0.3 * len(part)
    low = centre <= HIGHEST_BASS - 3 * stepwise and np.mean(part.pitch > 60) < 0.15
    return bool(low) and part.overlapping() < 0.55 and not _is_arpeggio(part)


def _is_arpeggio(part: Notes) -> bool:
    """An even figure of leaps, over and over, which no one would sing."""
    if len(part) < 8 or median(part.pitch) < 45:
        return False
    leaps, waits = abs(np.diff(part.pitch)), np.diff(part.start)
    even = np.mean(abs(waits / max(median(waits), 0.1) - 1) < 0.4)
    rises = np.diff(part.pitch) > 0
    figured = max(
        np.mean(rises[period:] == rises[:-period]) for period in (3, 4, 6, 8, 12, 16) if period < len(part) - 3
    )
    return bool(even > 0.9 and figured > 0.8 and np.mean(leaps <= 2) < 0.2 and np.mean(leaps == 12) < 0.5)


def _is_doubled_line(part: Notes) -> bool:
    """A tune in thirds, sixths or octaves. Power chords are fifths, and a bass in octaves is low."""
    strikes, top = part.strikes(), part.top_line()
    below = part.pitch[top][strikes[~top]] - part.pitch[~top]
    if not len(below) or np.bincount(strikes).max() > 2 or median(part.pitch[top]) < 60:
        return False
    moves = np.mean(np.diff(part.pitch[top], append=0) != 0) > 0.4
    return bool(moves and part[top].is_line() and np.mean(np.isin(below, (3, 4, 8, 9, 12))) > 0.7)


def _is_one_hand(part: Notes) -> bool:
    """Whether the notes of most bars lie close together."""
    firsts = np.flatnonzero(np.diff(part.start // (4 * QUARTER), prepend=-np.inf))
    return bool(median(np.maximum.reduceat(part.pitch, firsts) - np.minimum.reduceat(part.pitch, firsts)) <= ONE_HAND)


def _is_running(part: Notes) -> bool:
    """Whether a thin texture's top line moves by step more often than chords could change."""
    top = part[_skyline(part)]
    leaps = abs(np.diff(top.pitch))
    steps = np.sum((leaps > 0) & (leaps <= 2))
    thin = np.mean(np.bincount(part.strikes()) >= 3) < 0.5
    return bool(thin and steps >= max(1.5 * _bars_played(part), 0.25 * len(top), 8) and not is_bass(top))


def _bars_played(part: Notes) -> int:
    """Roughly, as the meter is not known yet."""
    return len(distinct(part.start // (4 * QUARTER)))


def _skyline(part: Notes) -> Array:
    """The top line, less what is played under a higher note that is still held."""
    found = np.zeros(len(part), bool)
    held_pitch, held_until = 0, -np.inf
    for index in np.flatnonzero(part.top_line()):
        if part.pitch[index] >= held_pitch or held_until < (part.start[index] + part.end[index]) / 2 + TOGETHER:
            found[index], held_pitch, held_until = True, part.pitch[index], part.end[index]
    return found


def _melody_notes(part: Notes) -> Array:
    """The melody inside a part that plays several notes at once. A few scattered notes are no melody."""
    found = melody_chances(part) > LIKELY
    sung, played = _bars_played(part[found]), _bars_played(part)
    return np.asarray(found & (sung >= 0.3 * played and found.sum() >= max(1.25 * sung, 3)))


def track_features(parts: list[Notes]) -> Array:
    """How each part moves, by itself and beside the others."""
    rows, tops = [], [part[part.top_line()] for part in parts]
    for part, top, shadowed in zip(parts, tops, _shadowed(tops), strict=True):
        leaps, waits = abs(np.diff(top.pitch, append=top.pitch[-1])), np.diff(top.start, append=top.end[-1])
        rows.append(
            [
                np.log(len(top)),
                np.log(_bars_played(top)),
                np.mean(part.velocity) / 20,
                median(top.pitch) / 12,
                max(58 - median(top.pitch), 0) / 6,
                max(median(top.pitch) - 78, 0) / 6,
                np.std(part.pitch) / 6,
                min(len(distinct(top.pitch)), 6) / 3,
                2 * part.overlapping(),
                2 * np.mean(leaps == 0),
                2 * np.mean((leaps > 0) & (leaps <= 2)),
                2 * np.mean(leaps > 7),
                np.log1p(median(waits)) - 2,
                2 * np.mean(abs(np.diff(np.log1p(abs(waits)), append=0)) > 0.3),
                3 * np.mean(shadowed),
            ]
        )
    features = np.array(rows)
    features[:, :4] -= features[:, :4].max(axis=0)
    return features


def _shadowed(lines: list[Notes]) -> list[Array]:
    """Whether another line has a higher note in the same rhythm, as a soprano has over the alto. Not in octaves."""
    steps = [np.round(line.start / SIXTEENTH) for line in lines]
    rhythms = np.concatenate([16 * step + np.minimum(np.diff(step, append=np.inf), 15) for step in steps])
    rhythm, pitch = np.unique(rhythms, return_inverse=True)[1], np.concatenate([line.pitch for line in lines])
    highest = np.zeros(len(pitch), int)
    np.maximum.at(highest, rhythm, pitch)
    return np.split((highest[rhythm] - pitch) % 12 > 0, np.cumsum([len(line) for line in lines[:-1]]))
