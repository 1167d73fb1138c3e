"""The window itself. It shows at once with only its start page, and builds the rest when first needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QCoreApplication, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from segue.errors import SegueError
from segue_app.window import autosave, dialogs, folders, theme
from segue_app.window.autosave import Autosave, Autosaved
from segue_app.window.composer import Composer
from segue_app.window.document import Document
from segue_app.window.exporting import Exports
from segue_app.window.header import Header
from segue_app.window.menus import Menus
from segue_app.window.notices import Notices
from segue_app.window.opening import PROMISES, Files
from segue_app.window.racking import last_rack
from segue_app.window.sound import Sound
from segue_app.window.start_page import RECENT_SHOWN, DropVeil, StartPage
from segue_app.window.widgets import column, frame, row
from segue_app.window.work import Work
from segue_app.window.workers import explain, log
from segue_host.rack import PLUGIN_SUFFIXES

if TYPE_CHECKING:
    from segue_app.window.live_page import LivePage
    from segue_app.window.rack_panel import RackPanel
    from segue_app.window.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.page, self.rack_open = "write", False
        self.document = Document(Work(rack=last_rack()), self)
        self.composer = Composer(self.document, self)
        self.sound = Sound(self.document, self)
        self.autosave = Autosave(self.document, self)
        self.exports = Exports(self.document, self.sound, self)
        self.files = Files(self)
        self.menus = Menus(self)

        actions = self.menus.actions
        self.header, self.start_page, self._pages = Header(actions), StartPage(), QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._body = row(self._pages, spacing=0)
        body = frame(self._body)
        self.setCentralWidget(frame(column(self.header, body, spacing=0)))
        self.notices, self._veil = Notices(body), DropVeil(body)
        self.setAcceptDrops(True)
        self._pages.setMinimumSize(960, 520)
        self.resize(1280, 720)
        if isinstance(geometry := folders.settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

        start = self.start_page
        for button, name in ((start.demo, "demo"), (start.open, "open"), (start.chords, "chords")):
            button.clicked.connect(actions[name].trigger)
        start.nothing.clicked.connect(actions["nothing"].trigger)
        start.restore_wanted.connect(lambda saved: self.files.restore(saved))
        start.demo.setFocus()
        self.header.pages.picked.connect(self.turn_to)
        self.workers = (
            *(part.worker for part in (self.composer, self.exports, self.files, self.autosave)),
            self.sound.plugins,
            self.sound.transport,
        )
        for worker in (*self.workers, self.sound.editors):
            worker.failed.connect(self.complain)
            worker.busy_changed.connect(self._show_busy)
        self.composer.refused.connect(self.complain)
        self.sound.warned.connect(self._warn)
        self.exports.told.connect(self.notices.say)
        self.document.changed.connect(self._refresh)
        self.sound.changed.connect(self._refresh)
        self.sound.moved.connect(self._show_position)
        self._refresh()

    def wake(self, path: Path | None = None) -> None:
        """Do what was put off so that the window could show."""
        self.files.worker.run(lambda: autosave.recent(RECENT_SHOWN), lambda recent: self._offer(recent, bool(path)))
        self.composer.warm_up()
        if path:
            self.files.open(path)
        self.sound.start()
        self.workspace.ensurePolished()

    @cached_property
    def workspace(self) -> "Workspace":
        from segue_app.window.workspace import Workspace

        self._pages.addWidget(made := Workspace(self.composer, self.sound, self.exports, self.menus.actions))
        return made

    @cached_property
    def rack(self) -> "RackPanel":
        from segue_app.window.rack_panel import RackPanel

        self._body.addWidget(made := RackPanel(self.document, self.sound))
        for strip in made.strips.values():
            strip.browse_wanted.connect(lambda part: self.files.choose_plugin(part))
        return made

    @cached_property
    def live(self) -> "LivePage":
        from segue_app.window.live_page import LivePage

        self._pages.addWidget(made := LivePage(self))
        return made

    def turn_to(self, page: str) -> None:
        if page != self.page:
            self.sound.pause()
            (self.live.enter if page == "live" else self.live.leave)()
            self.page = page
            self._refresh()

    def show_rack(self, shown: bool) -> None:
        self.rack_open = shown
        self.rack.setVisible(shown)
        self.menus.refresh()

    def complain(self, text: str) -> None:
        self.notices.say(text, ("Show log", self.menus.actions["log"].trigger), error=True)

    def cancel(self) -> None:
        self.composer.cancel()
        self.exports.cancel()
        self.sound.cancel()

    def _warn(self, text: str) -> None:
        log.warning("%s", text)
        self.complain(text)

    def _offer(self, recent: list[Autosaved], hidden: bool) -> None:
        """The start page lists recent work. When that is hidden, what a crash cut off is offered in a notice."""
        self.start_page.show_recent(recent)
        for saved in recent if hidden or self.document.work.kept else ():
            if saved.interrupted:
                text = f"Segue was cut off while you worked on {saved.title}. That work is safe."
                self.notices.say(text, ("Restore", lambda saved=saved: self.files.restore(saved)))  # type: ignore[misc]

    def _refresh(self) -> None:
        work, path = self.document.work, self.document.path
        page = self.live if self.page == "live" else self.workspace if work.kept else self.start_page
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            if work.kept and self.page == "write":
                self.workspace.roll.setFocus()
        title = path.stem if path else work.title
        self.header.title.setText(f"{title}{' •' if path and self.document.unsaved else ''}")
        self.setWindowTitle(f"{title.replace('[*]', '[*][*]')} – Segue" if title else "Segue")
        self.header.pages.show_value(self.page)
        self.header.transport.setVisible(self.page == "write" and work.kept is not None)
        self.header.play.setIcon(theme.icon("pause" if self.sound.playing else "play"))
        self.menus.refresh()
        self._show_busy()
        self._show_position()

    def _show_busy(self) -> None:
        doing = next((worker.doing for worker in self.workers if worker.doing), "Loading plugins" * self.sound.loading)
        self.header.show_busy(doing)

    def _show_position(self) -> None:
        if shown := self.document.work.shown:
            self.header.show_position(shown.song.sheet, self.sound.playhead_pulse)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.notices.shown:
            self.notices.clear()
        elif self.header.busy.isVisible():
            self.cancel()
        else:
            self.document.amend(selection=None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """What is dragged out of this window is not taken back in, or a slip would replace the song."""
        if event.source() is None and (paths := _paths(event)):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            suffix = paths[0].suffix.lower()
            if suffix in PLUGIN_SUFFIXES:
                self.show_rack(True)
            elif suffix in PROMISES:
                self._veil.promise(PROMISES[suffix])

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._veil.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._veil.hide()
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the source delete its file
        event.accept()
        under = self.childAt(event.position().toPoint())
        strips = self.rack.strips.values() if self.rack_open else ()
        part = next((strip.part for strip in strips if under and strip.isAncestorOf(under)), None)
        for path in _paths(event):
            self.files.open(path, part)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Nothing is asked, since the work is saved and offered again at the next start. Unless that fails."""
        self.turn_to("write")
        self.sound.close_editors()
        self.composer.finish()
        self.files.worker.wait()
        QCoreApplication.sendPostedEvents()
        try:
            self.autosave.close()
        except SegueError as error:
            text = dialogs.paragraph(f"{explain(error)} If you quit now, the work since your last save is lost.")
            if not dialogs.show(self, "Quit Segue", text, accept="Quit anyway", reject="Stay", safe=False):
                event.ignore()
                return
        folders.settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.cancel()
        self.sound.close()
        for worker in self.workers:
            worker.close()


def _paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
