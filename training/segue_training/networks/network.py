"""The dual-softmax LSTM, for any number of parts."""

from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.encoding.vocabulary import Vocabulary
from segue_training.networks.degrees import Degrees
from segue_training.networks.moves import MOVES, move_table
from segue_training.networks.recall import NOTHING, Recall
from segue_training.recipe import Architecture


class State(NamedTuple):
    """The batch is the first axis of each, and all zeros is the state before a tune."""

    hidden: Tensor  # [batch, LSTMs, units]
    cell: Tensor
    tokens: Tensor  # [batch, 1 + recall's memory, streams]: the latest tokens, newest first, each plus 1
    scores: Tensor  # [batch, recall's heads, recall's reach]

    def carried(self, keep: Tensor) -> "State":
        """Cut off from its gradients, and cleared in the rows where `keep` is false."""
        return State(*(part.detach() * keep[:, None, None] for part in self))


class Network(nn.Module):
    """Logits for all parts lie side by side, the melody's first. Inside, a token is its column there.

    Recall's `moves` and `key_steps` need the `vocabulary`. Each part's moves are a further stream of tokens, with
    columns after the parts' own.
    """

    first_columns: Tensor
    moves: Tensor | None

    def __init__(
        self,
        settings: Architecture,
        sizes: tuple[int, ...],
        conditioning_size: int,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        super().__init__()
        self.settings, self.sizes, self.conditioning_size = settings, sizes, conditioning_size
        self.columns, units = sum(sizes), settings.units
        self.register_buffer("first_columns", torch.tensor([0, *accumulate(sizes)][:-1]), persistent=False)
        self.recall = Recall(settings.recall) if settings.recall else None
        self.heads = self.recall.heads if self.recall else 0
        moves, self.degrees, self.streams, self.all_columns = None, None, len(sizes), self.columns
        if settings.recall and settings.recall.moves and vocabulary:
            moves = self.columns + move_table(vocabulary)
            self.degrees = Degrees(vocabulary, settings.recall.key_steps) if settings.recall.key_steps else None
            self.streams *= 2
            self.all_columns = self.degrees.columns if self.degrees else self.columns + MOVES
        self.register_buffer("moves", moves, persistent=False)
        self.slots = (1 + self.heads) * self.streams  # the previous step's tokens, then each head's

        # A table for the previous tokens and one for each head, with a first row for NOTHING.
        rows, width = (1 + self.heads) * (1 + self.all_columns), settings.embedding
        if width:
            self.table = nn.Parameter(torch.randn(rows, width) * 0.5 / self.slots**0.5)
        else:
            width = (1 + self.heads) * self.all_columns
            one_hot = torch.block_diag(*[torch.eye(1 + self.all_columns)[:, 1:]] * (1 + self.heads))
            self.register_buffer("table", one_hot, persistent=False)
        self.conditioning = nn.Linear(conditioning_size, width) if conditioning_size else None
        self.key_table = nn.Parameter(torch.randn(12, width) * 0.05) if self.degrees else None
        compared = self.recall and self.recall.compared
        self.comparison = nn.Linear(self.heads**2 + self.slots * (1 + self.heads), width) if compared else None

        separate = sizes if settings.separate_layers != "none" else ()
        self.separate = nn.ModuleList(nn.LSTM(size, units) for size in separate)
        width = width + (0 if compared else self.heads)
        self.readout = nn.Linear(width + units, settings.readout) if settings.readout else None
        if separate:
            width = units * (len(sizes) if settings.separate_layers == "concatenated" else 1)
        self.shared = nn.ModuleList(nn.LSTM(units if layer else width, units) for layer in range(settings.layers))

        # The logits, a gate for each slot, and the way into the layer that hears the chord.
        self.output_sizes = [self.all_columns, self.slots if self.recall else 0, settings.melody_given_chord]
        self.output = nn.Linear(settings.readout or units, sum(self.output_sizes))
        if settings.melody_given_chord:
            self.chord_table = nn.Parameter(torch.randn(self.columns, settings.melody_given_chord) * 0.1)
            self.melody_output = nn.Linear(settings.melody_given_chord, sizes[0], bias=False)

    def initial_state(self, batch: int) -> State:
        lstms = (batch, len(self.separate) + len(self.shared), self.settings.units)
        memory, reach = (self.recall.memory_steps, self.recall.reach) if self.recall else (0, 0)
        tokens = self.first_columns.new_zeros(batch, 1 + memory, self.streams)
        return State(
            self.table.new_zeros(lstms),
            self.table.new_zeros(lstms),
            tokens,
            self.table.new_zeros(batch, self.heads, reach),
        )

    def forward(self, tokens: Tensor, conditioning: Tensor, state: State) -> tuple[Tensor, State]:
        """The logits for each of `tokens` [steps, batch, parts], given those before it, and the state after them."""
        columns = tokens + self.first_columns
        if self.moves is not None:
            before = torch.cat([state.tokens[None, :, 0, : len(self.sizes)] - 1, columns[:-1]])
            columns = torch.cat([columns, self.moves[before, columns]], 2)
        previous = torch.cat([state.tokens[None, :, 0] - 1, columns[:-1]])
        logits, heard, state = self.predict(previous, conditioning, state)
        if self.settings.melody_given_chord:
            logits = self.given_chord(logits, heard, columns[..., 1 : len(self.sizes)])
        return logits, self.after(state, columns[-1])

    def predict(self, previous: Tensor, conditioning: Tensor, state: State) -> tuple[Tensor, Tensor, State]:
        """The logits before the melody hears this step's chord, what `given_chord` needs, and most of the state."""
        slots, strengths, (_, _, tokens, scores) = previous[:, :, None], torch.empty(0), state
        keys = self.degrees.keys(previous, tokens[:, 1:] - 1) if self.degrees else torch.empty(0)
        if self.recall:
            with torch.autocast(previous.device.type, enabled=False):
                recalled, strengths, history, scores = self.recall(
                    previous, conditioning, tokens[:, 1:] - 1, scores.transpose(0, 1)
                )
            slots, scores = torch.cat([slots, recalled], 2), scores.transpose(0, 1)
            tokens = torch.cat([tokens[:, :1], history + 1], 1)
        first_rows = 1 + (1 + self.all_columns) * torch.arange(1 + self.heads, device=slots.device)
        read = self.degrees.table[keys[..., None, None], slots] if self.degrees else slots
        rows = (read + first_rows[:, None]).flatten(2)
        signal = functional.embedding_bag(rows.flatten(0, 1), self.table, mode="sum").unflatten(0, rows.shape[:2])
        if self.key_table is not None:
            signal = signal + functional.embedding(keys, self.key_table)
        if self.conditioning:
            signal = signal + self.conditioning(conditioning[..., : self.conditioning_size])
        if self.comparison:
            agreements = (slots[:, :, None] == slots[:, :, :, None]).flatten(2)
            signal = signal + self.comparison(torch.cat([strengths, agreements], 2))
        given = self.dropout(signal, self.settings.input_dropout)
        if self.recall and not self.comparison:
            given = torch.cat([given, strengths], 2)
        signal, hidden, cell = self.recur(given, state)
        if self.readout:
            signal = self.readout(torch.cat([given, signal], 2)).relu()
        logits, gates, heard = self.output(signal).float().split(self.output_sizes, 2)
        if self.degrees:
            logits = logits.gather(2, self.degrees.table[keys, :-1])
        if self.recall:
            slots = slots.flatten(2)
            logits = logits.scatter_add(2, slots.clamp(min=0), gates * (slots != NOTHING))
        if self.moves is not None:  # a token gains the logit of the move that leads to it
            ways = [moves[previous[..., part]] for part, moves in enumerate(self.moves.split(list(self.sizes), 1))]
            logits = logits[..., : self.columns] + logits.gather(2, torch.cat(ways, 2))
        return logits, heard, State(hidden, cell, tokens, scores)

    def recur(self, signal: Tensor, state: State) -> tuple[Tensor, Tensor, Tensor]:
        """Through the LSTMs. Dropout falls only between them, never on a recurrent connection."""
        states: list[tuple[Tensor, Tensor]] = []

        def through(lstm: nn.Module, signal: Tensor) -> Tensor:
            signal, after = lstm(signal, tuple(part[None, :, len(states)].contiguous() for part in state[:2]))
            states.append(after)
            return self.dropout(signal, self.settings.hidden_dropout)

        if self.separate:
            parts = list(map(through, self.separate, signal.split(list(self.sizes), 2)))
            multiplied = self.settings.separate_layers == "multiplied"
            signal = torch.stack(parts).prod(0) if multiplied else torch.cat(parts, 2)
        for lstm in self.shared:
            signal = through(lstm, signal)
        hidden, cell = (torch.cat(layers).transpose(0, 1).float() for layers in zip(*states, strict=True))
        return signal, hidden, cell

    def dropout(self, signal: Tensor, share: float) -> Tensor:
        """With 16 random bits a unit. PyTorch's own spends up to a third of a CPU's epoch on drawing its masks."""
        if not self.training or not share:
            return signal
        bits = signal.new_empty(signal.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = bits[: signal.numel()].view_as(signal) >= int(share * 2**16) - 2**15
        return signal * kept / (1 - share)

    def given_chord(self, logits: Tensor, heard: Tensor, columns: Tensor) -> Tensor:
        """The logits once the melody has heard the other parts' `columns` on its own step."""
        change = self.melody_output((heard + functional.embedding(columns, self.chord_table).sum(2)).relu())
        return logits + functional.pad(change, (0, self.columns - self.sizes[0]))

    def after(self, state: State, columns: Tensor) -> State:
        """`predict`'s state, completed by the tokens that were played on its last step."""
        return state._replace(tokens=torch.cat([columns[:, None] + 1, state.tokens[:, 1:]], 1))
