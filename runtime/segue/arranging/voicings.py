"""Which keys a chord is played on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from segue.music.theory import Chord

MIDDLE = 58  # where the hand drifts back to
LOWEST, HIGHEST = 46, 64  # for the hand's bottom note
MUDDY_BELOW = 51
HIGH_MELODY = 79  # no voicing is crowded by a melody up here


def root_position(chord: Chord, melody_pitch: int) -> tuple[int, ...]:
    """From the octave below middle C, or one lower if that clears the melody without turning to mud."""
    intervals = chord.intervals
    root = 48 + chord.root
    if root >= 55 and root + intervals[-1] >= melody_pitch:
        root -= 12
    return tuple(root + interval for interval in intervals)


def at_or_above(pitch_class: int, floor: int) -> int:
    return floor + (pitch_class - floor) % 12


def _inversions(pitch_classes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for bottom in range(LOWEST, HIGHEST + 1):
        if bottom % 12 in pitch_classes:
            yield tuple(sorted(at_or_above(pitch_class, bottom) for pitch_class in pitch_classes))


@lru_cache(maxsize=4096)
def nearest_inversion(chord: Chord, previous: tuple[int, ...], melody_pitch: int) -> tuple[int, ...]:
    """Close notes that move least from `previous` and stay under the melody: three, or as many as the tensions need.

    A chord of four or more leaves out its bass note, which the other hand has, and then its plain fifth.
    """
    tones = chord.pitch_classes
    for spare in (chord.bass_class, (chord.root + 7) % 12):
        tones = tuple(tone for tone in tones if tone != spare) if len(tones) > 3 else tones
    if melody_pitch < MUDDY_BELOW + 5:  # no room below such a melody, so keep out of its way above
        floor, ceiling = MIDDLE, HIGH_MELODY
    else:
        floor, ceiling = MUDDY_BELOW, melody_pitch

    def cost(hand: tuple[int, ...]) -> float:
        movement = sum(abs(now - before) for now, before in zip(hand, previous, strict=False))
        crowding = 8 + 3 * (hand[-1] - ceiling) if hand[-1] >= ceiling else 0
        grinding = 4 * (hand[-1] - hand[-2] == 1) * bool(chord.tensions)
        return movement + crowding + grinding + 2.5 * max(floor - hand[0], 0) + 0.6 * abs(hand[1] - MIDDLE)

    return min(_inversions(tones), key=cost)
