"""The paper's dual-softmax LSTM, for any number of parts, with the variants that it proposes."""

import torch
from torch import Tensor, nn

from segue_training.networks.format1 import Format1Network, State
from segue_training.networks.layers import Hidden, lstm_stack
from segue_training.recipe import Architecture


class PaperNetwork(Format1Network):
    def __init__(self, settings: Architecture, sizes: tuple[int, ...], conditioning_size: int) -> None:
        super().__init__(settings, sizes, conditioning_size)
        width, units = self.add_inputs(1, self.columns, len(sizes)), settings.units
        self.separate = nn.ModuleList(nn.LSTM(size, units) for size in sizes if settings.separate_layers != "none")
        self.add_readout(width)
        widths = {"none": width, "concatenated": units * len(sizes), "multiplied": units}
        self.shared = lstm_stack(widths[settings.separate_layers], units, settings.layers)
        self.add_outputs(self.columns, 0)

    def initial_state(self, batch: int) -> State:
        hidden, cell = self.table.new_zeros(2, batch, len(self.separate) + len(self.shared), self.settings.units)
        return State(hidden, cell, self.first_columns.new_zeros(batch, 1, len(self.sizes)), hidden[:, :0, :0])

    def forward(self, tokens: Tensor, conditioning: Tensor, state: State) -> tuple[Tensor, State]:
        """The logits for each of `tokens` [steps, batch, parts], given those before it, and the state after them."""
        columns = tokens + self.first_columns
        rows = torch.cat([state.tokens[None, :, 0], columns[:-1] + 1])
        given = self.input_dropout(self.told(self.embedded(rows), conditioning))
        signal, after = self.through_lstms(given, state)
        logits, _, heard = self.outputs(given, signal)
        return self.given_chord(logits, heard, columns), State(*after, columns[-1, :, None] + 1, state.scores)

    def through_lstms(self, signal: Tensor, state: State) -> tuple[Tensor, Hidden]:
        if not self.separate:
            return self.recur(self.shared, signal, state)
        inputs = enumerate(signal.split(list(self.sizes), 2))
        parts, states = zip(*(self.recur(self.separate[n : n + 1], part, state, n) for n, part in inputs), strict=True)
        joined = torch.stack(parts).prod(0) if self.settings.separate_layers == "multiplied" else torch.cat(parts, 2)
        signal, after = self.recur(self.shared, joined, state, len(self.separate))
        return signal, Hidden(*(torch.cat(layers, 1) for layers in zip(*states, after, strict=True)))
