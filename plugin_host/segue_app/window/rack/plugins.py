"""The window's plugins: finding them, trusting them, and changing their settings."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

import segue_host
from segue.errors import Cancelled, SegueError
from segue.rack import Plugin, Rack
from segue_app.window.controllers import trust
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.workers import Worker
from segue_host.errors import NoEditor

if TYPE_CHECKING:
    from segue_host import Catalog, Parameter, PluginInfo, Studio

MOST_EDITORS = 16

Change = Callable[["Studio", Plugin], Plugin]


class PluginSettings(NamedTuple):
    parameters: list["Parameter"]
    presets: list[str]


class Plugins(QObject):
    changed = Signal()  # the catalog, or which plugins are held back
    held_back = Signal(str)  # the path of a plugin that waits for `allow`
    lacks_editor = Signal(object)  # a plugin whose editor was asked for
    _tweaked = Signal(object)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.studio: Studio | None = None
        self.catalog: Catalog | None = None
        self.general_midi: list[PluginInfo] = []  # the presets that come with Segue
        self.worker = Worker(self, threads=2)
        self.editors = Worker(self, threads=MOST_EDITORS)
        self.cancelled = Event()  # ends what has been begun so far
        self._document = document
        self._paths: set[str] = set()
        self._strangers: list[str] = []
        self._open_editors: dict[str, Event] = {}
        self._tweaked.connect(self._put_back)
        document.changed.connect(self._close_stale_editors)

    @property
    def rack(self) -> Rack:
        """The document's, less the plugins that are held back. A SoundFont is no program, and never is."""
        rack = self._document.work.rack
        if (paths := {plugin.path for plugin in rack.plugins if not plugin.is_soundfont}) != self._paths:
            self._paths, self._strangers = paths, trust.strangers(sorted(paths))
            for path in self._strangers:
                self.held_back.emit(path)
        return trust.without(rack, self._strangers)

    def in_slot(self, slot: str) -> Plugin | None:
        return next((plugin for plugin in self._document.work.rack.plugins if plugin.id == slot), None)

    def allow(self, path: str) -> None:
        trust.approve(path)
        if path in self._strangers:
            self._strangers.remove(path)
            self.changed.emit()

    def cancel(self) -> None:
        self.cancelled.set()
        self.cancelled = Event()
        self.worker.cancel()

    def scan(self, rescan: bool = False, new_folder: Path | None = None) -> None:
        def find(cancel: Event = self.cancelled) -> "Catalog":
            if new_folder:
                segue_host.add_folder(new_folder)
            if font := segue_host.general_midi_path():
                with suppress(SegueError):  # playback tells of it
                    self.general_midi = segue_host.presets(font)[1:]
            return segue_host.scan_plugins(rescan=rescan, cancel=cancel)

        def found(catalog: "Catalog") -> None:
            self.catalog = catalog
            self.changed.emit()

        self.worker.run(find, found, "Looking for plugins")

    def examine(self, path: Path, then: Callable[[list["PluginInfo"]], object]) -> None:
        cancel = self.cancelled
        self.worker.run(lambda: segue_host.scan_file(path, cancel=cancel), then, f"Examining {path.stem}")

    def load_preset(self, plugin: Plugin, path: Path) -> None:
        if studio := self.studio:
            self.allow(plugin.path)
            cancel = self.cancelled
            self.worker.run(lambda: studio.load_preset(plugin, path, cancel=cancel), self._put_back, "Loading")

    def adjust(self, plugin: Plugin, change: Change, then: Callable[[Plugin, PluginSettings], object]) -> None:
        """Make the change, and read the settings that result."""

        def work(studio: "Studio") -> tuple[Plugin, PluginSettings]:
            changed = change(studio, plugin)
            return changed, PluginSettings(
                studio.parameters(changed, cancel=cancel), studio.presets(changed, cancel=cancel)
            )

        def done(result: tuple[Plugin, PluginSettings]) -> None:
            if result[0] != plugin:
                self._put_back(result[0])
            then(*result)

        if studio := self.studio:
            self.allow(plugin.path)
            cancel = self.cancelled
            self.worker.run(lambda: work(studio), done)

    def open_editor(self, plugin: Plugin) -> None:
        """The editor is a window of a process of its own. What is changed in it comes back as it happens."""
        if (studio := self.studio) and plugin.id not in self._open_editors:
            self.allow(plugin.path)
            cancel = self._open_editors[plugin.id] = Event()

            def edit() -> None:
                try:
                    studio.edit(plugin, changed=self._tweaked.emit, cancel=cancel)
                except NoEditor:
                    self.lacks_editor.emit(plugin)
                except Cancelled:
                    pass
                finally:
                    del self._open_editors[plugin.id]

            self.editors.run(edit)

    def close_editors(self) -> None:
        """Returns once their last changes are on their way to the document."""
        for cancel in list(self._open_editors.values()):
            cancel.set()
        self.editors.wait()

    def _put_back(self, plugin: Plugin) -> None:
        self._document.edit(f"Change {plugin.label}", plugin.id, rack=self._document.work.rack.with_plugin(plugin))

    def _close_stale_editors(self) -> None:
        for slot, cancel in list(self._open_editors.items()):
            if not self.in_slot(slot):
                cancel.set()
