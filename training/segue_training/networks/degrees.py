"""Degrees: pitches and chords counted from the key of the last few bars, so that what is learnt holds in every key."""

import numpy as np
import torch
from torch import Tensor, nn

from segue.encoding.vocabulary import Vocabulary
from segue_training.networks.moves import MOVES
from segue_training.networks.recall import NOTHING

SCALE = (5, 0, 4, 0, 4, 3, 0, 5, 0, 4, 0, 3)  # what each pitch class above a major tonic says for that key
MELODY_WEIGHT = 2  # against each tone of a chord
FIFTH_COST, SHARP_LEAN = 6, 2  # before the evidence, keys rank by their fifths from the home key


class Degrees(nn.Module):
    """A key is a signature, named by its major tonic. The last row or column of a table is for NOTHING."""

    evidence: Tensor  # [columns + 1, keys]; whole numbers, so that every runtime finds the same key
    prior: Tensor  # [keys]
    table: Tensor  # [keys, columns + moves + 1]: the column that each becomes

    def __init__(self, vocabulary: Vocabulary, steps: int) -> None:
        super().__init__()
        keys, chords = np.arange(12)[:, None], [chord for chord in vocabulary.harmony if chord]
        fits = np.array(SCALE)[(keys - keys.T) % 12]
        notes = MELODY_WEIGHT * fits[vocabulary.pitches % 12] * (vocabulary.pitches > 0)[:, None]
        evidence = np.vstack([notes, vocabulary.chord_tones @ fits, np.zeros(12)])
        fifths = (7 * (keys[:, 0] - vocabulary.home_tonic) + 6) % 12 - 6

        qualities, quality = np.unique([chord.quality for chord in chords], return_inverse=True)
        no_chord = len(vocabulary.melody) + 11
        first_move = no_chord + 1 + 12 * len(qualities)
        table = np.tile([0] * (len(evidence) - 1) + [*range(first_move, first_move + MOVES), NOTHING], (12, 1))
        melody, harmony, _ = np.split(table, np.cumsum(vocabulary.sizes), axis=1)
        melody[:, 1:] = np.arange(1, melody.shape[1]) + 11 - keys
        harmony[:] = no_chord
        harmony[:, 1:] += 1 + (vocabulary.roots[1:] - keys) % 12 * len(qualities) + quality

        self.steps, self.columns = steps, first_move + MOVES
        arrays = {"evidence": np.float32(evidence), "prior": np.float32(-abs(FIFTH_COST * fifths - SHARP_LEAN))}
        for name, value in {**arrays, "table": table}.items():
            self.register_buffer(name, torch.tensor(value), persistent=False)

    def keys(self, previous: Tensor, history: Tensor) -> Tensor:
        """[steps, batch]: the key as of each step's `previous` tokens, which follow `history` as in `Recall`."""
        heard = torch.cat([history[:, : self.steps].flip(1).transpose(0, 1), previous])
        totals = (self.evidence[heard[..., 0]] + self.evidence[heard[..., 1]]).cumsum(0)
        return (totals[self.steps :] - totals[: -self.steps] + self.prior).argmax(2)
