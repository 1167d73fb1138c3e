"""Every command, with its menu and its keys. Buttons in the window trigger these same actions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu

from segue.project.excerpts import PIECES, has_piece
from segue.project.work import MOST_TAKES, Bars
from segue_app.window import folders
from segue_app.window.controllers import autosave
from segue_app.window.start_page import when
from segue_app.window.widgets import dialogs
from segue_app.window.widgets.controls import label, literal

if TYPE_CHECKING:
    from segue.model import Model
    from segue_app.window.main_window import MainWindow

RECENT_LISTED = 12
ATTEMPTS = ("open", "chords", "nothing", "demo", "generate", "rewrite", "model")  # these put old errors away
PIECE_KEYS = dict(zip(PIECES, range(1, 10), strict=False))


class Command(NamedTuple):
    name: str
    text: str
    keys: str  # several are separated by "; "
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None


def reveal(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._document = window, window.document
        self.actions: dict[str, QAction] = {}
        self._commands: list[Command] = []
        menus = window.shell.menus
        file = self._fill(menus["File"], self._opening())
        self._recent = file.addMenu("&Recent work")
        self._recent.aboutToShow.connect(self._list_recent)
        self._fill(file, self._saving())
        self._fill(menus["Edit"], self._editing())
        self._fill(menus["Takes"], self._takes())
        self._fill(menus["Play"], self._playing())
        self._fill(menus["Export"], self._exporting())
        self._fill(menus["Sound"], self._sound())
        self._fill(menus["Model"], self._model())
        self._fill(menus["View"], self._viewing())
        self._fill(menus["Help"], self._help())

    def refresh(self) -> None:
        for command in self._commands:
            self.actions[command.name].setEnabled(bool(command.enabled()))
            if command.checked:
                self.actions[command.name].setChecked(command.checked())
        for name, steps in (("undo", self._document.past), ("redo", self._document.future)):
            self.actions[name].setText(f"&{name.capitalize()}{literal(f': {steps[-1][0]}') if steps else ''}")
        self.actions["play"].setText("&Pause" if self._window.sound.playing else "&Play")

    def _fill(self, menu: QMenu, commands: list[Command | None]) -> QMenu:
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = self.actions[command.name] = menu.addAction(command.text)
            action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
            action.setCheckable(command.checked is not None)
            if command.name in ATTEMPTS:
                action.triggered.connect(lambda: self._window.notices.clear_errors())
            action.triggered.connect(lambda _=False, run=command.run: run())
            action.triggered.connect(lambda: self.refresh())
            self._commands.append(command)
        return menu

    def _writing(self) -> bool:
        """Whether a song is on show. On the Live page, its keys are free for other uses."""
        return self._window.page == "write" and self._document.work.kept is not None

    def _opening(self) -> list[Command | None]:
        files, composer = self._window.files, self._window.composer

        def write_page() -> bool:
            return self._window.page == "write"

        return [
            Command("open", "&Open…", "Ctrl+O", files.choose),
            Command("chords", "Start from &chords…", "Ctrl+Shift+N", files.type_chords, write_page),
            Command("nothing", "Start from &nothing", "Ctrl+N", composer.open_nothing, write_page),
            Command("demo", "Try the &demo clip", "Ctrl+D", composer.open_demo, write_page),
            Command("reopen", "Reopen the &last work", "Ctrl+Shift+T", files.restore_last),
        ]

    def _saving(self) -> list[Command | None]:
        save, document = self._window.files.save, self._document
        return [
            None,
            Command("save", "&Save session", "Ctrl+S", save, lambda: document.work.kept),
            Command("save_as", "Save session &as…", "Ctrl+Shift+S", partial(save, True), lambda: document.work.kept),
            None,
            Command("quit", "&Quit", "Ctrl+Q", self._window.shell.close),
        ]

    def _editing(self) -> list[Command | None]:
        window, document = self._window, self._document

        def select_all() -> None:
            if shown := document.work.shown:
                window.workspace.select(Bars(0, len(shown.song.sheet.bars)))

        def locked(part: str) -> bool:
            return document.work.task.locked == part

        def lock(part: str) -> None:
            window.composer.set_task(locked=None if locked(part) else part)

        def locking(part: str, key: str) -> Command:
            text = f"Lock the {part}"
            return Command(f"lock_{part}", text, key, partial(lock, part), self._writing, partial(locked, part))

        return [
            Command("undo", "&Undo", "Ctrl+Z", document.undo, lambda: document.past),
            Command("redo", "&Redo", "Ctrl+Shift+Z; Ctrl+Y", document.redo, lambda: document.future),
            None,
            Command("all", "Select &all bars", "Ctrl+A", select_all, self._writing),
            Command("none", "Select &no bars", "Ctrl+Shift+A", lambda: window.workspace.select(None), self._writing),
            Command("chord", "&Type a chord", "T", lambda: window.workspace.roll.type_chord(), self._writing),
            None,
            locking("melody", "M"),
            locking("chords", "C"),
        ]

    def _takes(self) -> list[Command | None]:
        window, document, composer = self._window, self._document, self._window.composer

        def rewrite() -> None:
            composer.set_task(job="redo")
            composer.generate()

        def take(number: int) -> Command:
            index = number - 1 if number else None
            return Command(
                f"take{number}",
                f"Hear take &{number}" if number else "Hear the song &without a take",
                str(number),
                lambda: window.workspace.audition(0 if index is None is document.work.chosen else index),
                lambda: self._writing() and len(document.work.takes) >= max(number, 1),
                lambda: bool(document.work.takes) and document.work.chosen == index,
            )

        def selected() -> object:
            return self._writing() and document.work.selected_bars

        return [
            Command("generate", "&Generate", "G; Ctrl+Return", composer.generate, self._writing),
            Command("rewrite", "&Rewrite the selected bars", "R", rewrite, selected),
            Command("keep", "&Keep this take", "K", composer.keep, lambda: self._writing() and document.work.takes),
            Command("cancel", "&Cancel", "Ctrl+.", window.cancel),
            None,
            *map(take, (*range(1, MOST_TAKES + 1), 0)),
        ]

    def _playing(self) -> list[Command | None]:
        sound = self._window.sound
        return [
            Command("play", "&Play", "Space", sound.toggle, self._writing),
            Command("rewind", "Go to the &start", "Home", partial(sound.seek, 0), self._writing),
            Command(
                "loop",
                "&Loop the selection or the song",
                "L",
                lambda: sound.set_looping(not sound.looping),
                self._writing,
                lambda: sound.looping,
            ),
        ]

    def _exporting(self) -> list[Command | None]:
        exports, document = self._window.exports, self._document

        def exists(piece: str) -> bool:
            return self._writing() and document.work.shown is not None and has_piece(document.work.shown, piece)

        commands: list[Command | None] = []
        for verb, keys, send in (("Save", "Ctrl+", exports.save_piece), ("Copy", "Alt+", exports.copy_piece)):
            for piece, number in PIECE_KEYS.items():
                text = f"{verb} {PIECES[piece].lower()}{'…' if verb == 'Save' else ' as a file'}"
                name = f"{verb.lower()}_{piece}"
                commands.append(Command(name, text, f"{keys}{number}", partial(send, piece), partial(exists, piece)))
            commands.append(None)
        return [*commands, Command("dragged", "Show dragged files", "", partial(self._show_folder, folders.dragged))]

    def _sound(self) -> list[Command | None]:
        window, files = self._window, self._window.files
        return [
            Command(
                "rack",
                "Show the &rack",
                "Ctrl+R",
                lambda: window.show_rack(not window.rack_open),
                checked=lambda: window.rack_open,
            ),
            Command("load_rack", "&Load a rack…", "", files.choose_rack),
            Command("save_rack", "&Save the rack…", "", files.save_rack),
            None,
            Command("plugin", "Choose a &plugin file…", "", files.choose_plugin),
            Command("folder", "Add a plugin &folder…", "", files.add_plugin_folder),
            Command("rescan", "Look for plugins &again", "", partial(window.sound.scan, True)),
        ]

    def _model(self) -> list[Command | None]:
        window, files = self._window, self._window.files

        def about(model: "Model") -> None:
            info = model.info
            facts = {"Trained on": "\n\n".join(info.credits), "Jobs": ", ".join(info.jobs)}
            if path := self._document.work.model_path:
                facts["File"] = path
            lines = (line for name, text in facts.items() for line in (label(name, "heading"), dialogs.paragraph(text)))
            dialogs.show(window.shell, "About this model", dialogs.paragraph(info.name, "strong"), *lines)

        return [
            Command("about_model", "&About this model", "", lambda: window.composer.with_model(about)),
            Command("model", "&Use another model…", "", files.choose_model),
            Command(
                "built_in",
                "Use the &built-in model",
                "",
                partial(files.use_model, None),
                lambda: self._document.work.model_path,
            ),
        ]

    def _viewing(self) -> list[Command | None]:
        window = self._window

        def page(name: str, keys: str) -> Command:
            text = f"&{name.capitalize()}"
            return Command(name, text, keys, partial(window.turn_to, name), checked=lambda: window.page == name)

        return [
            page("write", "Ctrl+Shift+W"),
            page("live", "Ctrl+Shift+L"),
            None,
            Command("in", "Zoom &in", "+; =; Ctrl++; Ctrl+=", lambda: window.workspace.roll.zoom(1.5), self._writing),
            Command("out", "Zoom &out", "-; Ctrl+-", lambda: window.workspace.roll.zoom(1 / 1.5), self._writing),
            Command("fit", "&Fit the song", "F", lambda: window.workspace.roll.fit(), self._writing),
            Command("roll", "Go to the &piano roll", "P", lambda: window.workspace.roll.setFocus(), self._writing),
        ]

    def _help(self) -> list[Command | None]:
        def about() -> None:
            credit = "Free software under the GPL, version 3. It works offline, and your music stays on this computer."
            dialogs.show(self._window.shell, "About Segue", label("Segue", "title"), dialogs.paragraph(credit))

        return [
            Command("log", "Show the &log", "", lambda: reveal(folders.log_file())),
            Command("about", "&About Segue", "", about),
        ]

    def _list_recent(self) -> None:
        self._recent.clear()
        for saved in autosave.recent(RECENT_LISTED):
            self._recent.addAction(literal(f"{saved.title}\t{when(saved)}"), partial(self._window.files.restore, saved))
        self._recent.addSeparator()
        self._recent.addAction("Show all", partial(self._show_folder, folders.autosaves))

    @staticmethod
    def _show_folder(folder: Callable[[], Path]) -> None:
        reveal(folders.with_folder(folder() / "any").parent)
