"""The takes as small rolls, and the handles that drag pieces of the song into a DAW."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from segue.music.sheet import between
from segue.project.excerpts import PIECES, has_piece
from segue.project.work import MOST_TAKES, Bars, Version, Work
from segue_app.window.commands import button_for
from segue_app.window.roll.backdrop import LEFT, chord_label, draw_sketch
from segue_app.window.widgets import theme
from segue_app.window.widgets.controls import (
    Button,
    ElidedLabel,
    column,
    describe,
    frame,
    label,
    row,
    scrolling,
    set_role,
)
from segue_app.window.widgets.dragging import Chip, Handle

MOST_BARS_DRAWN = 8
TIPS = {
    "song": "Your tracks and Segue's.",
    "new": "Only what Segue wrote last.",
    "melody": "Segue's melody, lined up with the start of the song.",
    "chords": "Segue's chords, lined up with the start of the song.",
    "bass": "Segue's bass line, lined up with the start of the song.",
    "audio": "The song through the rack, as a WAV file.",
}


class TakeCard(Handle):
    """Blank while its take is being written."""

    def __init__(self, index: int) -> None:
        super().__init__(name=f"Take {index + 1}")
        self.setCheckable(True)
        self.setMinimumWidth(150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.keep = Button("Keep", name=f"Keep take {index + 1}", tip="Make this take part of the song, and go on.")
        self.keep.setParent(self)
        self.keep.setFont(theme.font(12))
        self.keep.setFixedSize(56, 26)
        self.take: Version | None = None
        self.playing = False

    def nextCheckState(self) -> None:
        pass  # the document decides

    def show_take(self, take: Version | None, chosen: bool) -> None:
        self.setChecked(chosen)
        self.setEnabled(take is not None)
        self.keep.setVisible(take is not None)
        set_role(self.keep, "primary" if chosen else "")
        if take is not self.take:
            self.take = take
            if take:
                sheet = take.song.sheet
                spans = between(sheet.chords, *self._bars(take).span(sheet))
                chords = " ".join(chord_label(span.chord, sheet.key) for span in spans)
                advice = f"Click to hear it, or drag it into your DAW. Seed {take.seed}."
                describe(self, self.accessibleName(), f"{chords}. {advice}" if chords else advice)
            self.update()

    @staticmethod
    def _bars(take: Version) -> Bars:
        first, stop = take.new_bars or (0, len(take.song.sheet.bars))
        return Bars(first, min(stop, first + MOST_BARS_DRAWN))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.keep.move(self.width() - self.keep.width() - 7, 7)

    def paintEvent(self, event: QPaintEvent) -> None:
        chosen, box = self.isChecked(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        edge = theme.FOCUS if self.hasFocus() else theme.ACCENT if chosen else theme.LINE
        ink = theme.TEXT if chosen else theme.MUTED if self.take else theme.FAINT
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(edge, 2 if chosen else 1))
            painter.setBrush(theme.CARD if chosen or self.underMouse() else theme.BACKGROUND)
            painter.drawRoundedRect(box if chosen else box.adjusted(-0.5, -0.5, 0.5, 0.5), 8, 8)
            theme.icon("pause" if chosen and self.playing else "play", ink.name()).paint(painter, 9, 13, 14, 14)
            painter.setFont(theme.font(13, bold=True))
            painter.setPen(ink)
            painter.drawText(QRectF(27, 7, box.width(), 26), LEFT, self.accessibleName())
            area = QRectF(12, 40, self.width() - 24, self.height() - 50)
            painter.setOpacity(1 if chosen else 0.75)
            if self.take:
                draw_sketch(painter, self.take.song.sheet, self._bars(self.take), area)
                return
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.RAISED)
            for line, (start, length) in enumerate(((0.3, 0.45), (0, 0.6), (0.45, 0.55), (0, 1))):
                x, y = area.left() + start * area.width(), area.top() + 6 + line * 19
                painter.drawRoundedRect(QRectF(x, y, length * area.width(), 7), 3, 3)


class Takes(QFrame):
    heard = Signal(object)  # a take's index
    kept = Signal(int)
    pulled = Signal(str, object, object)  # a piece, a take's index or None for what is on show, and the Handle
    saved = Signal(str)

    def __init__(self, compare: QAction) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFixedHeight(184)
        self.cards = [TakeCard(index) for index in range(MOST_TAKES)]
        for index, card in enumerate(self.cards):
            card.clicked.connect(lambda _=False, index=index: self.heard.emit(index))
            card.keep.clicked.connect(lambda _=False, index=index: self.kept.emit(index))
            card.pulled.connect(partial(self.pulled.emit, "song", index, card))
        self.chips = {piece: Chip(text, TIPS[piece]) for piece, text in PIECES.items()}
        for piece, handle in self.chips.items():
            handle.pulled.connect(partial(self.pulled.emit, piece, None, handle))
            handle.clicked.connect(lambda _=False, piece=piece: self.saved.emit(piece))
        self.advice = label(role="muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = frame(row(self.advice), "card")
        self._strip = scrolling(row(*self.cards, self._empty, spacing=10))
        self._strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._compare = button_for(compare, "compare", " Original")
        self._compare.setFont(theme.font(12))
        self._invitation = ElidedLabel("heading")
        self._invitation.setText("DRAG INTO YOUR DAW")
        top = row(
            label("Takes", "heading"), 4, self._compare, None, self._invitation, 4, *self.chips.values(), spacing=5
        )
        self.setLayout(column(top, self._strip, margins=(16, 10, 14, 14)))
        self._chosen: int | None = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._invitation.setVisible(self.width() > 800)

    def show_playing(self, playing: bool) -> None:
        for card in self.cards:
            card.playing = playing
            card.update()

    def show_work(self, work: Work, writing: bool) -> None:
        """While the first takes are being written, blank cards hold their places."""
        count = len(work.takes) or work.task.takes * writing
        for index, card in enumerate(self.cards):
            card.setVisible(index < count)
            card.show_take(work.takes[index] if index < len(work.takes) else None, index == work.chosen)
        if work.chosen is not None and work.chosen != self._chosen:
            self._strip.ensureWidgetVisible(self.cards[work.chosen], 0, 0)
        self._chosen = work.chosen
        self._empty.setVisible(not count)
        self._compare.setVisible(bool(work.takes))
        if work.shown:
            kept = "Kept. Generate writes what comes next." if work.shown.new_bars else "Generate writes some takes."
            self.advice.setText(kept)
            for piece, handle in self.chips.items():
                handle.setEnabled(has_piece(work.shown, piece))
            self.chips["bass"].setVisible(self.chips["bass"].isEnabled())
