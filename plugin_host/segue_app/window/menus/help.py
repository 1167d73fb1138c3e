"""The Help menu."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from segue_app.window import folders
from segue_app.window.commands import Command, Item
from segue_app.window.widgets import dialogs
from segue_app.window.widgets.controls import label

CREDIT = "Free software under the GPL, version 3. It works offline, and your music stays on this computer."


def items(parent: QWidget) -> list[Item]:
    def about() -> None:
        dialogs.show(parent, "About Segue", label("Segue", "title"), dialogs.paragraph(CREDIT))

    return [
        Command("log", "Show the &log", "", lambda: folders.reveal(folders.log_file())),
        Command("about", "&About Segue", "", about, role=QAction.MenuRole.AboutRole),
    ]
