"""The controls, as what a model is told and as how its choices are bent."""

import numpy as np

from segue.composing.passage import Passage
from segue.controls import Controls
from segue.encoding import habits
from segue.encoding.conditioning import PHRASE_BARS, Scene
from segue.encoding.grid import Bools, Floats, Grid
from segue.encoding.vocabulary import HARMONY, MELODY, REST, Vocabulary
from segue.music.theory import Key

NEVER = -1e4  # added to a logit
USUAL_NOTES_PER_QUARTER = {"auto": 1.35, "folk": 1.45, "pop": 1.45, "standards": 0.85}  # near the training songs'
USUAL_ON_BEAT = {"auto": np.nan, "folk": 0.55, "pop": 0.44, "standards": 0.73}  # the share of notes, at that pace
FEWEST_NOTES = 8  # that show a groove
USUAL_CHANGES_PER_QUARTER = 0.3
NOTES_PER_QUARTER_RANGE, CHANGES_PER_QUARTER_RANGE = (0.5, 3.6), (0.1, 1.0)  # of the habits that are followed
USUAL_REPEATED_BARS = 0.3
CHORD_TEMPERATURE = 0.95


def steered(habit: float, control: float, usual: float, limits: tuple[float, float]) -> float:
    """A control halves or doubles the clip's habit, or the usual one if the clip has none."""
    return float(min(max(usual if np.isnan(habit) else habit, limits[0]) * 2**control, limits[1]))


def scene(passage: Passage, controls: Controls, changes_per_quarter: float = np.nan) -> Scene:
    """The clip's habits are those of the last phrase that has the part, and of what the stretches held before."""
    vocabulary, old, grid = passage.vocabulary, passage.old[: passage.stop], passage.grid[: passage.stop]

    def habit(events: Bools, present: Bools) -> float:
        heard = np.bincount(grid.bar + 1, present & (grid.bar >= 0)) > 0
        heard &= heard.cumsum() > heard[: grid.bar[passage.start] + 1].sum() - PHRASE_BARS
        return float(habits.per_quarter(events[heard[grid.bar + 1]])) if heard.any() else np.nan

    struck, played = passage.old_strikes[: passage.stop] > 0, old[:, HARMONY] != REST
    if np.isnan(changes_per_quarter):
        changes = habits.changes(vocabulary.triads[old[:, HARMONY]])
        changes[0] = True  # a loop changes chord as it comes round
        changes_per_quarter = habit(changes & played, played)
    usual_notes = USUAL_NOTES_PER_QUARTER[controls.style]
    notes = steered(habit(struck, struck), controls.density, usual_notes, NOTES_PER_QUARTER_RANGE)
    chords = steered(changes_per_quarter, controls.chord_rate, USUAL_CHANGES_PER_QUARTER, CHANGES_PER_QUARTER_RANGE)
    repeats = float(np.interp(controls.echo, [-1, 0, 1], [0, USUAL_REPEATED_BARS, 0.9]))
    sings, plays = (passage.new[:, part].any() for part in (MELODY, HARMONY))
    return Scene(
        vocabulary,
        passage.grid,
        passage.tokens,
        passage.known,
        style=None if controls.style == "auto" else controls.style,
        minor=passage.key.minor,
        notes_per_quarter=notes if sings else np.nan,
        changes_per_quarter=chords if plays else np.nan,
        repeated_bars=repeats if sings else np.nan,
        ends=controls.ending == "final" and passage.reaches_the_end,
    )


def on_beat_share(passage: Passage) -> float:
    """The share of notes wanted on the beat: the clip's, or the style's. NaN if a new density is bound to move it."""
    if passage.controls.density:
        return np.nan
    struck = passage.old_strikes > 0
    enough = struck.sum() >= FEWEST_NOTES
    return float(passage.grid.on_beat[struck].mean()) if enough else USUAL_ON_BEAT[passage.controls.style]


def temperatures(grid: Grid, controls: Controls) -> Floats:
    """[steps, 2]. Chords take no chances off the beat."""
    chords = CHORD_TEMPERATURE * controls.chord_temperature * grid.on_beat
    return np.column_stack([np.full(len(grid), controls.temperature), chords]).astype(np.float32)


def forbidden(vocabulary: Vocabulary, key: Key, shift: int, controls: Controls) -> Bools:
    """For each melody token and then each harmony token, whether it is ruled out. "No chord" always is."""
    pitches, sung = vocabulary.pitches - shift, vocabulary.pitches > 0
    melody = sung & ((pitches < controls.lowest_pitch) | (pitches > controls.highest_pitch))
    harmony = np.arange(len(vocabulary.harmony)) == REST
    if controls.in_key:
        scale = [(degree + shift) % 12 for degree in key.scale]
        melody |= sung & ~np.isin(vocabulary.pitches % 12, scale)
        harmony |= np.delete(vocabulary.chord_tones, scale, axis=1).any(axis=1)
    return np.concatenate([melody, harmony])


def biases(passage: Passage, controls: Controls) -> Floats:
    """[steps, tokens]: what keeps the new stretches to the controls, and the user's notes as they are."""
    vocabulary, grid, sings = passage.vocabulary, passage.grid, passage.free[:, MELODY]
    banned = np.tile(forbidden(vocabulary, passage.key, passage.new_shift, controls), (len(grid), 1))
    if "hold" in vocabulary.melody:
        banned[:, vocabulary.melody.index("hold")] = np.diff(passage.new[:, MELODY], prepend=False)
    if "triplet" in vocabulary.melody:
        whole_beat = np.convolve(sings, [1, 1, 1, 1])[2:-1] == 4
        fits = (grid.in_beat == 1) & (grid.beat_steps == 4) & (grid.in_bar + 3 <= grid.bar_steps)
        banned[:, vocabulary.melody.index("triplet")] = ~(whole_beat & fits)
    return banned * np.float32(NEVER)
