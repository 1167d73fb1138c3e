"""The piano roll: scrolling, zooming, selecting bars and typing over chords."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QPolygon,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QLineEdit, QWidget

from segue.music.sheet import LeadSheet, Span, between
from segue.music.symbols import chord_name
from segue.project.work import Bars, Version
from segue_app.window.roll.backdrop import KEYS, LANE, RULER, TOP, Backdrop
from segue_app.window.roll.notes import pitch_range
from segue_app.window.widgets import theme
from segue_app.window.widgets.controls import ENTER_KEYS, describe

TILE = 256  # the score is painted once, in strips this wide, so that scrolling only copies them
MOST_TILES = 24
MARGIN = 12
WIDEST_PULSE = 16.0
MOST_BARS_AT_FIRST = 24


def chord_span(sheet: LeadSheet, pulse: float) -> Span:
    """As much of the chord at `pulse`, or of the silence there, as lies in its bar."""
    bar = sheet.bars[sheet.bar_at(pulse)]
    start, end = bar.start_pulse, min(bar.end_pulse, sheet.end_pulse)
    edges = [edge for chord in between(sheet.chords, start, end) for edge in chord[:2]]
    start = max([start, *(edge for edge in edges if edge <= pulse and edge < end)])
    return Span(start, min([end, *(edge for edge in edges if edge > start)]))


class ChordField(QLineEdit):
    """Enter accepts, Tab accepts and moves on, Escape or a click elsewhere gives up."""

    accepted = Signal(bool)  # whether to move on to the next chord

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, maxLength=80, placeholderText="Am7")
        describe(self, "Chord")
        self.hide()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (*ENTER_KEYS, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.parent().parent().setFocus()  # type: ignore[union-attr]
                self.hide()
                if event.key() != Qt.Key.Key_Escape:
                    self.accepted.emit(event.key() == Qt.Key.Key_Tab)
            return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.hide()


class Roll(QAbstractScrollArea):
    sought = Signal(float)  # a pulse
    selected = Signal(object)  # Bars or None
    chord_typed = Signal(object, str)  # a Span

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Piano roll")
        self.setAccessibleDescription(
            "Left and Right move by bars, with Shift to select and with Alt to move by chords. Enter types a chord."
        )
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setMouseTracking(True)
        self.horizontalScrollBar().setSingleStep(40)
        self.chord_field = ChordField(self.viewport())
        self.chord_field.accepted.connect(self._accept_chord)
        self.version: Version | None = None
        self.pulse_width = 1.0
        self.playhead_pulse = 0.0
        self._rows = range(48, 84)
        self._selection: Bars | None = None
        self._tiles: dict[int | None, QPixmap] = {}  # None is the keyboard
        self._zoomed = False
        self._pressed: tuple[float, float] | None = None  # x and pulse
        self._dragged = False
        self._anchor_bar = 0
        self._typing = Span(0, 0)

    def show_version(self, version: Version, others: Sequence[Version], selection: Bars | None) -> None:
        """The rows also fit `others`, so that the picture holds still from take to take."""
        rows = pitch_range((other.song for other in (version, *others)), least=28)
        if version is not self.version or rows != self._rows:
            self.version, self._rows = version, rows
            self._lay_out()
        if selection != self._selection:
            self._selection = selection
            self.viewport().update()

    def show_playhead(self, pulse: float, follow: bool = False) -> None:
        was, self.playhead_pulse = self.x_of(self.playhead_pulse), pulse
        x, width = self.x_of(pulse), self.viewport().width()
        if not KEYS <= x < width and (follow or KEYS <= was < width):  # unless the user has scrolled away
            self.horizontalScrollBar().setValue(round(pulse * self.pulse_width) - MARGIN)
        for at in (was, self.x_of(pulse)):
            self.viewport().update(at - 7, 0, 15, self.viewport().height())

    def frame(self, bars: Bars | None = None) -> None:
        """Show the whole song or, if it is long, `bars` and what leads into them."""
        if self.version:
            sheet = self.version.song.sheet
            self._zoomed = len(sheet.bars) > MOST_BARS_AT_FIRST
            self.pulse_width = self._room / (MOST_BARS_AT_FIRST * 2 // 3 * sheet.bars[-1].meter.bar_pulses)
            self._lay_out()
            start = sheet.bars[max(bars.first - 4, 0)].start_pulse if bars else 0
            self.horizontalScrollBar().setValue(round(start * self.pulse_width))

    def fit(self) -> None:
        self._zoomed = False
        self._lay_out()

    def zoom(self, factor: float, x: float | None = None) -> None:
        """Around `x`, or else the playhead."""
        x = min(max(self.x_of(self.playhead_pulse), KEYS), self.viewport().width()) if x is None else x
        pulse = self.pulse_at(x)
        self._zoomed = True
        self.pulse_width = min(self.pulse_width * factor, WIDEST_PULSE)
        self._lay_out()
        self.horizontalScrollBar().setValue(round(pulse * self.pulse_width - x + KEYS))

    def type_chord(self, pulse: float | None = None) -> None:
        if self.version:
            sheet = self.version.song.sheet
            span = self._typing = chord_span(sheet, self.playhead_pulse if pulse is None else pulse)
            if not KEYS <= self.x_of(span.start_pulse) < self.viewport().width() - 40:
                self.horizontalScrollBar().setValue(round(span.start_pulse * self.pulse_width))
            width = min(max(self.x_of(span.end_pulse) - self.x_of(span.start_pulse), 96), 240)
            x = min(self.x_of(span.start_pulse), self.viewport().width() - width)
            self.chord_field.setGeometry(x, RULER, width, LANE - 4)
            self.chord_field.setText("".join(chord_name(s.chord, sheet.key) for s in between(sheet.chords, *span)))
            self.chord_field.selectAll()
            self.chord_field.show()
            self.chord_field.setFocus()

    def x_of(self, pulse: float) -> int:
        return KEYS + round(pulse * self.pulse_width) - self.horizontalScrollBar().value()

    def pulse_at(self, x: float) -> float:
        return max(x - KEYS + self.horizontalScrollBar().value(), 0) / self.pulse_width

    @property
    def _room(self) -> int:
        return max(self.viewport().width() - KEYS - MARGIN, 1)

    def _lay_out(self) -> None:
        if self.version:
            pulses = self.version.song.sheet.bars[-1].end_pulse
            if not self._zoomed or self.pulse_width < self._room / pulses:
                self.pulse_width = self._room / pulses
            self.horizontalScrollBar().setRange(0, round(pulses * self.pulse_width) - self._room)
            self.horizontalScrollBar().setPageStep(self._room)
            self.horizontalScrollBar().setEnabled(self.horizontalScrollBar().maximum() > 0)
        self._tiles.clear()
        self.viewport().update()

    def _accept_chord(self, move_on: bool) -> None:
        span = self._typing
        if self.chord_field.isModified():
            self.chord_typed.emit(span, self.chord_field.text())
        if move_on and self.version and span.end_pulse < self.version.song.sheet.end_pulse:
            self.type_chord(span.end_pulse)

    def _tile(self, score: Backdrop, index: int | None) -> QPixmap:
        scale = self.devicePixelRatioF()
        if index not in self._tiles or self._tiles[index].devicePixelRatio() != scale:
            if len(self._tiles) > MOST_TILES:
                del self._tiles[next(iter(self._tiles))]
            tile = QPixmap(round((KEYS if index is None else TILE + 1) * scale), round(score.height * scale))
            tile.setDevicePixelRatio(scale)
            with QPainter(tile) as painter:
                if index is None:
                    score.paint_keys(painter)
                else:
                    painter.translate(-index * TILE, 0)
                    score.paint(painter, index * TILE, TILE + 2)
            self._tiles[index] = tile
        return self._tiles[index]

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.version:
            return
        height, shift = self.viewport().height(), self.x_of(0)
        score = Backdrop(self.version, self._rows, self.pulse_width, height)
        with QPainter(self.viewport()) as painter:
            for index in range(max(event.rect().left() - shift, 0) // TILE, (event.rect().right() - shift) // TILE + 1):
                painter.drawPixmap(shift + index * TILE, 0, self._tile(score, index))
            if self._selection:
                band = score.band(self._selection.span(self.version.song.sheet), 0, height).translated(shift, 0)
                painter.fillRect(band, theme.faded(theme.TEXT, 0.07))
                painter.fillRect(band.adjusted(0, 0, 0, RULER - height), theme.faded(theme.FOCUS, 0.22))
                for edge in (band.left(), band.right()):
                    painter.fillRect(QRectF(edge, 0, 1, height), theme.faded(theme.FOCUS, 0.7))
            painter.drawPixmap(0, 0, self._tile(score, None))
            if (x := self.x_of(self.playhead_pulse)) >= KEYS:
                ink = theme.FOCUS if self.hasFocus() else theme.TEXT
                painter.fillRect(QRect(x, 0, 1, height), ink)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ink)
                painter.translate(x + 0.5, 0)
                painter.drawPolygon(QPolygon([QPoint(-5, 0), QPoint(5, 0), QPoint(0, 8)]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.chord_field.move(self.chord_field.x() + dx, RULER)
        self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position().x())
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = max(event.angleDelta().x(), event.angleDelta().y(), key=abs)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.002**turn, event.position().x())
        else:
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - turn)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._dragged = (event.position().x(), self.pulse_at(event.position().x())), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, over_chords = event.position().x(), RULER <= event.position().y() < TOP
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor if over_chords else Qt.CursorShape.ArrowCursor)
        if self._pressed and self.version:
            self._dragged |= abs(x - self._pressed[0]) >= QApplication.startDragDistance()
            if self._dragged:
                beyond = round(x - min(max(x, KEYS), self.viewport().width()))
                self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + beyond)
                sheet = self.version.song.sheet
                self._select(sheet.bar_at(self._pressed[1]), sheet.bar_at(self.pulse_at(x)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and self.version and not self._dragged:
            sheet = self.version.song.sheet
            bar = sheet.bar_at(pressed[1])
            if RULER <= event.position().y() < TOP:
                self.type_chord(pressed[1])
            elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._select(self._anchor_bar if self._selection else sheet.bar_at(self.playhead_pulse), bar)
            else:
                self.selected.emit(None)
                start, _, meter = sheet.bars[bar]
                self.sought.emit(min(pressed[1] - (pressed[1] - start) % meter.beat_pulses, sheet.end_pulse))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.version and not self.chord_field.isVisible():
            bar = self.version.song.sheet.bar_at(self.pulse_at(event.position().x()))
            self._select(bar, bar)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if event.key() in ENTER_KEYS:
            self.type_chord()
        elif not (step and self.version):
            super().keyPressEvent(event)
        else:
            sheet, pulse = self.version.song.sheet, round(self.playhead_pulse)
            bar, last = sheet.bar_at(pulse), len(sheet.bars) - 1
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                if bars := self._selection:
                    moving = bars.stop - 1 if bars.first == self._anchor_bar else bars.first
                    self._select(self._anchor_bar, min(max(moving + step, 0), last))
                else:
                    self._select(bar, bar)
            elif event.modifiers() & Qt.KeyboardModifier.AltModifier:
                here = chord_span(sheet, pulse)
                self.sought.emit(chord_span(sheet, here.end_pulse if step > 0 else here.start_pulse - 1).start_pulse)
            else:
                self.sought.emit(sheet.bars[min(max(bar + step, 0), last)].start_pulse)

    def _select(self, anchor: int, other: int) -> None:
        self._anchor_bar = anchor
        self.selected.emit(Bars(min(anchor, other), max(anchor, other) + 1))
