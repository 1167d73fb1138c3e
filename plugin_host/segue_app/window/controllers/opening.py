"""Files coming in, whether dropped, chosen or named on the command line, and sessions and racks going out."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu

from segue.errors import SegueError
from segue.music.clip import CLIP_SUFFIXES
from segue.project.work import SESSION_SUFFIX
from segue.rack import AUDIO_SUFFIXES, PLUGIN_SUFFIXES, RACK_SUFFIX, Rack
from segue_app.window.controllers.autosave import Autosaved, recent
from segue_app.window.controllers.rack import MIX, add_effect, place_name, set_strip
from segue_app.window.controllers.workers import Worker
from segue_app.window.widgets import dialogs

if TYPE_CHECKING:
    from segue.model import Model
    from segue_app.window.main_window import MainWindow
    from segue_host import PluginInfo

MODEL_SUFFIX = ".onnx"
PROMISES = {
    SESSION_SUFFIX: "Open this session",
    RACK_SUFFIX: "Use this rack",
    MODEL_SUFFIX: "Write with this model",
    **dict.fromkeys(CLIP_SUFFIXES, "Let go to hear what comes next"),
}
REFUSALS = {
    **dict.fromkeys(
        (*AUDIO_SUFFIXES, ".aif", ".aiff", ".ogg", ".m4a"), "is audio, and Segue reads MIDI. Export the clip as MIDI."
    ),
    **dict.fromkeys((".dll", ".so", ".vst", ".clap", ".lv2"), "is not a VST3 or Audio Unit. Use its VST3 version."),
    ".alc": "is an Ableton clip. Right-click the clip in Live, choose Export MIDI Clip, and drop that file.",
    ".vstpreset": "is a preset. Click its plugin in the rack and choose Load a preset.",
}


class Files:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._document, self._composer = window, window.document, window.composer
        self.worker = Worker(window)
        self._typed = ""

    def open(self, path: Path, part: str | None = None) -> None:
        """`part` is where in the rack a plugin is wanted. A file of no known kind is tried as MIDI."""
        suffix = path.suffix.lower()
        if suffix in REFUSALS:
            self._window.complain(f"{path.name} {REFUSALS[suffix]}")
        elif suffix in PLUGIN_SUFFIXES:
            self._window.sound.examine(path, partial(self._pick_plugin, part))
        elif suffix == MODEL_SUFFIX:
            self.use_model(path)
        elif suffix == RACK_SUFFIX:
            self.worker.run(lambda: Rack.load(path), partial(self._use_rack, path))
        else:
            self._window.turn_to("write")
            (self._composer.open_session if suffix == SESSION_SUFFIX else self._composer.open_midi)(path)

    def choose(self) -> None:
        self._choose("Open", "MIDI files and sessions", (*CLIP_SUFFIXES, SESSION_SUFFIX))

    def choose_rack(self) -> None:
        self._choose("Load a rack", "Segue racks", [RACK_SUFFIX])

    def choose_model(self) -> None:
        self._choose("Use a model", "Segue models", [MODEL_SUFFIX])

    def choose_plugin(self, part: str | None = None) -> None:
        """On Linux a plugin is a folder, on macOS it passes for a file, and on Windows it is or holds one."""
        if sys.platform == "linux":
            path = dialogs.ask_for_folder(self._window.shell, "Choose a plugin")
        else:
            path = dialogs.ask_to_open(self._window.shell, "Choose a plugin", "Plugins", PLUGIN_SUFFIXES)
        if path:
            self._window.sound.examine(path, partial(self._pick_plugin, part))

    def add_plugin_folder(self) -> None:
        if folder := dialogs.ask_for_folder(self._window.shell, "Add a plugin folder"):
            self._window.sound.scan(new_folder=folder)

    def type_chords(self) -> None:
        if (text := dialogs.ask_for_chords(self._window.shell, self._typed)) is not None:
            self._typed = text  # offered again, so that one slip does not cost the whole progression
            self._composer.open_chords(text)

    def restore(self, saved: Autosaved) -> None:
        self._window.turn_to("write")
        self._composer.open_session(saved.path, saved.identity)

    def restore_last(self) -> None:
        def found(last: list[Autosaved]) -> None:
            if not last:
                raise SegueError("There is no earlier work to reopen.")
            self.restore(last[0])

        self.worker.run(lambda: recent(1), found)

    def save(self, ask: bool = False) -> None:
        kinds, path = {SESSION_SUFFIX: "Segue session"}, None if ask else self._document.path
        if path := path or dialogs.ask_to_save(
            self._window.shell, "Save the session", self._document.work.title, kinds
        ):
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        work = self._document.work

        def write() -> None:
            from segue.project.session import save_session

            save_session(work, path)

        self.worker.run(write, lambda _: self._document.mark_saved(work, path), "Saving")

    def save_rack(self) -> None:
        rack = self._document.work.rack
        if path := dialogs.ask_to_save(self._window.shell, "Save the rack", "My rack", {RACK_SUFFIX: "Segue rack"}):
            told = f"Saved {path.name}. The command line takes it with --rack."
            self.worker.run(lambda: rack.save(path), lambda _: self._window.notices.say(told))

    def use_model(self, path: Path | None) -> None:
        def tell(model: "Model") -> None:
            name = path.name if path else "the built-in model"
            self._window.notices.say(f"Now writing with {name}. Trained on: {model.info.trained_on}")

        self._composer.use_model(path, tell)

    def _choose(self, title: str, kind: str, suffixes: Sequence[str]) -> None:
        if path := dialogs.ask_to_open(self._window.shell, title, kind, suffixes):
            self.open(path)

    def _use_rack(self, path: Path, rack: Rack) -> None:
        self._document.edit(f"Load {path.name}", rack=rack)
        self._window.show_rack(True)

    def _pick_plugin(self, part: str | None, plugins: list["PluginInfo"]) -> None:
        if len(plugins) == 1:
            self._use_plugin(part, plugins[0])
            return
        from segue_app.window.rack.panel import list_plugins

        menu = QMenu(self._window.shell)
        menu.aboutToHide.connect(menu.deleteLater)
        for title, instruments in (("Instruments", True), ("Effects", False)):
            if kind := [info for info in plugins if info.is_instrument == instruments]:
                holder = menu if len(kind) == len(plugins) else menu.addMenu(title)
                list_plugins(holder, kind, partial(self._use_plugin, part))
        menu.popup(QCursor.pos())

    def _use_plugin(self, part: str | None, info: "PluginInfo") -> None:
        """Unless told where, an effect goes on the mix and an instrument plays the part that Segue is writing."""
        self._window.sound.allow(info.plugin().path)
        if info.is_instrument:
            if part in (None, MIX):
                part = "chords" if self._document.work.task.job == "harmonize" else "melody"
            assert part
            set_strip(self._document, f"Use {info.name}", part, instrument=info.plugin())
        else:
            add_effect(self._document, part := part or MIX, info.plugin())
        self._window.show_rack(True)
        self._window.notices.say(f"{info.name} is now on {place_name(part)}.")
