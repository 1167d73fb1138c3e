"""Recall: what followed the last time the tune sounded like this. It has no weights to learn."""

import torch
from torch import Tensor, nn

from segue_training.recipe import Recall as Settings

NOTHING = -1  # the token before a tune starts
LONGEST_BAR_STEPS = 24  # that recall reaches its full distance in
TIE_BREAK = 2**-12  # between equal matches the nearer wins


class Recall(nn.Module):
    """Each head keeps a decaying score of how well each earlier place matches the present."""

    decay: Tensor  # [heads, 1, 1]
    weights: Tensor  # [heads, parts]
    prior: Tensor  # [heads, 1, reach]
    scale: Tensor  # [heads, 1, 1]; brings a perfect score to 1

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.reach, self.by_bar, self.heads = settings.reach, settings.by_bar, len(settings.heads)
        self.memory_steps = self.reach * (LONGEST_BAR_STEPS if self.by_bar else 1) + 1
        decay = torch.tensor([head.decay for head in settings.heads])[:, None, None]
        weights = torch.tensor([head.weights for head in settings.heads])
        distances = range(1, self.reach + 1)
        prior = torch.tensor([[[h.prefers.get(d, 0) - d * TIE_BREAK for d in distances]] for h in settings.heads])
        scale = (1 - decay) / weights.sum(1)[:, None, None]
        for name, value in {"decay": decay, "weights": weights, "prior": prior, "scale": scale}.items():
            self.register_buffer(name, value, persistent=False)

    def forward(
        self, previous: Tensor, conditioning: Tensor, history: Tensor, scores: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From each step's `previous` tokens [steps, batch, parts], the tokens that each head recalls
        [steps, batch, heads, parts] and its strength [steps, batch, heads]; then the new history and scores.

        `history` is [batch, memory_steps, parts], newest first, and `scores` is [heads, batch, reach].
        """
        steps, batch, parts = previous.shape
        history = torch.cat([previous.flip(0).transpose(0, 1), history], 1)
        stride = (16 * conditioning[..., :1]).long() if self.by_bar else previous.new_ones(steps, 1, 1)
        distances = torch.arange(1, self.reach + 1, device=previous.device)
        lags = (stride * distances).clamp(1, self.memory_steps - 1).expand(steps, batch, -1)
        recalled, strengths = [], []
        for step in range(steps):
            past = history[:, steps - 1 - step :]
            lag = lags[step, :, :, None].expand(-1, -1, parts)
            earlier = past.gather(1, lag) if self.by_bar else past[:, 1 : self.reach + 1]
            matches = (earlier == past[:, :1]).float().view(-1, parts)
            scores = scores * self.decay + (self.weights @ matches.T).view_as(scores)
            best = (scores + self.prior).argmax(2, keepdim=True)
            recalled.append(past.gather(1, lag.gather(1, best.transpose(0, 1).expand(-1, -1, parts)) - 1))
            strengths.append((scores.gather(2, best) * self.scale)[..., 0].T)
        newest = history[:, : self.memory_steps]
        return torch.stack(recalled), torch.stack(strengths), newest, scores
