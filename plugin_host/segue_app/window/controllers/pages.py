"""Which page the window is turned to."""

from PySide6.QtCore import QObject, Signal

from segue_app.window.controllers.document import Document


class Pages(QObject):
    turned = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.name = "write"  # or "live"
        self._document = document

    def turn_to(self, name: str) -> None:
        if name != self.name:
            self.name = name
            self.turned.emit()

    def writing(self) -> bool:
        """Whether a song is on show. On the Live page, its keys are free for other uses."""
        return self.name == "write" and self._document.work.kept is not None
