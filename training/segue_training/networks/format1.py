"""What the paper's network and the one with recall share. Every format-1 checkpoint is one of the two."""

from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.encoding.grid import Floats, Grid, Ints
from segue_training.networks.layers import Hidden, dropout, recur
from segue_training.recipe import Architecture


class State(NamedTuple):
    """The batch is the first axis of each, and all zeros is the state before a tune."""

    hidden: Tensor  # [batch, LSTMs, units]
    cell: Tensor
    tokens: Tensor  # [batch, 1 + recall's memory, streams]: the latest tokens, newest first, each plus 1
    scores: Tensor  # [batch, recall's heads, recall's reach]


class Format1Network(nn.Module):
    """Logits for all parts lie side by side, the melody's first. Inside, a token is its column there.

    A subclass calls the three `add` methods in turn. That order fixes what a seed gives, and the weights' names.
    """

    first_columns: Tensor
    shared: nn.ModuleList

    def __init__(self, settings: Architecture, sizes: tuple[int, ...], conditioning_size: int) -> None:
        super().__init__()
        self.settings, self.sizes, self.conditioning_size = settings, sizes, conditioning_size
        self.columns = sum(sizes)
        self.register_buffer("first_columns", torch.tensor([0, *accumulate(sizes)][:-1]), persistent=False)

    def add_inputs(self, tables: int, columns: int, tokens_read: int) -> int:
        """Tables with a first row for no token, learnt or one-hot. Returns their width."""
        width = self.settings.embedding or tables * columns
        if self.settings.embedding:
            self.table = nn.Parameter(torch.randn(tables * (1 + columns), width) * 0.5 / tokens_read**0.5)
        else:
            self.register_buffer("table", torch.block_diag(*[torch.eye(1 + columns)[:, 1:]] * tables), persistent=False)
        self.conditioning = nn.Linear(self.conditioning_size, width) if self.conditioning_size else None
        return width

    def add_readout(self, input_width: int) -> None:
        settings = self.settings
        self.readout = nn.Linear(input_width + settings.units, settings.readout) if settings.readout else None

    def add_outputs(self, logits: int, gates: int) -> None:
        """The logits, the gates, and the way into the layer that hears the chord."""
        heard = self.settings.melody_given_chord
        self.output_sizes = [logits, gates, heard]
        self.output = nn.Linear(self.settings.readout or self.settings.units, sum(self.output_sizes))
        if heard:
            self.chord_table = nn.Parameter(torch.randn(self.columns, heard) * 0.1)
            self.melody_output = nn.Linear(heard, self.sizes[0], bias=False)

    def inputs(self, tokens: Ints, conditioning: Floats, plan: Floats, grid: Grid) -> Floats:
        """What it reads beside a piece's tokens. Any plan is in the conditioning."""
        return conditioning

    def embedded(self, rows: Tensor) -> Tensor:
        return functional.embedding_bag(rows.flatten(0, 1), self.table, mode="sum").view(*rows.shape[:2], -1)

    def told(self, signal: Tensor, conditioning: Tensor) -> Tensor:
        if not self.conditioning:
            return signal
        return torch.add(signal, self.conditioning(conditioning[..., : self.conditioning_size]))

    def input_dropout(self, signal: Tensor) -> Tensor:
        return dropout(signal, self.settings.input_dropout * self.training)

    def recur(self, lstms: nn.ModuleList, signal: Tensor, state: State, first: int = 0) -> tuple[Tensor, Hidden]:
        """Through LSTMs whose state lies from index `first` on."""
        share = self.settings.hidden_dropout * self.training
        return recur(lstms, signal, state.hidden[:, first:], state.cell[:, first:], share)

    def outputs(self, given: Tensor, signal: Tensor) -> list[Tensor]:
        """From the LSTMs' input and their output, as `output_sizes` lists them."""
        if self.readout:
            signal = self.readout(torch.cat([given, signal], 2)).relu()
        return list(self.output(signal).float().split(self.output_sizes, 2))

    def given_chord(self, logits: Tensor, heard: Tensor, columns: Tensor) -> Tensor:
        """The logits once the melody has heard the other parts' `columns` on its own step, if it does."""
        if not self.settings.melody_given_chord:
            return logits
        others = functional.embedding(columns[..., 1 : len(self.sizes)], self.chord_table).sum(2)
        return logits + functional.pad(self.melody_output((heard + others).relu()), (0, self.columns - self.sizes[0]))
