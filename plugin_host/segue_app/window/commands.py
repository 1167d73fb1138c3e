"""Commands: what a menu item, its keys and any button for it do. Each part of the app adds its own."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from segue_app.window.widgets.controls import Button, describe


class Command(NamedTuple):
    name: str
    text: str | Callable[[], str]
    keys: str  # several are separated by "; "
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    attempt: bool = False  # a fresh try, which puts old errors away
    role: QAction.MenuRole = QAction.MenuRole.NoRole  # or macOS would move it by a guess from its text


class Submenu(NamedTuple):
    text: str
    items: "list[Item] | Callable[[QMenu], object]"  # a function fills it afresh each time that it opens
    name: str = ""
    enabled: Callable[[], object] = lambda: True


Item = Command | Submenu | None  # None is a separator


class Commands(QObject):
    attempted = Signal()

    def __init__(self, menus: Mapping[str, QMenu], parent: QObject) -> None:
        super().__init__(parent)
        self.actions: dict[str, QAction] = {}
        self.submenus: dict[str, QMenu] = {}
        self._menus = menus
        self._submenus: list[Submenu] = []
        self._commands: list[Command] = []

    def add(self, menu: str, *items: Item) -> None:
        """A group at the foot of one of the shell's menus."""
        self._fill(self._menus[menu], [None, *items])

    def refresh(self) -> None:
        """Ask each command for its state. This follows any change to the document, the page or the sound."""
        for command in self._commands:
            action = self.actions[command.name]
            action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(command.checked())
            if callable(command.text):
                action.setText(command.text())
        for submenu in self._submenus:
            self.submenus[submenu.name].setEnabled(bool(submenu.enabled()))

    def menu_of(self, names: Iterable[str], parent: QWidget) -> QMenu:
        """For showing once. A dash is a separator."""
        menu = QMenu(parent)
        menu.aboutToHide.connect(menu.deleteLater)
        for name in names:
            if name == "-":
                menu.addSeparator()
            else:
                menu.addAction(self.actions.get(name) or self.submenus[name].menuAction())
        return menu

    def _fill(self, menu: QMenu, items: list[Item]) -> None:
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Command):
                menu.addAction(self._action(item))
            else:
                self._branch(menu.addMenu(item.text), item)

    def _branch(self, menu: QMenu, submenu: Submenu) -> None:
        items = submenu.items
        if submenu.name:
            self.submenus[submenu.name] = menu
            self._submenus.append(submenu)
        menu.menuAction().setMenuRole(QAction.MenuRole.NoRole)
        if callable(items):
            menu.aboutToShow.connect(lambda: menu.clear())
            menu.aboutToShow.connect(lambda: items(menu))
        else:
            self._fill(menu, items)

    def _action(self, command: Command) -> QAction:
        def run() -> None:
            if command.attempt:
                self.attempted.emit()
            command.run()
            self.refresh()

        action = self.actions[command.name] = QAction(command.text() if callable(command.text) else command.text, self)
        action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
        action.setCheckable(command.checked is not None)
        action.setMenuRole(command.role)
        action.triggered.connect(run)
        self._commands.append(command)
        return action


def bind(button: Button, action: QAction) -> Button:
    """Have a button do what a menu item does, and follow its state."""
    button.setCheckable(action.isCheckable())

    def follow() -> None:
        name = action.text().replace("&&", "\0").replace("&", "").replace("\0", "&")
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        describe(button, name, f"{name} ({keys})" if keys else name)
        button.setEnabled(action.isEnabled())
        button.setChecked(action.isChecked())

    follow()
    action.changed.connect(follow)
    button.clicked.connect(action.trigger)
    return button


def button_for(action: QAction, icon: str = "", text: str = "", role: str = "flat") -> Button:
    return bind(Button(text, role, icon), action)
