"""A trained model with all that describes it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from torch import Tensor, nn

from segue.encoding.conditioning import conditioning_size
from segue.encoding.vocabulary import Vocabulary
from segue.errors import SegueError
from segue_training.examples import part_sizes
from segue_training.networks.harmonizer import Harmonizer
from segue_training.networks.network import Network
from segue_training.recipe import Recipe, checked
from segue_training.storage import load_tensors, save_tensors


@dataclass
class Checkpoint:
    """Made with untrained weights."""

    recipe: Recipe
    vocabulary: Vocabulary
    credits: tuple[str, ...]
    metrics: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        data = self.recipe.data
        width = conditioning_size(self.vocabulary, data.conditioning)
        self.network = Network(self.recipe.network, part_sizes(data, self.vocabulary), width, self.vocabulary)
        self.modules = nn.ModuleDict({"network": self.network})
        self.harmonizer = None
        if self.recipe.harmonizer:
            self.harmonizer = Harmonizer(self.recipe.harmonizer, len(self.vocabulary.harmony) - 1)
            self.modules["harmonizer"] = self.harmonizer
        self.modules.eval()

    def description(self) -> dict[str, Any]:
        """Everything but the weights, as plain data."""
        return {
            "recipe": self.recipe.model_dump(mode="json"),
            "vocabulary": msgspec.json.decode(msgspec.json.encode(self.vocabulary)),
            "credits": list(self.credits),
            "metrics": self.metrics,
        }

    def save(self, path: Path) -> None:
        save_tensors(path, "checkpoint", {**self.description(), "weights": self.modules.state_dict()})


def rebuild(description: dict[str, Any], weights: dict[str, Tensor], path: Path) -> Checkpoint:
    try:
        recipe, vocabulary = checked(description["recipe"], str(path)), description["vocabulary"]
        checkpoint = Checkpoint(
            recipe, msgspec.convert(vocabulary, Vocabulary), tuple(description["credits"]), description["metrics"]
        )
        checkpoint.modules.load_state_dict({name: weights[name] for name in checkpoint.modules.state_dict()})
    except (KeyError, TypeError, RuntimeError, msgspec.ValidationError) as error:
        raise SegueError(f"{path} is damaged: its weights do not fit its description.") from error
    return checkpoint


def load_checkpoint(path: Path) -> Checkpoint:
    """From `train-mlm`'s .pt, or from an exported .onnx, which holds the same weights under the same names."""
    if path.suffix.lower() != ".onnx":
        contents = load_tensors(path, "checkpoint")
        return rebuild(contents, contents.get("weights", {}), path)
    import onnx
    import torch

    from segue.model import Model

    description = msgspec.to_builtins(Model(path, "cpu").info)
    tensors = onnx.load(path, load_external_data=False).graph.initializer
    return rebuild(description, {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in tensors}, path)
