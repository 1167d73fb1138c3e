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


class Source(NamedTuple):
    bar: GrooveBar
    as_played: tuple[ChordSpan, ...] = ()  # the new chords under which its notes need no change


class Likeness(NamedTuple):
    """How well one of the groove's bars stands for the bar to be played. Each runs from 0 to 1."""

    same_place: float  # in a phrase
    same_place_in_four: float
    same_place_in_two: float
    lateness: float
    misfit: float  # of its notes, as they are, to the new chords
    worst_misfit: float
    fits: float  # the share of the bar in which they need no change
    clarity: float  # with which they spell any triad
    chord_tones: float  # the share of them that are in the new chords
    right_bass: float
    same_roots: float
    same_thirds: float
    same_changes: float  # the chords change on the same pulses
    same_steps: float  # and by the same intervals
    misfit_around: float  # of the bars around it, to the chords around the new ones
    fits_around: float
    same_next_step: float
    same_last_step: float


class Standing(NamedTuple):
    """How well a bar stands for one player's playing."""

    typical_rhythm: float
    recent_rhythm: float
    typical_notes: float


# What each counts for: Likeness, then Standing. `python -m tools.fit_grooves` fits them to the training songs.
PITCHED_WEIGHTS = (
    0.8,
    2.1,
    1.6,
    0.9,
    0.0,
    -0.3,
    2.0,
    1.7,
    2.6,
    1.0,
    0.8,
    0.2,
    0.8,
    -0.1,
    -0.9,
    1.4,
    1.4,
    0.8,
    0.5,
    1.7,
    -0.7,
)
DRUM_WEIGHTS = (2.0, 2.8, 3.4, 1.6, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 4.0, 5.0, 3.0)
# The same, for playing a bar just as it is, as a riff is while the chords move over it. The last is a constant.
RIFF_WEIGHTS = (1.0, 1.7, 0, 0, -1.7, -1.8, 0, -1.1, 1.1, 1.2, 0.4, 0, 0, 0, -3.2, 3.8, 0, 0, -1.5)
WORST_RIFF_MISFIT = 0.45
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
def _harmony(bar: GrooveBar, chords: tuple[ChordSpan, ...]) -> tuple[float, ...]:
    """The part of Likeness from `misfit` to `same_steps`."""
    misfits = worst = fits = clarity = tones = bass = roots = thirds = 0.0
    for span in chords:
        (start, end, chord), wrong = span, misfit(bar, span)
        share, (profile, best) = (end - start) / bar.meter.bar_pulses, _profile(bar, start, end)
        sounds = profile.tolist()
        misfits, worst, fits = misfits + share * wrong, max(worst, wrong), fits + share * (wrong <= FITS)
        clarity += share * best
        tones += share * sum(sounds[tone] ** 2 for tone in chord.pitch_classes)
        bass += share * sounds[12 + chord.bass_class]
        for old_start, old_end, old in bar.chords:
            shared = max(min(end, old_end) - max(start, old_start), 0) / bar.meter.bar_pulses
            roots += shared * (old.root == chord.root)
            thirds += shared * ((3 in old.intervals) == (3 in chord.intervals))
    old_steps, steps = ([(start, _step(own[0].chord, c)) for start, _, c in own] for own in (bar.chords, chords))
    same_changes = [start for start, _ in old_steps] == [start for start, _ in steps]
    return misfits, worst, fits, clarity, tones, bass, roots, thirds, same_changes, old_steps == steps


def _overlap(one: frozenset[tuple[int, int]], other: frozenset[tuple[int, int]]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


class Chooser:
    """Among the bars of one variation."""

    def __init__(self, groove: Groove, bars: Sequence[GrooveBar]) -> None:
        self.bars, self._players, self._in_turn = bars, groove.players, groove.scored
        self._loop_bars = max(bar.place for bar in bars) - min(bar.place for bar in bars) + 1
        weights = np.array([DRUM_WEIGHTS if p.role in ("drums", "alone") else PITCHED_WEIGHTS for p in groove.players])
        self._pitched = np.array([[player.role not in ("drums", "alone")] for player in groove.players])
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
        count, rows = len(self.bars), []
        near = [(away, [_harmony(bar, chords) for bar in self.bars]) for away, chords in cue.around]
        for index, bar in enumerate(self.bars):
            apart, around = cue.place - bar.place, [own[(index + away) % count] for away, own in near]
            old_first, old_last = (bar.chords[0].chord, bar.chords[-1].chord) if bar.chords else (None, None)
            likeness = (
                apart % self._loop_bars == 0,
                apart % 4 == 0,
                apart % 2 == 0,
                (index + 1) / count,
                *_harmony(bar, cue.chords),
                sum(min(own[0], 0.5) for own in around) / len(around) if around else 0.5,
                sum(own[2] for own in around) / max(len(around), 1),
                _step(old_last, bar.after) == _step(last, cue.next_chord),
                _step(bar.before, old_first) == _step(cue.last_chord, first),
            )
            rows.append(Likeness._make(likeness))
        return rows

    def choose(self, cue: Cue) -> list[Source | None]:
        """For each player, or None where they rest."""
        likenesses = self.likenesses(cue)
        turn = max(range(len(self.bars)), key=lambda index: likenesses[index][:4])
        features = np.array(likenesses, float)
        as_riff = features @ RIFF_WEIGHTS[:-1] + RIFF_WEIGHTS[-1]
        as_riff *= [row.worst_misfit <= WORST_RIFF_MISFIT and not self._in_turn for row in likenesses]
        scores = self._weights @ features.T + self._bias + self._pitched * np.maximum(as_riff, 0)
        if self._in_turn or (self.bars[turn].chords == cue.chords and likenesses[turn].same_place):
            scores[:, turn] += 100

        def source(index: int) -> Source:
            bar = self.bars[index]
            spelt = (span for span in cue.chords if as_riff[index] > 0 or misfit(bar, span) <= FITS)
            return Source(bar, () if self._in_turn or bar.key != cue.key else tuple(spelt))

        best = scores.argmax(axis=1).tolist()
        sources = {index: source(index) for index in set(best)}
        chosen = [None if rests[turn] else sources[index] for index, rests in zip(best, self._rests, strict=True)]
        return [own if p.follows is None else chosen[p.follows] for p, own in zip(self._players, chosen, strict=True)]
