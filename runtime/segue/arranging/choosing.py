"""Which of a groove's bars each player plays from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from segue.arranging.cues import Cue
from segue.arranging.groove import Groove, GrooveBar
from segue.arrays import Array
from segue.music.sheet import ChordSpan
from segue.music.theory import Chord


class Likeness(NamedTuple):
    """How well one of the groove's bars stands for the bar to be played. Each runs from 0 to 1."""

    same_place: float  # in a phrase
    same_place_in_four: float
    same_place_in_two: float
    lateness: float
    misfit: float  # of its notes, as they are, to the new chords
    fits: float  # the share of the bar in which they need no change
    same_roots: float
    same_thirds: float
    same_changes: float  # the chords change on the same pulses
    same_steps: float  # and by the same intervals
    same_next_root: float
    same_next_step: float
    same_last_root: float
    same_last_step: float


class Standing(NamedTuple):
    """How well a bar stands for one player's playing."""

    typical_rhythm: float
    recent_rhythm: float
    typical_notes: float


# What each counts for: Likeness, then Standing. `python -m tools.fit_grooves` fits them to the training songs.
WEIGHTS = {
    "drums": (2, 1, 1, 0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 0),
    "bass": (1, 1, 0.5, 0.5, -3, 1, 2, 0.5, 1, 1, 0.3, 0.5, 0.3, 0.3, 2, 1, 0),
    "chords": (1, 1, 0.5, 0.5, -3, 1, 2, 0.5, 1, 1, 0.3, 0.5, 0.3, 0.3, 2, 1, 0),
}
FITS = 0.05  # the greatest misfit at which a bar's notes still spell a chord
BASS_WEIGHT = 0.3  # of the bass note in naming a chord, against all the notes
PLAIN_CHORDS = [Chord(root, quality) for root in range(12) for quality in ("", "m")]
SHORTEST_ENTRY = 3  # bars: a player who has joined and stayed this long has come in for good


@lru_cache(maxsize=1024)
def _template(chord: Chord) -> Array:
    template = np.zeros(24)
    template[list(chord.pitch_classes)] = len(chord.pitch_classes) ** -0.5
    template[12 + chord.bass_class] = BASS_WEIGHT
    return template


@lru_cache(maxsize=256)
def _sound(bar: GrooveBar) -> Array:
    """[pulses, 24]: how many notes of each pitch class sound, and then which is the lowest."""
    roll = np.zeros((bar.meter.bar_pulses, 132))
    for notes, _ in bar.figures:
        for hit, _, grip, _, _ in notes:
            if grip:
                first = max(round(hit.start_pulse), 0)
                roll[first : max(round(hit.end_pulse), first + 3), hit.pitch] = 1
    lowest = np.eye(12)[roll.argmax(axis=1) % 12] * roll.max(axis=1, keepdims=True)
    return np.hstack([roll.reshape(-1, 11, 12).sum(axis=1), lowest])


@lru_cache(maxsize=1024)
def _profile(bar: GrooveBar, start_pulse: int, end_pulse: int) -> tuple[Array, float]:
    """What sounds in that stretch, and how well the best triad fits it."""
    profile = _sound(bar)[start_pulse:end_pulse].sum(axis=0)
    profile[:12] /= max(np.hypot.reduce(profile[:12]), 1)
    profile[12:] /= max(profile[12:].sum(), 1)
    return profile, float((_plain_templates() @ profile).max())


@lru_cache(maxsize=1)
def _plain_templates() -> Array:
    return np.array([_template(chord) for chord in PLAIN_CHORDS])


@lru_cache(maxsize=8192)
def misfit(bar: GrooveBar, span: ChordSpan) -> float:
    """How much worse the chord names the notes that the bar has in that stretch than the best triad does."""
    profile, best = _profile(bar, span.start_pulse, span.end_pulse)
    return max(best - float(profile @ _template(span.chord)), 0) if best else 1.0


def _step(chord: Chord | None, following: Chord | None) -> int | None:
    return (following.root - chord.root) % 12 if chord and following else None


