"""The DAW menu, and the link to the plugin, which is open only while the plugin is installed."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from segue_app.window.commands import Command, Item
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.pages import Pages
from segue_app.window.controllers.sound import Sound
from segue_app.window.controllers.workers import Worker
from segue_host.bridge import installing

if TYPE_CHECKING:
    from segue_app.window.controllers.daw_song import DawSong
    from segue_host.live.jam import DawJam

LOOK_MS = 2000  # between looks at whether the plugin is installed, and whether another window has the link


class Daw(QObject):
    changed = Signal()  # a plugin came or went
    told = Signal(str, object)  # as for `Notices.say`
    wanted = Signal()  # the musician asks to see the window

    def __init__(self, composer: Composer, sound: Sound, pages: Pages, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.workers = (self.worker,)
        self.song: DawSong | None = None
        self._parts = composer, sound, pages
        self._lock = QLockFile(str(installing.link_folder() / "lock"))
        self._lock.setStaleLockTime(0)  # it is stale only when its process has gone
        self._timer = QTimer(self, interval=LOOK_MS)
        self._timer.timeout.connect(self._look)

    @property
    def connected(self) -> bool:
        return bool(self.song and self.song.desk.members)

    def items(self) -> list[Item]:
        return [
            Command("daw_play", "&Play this song in the DAW", "", self._send, lambda: self.song and self.song.can_send),
            None,
            Command("daw_install", "&Install the plugin and scripts", "", self.install, attempt=True),
            Command("daw_remove", "&Remove the plugin and scripts", "", self.remove, attempt=True),
        ]

    def start(self) -> None:
        self._timer.start()
        self._look()

    def jam(self) -> "DawJam | None":
        """Lends the DAW's transport and tracks to a jam, if a plugin is linked."""
        return self.song.jam() if self.song and self.connected else None

    def install(self) -> None:
        def installed(_: object) -> None:
            self.told.emit(f"Installed. {installing.next_step()}", None)
            self.start()

        self.worker.run(installing.install, installed, "Installing")

    def remove(self) -> None:
        def removed(pieces: list[installing.Component]) -> None:
            self.told.emit("The plugin and scripts are removed." if pieces else "Nothing was installed.", None)
            self._look()

        self.worker.run(installing.remove, removed, "Removing")

    def close(self) -> None:
        self._timer.stop()
        self._hang_up()

    def _send(self) -> None:
        if self.song:
            self.song.send()

    def _look(self) -> None:
        if not installing.is_installed():
            self._hang_up()
        elif not self._lock.isLocked() and self._lock.tryLock(0):
            self.worker.run(partial(import_module, "segue_app.window.controllers.daw_song"), lambda _: self._listen())

    def _listen(self) -> None:
        from segue_app.window.controllers.daw_song import DawSong

        if self._lock.isLocked() and not self.song:
            self.song = song = DawSong(*self._parts, self.worker, self)
            song.changed.connect(self.changed)
            song.told.connect(self.told)
            song.wanted.connect(self.wanted)
            song.outdated.connect(self._offer_update)

    def _offer_update(self) -> None:
        text = "The plugin in your DAW is from another version of Segue. Install this one, and start the DAW again."
        self.told.emit(text, ("Install", self.install))

    def _hang_up(self) -> None:
        song, self.song = self.song, None
        if song:
            song.close()
            self.changed.emit()
        self._lock.unlock()
