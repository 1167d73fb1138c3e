"""Putting the plugin and the scripts where this user's DAWs look for them, and taking them away."""

import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from segue.errors import SegueError
from segue.files import replacing

SCRIPTS = Path(__file__).with_name("data")
NOT_BUILT = {
    "linux": "This Segue has no DAW plugin. In a checkout, `make -C plugin_host/daw_plugin` builds it.",
    "win32": "This Segue has no DAW plugin. The setup program has it, and docs/daws.md says how to build it.",
}.get(sys.platform, "The DAW plugin is only for Linux and Windows.")


class Component(NamedTuple):
    name: str
    place: Path  # as a user would look for it
    file: Path  # the same, or inside it
    contents: bytes | None  # None if it is not built


def built_folder(system: str = sys.platform) -> Path:
    """Where the build leaves the binaries `Segue.vst3` and `Segue.clap`, for "linux" or "win32"."""
    return Path(__file__).with_name("built") / system


def link_folder() -> Path:
    """The plugin works out the same path."""
    return platformdirs.user_data_path("segue", appauthor=False) / "daw"


def is_installed() -> bool:
    return os.path.isfile(_launcher().file)  # noqa: PTH113 (never raises)


def install() -> list[Component]:
    """Returns what is now in place. Scripts go only to the DAWs that this user has run."""
    pieces = [piece for piece in (*_plugins(), *_scripts()) if piece.contents]
    if not pieces:
        raise SegueError(f"{NOT_BUILT} Neither Ardour nor REAPER, for which there are scripts, has been run here.")
    _make_folder(link_folder(), 0o700)
    has_plugin = any(piece.contents for piece in _plugins())
    for piece in (*pieces, _launcher()) if has_plugin else pieces:
        if piece.contents and _found(piece) != piece.contents:  # Windows cannot replace a plugin that is in use
            _make_folder(piece.file.parent)
            with replacing(piece.file) as scratch:
                scratch.write_bytes(piece.contents)
    return pieces


def next_step() -> str:
    """What to tell someone who has just installed."""
    if is_installed():
        return (
            "Have your DAW look for new plugins. Then put Segue on a MIDI track, before its instrument, and press play."
        )
    return f"Give the script a key in your DAW. {NOT_BUILT}"


def remove() -> list[Component]:
    """Returns what was there. Nothing else is touched, and projects keep their songs."""
    pieces = [piece for piece in (*_plugins(), *_scripts()) if _found(piece) is not None]
    for piece in (*pieces, _launcher()):
        try:
            piece.file.unlink(missing_ok=True)
        except OSError as error:
            raise SegueError(f"Cannot remove {piece.place}: {error.strerror}. Close your DAW and try again.") from error
        with suppress(OSError):
            for folder in piece.file.parents[: len(piece.file.relative_to(piece.place).parts)]:
                folder.rmdir()
    return pieces


def findings() -> Iterator[tuple[bool, str]]:
    """Whether each thing is well, and a line about it. Segue can do without any of them."""
    pieces = [(piece, _found(piece)) for piece in (*_plugins(), *_scripts())]
    if not any(piece.contents for piece in _plugins()):
        yield False, NOT_BUILT
    if all(found is None for _, found in pieces):
        if any(piece.contents for piece, _ in pieces):
            yield False, "Nothing is installed in your DAW. `segue daw install` does that."
        return
    for piece, found in pieces:
        if piece.contents:
            trouble = "is missing" if found is None else "is out of date" if found != piece.contents else ""
            yield (
                not trouble,
                f"{piece.name} {trouble}. Run `segue daw install`." if trouble else f"{piece.name}: {piece.place}",
            )
    if any(_found(piece) for piece in _plugins()) and _found(_launcher()) != _launcher().contents:
        yield False, "The plugin does not know where this Segue is. Run `segue daw install`."


def _found(piece: Component) -> bytes | None:
    return _read(piece.file)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _make_folder(path: Path, mode: int = 0o777) -> None:
    try:
        path.mkdir(mode, parents=True, exist_ok=True)
    except OSError as error:
        raise SegueError(f"Cannot make the folder {path}: {error.strerror}.") from error


def _program() -> str:
    """The same whichever name it was started by. In the Windows bundle, the one without a console."""
    program = Path(sys.executable)
    if (windowed := program.with_name("Segue App.exe")).exists():
        return str(windowed)
    twin = program.with_name("python3")
    return str(twin if twin.exists() and twin.samefile(program) else program)


def _command() -> list[str]:
    """Starts this Segue from inside a DAW, with none of the DAW's libraries and nothing from its project's folder."""
    segue = [_program()] if getattr(sys, "frozen", False) else [_program(), "-P", "-m", "segue_app"]
    return ["/usr/bin/env", "-u", "LD_LIBRARY_PATH", *segue] if sys.platform == "linux" else segue


def _launcher() -> Component:
    line = subprocess.list2cmdline(_command()) if sys.platform == "win32" else shlex.join(_command())
    path = link_folder() / "command"
    return Component("The command that starts Segue", path, path, os.fsencode(line))


def _plugins() -> list[Component]:
    if sys.platform == "win32":
        common = platformdirs.user_data_path() / "Programs" / "Common"
        vst3, clap, inside = common / "VST3", common / "CLAP", "x86_64-win/Segue.vst3"
    else:
        vst3, clap, inside = Path.home() / ".vst3", Path.home() / ".clap", f"{platform.machine()}-linux/Segue.so"
    vst3, clap = vst3 / "Segue.vst3", clap / "Segue.clap"
    return [
        Component("The VST3 plugin", vst3, vst3 / "Contents" / inside, _read(built_folder() / vst3.name)),
        Component("The CLAP plugin", clap, clap, _read(built_folder() / clap.name)),
    ]


def _scripts() -> Iterator[Component]:
    settings = Path.home() / "Library/Preferences" if sys.platform == "darwin" else platformdirs.user_config_path()
    for folder in sorted(settings.glob("[Aa]rdour[7-9]")):
        yield _script(
            f"The script for Ardour {folder.name[-1]}", "ardour.lua", folder / "scripts" / "segue_continue.lua"
        )
    if os.path.isdir(folder := platformdirs.user_config_path(roaming=True) / "REAPER"):  # noqa: PTH112
        yield _script("The script for REAPER", "reaper.lua", folder / "Scripts" / "Segue - continue.lua")


def _script(name: str, source: str, path: Path) -> Component:
    """One file that needs no other, since Ardour keeps a copy of an action and forgets where it came from."""

    def lua(text: object) -> str:
        return '"{}"'.format(
            "".join(chr(b) if 31 < b < 127 and b not in b'"\\' else f"\\{b:03}" for b in os.fsencode(str(text)))
        )

    places = f"local COMMAND, FOLDER = {{ {', '.join(map(lua, _command()))} }}, {lua(link_folder())}\n"
    shared = places + (SCRIPTS / "exchange.lua").read_text("utf-8")
    return Component(
        name, path, path, (SCRIPTS / source).read_text("utf-8").replace("--[[exchange.lua]]", shared).encode()
    )
