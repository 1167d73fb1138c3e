"""Section 3a's formulation: a sigmoid for each of the piano's 88 keys, in the same LSTM and the same loop."""

import json
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from segue.encoding.grid import pulse_to_step
from segue_training.batches import Batch
from segue_training.corpora import nottingham
from segue_training.corpora.piece import Piece, Split
from segue_training.examples import Example
from segue_training.fitting import fit, marks
from segue_training.networks.format1 import State
from segue_training.networks.paper import PaperNetwork
from segue_training.report import write_report
from segue_training.sequence import SequenceCourse
from tools.paper.runs import Report, Runs

KEYS, LOWEST_KEY = 88, 21


class KeyNetwork(PaperNetwork):
    """Each key is a part with one logit, and its token is 1 while it is down."""

    def forward(self, tokens: Tensor, conditioning: Tensor, state: State) -> tuple[Tensor, State]:
        previous = torch.cat([state.tokens[None, :, 0], tokens[:-1]]).float()
        signal, after = self.through_lstms(self.input_dropout(previous), state)
        return self.output(signal).float(), State(*after, tokens[-1, :, None], state.scores)


class KeyCourse(SequenceCourse):
    """The paper's tunes with every note of both tracks, as the files have them."""

    def __init__(self, runs: Runs) -> None:
        recipe = runs.small_recipe()
        torch.manual_seed(recipe.seed)
        network = KeyNetwork(recipe.network, (1,) * KEYS, 0).to(runs.machine.device)
        super().__init__(network, recipe, runs.corpus(recipe), runs.machine)
        self.weights = self.weights.new_full([KEYS], 1 / KEYS)
        self.rolls = {}
        steps = {piece.name: pulse_to_step(piece.sheet.end_pulse) for piece in self.corpus.pieces}
        for _, clip in nottingham.clips():
            if clip.name in steps:
                roll = self.rolls[clip.name] = np.zeros((steps[clip.name], KEYS), np.int8)
                for track in (1, 2):
                    for step, pitches in nottingham.pitches_by_step(clip, track).items():
                        roll[step : step + 1, [pitch - LOWEST_KEY for pitch in pitches]] = 1

    def example(self, piece: Piece, rng: np.random.Generator | None) -> Example:
        roll = self.rolls[piece.name].astype(np.int64)
        scored = np.broadcast_to(np.arange(len(roll))[:, None] > 0, roll.shape)
        return Example(roll, np.zeros((len(roll), 0), np.float32), scored)

    def surprise(self, batch: Batch, logits: Tensor) -> Tensor:
        """Times the number of keys, so that their weighted mean is equation 1's sum."""
        return KEYS * functional.binary_cross_entropy_with_logits(logits, batch.tokens.float(), reduction="none")

    def marks(self, split: Split) -> dict[str, Any]:
        predictions = self.predictions(self.module, self.batches(split)[1])
        nats = torch.cat([self.surprise(batch, logits).mean(2)[batch.scored[..., 0]] for batch, logits in predictions])
        return {"loss": float(nats.mean()), "whole_step_accuracy": float((-nats).exp().mean())}


def piano_keys(runs: Runs) -> Report:
    path, progress = runs.folder / "piano-keys.json", runs.folder / "piano-keys.resume"
    if not path.exists():
        print(f"\n{path}")
        course = KeyCourse(runs)
        history = fit(course, runs.machine, progress, repr(course.recipe), course.recipe.seed)
        write_report(path, {"test": marks(course, "test"), "history": history})
        progress.unlink()
    return dict(json.loads(path.read_text()))
