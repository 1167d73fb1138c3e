"""Checking an exported file against the network that it came from."""

from itertools import pairwise

import numpy as np
import torch

from segue.encoding.conditioning import Scene, conditioning, empty_scene
from segue.encoding.grid import Floats
from segue.encoding.surroundings import surroundings
from segue.encoding.vocabulary import FREE
from segue.errors import SegueError
from segue.model import Model
from segue_training.checkpoint import Checkpoint

BARS, BATCH, SINGLE_STEPS = 12, 4, 40
FLOAT_TOLERANCE = 2e-3
INT8_TOLERANCE_NATS = 0.005  # the mean divergence from the float model's predictions, for each token


def agree(what: str, ours: Floats, theirs: torch.Tensor) -> None:
    reference = theirs.numpy(force=True)
    if not np.allclose(ours, reference, rtol=FLOAT_TOLERANCE, atol=FLOAT_TOLERANCE):
        raise SegueError(f"The export and PyTorch disagree on {what}, by {abs(ours - reference).max():.3g}.")


def verify(model: Model, checkpoint: Checkpoint) -> float:
    """Let the file draw music, then have PyTorch score it. Returns what int8 costs, in nats a token."""
    network, empty = checkpoint.network, empty_scene(model.vocabulary, BARS)
    grid, free, told = empty.grid, empty.tokens, conditioning(empty, model.info.conditioning)
    start = model.initial_state(BATCH)
    whole = model.run(start, free, told, rng=np.random.default_rng(0), int8=False)

    tokens = torch.from_numpy(whole.tokens)
    with torch.no_grad():
        logits, state = network(tokens, torch.from_numpy(told)[:, None], network.initial_state(BATCH))

    def log_probs(logits: torch.Tensor) -> torch.Tensor:
        return torch.cat([part.log_softmax(2) for part in logits.split(list(network.sizes), 2)], 2)

    flat_state = torch.cat([part.flatten(1).float() for part in state], 1)
    agree("the logits", whole.logits, logits)
    agree("the state", whole.state, flat_state)
    agree("the log-probabilities", whole.log_probs, log_probs(logits).gather(2, tokens + network.first_columns))

    stepped = start
    for first, stop in pairwise([*range(SINGLE_STEPS), len(grid)]):
        played = model.run(stepped, whole.tokens[first:stop], told[first:stop], int8=False)
        agree("the logits, step by step", played.logits, logits[first:stop])
        stepped = played.state
    agree("the state, step by step", stepped, flat_state)

    if checkpoint.harmonizer:
        scene = Scene(model.vocabulary, grid, whole.tokens[:, 0], free == FREE)
        rows = surroundings(scene, np.flatnonzero(grid.on_beat))
        agree("the chord hints", model.chord_hints(rows), checkpoint.harmonizer(torch.from_numpy(rows)))

    exact, rounded = log_probs(logits), log_probs(torch.from_numpy(model.run(start, whole.tokens, told).logits))
    cost = float((exact.exp() * (exact - rounded)).sum() / tokens.numel())
    if not cost <= INT8_TOLERANCE_NATS:
        raise SegueError(f"In int8 the export strays from PyTorch by {cost:.3g} nats a token.")
    return cost
