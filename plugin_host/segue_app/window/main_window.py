"""The window at work: joins the document, the workers and the pages to the shell that is already on screen."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QObject, QPoint
from PySide6.QtGui import QCloseEvent, QGradient

from segue.errors import SegueError
from segue.music.clip import Clip
from segue.project.work import Work, bar_and_beat
from segue.rack import PLUGIN_SUFFIXES
from segue_app.window import folders
from segue_app.window.controllers import autosave
from segue_app.window.controllers.autosave import Autosave, Autosaved
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.exporting import Exports
from segue_app.window.controllers.opening import PROMISES, Files
from segue_app.window.controllers.rack import last_rack
from segue_app.window.controllers.sound import Sound
from segue_app.window.controllers.workers import explain, log
from segue_app.window.header import bind
from segue_app.window.menus import Menus
from segue_app.window.shell import Shell
from segue_app.window.start_page import RECENT_SHOWN, DropVeil
from segue_app.window.widgets import dialogs, theme
from segue_app.window.widgets.notices import Notices

if TYPE_CHECKING:
    from segue_app.window.live import LiveView
    from segue_app.window.rack.panel import RackPanel
    from segue_app.window.write.page import Workspace

LIVE_KEYS = 90  # the height of the Live page's keyboard, which notices leave clear


class MainWindow(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.shell, self.header, self.start_page = shell, shell.header, shell.start_page
        self.page, self.rack_open = "write", False
        self.document = Document(Work(rack=last_rack()), self)
        self.composer = Composer(self.document, self)
        self.sound = Sound(self.document, self)
        self.autosave = Autosave(self.document, self)
        self.exports = Exports(self.document, self.sound, shell)
        self.files = Files(self)
        self.menus = Menus(self)

        actions = self.menus.actions
        self.notices, self._veil = Notices(shell.body), DropVeil(shell.body)
        for name, button in self.header.commands.items():
            bind(button, actions[name])
        start = self.start_page
        for button, name in ((start.demo, "demo"), (start.open, "open"), (start.chords, "chords")):
            button.clicked.connect(actions[name].trigger)
        start.nothing.clicked.connect(actions["nothing"].trigger)
        start.restore_wanted.connect(lambda saved: self.files.restore(saved))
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
        self.sound.warned.connect(self.complain)
        self.sound.held_back.connect(self._ask_about_plugin)
        self.exports.told.connect(self.notices.say)
        self.document.changed.connect(self._refresh)
        self.sound.changed.connect(self._refresh)
        self.sound.moved.connect(self._show_position)
        shell.escaped.connect(self._escape)
        shell.hovered.connect(self._hover)
        shell.dropped.connect(self._drop)
        shell.closing.connect(self._close)
        shell.setAcceptDrops(True)
        self._refresh()

    def start(self, path: Path | None = None) -> None:
        """Open `path`, and get everything ready that a first drop will need."""
        self.files.worker.run(lambda: autosave.recent(RECENT_SHOWN), lambda recent: self._offer(recent, bool(path)))
        if path:
            self.files.open(path)
        else:
            self.composer.warm_up()
        self.sound.start()
        self.workspace.ensurePolished()
        len(QGradient.Preset)  # PySide is slow to build this, and would do so in the first `fillRect`

    @cached_property
    def workspace(self) -> "Workspace":
        from segue_app.window.write.page import Workspace

        self.shell.pages.addWidget(made := Workspace(self.composer, self.sound, self.exports, self.menus.actions))
        return made

    @cached_property
    def rack(self) -> "RackPanel":
        from segue_app.window.rack.panel import RackPanel

        self.shell.beside_pages.addWidget(made := RackPanel(self.document, self.sound))
        for strip in made.strips.values():
            strip.browse_wanted.connect(lambda part: self.files.choose_plugin(part))
        return made

    @cached_property
    def live(self) -> "LiveView":
        from segue_app.window.live import LiveView

        self.shell.pages.addWidget(made := LiveView(self.document, self.sound))
        made.failed.connect(self.complain)
        made.captured.connect(self._open_jam)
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
        log.warning("%s", text)
        self.notices.say(text, ("Show log", self.menus.actions["log"].trigger), error=True)

    def cancel(self) -> None:
        self.composer.cancel()
        self.exports.cancel()
        self.sound.cancel()

    def _open_jam(self, clip: Clip) -> None:
        self.turn_to("write")
        self.composer.open_jam(clip)

    def _ask_about_plugin(self, path: str) -> None:
        text = f"{path} is outside your plugin folders. A plugin is a program, so load it only if you trust it."
        self.notices.say(text, ("Load it", lambda: self.sound.allow(path)))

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
        if page is not self.shell.pages.currentWidget():
            self.shell.pages.setCurrentWidget(page)
            writing = work.kept and self.page == "write"
            self.notices.float_over(self.workspace.roll if writing else page, LIVE_KEYS * (self.page == "live"))
            if writing:
                self.workspace.roll.setFocus()
        title = path.stem if path else work.title
        self.header.title.setText(f"{title}{' •' if path and self.document.unsaved else ''}")
        self.shell.setWindowTitle(f"{title.replace('[*]', '[*][*]')} – Segue" if title else "Segue")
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
            self.header.position.setText(bar_and_beat(shown.song.sheet, self.sound.playhead_pulse))

    def _escape(self) -> None:
        if self.notices.shown:
            self.notices.clear()
        elif self.header.busy.isVisible():
            self.cancel()
        else:
            self.document.amend(selection=None)

    def _hover(self, path: Path | None) -> None:
        suffix = path.suffix.lower() if path else ""
        if path:
            self.notices.clear_errors()
        self._veil.promise(PROMISES.get(suffix, ""))
        if suffix in PLUGIN_SUFFIXES:
            self.show_rack(True)

    def _drop(self, path: Path, position: QPoint) -> None:
        under = self.shell.childAt(position)
        strips = self.rack.strips.values() if self.rack_open else ()
        self.files.open(path, next((strip.part for strip in strips if under and strip.isAncestorOf(under)), None))

    def _close(self, event: QCloseEvent) -> None:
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
            if not dialogs.show(self.shell, "Quit Segue", text, accept="Quit anyway", reject="Stay", safe=False):
                event.ignore()
                return
        folders.settings().setValue("geometry", self.shell.saveGeometry())
        self.shell.hide()
        self.cancel()
        self.sound.close()
        for worker in self.workers:
            worker.close()
