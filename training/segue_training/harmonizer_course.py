"""What the harmonizer is taught, and how it is marked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from segue.encoding import habits
from segue.encoding.grid import Floats, Grid, Ints
from segue.encoding.scene import Scene
from segue.encoding.surroundings import surroundings
from segue.encoding.vocabulary import HARMONY, MELODY, REST, Vocabulary
from segue_training.corpora.corpus import Corpus
from segue_training.corpora.piece import Piece, Split
from segue_training.machine import Machine
from segue_training.networks.harmonizer import Harmonizer
from segue_training.recipe import HarmonizerSettings

CLIPS_SHARE = 0.55  # of pieces, cut into clips
CLIP_BARS = (4, 8, 16, 16, 16, 16)
LIVE_SHARE = 0.45
KEY_JUMP_SHARE = 0.12  # of live pieces, so that a change of key is followed
DETACHED_SHARE = 0.12  # of live pieces, played with gaps
UNHEARD_SHARE = 0.08  # of live pieces, whose notes on the beat are not waited for
STYLE_SHARE = 0.25  # of pieces whose style is told
CHANGE_WEIGHT = 0.5


def clips(piece: Piece, rng: Generator | None) -> Iterator[Piece]:
    """The piece whole or, sometimes, in lengths that users bring."""
    sheet = piece.sheet
    if not rng or rng.random() > CLIPS_SHARE:
        yield piece
        return
    length = int(rng.choice(CLIP_BARS))
    first_cut = length + sheet.pickup * (rng.random() < 0.7)
    for first, stop in pairwise([0, *range(first_cut, len(sheet.bars) - 2, length), len(sheet.bars)]):
        yield replace(piece, sheet=sheet.excerpt(first, stop))


def beats(piece: Piece, vocabulary: Vocabulary, rng: Generator | None = None) -> tuple[Floats, Ints]:
    """Each beat's surroundings, and its harmony token beside whether the chord is new. `rng` varies the piece."""
    sheet, live = piece.sheet, bool(rng and rng.random() < LIVE_SHARE)
    shift, grid = vocabulary.shift_for(sheet), Grid.of(sheet)
    tokens, steps = vocabulary.encode(sheet, shift), np.flatnonzero(grid.on_beat)
    known = np.tile(np.arange(2) == MELODY, (len(grid), 1))
    if rng and live and rng.random() < KEY_JUMP_SHARE:
        moved = grid.bar // 4 > rng.integers(grid.bar[-1] // 4 + 1)
        tokens[moved] = vocabulary.encode(sheet, shift + int(rng.integers(-5, 7)))[moved]
    if rng and live and rng.random() < DETACHED_SHARE:
        edges = vocabulary.edges(tokens[:, MELODY])
        tokens[~edges & np.roll(edges, -1), MELODY] = REST
    style = piece.style if rng and rng.random() < STYLE_SHARE else None
    late = bool(rng and live and rng.random() < UNHEARD_SHARE)
    rows = surroundings(Scene(vocabulary, grid, tokens, known, live, style), steps, hears_beat=not late)
    chords = tokens[steps, HARMONY]
    targets = np.column_stack([chords, habits.changes(vocabulary.triads[chords])])
    return rows[chords != REST], targets[chords != REST]


class HarmonyCourse:
    name = "harmonizer"

    def __init__(
        self, module: Harmonizer, settings: HarmonizerSettings, corpus: Corpus, machine: Machine, seed: int
    ) -> None:
        self.module, self.settings, self.corpus, self.machine, self.seed = module, settings, corpus, machine, seed

    def pieces(self, split: Split) -> list[Piece]:
        whole = (piece for piece in self.corpus.split(split) if piece.sheet.melody and piece.sheet.chords)
        return [piece for piece in whole if piece.source not in self.settings.without]

    def rows(self, split: Split, rng: Generator | None = None) -> list[Tensor]:
        pieces = (
            beats(clip, self.corpus.vocabulary, rng) for piece in self.pieces(split) for clip in clips(piece, rng)
        )
        return [torch.from_numpy(np.concatenate(part)).to(self.machine.device) for part in zip(*pieces, strict=True)]

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        chord = functional.cross_entropy(logits[:, :-1], targets[:, 0], reduction="sum")
        change = functional.binary_cross_entropy_with_logits(logits[:, -1], targets[:, 1].float(), reduction="sum")
        return chord + CHANGE_WEIGHT * change

    def losses(self, module: nn.Module, epoch: int) -> tuple[int, Iterator[tuple[Tensor, Tensor]]]:
        rng, machine = np.random.default_rng((self.seed, epoch)), self.machine
        rows, targets = self.rows("train", rng)
        batches = torch.from_numpy(rng.permutation(len(rows))).tensor_split(-(-len(rows) // self.settings.batch_size))

        def loss(batch: Tensor) -> tuple[Tensor, Tensor]:
            ours = batch[machine.rank :: machine.processes]
            with machine.mixed_precision():
                each = [self.loss(logits, targets[ours]) for logits in module(rows[ours])]
            return torch.stack(each).mean(), rows.new_tensor(len(ours))

        return len(batches), map(loss, batches)

    def marks(self, split: Split) -> dict[str, Any]:
        """The loss, and how often the likeliest chord has the right root and third."""
        rows, targets = self.rows(split)
        logits = torch.cat([self.module(batch) for batch in rows.split(self.settings.batch_size)])
        triads = torch.from_numpy(self.corpus.vocabulary.triads).to(rows.device)
        right = triads[logits[:, :-1].argmax(1)] == triads[targets[:, 0]]
        return {"loss": float(self.loss(logits, targets)) / len(rows), "triad_accuracy": float(right.float().mean())}
