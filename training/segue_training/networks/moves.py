"""Moves: how each part got to its token from the one before. They are the same in every key."""

import torch
from torch import Tensor

from segue.encoding.vocabulary import Vocabulary

# Seconds, thirds and so on, by their semitones, so that a figure played a degree higher makes the same moves.
INTERVALS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6, 7, 8)
HELD = INTERVALS[-1]  # the melody's moves run from the widest leap down, through this, to the widest leap up
TO_REST, FROM_REST, ROOT_MOVES = 2 * HELD + 1, 2 * HELD + 2, 2 * HELD + 3
CHORD_HELD, TO_OR_FROM_NO_CHORD = ROOT_MOVES + 12, ROOT_MOVES + 13
MOVES = TO_OR_FROM_NO_CHORD + 1


def move_table(vocabulary: Vocabulary) -> Tensor:
    """[columns + 1, columns]: the move from one column to another of its part. The last row is a tune's start."""
    pitches, roots = torch.from_numpy(vocabulary.pitches), torch.from_numpy(vocabulary.roots)
    semitones = pitches - pitches[:, None]
    melody = HELD + semitones.sign() * torch.tensor(INTERVALS)[semitones.abs().clamp(max=len(INTERVALS) - 1)]
    melody[1:, 0], melody[0, 1:] = TO_REST, FROM_REST
    harmony = ROOT_MOVES + (roots - roots[:, None]) % 12
    harmony[0] = harmony[:, 0] = TO_OR_FROM_NO_CHORD
    harmony.fill_diagonal_(CHORD_HELD)
    return torch.cat([torch.block_diag(melody, harmony), torch.cat([melody[0], harmony[0]])[None]])
