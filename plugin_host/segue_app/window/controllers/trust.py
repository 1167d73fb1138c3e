"""A plugin is a program, so a session or a rack from elsewhere may not run one that the musician never chose."""

import os
from collections.abc import Iterable
from pathlib import Path

from segue.rack import Rack
from segue_app.window import folders
from segue_host.plugins.folders import plugin_folders


def _chosen() -> list[str]:
    return list(folders.settings().value("plugins", [], list))  # type: ignore[call-overload, no-any-return]


def approve(path: str) -> None:
    folders.settings().setValue("plugins", sorted({*_chosen(), path}))


def strangers(paths: Iterable[str]) -> list[str]:
    """Those that were neither chosen nor installed. What is missing cannot run, and the host says so."""

    def installed(path: str) -> bool:
        return any(Path(os.path.normpath(path)).is_relative_to(folder.absolute()) for folder in plugin_folders())

    return [path for path in paths if path not in _chosen() and not installed(path) and os.path.lexists(path)]


def without(rack: Rack, paths: list[str]) -> Rack:
    return rack.with_plugins(lambda plugin: None if plugin.path in paths else plugin) if paths else rack
