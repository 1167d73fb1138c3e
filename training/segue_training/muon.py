"""Muon (Jordan et al. 2024). PyTorch's own always works in bfloat16, which crawls on a CPU that lacks it."""

import torch
from torch import Tensor

MOMENTUM = 0.9
QUINTIC, ITERATIONS = (3.4445, -4.775, 2.0315), 5  # of Newton-Schulz
ADAMW_RMS = 0.2  # steps are scaled to this, so that one learning rate suits both


def orthogonalized(matrix: Tensor) -> Tensor:
    """With its singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    linear, cubic, quintic = QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[torch.nn.Parameter], weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 1e-3, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            rate = group["lr"] * (ADAMW_RMS * max(matrix.shape) ** 0.5)
            matrix.add_(orthogonalized(ahead.to(self.precision)), alpha=-rate)
