"""The options that choose instruments and effects, and turning clips into audio files with them."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.errors import SegueError
from segue.music.clip import Clip
from segue_app.commands.console import complain

if TYPE_CHECKING:
    from segue_host import Plugin, Rack, Studio

_SLOTS = {
    "--instrument": "plays every pitched part that has no other",
    "--chord-instrument": "plays Segue's chords",
    "--bass-instrument": "plays Segue's bass",
    "--effect": "goes on the mix; repeat it for a chain",
}


@dataclass
class _Choice:
    """A plugin as it was typed, with the --preset and --set options that followed it."""

    option: str
    text: str
    preset: Path | None = None
    settings: dict[str, str] = field(default_factory=dict)


class _InOrder(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, text: Any, _: str | None = None
    ) -> None:
        option = self.option_strings[0]
        if option in _SLOTS:
            args.sounds = (*args.sounds, _Choice(option, text))
        elif not args.sounds:
            parser.error(f"{option} goes after the --instrument or --effect that it is for")
        elif option == "--preset":
            args.sounds[-1].preset = Path(text).expanduser()
        elif "=" in text:
            name, _, value = text.partition("=")
            args.sounds[-1].settings[name.strip()] = value.strip()
        else:
            parser.error(f"--set takes NAME=VALUE, not {text!r}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "sound",
        "PLUGIN is a name from `segue plugins`, a path, or BUNDLE.vst3:NAME. "
        "An instrument can also be built in: keys, pad, pluck, lead, bass or drums.",
    )
    shared: dict[str, Any] = {"action": _InOrder, "dest": "sounds", "default": ()}
    for option, text in _SLOTS.items():
        group.add_argument(option, metavar="PLUGIN", help=text, **shared)
    group.add_argument("--preset", metavar="FILE", help="a .vstpreset for the plugin named before it", **shared)
    group.add_argument("--set", metavar="NAME=VALUE", help="a parameter of the plugin named before it", **shared)
    group.add_argument("--rack", type=Path, metavar="FILE", help="a rack saved from the window")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Shown on a terminal, once the work has taken half a second."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% {bar} {remaining}"
    with tqdm(total=1.0, desc=label, bar_format=layout, delay=0.5, leave=False, disable=None) as bar:

        def show(share: float) -> None:
            bar.update(share - bar.n)

        yield show


def _chosen(choice: _Choice, studio: "Studio") -> "Plugin | str":
    from segue_host import BUILT_IN, find_plugin

    instrument = choice.option != "--effect"
    if instrument and (sound := choice.text.strip().lower()) in BUILT_IN:
        if choice.preset or choice.settings:
            raise SegueError(f"The built-in {sound} has no presets or parameters.")
        return sound
    with progress_bar("Scanning plugins") as progress:
        plugin = find_plugin(choice.text, instrument=instrument, progress=progress)
    if choice.preset:
        plugin = studio.load_preset(plugin, choice.preset)
    return studio.adjust(plugin, choice.settings) if choice.settings else plugin


def rack_from(args: argparse.Namespace, studio: "Studio") -> "Rack":
    """--instrument fills the parts that neither --rack nor another option gave an instrument."""
    from segue_host import Rack

    rack = Rack.load(args.rack) if args.rack else Rack()
    choices: Sequence[_Choice] = args.sounds
    named = {choice.option: choice for choice in choices if choice.option != "--effect"}
    for option, part in (("--chord-instrument", "chords"), ("--bass-instrument", "bass")):
        if option in named:
            rack = rack.with_strip(part, instrument=_chosen(named[option], studio))
    if "--instrument" in named:
        instrument = _chosen(named["--instrument"], studio)
        for part in ("clip", "melody", "chords", "bass"):
            if rack.strip(part).instrument == "auto":
                rack = rack.with_strip(part, instrument=instrument)
    effects = [_chosen(choice, studio) for choice in choices if choice.option == "--effect"]
    return replace(rack, effects=(*rack.effects, *(effect for effect in effects if not isinstance(effect, str))))


@contextmanager
def audio_writer(args: argparse.Namespace) -> Iterator[Callable[[Clip, Path], None]]:
    """Yields `write(clip, path)`. Plugins load once, however many files are written."""
    from segue_host import Studio

    with Studio(complain) as studio:
        rack = rack_from(args, studio)

        def write(clip: Clip, path: Path) -> None:
            with progress_bar("Rendering") as progress:
                studio.render_file(clip, rack, path, progress=progress)

        yield write
