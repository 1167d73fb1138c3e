"""A recipe: every setting of a training run, read from a TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from segue.errors import SegueError

RECIPES = Path(__file__).parent / "recipes"

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Data(Settings):
    encoding: Literal["paper", "studio"]
    corpora: tuple[Literal["nottingham", "pop909", "openewld"], ...] = Field(("nottingham",), min_length=1)
    conditioning: tuple[Literal["bar", "counters", "plan", "ahead"], ...] = ()
    transposed: Share = 0  # the share of tunes that each epoch moves out of their usual key
    synthetic_tunes: int = Field(0, ge=0)  # scales over permuted progressions, added to the training split
    parts: tuple[Literal["melody", "harmony", "bass"], ...] = ("melody", "harmony")


class RecallHead(Settings):
    decay: Share  # how much of the match so far outlasts a step
    weights: tuple[float, ...]  # what a match in each part is worth
    prefers: dict[int, float] = {}  # a head start for some distances back


class Recall(Settings):
    reach: PositiveInt  # how many earlier places compete
    by_bar: bool = False  # those places are whole bars back, not steps
    heads: tuple[RecallHead, ...] = Field(min_length=1)


class Architecture(Settings):
    layers: PositiveInt
    units: PositiveInt
    embedding: int = Field(0, ge=0)  # 0 feeds the tokens in one-hot
    input_dropout: Share = 0
    hidden_dropout: Share = 0
    melody_given_chord: int = Field(0, ge=0)  # units of a layer through which the melody hears this step's chord
    separate_layers: Literal["none", "concatenated", "multiplied"] = "none"  # a first layer for each part
    recall: Recall | None = None


class Fitting(Settings):
    epochs: PositiveInt
    optimizer: Literal["rmsprop", "adamw"]
    learning_rate: PositiveFloat
    schedule: Literal["constant", "cosine"] = "constant"
    weight_decay: float = Field(0, ge=0)
    gradient_limit: PositiveFloat | None = None
    batch_size: PositiveInt = 32


class Sequence(Fitting):
    window_steps: PositiveInt = 128  # of backpropagation through time
    melody_coefficient: Share = 0.5  # the paper's α


class Harmonizer(Fitting):
    units: tuple[PositiveInt, ...] = Field(min_length=1)
    dropout: Share = 0


class Recipe(Settings):
    name: str
    seed: int = Field(0, ge=0)
    data: Data
    network: Architecture
    training: Sequence
    harmonizer: Harmonizer | None = None

    def changed(self, **sections: Any) -> "Recipe":
        """A copy with some settings replaced, as in `changed(seed=1, network={"layers": 1})`."""
        settings = self.model_dump()
        for key, value in sections.items():
            settings[key] = {**settings[key], **value} if isinstance(value, dict) else value
        return checked(settings, self.name)


def checked(settings: Any, source: str) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        fault = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"].lower()
        raise SegueError(f"Recipe {source}, at {'.'.join(map(str, first['loc']))}: {fault}.") from error


def load_recipe(name_or_path: str) -> Recipe:
    built_in = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = built_in.get(name_or_path, Path(name_or_path))
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SegueError(f"{name_or_path} is not {', '.join(built_in)} or a recipe file that can be read.") from error
    except ValueError as error:
        raise SegueError(f"{path} is not a TOML file: {error}.") from error
    return checked({"name": path.stem, **settings}, name_or_path)
