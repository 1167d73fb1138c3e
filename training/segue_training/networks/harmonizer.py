"""The harmonizer: each beat's chord straight from the melody around it, the same in every key."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.encoding.surroundings import FACTS, PITCH_CHANNELS
from segue_training.recipe import HarmonizerSettings


def fast_convolution() -> tuple[Tensor, Tensor]:
    """Matrices with which a circular convolution over 12 pitch classes takes 17 products, not 144:

    convolve(x, w) = synthesis @ ((analysis @ x) * (analysis @ w))
    """
    pitch = np.arange(12)
    waves = [(k, phase) for k in range(7) for phase in range(3 if k % 6 else 1)]
    analysis = np.array([np.cos(np.pi * (k * pitch / 6 + phase / 3)) for k, phase in waves])
    products = (analysis[:, :, None] * analysis[:, None]).reshape(len(waves), -1)
    sums = (pitch[:, None] + pitch).ravel() % 12 == pitch[:, None]
    return torch.tensor(analysis).float(), torch.tensor(sums @ np.linalg.pinv(products)).float()


class PitchConvolution(nn.Module):
    """A layer over [12 roots, rows, channels] that treats every root alike."""

    analysis: Tensor
    synthesis: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(12, inputs, outputs) / (12 * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        for name, matrix in zip(("analysis", "synthesis"), fast_convolution(), strict=True):
            self.register_buffer(name, matrix, persistent=False)

    def forward(self, signal: Tensor) -> Tensor:
        def through(matrix: Tensor, values: Tensor) -> Tensor:
            return (matrix @ values.flatten(1)).view(-1, *values.shape[1:])

        return through(self.synthesis, through(self.analysis, signal) @ through(self.analysis, self.weight)) + self.bias


class Member(nn.Module):
    """One network, for a vocabulary of no chord, then every quality on each root in turn."""

    def __init__(self, settings: HarmonizerSettings, chords: int) -> None:
        super().__init__()
        self.settings, widths = settings, (PITCH_CHANNELS, *settings.units)
        self.layers = nn.ModuleList(map(PitchConvolution, widths, settings.units))
        self.facts = nn.ModuleList(nn.Linear(FACTS, units, bias=False) for units in settings.units)
        self.qualities = nn.Linear(widths[-1], chords // 12)
        self.whole = nn.Linear(widths[-1], 2)

    def forward(self, surroundings: Tensor) -> Tensor:
        """A logit for each harmony token, then one for the chord being new on this beat."""
        facts = surroundings[:, :FACTS]
        signal = surroundings[:, FACTS:].unflatten(1, (PITCH_CHANNELS, 12)).permute(2, 0, 1).contiguous()
        signal = self.dropout(signal, self.settings.input_dropout)
        for index, (layer, fact_layer) in enumerate(zip(self.layers, self.facts, strict=True)):
            change = self.dropout((layer(signal) + fact_layer(facts)).relu(), self.settings.dropout)
            signal = signal + change if index and signal.shape == change.shape else change
        no_chord, new = self.whole(signal.mean(0)).split(1, 1)
        return torch.cat([no_chord, self.qualities(signal).transpose(0, 1).flatten(1), new], 1).float()

    def dropout(self, signal: Tensor, share: float) -> Tensor:
        """Of whole channels, on every root at once."""
        return signal * functional.dropout(torch.ones_like(signal[0]), share, self.training)


class Harmonizer(nn.Module):
    """Networks that learn apart and answer together, which beats one large network on so few songs."""

    def __init__(self, settings: HarmonizerSettings, chords: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(settings, chords) for _ in range(settings.members))

    def forward(self, surroundings: Tensor) -> Tensor:
        """In training, each member's logits, [members, rows, logits]; otherwise their mean."""
        logits = torch.stack([member(surroundings) for member in self.members])
        return logits if self.training else logits.mean(0)
