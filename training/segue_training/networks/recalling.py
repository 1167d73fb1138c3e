"""The paper's network with recall, as in the `recall` recipe and the default model of 0.1.0."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.encoding.vocabulary import Vocabulary
from segue_training.networks.degrees import Degrees
from segue_training.networks.format1 import Format1Network, State
from segue_training.networks.layers import lstm_stack
from segue_training.networks.moves import MOVES, move_table
from segue_training.networks.recall import NOTHING, Recall
from segue_training.recipe import Architecture, RecallSettings


class RecallingNetwork(Format1Network):
    """With `moves`, each part's moves are a further stream of tokens, with columns after the parts' own."""

    moves: Tensor | None

    def __init__(
        self, settings: Architecture, recall: RecallSettings, vocabulary: Vocabulary, sizes: tuple[int, ...], told: int
    ) -> None:
        super().__init__(settings, sizes, told)
        self.recall, self.heads = Recall(recall), len(recall.heads)
        self.register_buffer("moves", self.columns + move_table(vocabulary) if recall.moves else None, persistent=False)
        self.degrees = Degrees(vocabulary, recall.key_steps) if recall.key_steps else None
        self.streams = len(sizes) * (1 + recall.moves)
        self.all_columns = self.degrees.columns if self.degrees else self.columns + MOVES * recall.moves
        self.slots = (1 + self.heads) * self.streams  # the previous step's tokens, then each head's

        width = self.add_inputs(1 + self.heads, self.all_columns, self.slots)
        self.key_table = nn.Parameter(torch.randn(12, width) * 0.05) if self.degrees else None
        comparisons = self.heads**2 + self.slots * (1 + self.heads)
        self.comparison = nn.Linear(comparisons, width) if recall.compared else None
        width += 0 if recall.compared else self.heads
        self.add_readout(width)
        self.shared = lstm_stack(width, settings.units, settings.layers)
        self.add_outputs(self.all_columns, self.slots)

    def initial_state(self, batch: int) -> State:
        hidden, cell = self.table.new_zeros(2, batch, len(self.shared), self.settings.units)
        tokens = self.first_columns.new_zeros(batch, 1 + self.recall.memory_steps, self.streams)
        return State(hidden, cell, tokens, hidden.new_zeros(batch, self.heads, self.recall.reach))

    def forward(self, tokens: Tensor, conditioning: Tensor, state: State) -> tuple[Tensor, State]:
        """The logits for each of `tokens` [steps, batch, parts], given those before it, and the state after them."""
        last, history = state.tokens[None, :, 0] - 1, state.tokens[:, 1:] - 1
        columns = self.with_moves(tokens + self.first_columns, last)
        previous = torch.cat([last, columns[:-1]])
        keys = self.degrees.keys(previous, history) if self.degrees else torch.empty(0)
        with torch.autocast(previous.device.type, enabled=False):
            recalled, strengths, history, scores = self.recall(
                previous, conditioning, history, state.scores.transpose(0, 1)
            )
        slots = torch.cat([previous[:, :, None], recalled], 2)
        given = self.with_strengths(self.told(self.read(slots, keys), conditioning), slots, strengths)
        signal, after = self.recur(self.shared, given, state)
        logits, gates, heard = self.outputs(given, signal)
        logits = self.given_chord(self.token_logits(logits, gates, slots, keys), heard, columns)
        return logits, State(*after, torch.cat([columns[-1, :, None], history], 1) + 1, scores.transpose(0, 1))

    def with_moves(self, columns: Tensor, last: Tensor) -> Tensor:
        if self.moves is None:
            return columns
        return torch.cat([columns, self.moves[torch.cat([last[..., : len(self.sizes)], columns[:-1]]), columns]], 2)

    def read(self, slots: Tensor, keys: Tensor) -> Tensor:
        first_rows = 1 + (1 + self.all_columns) * torch.arange(1 + self.heads, device=slots.device)[:, None]
        if self.degrees is None or self.key_table is None:
            return self.embedded((slots + first_rows).flatten(2))
        degrees = self.degrees.table[keys[..., None, None], slots]
        return self.embedded((degrees + first_rows).flatten(2)) + functional.embedding(keys, self.key_table)

    def with_strengths(self, signal: Tensor, slots: Tensor, strengths: Tensor) -> Tensor:
        """The LSTMs' input."""
        if self.comparison is None:
            return torch.cat([self.input_dropout(signal), strengths], 2)
        agreements = (slots[:, :, None] == slots[:, :, :, None]).flatten(2)
        return self.input_dropout(signal + self.comparison(torch.cat([strengths, agreements], 2)))

    def token_logits(self, logits: Tensor, gates: Tensor, slots: Tensor, keys: Tensor) -> Tensor:
        """A token gains the gate of each slot that holds it, and the logit of the move that leads to it."""
        if self.degrees:
            logits = logits.gather(2, self.degrees.table[keys, :-1])
        logits = logits.scatter_add(2, slots.flatten(2).clamp(min=0), gates * (slots.flatten(2) != NOTHING))
        if self.moves is None:
            return logits
        ways = [moves[slots[:, :, 0, part]] for part, moves in enumerate(self.moves.split(list(self.sizes), 1))]
        return logits[..., : self.columns] + logits.gather(2, torch.cat(ways, 2))
