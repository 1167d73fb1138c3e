"""The chords that any playing implies: arpeggios, pedalled piano, a band, a bass line."""

from collections.abc import Iterable, Sequence

import numpy as np

from segue.arrays import Array, best_path
from segue.hearing.network import from_each_root, run_network
from segue.hearing.notes import TOGETHER, Notes, chroma
from segue.hearing.quantize import beat_edges
from segue.music.sheet import Bar, ChordSpan
from segue.music.theory import QUALITIES, Chord

NAMES = ["", "m", "7", "maj7", "m7", "dim", "m7b5", "sus2", "sus4", "aug", "dim7", "7sus4", "6", "m6"]  # the network's
TRIADS = sorted({QUALITIES[name][:3] for name in NAMES})
TRIAD_OF = np.array([TRIADS.index(QUALITIES[name][:3]) for name in NAMES])
COLOURS = {frozenset(QUALITIES[name]): name for name in NAMES if "7" in name or "sus" in name}
LOWEST, RINGING = 0, 3  # among the profiles of a beat
KEY_REACH = 16  # beats on each side that tell the key
CHANGE_COST, SAME_ROOT_COST = 2.0, 4.0  # in log-odds, inside a bar, so that a passing note makes no new chord
BEATS_AT_ONCE, OVERLAP = 1024, 16  # bounds memory; the overlap is more than the network's reach


def implied_chords(notes: Notes, backing: Notes, bars: Sequence[Bar]) -> list[ChordSpan]:
    """One chord a beat from all the `notes`, in the bars where the `backing` plays."""
    edges = beat_edges(bars)
    bar_of = np.searchsorted([bar.start_pulse for bar in bars], edges[:-1], side="right") - 1
    profiles, places = beat_profiles(notes, bars)
    chances = np.concatenate([_chances(profiles, places, first) for first in range(0, len(places), BEATS_AT_ONCE)])

    # First each beat's triad, then what is added to it, which holds for as long as the triad and the bar do.
    triads = chances @ np.equal.outer(TRIAD_OF, range(len(TRIADS))).astype(np.float32)
    root, triad = np.divmod(_steadiest(triads.reshape(len(triads), -1), bar_of), len(TRIADS))
    firsts = np.flatnonzero(np.diff([root, triad, bar_of], prepend=-1).any(axis=0))
    added = chances[np.arange(len(root)), root] * np.equal.outer(triad, TRIAD_OF)
    qualities = np.add.reduceat(added, firsts).argmax(axis=1)

    sounds = chroma(backing.start + TOGETHER, np.maximum(backing.ring - 3, backing.start + 2), backing.pitch, edges)
    playing = np.bincount(bar_of, sounds.sum(axis=1)) > 1e-6
    spans = []
    for first, last, quality in zip(firsts, [*firsts[1:], len(root)], qualities, strict=True):
        chord, low = Chord(int(root[first]), NAMES[quality]), profiles[first, LOWEST]
        if last - first > 1:
            chord = _as_spelled(chord, sounds[first:last].sum(axis=0), profiles[first:last, RINGING].sum(axis=0))
        if low.max() > 0.9 and low.argmax() in chord.pitch_classes[1:]:
            chord = chord._replace(bass=int(low.argmax()))
        if playing[bar_of[first]]:
            spans.append(ChordSpan(int(edges[first]), int(edges[last]), chord))
    return joined(spans)


def _as_spelled(chord: Chord, backing: Array, everyone: Array) -> Chord:
    """A seventh or suspension that the backing plays, with no other note, needs no guessing.

    Any third undoes such a suspension. One that was guessed gives way to a third that sounds about as much.
    """
    tones = frozenset(np.flatnonzero(np.roll(backing, -chord.root) > 0.1 * backing.max()).tolist())
    heard = np.roll(everyone, -chord.root)
    minor, major = heard[3:5]
    if tones in COLOURS and ("sus" not in COLOURS[tones] or max(minor, major) <= 0.1):
        return chord._replace(quality=COLOURS[tones])
    if "sus" in chord.quality and max(minor, major) > 0.7 * heard[QUALITIES[chord.quality][1]]:
        return chord._replace(quality="m" * bool(minor > major) + "7" * ("7" in chord.quality))
    return chord


