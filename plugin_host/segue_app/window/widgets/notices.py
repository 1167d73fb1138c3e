"""Sentences that float over the window, for errors and news."""

import logging
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from segue_app.window import folders
from segue_app.window.widgets import theme
from segue_app.window.widgets.controls import Button, column, label, row

MOST_NOTICES = 3
NEWS_MS, LETTER_MS = 5000, 50
WIDEST = 640
BUTTONS_WIDTH = 200
GAP = 28
LONGEST_TEXT = 600

Offer = tuple[str, Callable[[], object]]  # a button's text, and what it does


class Notice(QFrame):
    def __init__(self, text: str, error: bool, offer: Offer | None, dismiss: Callable[["Notice"], None]) -> None:
        super().__init__()
        self.text, self.error = text, error
        self.setProperty("role", "error" if error else "notice")
        self.setAccessibleName(text)
        sentence = self.sentence = label(text if len(text) < LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…", wrap=True)
        sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(margins=(14, 8, 8, 8))
        mark = label()
        mark.setPixmap((theme.icon("alert", theme.DANGER.name()) if error else theme.icon("info")).pixmap(16, 16))
        layout.addWidget(mark)
        layout.addWidget(sentence, 1)
        if offer:
            self.offer = Button(offer[0], "flat" if error else "primary")
            self.offer.clicked.connect(lambda: dismiss(self))
            self.offer.clicked.connect(lambda: offer[1]())
            layout.addWidget(self.offer)
        close = Button(role="flat", icon="close", name="Dismiss")
        close.clicked.connect(lambda: dismiss(self))
        layout.addWidget(close)
        self.setLayout(layout)
        if not (error or offer):
            QTimer.singleShot(NEWS_MS + LETTER_MS * len(sentence.text()), self, lambda: dismiss(self))


class Notices(QWidget):
    """Offers stay until they are dismissed, and errors until then or the next attempt. News goes by itself."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over.window())
        self.shown: list[Notice] = []
        self._over, self._lift, self._column = over, 0, column(spacing=6)
        self.setLayout(self._column)
        self.hide()
        over.installEventFilter(self)

    def float_over(self, widget: QWidget, lift: int = 0) -> None:
        """At its foot, or `lift` pixels higher."""
        self._over.removeEventFilter(self)
        self._over, self._lift = widget, lift
        widget.installEventFilter(self)
        self._place()

    def say(self, text: str, offer: Offer | None = None, *, error: bool = False) -> Notice:
        for old in [notice for notice in self.shown if notice.text == text] or self.shown[: 1 - MOST_NOTICES]:
            self.dismiss(old)
        notice = Notice(text, error, offer, self.dismiss)
        self.shown.append(notice)
        self._column.addWidget(notice)
        notice.show()
        self._place()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
        return notice

    def reword(self, notice: Notice, text: str) -> None:
        if notice in self.shown:
            notice.text = text
            notice.sentence.setText(text[:LONGEST_TEXT])
            self._place()

    def complain(self, text: str) -> None:
        logging.getLogger("segue").warning("%s", text)
        self.say(text, ("Show log", lambda: folders.reveal(folders.log_file())), error=True)

    def dismiss(self, notice: Notice | None) -> None:
        if notice and notice in self.shown:
            self.shown.remove(notice)
            self._column.removeWidget(notice)
            notice.hide()
            notice.deleteLater()
            self._place()

    def clear(self) -> None:
        for notice in list(self.shown):
            self.dismiss(notice)

    def clear_errors(self) -> None:
        for notice in [notice for notice in self.shown if notice.error]:
            self.dismiss(notice)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self._place()
        return False

    def _place(self) -> None:
        longest = max((self.fontMetrics().horizontalAdvance(notice.text) for notice in self.shown), default=0)
        width = min(longest + BUTTONS_WIDTH, WIDEST)
        self.resize(width := min(width, self._over.width() - 2 * GAP), max(self._column.totalHeightForWidth(width), 1))
        foot = self._over.mapTo(self.window(), QPoint(self._over.width() // 2, self._over.height() - self._lift))
        self.move(foot - QPoint(width // 2, self.height() + GAP))
        self.setVisible(bool(self.shown))
        self.raise_()
