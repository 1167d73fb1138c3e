"""What the harmonizer and the overview are taught."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from segue.encoding.grid import Floats, Ints
from segue_training.beats import beats, clips, guess_marks, summed_loss
from segue_training.corpora.corpus import Corpus
from segue_training.corpora.piece import Piece, Split
from segue_training.machine import Machine
from segue_training.networks.harmonizer import Harmonizer
from segue_training.networks.overview import Overview
from segue_training.recipe import HarmonizerSettings, OverviewSettings

CLIPS_SHARE = 0.55  # of the harmonizer's pieces, cut into clips
CLIP_BARS = (4, 8, 16, 16, 16, 16)
LIVE_SHARE = 0.45
OVERVIEW_BARS = (8, 16, 16, 16, 16, 32)
WRONG_KEYS = (*(-5, 5) * 6, *(-2, 2) * 2, -4, -3, -1, 1, 3, 4)  # semitones; a fifth away is the likeliest

Beats = tuple[Floats, Ints]


def harmonized(corpus: Corpus, settings: HarmonizerSettings) -> Corpus:
    """The pieces that have both a melody and chords, less the corpora that the settings leave out."""
    whole = (piece for piece in corpus.pieces if piece.sheet.melody and piece.sheet.chords)
    return replace(corpus, pieces=[piece for piece in whole if piece.source not in settings.without])


@dataclass(frozen=True)
class HarmonyCourse:
    """Batches are of beats from anywhere."""

    name = "harmonizer"
    module: Harmonizer
    settings: HarmonizerSettings
    corpus: Corpus
    machine: Machine
    seed: int

    def varied(self, piece: Piece, rng: Generator) -> Iterator[Beats]:
        for clip in clips(piece, int(rng.choice(CLIP_BARS)), rng) if rng.random() < CLIPS_SHARE else [piece]:
            yield beats(clip, self.corpus.vocabulary, rng, live=rng.random() < LIVE_SHARE)

    def joined(self, pieces: Iterator[Beats]) -> list[Tensor]:
        return [torch.from_numpy(np.concatenate(part)).to(self.machine.device) for part in zip(*pieces, strict=True)]

    def losses(self, module: nn.Module, epoch: int) -> tuple[int, Iterator[tuple[Tensor, Tensor]]]:
        rng, machine = np.random.default_rng((self.seed, epoch)), self.machine
        rows, targets = self.joined(clip for piece in self.corpus.split("train") for clip in self.varied(piece, rng))
        batches = torch.from_numpy(rng.permutation(len(rows))).tensor_split(-(-len(rows) // self.settings.batch_size))

        def loss(batch: Tensor) -> tuple[Tensor, Tensor]:
            ours = batch[machine.rank :: machine.processes]
            with machine.mixed_precision():
                logits = module(rows[ours])
            return summed_loss(logits, targets[ours].expand(len(logits), -1, -1))

        return len(batches), map(loss, batches)

    def marks(self, split: Split) -> dict[str, Any]:
        rows, targets = self.joined(beats(piece, self.corpus.vocabulary) for piece in self.corpus.split(split))
        logits = torch.cat([self.module(batch) for batch in rows.split(self.settings.batch_size)])
        return guess_marks(logits, targets, self.corpus.vocabulary)


@dataclass(frozen=True)
class OverviewCourse:
    """Batches are of clips that are about as long as each other."""

    name = "overview"
    module: Overview
    settings: OverviewSettings
    corpus: Corpus
    machine: Machine
    seed: int

    def varied(self, piece: Piece, rng: Generator) -> Iterator[Beats]:
        for clip in clips(piece, int(rng.choice(OVERVIEW_BARS)), rng):
            astray = int(rng.choice(WRONG_KEYS)) * (rng.random() < self.settings.transposed)
            yield beats(clip, self.corpus.vocabulary, rng, astray=astray)

    def padded(self, batch: list[Beats]) -> list[Tensor]:
        """[beats, clips, ...]. The padding has no chord."""
        parts = zip(*batch, strict=True)
        return [pad_sequence(list(map(torch.from_numpy, part))).to(self.machine.device) for part in parts]

    def losses(self, module: nn.Module, epoch: int) -> tuple[int, Iterator[tuple[Tensor, Tensor]]]:
        rng, machine = np.random.default_rng((self.seed, epoch)), self.machine
        heard = [clip for piece in self.corpus.split("train") for clip in self.varied(piece, rng)]
        by_length = sorted(rng.permutation(len(heard)), key=lambda index: len(heard[index][0]))
        batches = np.array_split(by_length, max(len(heard) // max(self.settings.batch_size, machine.processes), 1))

        def loss(index: int) -> tuple[Tensor, Tensor]:
            ours = batches[index][machine.rank % len(heard) :: machine.processes]
            rows, targets = self.padded([heard[clip] for clip in ours])
            with machine.mixed_precision():
                return summed_loss(module(rows), targets)

        return len(batches), map(loss, rng.permutation(len(batches)))

    def marks(self, split: Split) -> dict[str, Any]:
        pieces = [self.padded([beats(piece, self.corpus.vocabulary)]) for piece in self.corpus.split(split)]
        logits, targets = torch.cat([self.module(rows) for rows, _ in pieces]), torch.cat([both[1] for both in pieces])
        return guess_marks(logits[:, 0], targets[:, 0], self.corpus.vocabulary)