@lru_cache(maxsize=8192)
def _harmony(bar: GrooveBar, chords: tuple[ChordSpan, ...]) -> tuple[float, float, float, float, bool, bool]:
    """The part of Likeness from `misfit` to `same_steps`."""
    misfits = fits = roots = thirds = 0.0
    for span in chords:
        start, end, chord = span
        misfits += misfit(bar, span) * (end - start)
        fits += (misfit(bar, span) <= FITS) * (end - start)
        for old_start, old_end, old in bar.chords:
            shared = max(min(end, old_end) - max(start, old_start), 0)
            roots += shared * (old.root == chord.root)
            thirds += shared * ((3 in old.intervals) == (3 in chord.intervals))
    old_steps, steps = (
        [(start, _step(own[0].chord, chord)) for start, _, chord in own] for own in (bar.chords, chords)
    )
    same_changes = [start for start, _ in old_steps] == [start for start, _ in steps]
    length = bar.meter.bar_pulses
    return misfits / length, fits / length, roots / length, thirds / length, same_changes, old_steps == steps


def _overlap(one: frozenset[tuple[int, int]], other: frozenset[tuple[int, int]]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


class Chooser:
    """Among the bars of one variation."""

    def __init__(self, groove: Groove, bars: Sequence[GrooveBar]) -> None:
        self.bars, self._players, self._in_turn = bars, groove.players, groove.scored
        self._loop_bars = max(bar.place for bar in bars) - min(bar.place for bar in bars) + 1
        kinds = (
            "bass" if p.role == "bass" else "drums" if p.role in ("drums", "alone") else "chords"
            for p in groove.players
        )
        weights = np.array([WEIGHTS[kind] for kind in kinds])
        self._weights, own_weights = np.hsplit(weights, [len(Likeness._fields)])
        self.standings = np.array([self._standings(player) for player in range(len(groove.players))])
        plays = np.array([[bool(figure.notes) for figure in bar.figures] for bar in bars]).T
        self._bias = np.einsum("pbf,pf->pb", self.standings, own_weights) - 1000 * ~plays
        self._rests = [self._resting(row) for row in plays.tolist()]

    def _standings(self, player: int) -> list[Standing]:
        rhythms = [bar.rhythms[player] for bar in self.bars]
        notes = [
            frozenset((round(n.hit.start_pulse), n.hit.pitch) for n in bar.figures[player].notes) for bar in self.bars
        ]

        def typical(own: frozenset[tuple[int, int]], among: list[frozenset[tuple[int, int]]]) -> float:
            return sum(_overlap(own, other) for other in among) / max(sum(map(bool, among)), 1)

        return [
            Standing(typical(rhythm, rhythms), typical(rhythm, rhythms[-4:]), typical(own, notes))
            for rhythm, own in zip(rhythms, notes, strict=True)
        ]

    @staticmethod
    def _resting(plays: list[bool]) -> list[bool]:
        """The bars whose rests come round again. Those before a player came in for good do not."""
        entry = plays.index(True) if any(plays) else 0
        stayed = plays[entry:]
        entered = 4 * sum(stayed) >= 3 * len(stayed) and len(stayed) >= min(SHORTEST_ENTRY, len(plays) / 2)
        return [not playing and not (entered and index < entry) for index, playing in enumerate(plays)]

    def likenesses(self, cue: Cue) -> list[Likeness]:
        """The cue is timed from its bar line."""
        first, last = (cue.chords[0].chord, cue.chords[-1].chord) if cue.chords else (None, None)
        rows = []
        for index, bar in enumerate(self.bars):
            apart = cue.place - bar.place
            old_first, old_last = (bar.chords[0].chord, bar.chords[-1].chord) if bar.chords else (None, None)
            rows.append(
                Likeness(
                    apart % self._loop_bars == 0,
                    apart % 4 == 0,
                    apart % 2 == 0,
                    (index + 1) / len(self.bars),
                    *_harmony(bar, cue.chords),
                    _step(bar.after, cue.next_chord) == 0,
                    _step(old_last, bar.after) == _step(last, cue.next_chord),
                    _step(bar.before, cue.last_chord) == 0,
                    _step(bar.before, old_first) == _step(cue.last_chord, first),
                )
            )
        return rows

    def choose(self, cue: Cue) -> list[GrooveBar | None]:
        """For each player, or None where they rest."""
        likenesses = self.likenesses(cue)
        best = (self._weights @ np.array(likenesses, float).T + self._bias).argmax(axis=1).tolist()
        in_turn = max(range(len(self.bars)), key=lambda index: likenesses[index][:4])
        if self._in_turn or (self.bars[in_turn].chords == cue.chords and likenesses[in_turn].same_place):
            best = [in_turn if self.bars[in_turn].figures[player].notes else own for player, own in enumerate(best)]
        chosen = [None if rests[in_turn] else self.bars[index] for index, rests in zip(best, self._rests, strict=True)]
        return [own if p.follows is None else chosen[p.follows] for p, own in zip(self._players, chosen, strict=True)]
