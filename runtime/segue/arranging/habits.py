"""How each player follows the chords, learnt from how they followed their own."""

from collections.abc import Sequence
from statistics import median_low

from segue.arranging.refitting import Grip, Habit, Rule, refit
from segue.music.part import Role

# What a rule is worth before any evidence, in chord changes foretold. Chosen on the training songs.
BASS_LEANINGS: dict[Rule, float] = {"degree": 0.5, "exact": 0.4, "still": -2.0}
POWER_LEANINGS: dict[Rule, float] = {"degree": 0.5, "exact": 0.5, "still": -2.0}
CHORD_LEANINGS: dict[Rule, float] = {"near": 0.5, "degree": 0.3, "exact": 0.1, "still": -0.6}
MOST_CHANGES = 8  # that are tried


def habit_of(role: Role, grips: Sequence[tuple[int, Grip]], *, power_chords: bool) -> Habit:
    """`grips` are in order, each with the pulse of its bar on which its chord starts."""
    if not grips:
        return Habit("still", 0, 0)
    lows = [grip.pitches[0] for _, grip in grips]
    colourful = 3 * sum(_has_colour(grip) for _, grip in grips) >= 2 * len(grips)
    habit = Habit("degree", median_low(lows), min(lows), role == "bass", power_chords, colourful)
    leanings = BASS_LEANINGS if role == "bass" else POWER_LEANINGS if power_chords else CHORD_LEANINGS
    changes = _changes(grips)

    def worth(rule: Rule) -> float:
        return leanings[rule] + sum(_foretold(old, new, habit._replace(rule=rule)) for old, new in changes)

    return habit._replace(rule=max(leanings, key=worth))


def _has_colour(grip: Grip) -> bool:
    return any((pitch - grip.chord.root) % 12 in (1, 2, 9, 10, 11) for pitch in grip.held)


def _changes(grips: Sequence[tuple[int, Grip]]) -> list[tuple[Grip, Grip]]:
    """Pairs of grips from the same place in a bar, under different roots."""
    pairs: dict[tuple[Grip, Grip], None] = {}
    for index, (pulse, grip) in enumerate(grips):
        earlier = (old for at, old in reversed(grips[:index]) if at == pulse and old.chord.root != grip.chord.root)
        if old := next(earlier, None):
            pairs[old, grip] = None
    return list(pairs)[-MOST_CHANGES:]


def _foretold(old: Grip, new: Grip, habit: Habit) -> float:
    guess = set(refit(old, new.chord, new.key, habit).values())
    return (2 * len(guess.intersection(new.pitches)) / (len(guess) + len(new.pitches))) ** 2
