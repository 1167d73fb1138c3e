"""Which instrument and effects play each part. Plain, immutable data that saves as JSON."""

import base64
import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from segue.errors import SegueError
from segue.files import replacing

PART_LABELS = {"clip": "Your tracks", "drums": "Your drums", "melody": "Melody", "chords": "Chords", "bass": "Bass"}
PARTS = tuple(PART_LABELS)
BUILT_IN = ("auto", "keys", "pad", "pluck", "lead", "bass", "drums")  # "auto" follows General MIDI programs
PLUGIN_SUFFIXES = (".vst3", ".component", ".appex")
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3")
RACK_SUFFIX = ".seguerack"
RACK_VERSION = 1
MAX_LEVEL_DB = 24.0

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Plugin:
    """One slot's plugin. `id` outlasts changes of state, so the slot keeps its loaded instance."""

    path: str
    name: str = ""  # which one, in a bundle of several
    state: bytes = field(default=b"", repr=False)  # as the plugin saved it; empty for its defaults
    id: str = field(default_factory=lambda: os.urandom(6).hex())

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", os.fspath(self.path))

    @property
    def label(self) -> str:
        return self.name or Path(self.path).stem


@dataclass(frozen=True, slots=True)
class Strip:
    instrument: Plugin | str = "auto"  # a string is one of BUILT_IN
    effects: tuple[Plugin, ...] = ()
    level_db: float = 0.0
    mute: bool = False
    solo: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.instrument, str) and self.instrument not in BUILT_IN:
            raise SegueError(f"{self.instrument!r} is not a built-in sound. Choose from {', '.join(BUILT_IN)}.")
        if not self.level_db <= MAX_LEVEL_DB:
            raise SegueError(f"A level can be at most +{MAX_LEVEL_DB:g} dB, not {self.level_db:g}.")

    @property
    def plugins(self) -> tuple[Plugin, ...]:
        return self.effects if isinstance(self.instrument, str) else (self.instrument, *self.effects)


@dataclass(frozen=True, slots=True)
class Rack:
    clip: Strip = Strip()  # the user's pitched tracks
    drums: Strip = Strip()
    melody: Strip = Strip()
    chords: Strip = Strip()
    bass: Strip = Strip()
    effects: tuple[Plugin, ...] = ()  # on the mix

    def strip(self, part: str) -> Strip:
        strip: Strip = getattr(self, part)
        return strip

    @property
    def plugins(self) -> tuple[Plugin, ...]:
        return (*(plugin for part in PARTS for plugin in self.strip(part).plugins), *self.effects)

    def gain(self, part: str) -> float:
        """The part's level as a factor, after mute and solo."""
        strip = self.strip(part)
        if strip.mute or (not strip.solo and any(self.strip(other).solo for other in PARTS)):
            return 0.0
        return float(10 ** (strip.level_db / 20))

    def with_strip(self, part: str, **changes: Any) -> "Rack":
        strips: dict[str, Any] = {part: replace(self.strip(part), **changes)}
        return replace(self, **strips)

    def with_plugin(self, plugin: Plugin) -> "Rack":
        """Put `plugin` wherever the rack has one of the same id."""

        def renewed(old: T) -> T | Plugin:
            return plugin if isinstance(old, Plugin) and old.id == plugin.id else old

        rack = replace(self, effects=tuple(map(renewed, self.effects)))
        for part in PARTS:
            old = self.strip(part)
            rack = rack.with_strip(part, instrument=renewed(old.instrument), effects=tuple(map(renewed, old.effects)))
        return rack

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "segue-rack",
            "version": RACK_VERSION,
            "parts": {part: _strip_to_json(self.strip(part)) for part in PARTS},
            "effects": [_plugin_to_json(effect) for effect in self.effects],
        }

    @staticmethod
    def from_json(data: Any, name: str = "The rack") -> "Rack":
        try:
            if data["format"] != "segue-rack":
                raise ValueError
            if data["version"] > RACK_VERSION:
                raise SegueError(f"{name} was saved by a newer Segue. Update Segue to open it.")
            strips = {part: _strip_from_json(strip) for part, strip in data["parts"].items()}
            return Rack(**strips, effects=tuple(map(_plugin_from_json, data["effects"])))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise SegueError(f"{name} is damaged, or is not a Segue rack.") from error

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(self.to_json(), indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> "Rack":
        try:
            data = json.loads(path.read_bytes())
        except OSError as error:
            raise SegueError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, RecursionError):
            data = None
        return Rack.from_json(data, path.name)


def _plugin_to_json(plugin: Plugin) -> dict[str, str]:
    return {"path": plugin.path, "name": plugin.name, "id": plugin.id, "state": base64.b64encode(plugin.state).decode()}


def _plugin_from_json(data: Any) -> Plugin:
    path, name, state, slot = (_typed(data[key], str) for key in ("path", "name", "state", "id"))
    return Plugin(path, name, base64.b64decode(state, validate=True), slot)


def _strip_to_json(strip: Strip) -> dict[str, Any]:
    return {
        "instrument": strip.instrument if isinstance(strip.instrument, str) else _plugin_to_json(strip.instrument),
        "effects": [_plugin_to_json(effect) for effect in strip.effects],
        "level_db": strip.level_db,
        "mute": strip.mute,
        "solo": strip.solo,
    }


def _strip_from_json(data: Any) -> Strip:
    instrument = data["instrument"]
    return Strip(
        instrument if isinstance(instrument, str) else _plugin_from_json(instrument),
        tuple(map(_plugin_from_json, data["effects"])),
        float(data["level_db"]),
        _typed(data["mute"], bool),
        _typed(data["solo"], bool),
    )


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value
