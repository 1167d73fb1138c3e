"""What a model is told of a passage, and how its choices there are bent."""

import numpy as np

from segue.composing import steering
from segue.composing.passage import Passage
from segue.encoding.grid import Floats, Ints
from segue.encoding.scene import Scene
from segue.encoding.vocabulary import HARMONY, MELODY
from segue.model import Model

CENTRE_NOTES = 200  # from the start of a song, that fix its register


def style_of(passage: Passage) -> str | None:
    return steering.told_style(passage.key_at(passage.start).key, passage.controls)


def scene_of(passage: Passage) -> Scene:
    return Scene(
        passage.vocabulary,
        passage.grid,
        passage.tokens,
        passage.known,
        style=style_of(passage),
        mode=passage.key_at(passage.start).key.mode,
        sections=passage.sections,
        ends=passage.controls.ending == "final" and passage.reaches_the_end,
    )


def mean_height(melody: Ints, passage: Passage) -> float:
    strikes = passage.vocabulary.strikes(melody)
    return float(strikes[strikes > 0].mean() - passage.vocabulary.home_pitch) if strikes.any() else np.nan


def centre_of(passage: Passage) -> float:
    """The height that new phrases go round: the song's, as it began, brought into the range that was asked for."""
    opening, stretch = passage.draft.sheet.melody[:CENTRE_NOTES], passage.key_at(passage.start)
    if not opening:
        return np.nan
    pitch = float(np.mean([note.pitch for note in opening])) + stretch.shift - stretch.new_shift
    return steering.into_range(pitch, passage.controls) + stretch.new_shift - passage.vocabulary.home_pitch


def biases(passage: Passage, model: Model) -> Floats:
    """[steps, tokens]: what keeps the new stretches to the controls and the key, and the user's notes as they are."""
    vocabulary, controls, sings = passage.vocabulary, passage.controls, passage.free[:, MELODY]
    banned = np.vstack(
        [
            steering.banned(vocabulary, passage.grid[steps], key, shift, controls)
            for steps, key, _, shift in passage.keys
        ]
    )
    if "hold" in vocabulary.melody:
        banned[:, vocabulary.melody.index("hold")] = np.diff(passage.new[:, MELODY], prepend=False)
        banned[[stretch.steps.start for stretch in passage.keys[1:]], vocabulary.melody.index("hold")] = True
    if "triplet" in vocabulary.melody:
        banned[:, vocabulary.melody.index("triplet")] |= np.convolve(sings, [1, 1, 1, 1])[2:-1] < 4
    pitches = vocabulary.sounding(passage.old[:, MELODY])
    heard = np.bincount(pitches[pitches > 0] % 12, minlength=12) + vocabulary.chord_tones[passage.old[:, HARMONY]].sum(
        0
    )
    heard = heard / max(np.count_nonzero(passage.old.any(axis=1)), 1)
    stretch, centre = passage.key_at(passage.start), centre_of(passage) + vocabulary.home_pitch
    reluctance = steering.reluctance(model, stretch.key.transposed(stretch.shift), centre, heard, controls)
    return banned * np.float32(steering.NEVER) - reluctance
