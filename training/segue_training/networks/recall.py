"""Recall: what followed the last time the tune sounded like this. It has no weights to learn."""

import torch
from torch import Tensor, nn

from segue_training.recipe import RecallHead, RecallSettings

NOTHING = -1  # the token before a tune starts
LONGEST_BAR_STEPS = 24  # that recall reaches its full distance in
TIE_BREAK = 2**-12  # between equal matches the nearer wins


def head_start(head: RecallHead, place: int) -> float:
    multiples = sum(worth for factor, worth in head.prefers_multiples.items() if place % factor == 0)
    return head.prefers.get(place, 0) + multiples - place * TIE_BREAK


def best_places(scores: Tensor) -> Tensor:
    """On a CPU, NumPy's argmax is ten times as fast."""
    return torch.from_numpy(scores.numpy().argmax(2)) if scores.is_cpu else scores.argmax(2)


class Recall(nn.Module):
    """Each head keeps a decaying score of how well each earlier place matches the present."""

    decay: Tensor  # [heads, 1, 1]
    weights: Tensor  # [heads, parts]
    prior: Tensor  # [heads, 1, reach]
    scale: Tensor  # [heads, 1, 1]; brings a perfect score to 1

    def __init__(self, settings: RecallSettings) -> None:
        super().__init__()
        self.reach, self.by_bar, self.heads = settings.reach, settings.by_bar, len(settings.heads)
        self.stride_steps, self.compared = settings.stride_steps, settings.compared
        self.memory_steps = self.reach * (LONGEST_BAR_STEPS if self.by_bar else self.stride_steps) + 1
        decay = torch.tensor([head.decay for head in settings.heads])[:, None, None]
        weights = torch.tensor([head.weights for head in settings.heads])
        prior = torch.tensor([[[head_start(h, place + 1) for place in range(self.reach)]] for h in settings.heads])
        scale = (1 - decay) / weights.sum(1)[:, None, None]
        for name, value in {"decay": decay, "weights": weights, "prior": prior, "scale": scale}.items():
            self.register_buffer(name, value, persistent=False)

    def forward(
        self, previous: Tensor, conditioning: Tensor, history: Tensor, scores: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From each step's `previous` tokens [steps, batch, parts], the tokens that each head recalls
        [steps, batch, heads, parts] and its strength [steps, batch, heads]; then the new history and scores.
        When heads are compared, the strengths are each head's for every head's place, [steps, batch, heads²].

        `history` is [batch, memory_steps, parts], newest first, and `scores` is [heads, batch, reach].
        """
        steps, batch, parts = previous.shape
        history = torch.cat([previous.flip(0).transpose(0, 1), history], 1)
        stride = (16 * conditioning[..., :1]).long() if self.by_bar else previous.new_tensor(self.stride_steps)
        distances = torch.arange(1, self.reach + 1, device=previous.device)
        lags = (stride * distances).clamp(1, self.memory_steps - 1).expand(steps, batch, -1)
        places, strengths = [], []
        for step in range(steps):
            past = history[:, steps - 1 - step :][:, : self.memory_steps]
            if self.by_bar:
                earlier = past.gather(1, lags[step, :, :, None].expand(-1, -1, parts))
            else:
                earlier = past[:, self.stride_steps :: self.stride_steps]
            matches = (earlier == past[:, :1]).float().view(-1, parts)
            scores = scores * self.decay + (self.weights @ matches.T).view_as(scores)
            places.append(best := best_places(scores + self.prior))
            strengths.append(scores.gather(2, best.T.expand(self.heads, -1, -1) if self.compared else best[..., None]))
        newest_first = torch.arange(steps - 1, -1, -1, device=previous.device)[:, None, None]
        followers = newest_first + lags.gather(2, torch.stack(places).mT) - 1
        recalled = history[torch.arange(batch, device=previous.device)[:, None], followers]
        scaled = (torch.stack(strengths) * self.scale).permute(0, 2, 3, 1).flatten(2)
        return recalled, scaled, history[:, : self.memory_steps], scores
