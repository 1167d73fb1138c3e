"""A recipe: every setting of a training run, read from a TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from segue.errors import SegueError

RECIPES = Path(__file__).parent / "recipes"

Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Data(Settings):
    encoding: Literal["paper", "studio"]
    corpora: tuple[Literal["nottingham", "pop909", "openewld"], ...] = Field(("nottingham",), min_length=1)
    conditioning: tuple[Literal["bar", "counters", "plan", "ahead"], ...] = ()
    transposed: Share = 0  # the share of tunes that each epoch moves out of their usual key
    synthetic_tunes: int = Field(0, ge=0)  # scales over permuted progressions, added to the training split
    parts: tuple[Literal["melody", "harmony", "bass"], ...] = Field(("melody", "harmony"), min_length=1)


class RecallHead(Settings):
    decay: float = Field(ge=0, lt=1)  # how much of the match so far outlasts a step
    weights: tuple[float, ...]  # what a match in each part is worth, then a match in each part's move
    prefers: dict[int, float] = {}  # a head start for some places, counted back from 1
    prefers_multiples: dict[PositiveInt, float] = {}  # and for every multiple of these


class Recall(Settings):
    reach: PositiveInt  # how many earlier places compete
    stride_steps: PositiveInt = 1  # how far apart they lie
    by_bar: bool = False  # they lie a bar apart instead
    compared: bool = False  # the network learns each head's score for every head's place, and which tokens agree
    moves: bool = False  # each part's move from its last token is read, matched, recalled and predicted too
    key_steps: int = Field(0, ge=0)  # tokens are read and predicted as degrees of the key of this many last steps
    heads: tuple[RecallHead, ...] = Field(min_length=1)


class Architecture(Settings):
    layers: PositiveInt
    units: PositiveInt
    embedding: int = Field(0, ge=0)  # 0 feeds the tokens in one-hot
    input_dropout: Dropout = 0
    hidden_dropout: Dropout = 0
    melody_given_chord: int = Field(0, ge=0)  # units of a layer through which the melody hears this step's chord
    readout: int = Field(0, ge=0)  # units of a layer before the logits, which sees the LSTM's input and its output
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
    muon: bool = False  # Muon steps the inner matrices, and the optimizer only the rest
    window_steps: PositiveInt = 128  # of backpropagation through time
    melody_coefficient: Share = 0.5  # the paper's α


class Harmonizer(Fitting):
    members: PositiveInt = 1  # networks whose logits are averaged
    units: tuple[PositiveInt, ...] = Field(min_length=1)
    input_dropout: Dropout = 0
    dropout: Dropout = 0


class Recipe(Settings):
    name: str
    seed: int = Field(0, ge=0)
    data: Data
    network: Architecture
    training: Sequence
    harmonizer: Harmonizer | None = None

    @model_validator(mode="after")
    def fits_together(self) -> Self:
        data, network, recall = self.data, self.network, self.network.recall
        faults = {
            "network.separate_layers needs one-hot inputs, so no embedding and no recall": (
                network.separate_layers != "none" and (network.embedding or recall)
            ),
            'network.melody_given_chord needs data.parts to start with "melody", "harmony"': (
                network.melody_given_chord and data.parts[:2] != ("melody", "harmony")
            ),
            'network.recall.by_bar needs data.conditioning to start with "bar"': (
                recall and recall.by_bar and data.conditioning[:1] != ("bar",)
            ),
            "each of network.recall.heads needs one of its weights for each of data.parts, or two with moves": (
                recall and any(len(head.weights) != len(data.parts) * (1 + recall.moves) for head in recall.heads)
            ),
            'network.recall.moves needs the "paper" encoding, and "melody", "harmony" as data.parts': (
                recall and recall.moves and (data.encoding, data.parts) != ("paper", ("melody", "harmony"))
            ),
            "network.recall.key_steps needs moves, and must be no more than reach times stride_steps": (
                recall and recall.key_steps > recall.moves * recall.reach * recall.stride_steps
            ),
            'the "paper" encoding has only nottingham among data.corpora': (
                data.encoding == "paper" and data.corpora != ("nottingham",)
            ),
            'a harmonizer needs the "studio" encoding': self.harmonizer and data.encoding != "studio",
        }
        if fault := next((fault for fault, found in faults.items() if found), None):
            raise ValueError(fault)
        return self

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
        place = f", at {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        raise SegueError(f"Recipe {source}{place}: {fault.removeprefix('value error, ')}.") from error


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