def _steadiest(chances: Array, bar_of: Array) -> Array:
    """The likeliest triad for each beat, given that changes cost something, though less at a bar line."""
    triads = np.arange(chances.shape[1])
    roots = triads // len(TRIADS)
    costs = np.where(roots[:, None] == roots, SAME_ROOT_COST, CHANGE_COST) * (triads[:, None] != triads)
    return best_path(np.log(chances + 1e-9), np.where(np.diff(bar_of, prepend=-1), 0.25, 1), costs)


def joined(spans: Iterable[ChordSpan], exactly: bool = False) -> list[ChordSpan]:
    """A chord that is struck again is still one chord, even over another bass unless it must match `exactly`."""
    result: list[ChordSpan] = []
    for start, end, chord in spans:
        last = result[-1].chord if result and result[-1].end_pulse == start else None
        if last and last == (chord if exactly else chord._replace(bass=last.bass)):
            result[-1] = result[-1]._replace(end_pulse=end)
        elif end > start:
            result.append(ChordSpan(start, end, chord))
    return result


def _chances(profiles: Array, places: Array, first: int) -> Array:
    """Of each root and quality, for the beats from `first`."""
    window = slice(max(first - OVERLAP, 0), first + BEATS_AT_ONCE + OVERLAP)
    scores = run_network("chords", chord_features(profiles[window], places[window]))
    scores = scores[first - window.start :][:BEATS_AT_ONCE]
    weights = np.exp(scores - scores.max(axis=(1, 2), keepdims=True))
    return np.asarray(weights / weights.sum(axis=(1, 2), keepdims=True))


def chord_features(profiles: Array, places: Array) -> Array:
    return np.concatenate([from_each_root(profiles), np.repeat(places[:, None], 12, axis=1)], axis=-1)


def beat_profiles(notes: Notes, bars: Sequence[Bar]) -> tuple[Array, Array]:
    """For each beat: eight profiles over the pitch classes, and its place in the bar."""
    edges = beat_edges(bars)
    count = len(edges) - 1
    halves = np.interp(np.arange(2 * count + 1) / 2, np.arange(count + 1), edges)
    # Heard a little late and let go a little early, loose playing stays inside its own beat.
    start = notes.start + 0.75
    end, ring = np.maximum(notes.end - 0.75, start + 2), np.maximum(notes.ring - 0.75, start + 2)
    height = np.clip(notes.pitch, 24, 90) - 60.0

    def profile(until: Array, cuts: Array, weight: Array | float = 1.0) -> Array:
        return chroma(start, until, notes.pitch, cuts, weight)

    def shares(amounts: Array) -> Array:
        return np.asarray(amounts / (amounts.sum(axis=1, keepdims=True) + 1e-6))

    held = profile(end, halves)
    running = np.cumsum(np.pad(held[::2] + held[1::2], ((KEY_REACH + 1, KEY_REACH), (0, 0))), axis=0)
    profiles = [
        shares(profile(ring, edges, np.exp(-height / 3))),
        np.sqrt(held[::2]),
        np.sqrt(held[1::2]),
        np.sqrt(profile(ring, edges)),
        np.sqrt(profile(start + 1, edges, 6 / (1 + np.exp(height / 4)))),  # struck low
        np.sqrt(profile(start + 1, halves, 3.0)[::2]),  # struck on the beat
        shares(profile(end, edges, np.exp(height / 3))),  # the top line
        2 * np.sqrt(shares(running[2 * KEY_REACH + 1 :] - running[:count])),
    ]
    downbeats = np.isin(edges[:-1], [bar.start_pulse for bar in bars])
    middles = np.isin(edges[:-1], [(bar.start_pulse + bar.end_pulse) // 2 for bar in bars])
    return np.array(profiles, np.float32).swapaxes(0, 1), np.array([downbeats, middles], np.float32).T
