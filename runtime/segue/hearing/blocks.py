"""Block chords, which can be named exactly and timed to the sixteenth."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from segue.arrays import Array, median
from segue.hearing.chords import NAMES, joined
from segue.hearing.notes import Notes
from segue.hearing.quantize import EIGHTH, EXACT, QUARTER, SIXTEENTH, Feel, beat_edges, off_grid
from segue.music.sheet import Bar, ChordSpan
from segue.music.theory import QUALITIES, Chord

TENSIONS = (2, 9, 5, 1, 3, 6, 8)  # what players add to a chord, the commonest first


def block_chords(backing: Notes, bars: Sequence[Bar], feel: Feel) -> list[ChordSpan] | None:
    """None unless nearly every strike sounds a whole chord."""
    firsts = np.flatnonzero(np.diff(backing.strikes(), prepend=-1))
    sizes = np.diff(firsts, append=len(backing))
    whole = np.mean(sizes >= 3) >= 0.9
    if not whole and median(np.diff(backing.start[firsts], append=np.inf)) < 1.5 * QUARTER:
        return None  # only slow chords hold their common notes over
    sounding: dict[int, float] = {}
    chords, ends = [], []
    starts, pitches, releases = backing.start.tolist(), backing.pitch.tolist(), backing.end.tolist()
    for first, last in zip(firsts.tolist(), (firsts + sizes).tolist(), strict=True):
        struck = dict(zip(pitches[first:last], releases[first:last], strict=True))
        middle = (starts[first] + min(struck.values())) / 2
        sounding = {pitch: end for pitch, end in sounding.items() if end > middle} | struck
        chords.append(name_chord(frozenset(pitch % 12 for pitch in sounding), min(sounding) % 12))
        ends.append(max(struck.values()))
    if chords.count(None) > 0.1 * len(chords):
        return None

    edges = beat_edges(bars)
    start, end = (
        snap_chord_times(feel.straightened(times, edges)) for times in (backing.start[firsts], np.array(ends))
    )
    start = np.clip(start, edges[0], edges[-1])
    following = np.append(start[1:], edges[-1])
    # Among chords that join, a gap is meant. Among detached ones, a chord lasts until the next or its bar's end.
    bar_ends = np.array([bar.end_pulse for bar in bars])
    bar_end = bar_ends[np.minimum(np.searchsorted(bar_ends, np.maximum(end - EIGHTH, start + 1)), len(bars) - 1)]
    if np.mean(following <= end) >= 0.5:
        entered = abs(off_grid(np.array(ends), SIXTEENTH)).max() < EXACT
        end = np.where(following - end < (0 if entered else QUARTER), following, end)
    else:
        end = np.where(following - bar_end < bars[0].meter.bar_pulses, following, bar_end)
    end = np.minimum(np.maximum(end, start + SIXTEENTH), following)
    spans = zip(start.tolist(), end.tolist(), chords, strict=True)
    return joined(ChordSpan(first, last, chord) for first, last, chord in spans if chord)


def snap_chord_times(pulses: Array) -> Array:
    """To a sixteenth. A chord played by hand was more likely meant for the eighth beside it."""
    played = abs(off_grid(pulses, SIXTEENTH)) > EXACT
    unit = np.where(played & (abs(off_grid(pulses, EIGHTH)) < 2.25), EIGHTH, SIXTEENTH)
    return np.asarray(np.round(pulses / unit) * unit, int)


@lru_cache(maxsize=4096)
def name_chord(pitch_classes: frozenset[int], bass: int) -> Chord | None:
    """The chord that best explains three or more pitch classes. Of equals, the one whose root is the bass."""
    if len(pitch_classes) < 3:
        return None

    def misfit(chord: Chord) -> float:
        tones, heard = QUALITIES[chord.quality], {(pitch - chord.root) % 12 for pitch in pitch_classes}
        missing = sum(0.45 if tone == 7 else 2 for tone in tones if tone not in heard)
        extra = sum(0.8 + TENSIONS.index(tone) / 10 if tone in TENSIONS else 2 for tone in heard.difference(tones))
        thirdless = 0.5 * ("sus" in chord.quality and bool(heard & {3, 4}))
        return missing + extra + thirdless + 0.4 * (chord.root != bass)

    chord = min((Chord(root, quality) for quality in NAMES for root in sorted(pitch_classes)), key=misfit)
    return chord if chord.root == bass else chord._replace(bass=bass)
