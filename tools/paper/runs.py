"""Every model that the page reports, as a change to the `paper` or the `recall` recipe."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from segue.errors import SegueError
from segue_training.checkpoint import load_checkpoint
from segue_training.corpora.corpus import Corpus, public_corpus
from segue_training.machine import Machine
from segue_training.recipe import Recipe, load_recipe
from segue_training.train import train

Report = dict[str, Any]  # the .json beside a checkpoint

SIZES = [(layers, units) for layers in (1, 2) for units in (50, 100, 200)]
ALPHAS = (0, 0.25, 0.5, 0.75, 1)
SEEDS = (0, 1, 2)
ABLATIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "second-layer": ("A second shared layer, for comparison", {"network": {"layers": 2}}),
    "concatenated": ("A layer for each part first, concatenated", {"network": {"separate_layers": "concatenated"}}),
    "multiplied": ("A layer for each part first, multiplied", {"network": {"separate_layers": "multiplied"}}),
    "synthetic": ("330 synthetic tunes added", {"data": {"synthetic_tunes": 330}}),
    "three-parts": ("A third softmax, for the bass", {"data": {"parts": ["melody", "harmony", "bass"]}}),
    "given-chord": ("The melody drawn given the chord", {"network": {"melody_given_chord": 64}}),
}


@dataclass(frozen=True, slots=True)
class Runs:
    """A model is trained when it is first asked for, and kept in `folder`."""

    folder: Path
    machine: Machine
    epochs: int | None = None  # in place of each recipe's
    corpora: dict[int, Corpus] = field(default_factory=dict)  # by their number of synthetic tunes

    def corpus(self, recipe: Recipe) -> Corpus:
        if recipe.data.synthetic_tunes not in self.corpora:
            self.corpora[recipe.data.synthetic_tunes] = public_corpus(recipe.data)
        return self.corpora[recipe.data.synthetic_tunes]

    def recipe(self, name: str) -> Recipe:
        recipe = load_recipe(name)
        return recipe.changed(training={"epochs": self.epochs}) if self.epochs else recipe

    def report(self, name: str, recipe: Recipe) -> Report:
        path = self.folder / f"{name}.pt"
        if not path.exists():
            print(f"\n{path}")
            train(recipe, self.corpus(recipe), path, self.machine)
        elif load_checkpoint(path).recipe != recipe:
            raise SegueError(f"{path} was trained with other settings. Delete it, or name another folder.")
        return dict(json.loads(path.with_suffix(".json").read_text()))

    def size(self, layers: int, units: int) -> Report:
        recipe = self.recipe("paper").changed(network={"layers": layers, "units": units})
        return self.report(f"{layers}x{units}", recipe)

    def small_recipe(self) -> Recipe:
        """The paper's sweep is on 1 x 100, and so is whatever else we vary."""
        return self.recipe("paper").changed(network={"layers": 1, "units": 100})

    def small(self, name: str, **changes: Any) -> Report:
        """One of Table 1's models serves if the changes lead to it."""
        recipe = self.small_recipe().changed(**changes)
        size = {"layers": recipe.network.layers, "units": recipe.network.units}
        return self.size(**size) if recipe == self.recipe("paper").changed(network=size) else self.report(name, recipe)

    def alpha(self, alpha: float) -> Report:
        return self.small(f"alpha-{round(100 * alpha)}", training={"melody_coefficient": alpha})

    def alone(self, part: str) -> Report:
        return self.small(f"{part}-alone", data={"parts": [part]})

    def recall(self, seed: int) -> Report:
        return self.report(f"recall-{seed}", self.recipe("recall").changed(seed=seed))
