"""`segue plugins`: what is installed, where Segue looks, and one plugin's parameters."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from segue.rack import SOUNDFONT_SUFFIXES
from segue_app.commands.console import complain, say
from segue_app.commands.sound import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "plugin", nargs="?", metavar="PLUGIN", help="list this plugin's parameters and presets, or a SoundFont's"
    )
    for option, text in (("--add", "look in this folder from now on"), ("--remove", "stop looking in an added folder")):
        parser.add_argument(option, type=Path, action="append", default=[], metavar="FOLDER", help=text)
    parser.add_argument("--rescan", action="store_true", help="examine every plugin again, even one that crashed")


def _table(title: str, rows: Sequence[Sequence[str]]) -> None:
    if rows:
        say(title)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            say("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def run(args: argparse.Namespace) -> int:
    import segue_host as host

    for folder in args.add:
        host.add_folder(folder.expanduser())
    for folder in args.remove:
        host.remove_folder(folder.expanduser())
    if args.plugin and args.plugin.lower().endswith(SOUNDFONT_SUFFIXES):
        whole, *presets = host.presets(Path(args.plugin).expanduser())
        _table(whole.label, [(preset.name, preset.maker) for preset in presets] or [("one preset",)])
        return 0
    if args.plugin:
        with progress_bar("Scanning plugins") as progress:
            plugin = host.find_plugin(args.plugin, progress=progress)
        with host.Studio(complain) as studio:
            rows = [(parameter.name, parameter.text) for parameter in studio.parameters(plugin)]
            built_in = studio.presets(plugin)
        _table(plugin.label, rows or [("no parameters",)])
        _table("Presets (for --preset)", [(name,) for name in built_in])
        return 0
    with progress_bar("Scanning plugins") as progress:
        catalog = host.scan_plugins(rescan=args.rescan, progress=progress)
    _table("Instruments", [(info.name, info.maker, info.path) for info in catalog.instruments])
    _table("Effects", [(info.name, info.maker, info.path) for info in catalog.effects])
    _table("Not usable (--rescan tries them again)", [(failure.reason, failure.path) for failure in catalog.failures])
    if not any(catalog):
        say("No plugins were found.")
    _table("Built-in instruments", [host.BUILT_IN[1:]])
    _table(
        "General MIDI sounds", [(str(host.general_midi_path() or "not installed, so the built-in instruments play"),)]
    )
    _table("Folders (--add FOLDER adds one)", [(str(folder),) for folder in host.plugin_folders()])
    return 0
