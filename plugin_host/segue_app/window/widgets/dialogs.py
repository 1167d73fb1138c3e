"""Asking for files and text. The file dialogs open where the last one left off."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from segue_app.window import folders
from segue_app.window.widgets.controls import Item, button, column, label, row
from segue_app.window.widgets.fields import ChartField

WIDTH = 480
CHART_ADVICE = (
    "One chord a bar, or share one with bar lines: C Am | F G7. You can paste a whole chart, with its headings, "
    "repeats and lyrics. Shift+Enter starts a new line."
)


def _last_folder() -> Path:
    return Path(str(folders.settings().value("folder", str(Path.home()))))


def _answer(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        folders.settings().setValue("folder", str(path.parent))
    return path


def ask_to_open(parent: QWidget, title: str, kind: str, suffixes: Iterable[str]) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    dialog = QFileDialog(parent, title, str(_last_folder()), f"{kind} ({patterns});;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _answer(dialog)


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(_last_folder()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _answer(dialog)


def ask_to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each suffix. A name that ends in none of them gets the chosen kind's, even if it has a dot."""
    suffixes = {kind: [suffix for suffix in kinds if kinds[suffix] == kind] for kind in kinds.values()}
    filters = {f"{kind} (*{' *'.join(own)})": own[0] for kind, own in suffixes.items()}
    dialog = QFileDialog(parent, title, str(_last_folder()), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(folders.file_stem(name) + next(iter(kinds)))
    path = _answer(dialog)
    if path is None or path.suffix.lower() in kinds:
        return path
    path = path.with_name(f"{path.name.rstrip('.')}.{dialog.defaultSuffix()}")
    question = paragraph(f"{path.name} already exists. Do you want to replace it?")  # the dialog never saw this name
    wanted = not path.exists() or show(parent, title, question, accept="Replace", reject="Cancel", safe=False)
    return path if wanted else None


def show(parent: QWidget, title: str, *items: Item, accept: str = "Close", reject: str = "", safe: bool = True) -> bool:
    """A small dialog in the app's style. Returns whether it was accepted, which Enter does if that is `safe`."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    yes, no = button(accept, primary=safe), button(reject, primary=not safe)
    (yes if safe else no).setDefault(True)
    yes.clicked.connect(dialog.accept)
    no.clicked.connect(dialog.reject)
    buttons = row(None, *([no] if reject else []), yes)
    dialog.setLayout(column(*items, 8, buttons, spacing=10, margins=(22, 20, 22, 18)))
    dialog.setFixedSize(
        WIDTH, dialog.heightForWidth(WIDTH) if dialog.hasHeightForWidth() else dialog.sizeHint().height()
    )
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def paragraph(text: str, role: str = "") -> QWidget:
    made = label(text, role, wrap=True)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def ask_for_chords(parent: QWidget, text: str = "") -> str | None:
    field = ChartField(text)
    advice = label(CHART_ADVICE, "muted", wrap=True)
    accepted = show(parent, "Start from chords", field, advice, accept="Write a melody", reject="Cancel")
    return field.toPlainText() if accepted else None
