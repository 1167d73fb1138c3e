"""Made-up tunes, as the paper's section 6 proposes: scales over permuted progressions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from segue.music.sheet import ChordSpan, LeadSheet, MelodyNote
from segue.music.theory import Chord, Key
from segue_training.corpora.piece import Piece

TONICS = (0, 2, 5, 7, 9)  # Nottingham's usual keys
PROGRESSION = (Chord(0), Chord(2, "m"), Chord(5), Chord(7, "7"), Chord(9, "m"))
BARS, EIGHTH_PULSES = 32, 6


def pieces(count: int) -> Iterator[Piece]:
    """Each bar runs up or down the scale in eighths, from its chord's root."""
    rng, empty = np.random.default_rng(0), LeadSheet().with_more_bars(BARS)
    for number in range(count):
        key = Key(TONICS[rng.integers(len(TONICS))])
        scale = [pitch for pitch in range(55, 89) if pitch % 12 in key.scale]
        order = rng.permutation(len(PROGRESSION))[:4]
        melody, chords = [], []
        for index, bar in enumerate(empty.bars):
            chord = PROGRESSION[order[index % 4]].transposed(key.tonic)
            root = 60 + chord.root
            run = scale[scale.index(root) :][:8] if rng.integers(2) else scale[scale.index(root + 12) :: -1][:8]
            starts = range(bar.start_pulse, bar.end_pulse, EIGHTH_PULSES)
            melody += [
                MelodyNote(start, start + EIGHTH_PULSES, pitch) for start, pitch in zip(starts, run, strict=True)
            ]
            chords.append(ChordSpan(bar.start_pulse, bar.end_pulse, chord))
        yield Piece(
            f"synthetic_{number}", "train", replace(empty, melody=tuple(melody), chords=tuple(chords), key=key), "folk"
        )
