"""The still picture behind the piano roll: bar numbers, chord lane, grid, notes and keyboard. And the takes'."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from segue.music.sheet import ChordSpan, LeadSheet, Span, between
from segue.music.symbols import chord_name
from segue.music.theory import Chord, Key
from segue.project.work import Bars, Version, bar_number
from segue_app.window.roll.notes import draw_notes
from segue_app.window.widgets import theme

RULER = 24
LANE = 32
TOP = RULER + LANE
KEYS = 46
SKETCH_LANE = 19
SMALLEST_TYPE = 8
BLACK_KEYS = (1, 3, 6, 8, 10)
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def engraved(symbol: str) -> str:
    """A chord's or key's name with true flats and sharps."""
    return symbol.replace("b", "♭").replace("#", "♯")


def chord_label(chord: Chord, key: Key) -> str:
    return engraved(chord_name(chord, key))


@dataclass(frozen=True, slots=True)
class Backdrop:
    """Paints in the coordinates of the whole song, in which pulse 0 lies at x = 0."""

    version: Version
    rows: range
    pulse_width: float
    height: int

    def paint(self, painter: QPainter, left: float, width: float) -> None:
        start, end = left / self.pulse_width, (left + width) / self.pulse_width
        painter.fillRect(QRectF(left, 0, width, self.height), theme.BACKGROUND)
        self._rows(painter, left, width)
        self._new_bars(painter)
        self._bars(painter, start, end)
        self._chords(painter, start, end)
        draw_notes(painter, self.version.song, QRectF(left, TOP, width, self.height - TOP), start, end, self.rows)

    def paint_keys(self, painter: QPainter) -> None:
        painter.fillRect(0, 0, KEYS, self.height, theme.BACKGROUND)
        left, width = KEYS - 20, 19
        painter.fillRect(left, TOP, width, self.height, theme.MUTED)
        painter.setFont(theme.font(10))
        painter.setPen(theme.MUTED)
        for pitch in self.rows:
            y, row = self._row(pitch)
            if pitch % 12 in BLACK_KEYS:
                painter.fillRect(QRectF(left, y, 12, row), theme.BACKGROUND)
                painter.fillRect(QRectF(left, round(y + row / 2), width, 1), theme.FAINT)
            elif pitch % 12 in (0, 5):
                painter.fillRect(QRectF(left, round(y + row) - 1, width, 1), theme.FAINT)
            if pitch % 12 == 0:
                painter.drawText(QRectF(6, y + row / 2 - 7, left, 14), LEFT, f"C{pitch // 12 - 1}")

    def band(self, span: Span | ChordSpan, top: float, height: float) -> QRectF:
        left = round(span.start_pulse * self.pulse_width)
        return QRectF(left, top, round(span.end_pulse * self.pulse_width) - left, height)

    def _row(self, pitch: int) -> tuple[float, float]:
        row = (self.height - TOP) / len(self.rows)
        return TOP + (self.rows.stop - 1 - pitch) * row, row

    def _rows(self, painter: QPainter, left: float, width: float) -> None:
        width = min(width, self.version.song.sheet.bars[-1].end_pulse * self.pulse_width - left)
        for pitch in self.rows if width > 0 else ():
            y, row = self._row(pitch)
            if pitch % 12 not in BLACK_KEYS:
                painter.fillRect(QRectF(left, y, width, row), theme.faded(theme.TEXT, 0.025))
            if pitch % 12 == 0:
                painter.fillRect(QRectF(left, round(y + row) - 1, width, 1), theme.faded(theme.TEXT, 0.05))

    def _new_bars(self, painter: QPainter) -> None:
        if bars := self.version.new_bars:
            span = bars.span(self.version.song.sheet)
            painter.fillRect(self.band(span, 0, self.height), theme.faded(theme.ACCENT, 0.055))
            painter.fillRect(self.band(span, 0, 2), theme.ACCENT)

    def _bars(self, painter: QPainter, start: float, end: float) -> None:
        sheet = self.version.song.sheet
        bar_width = sheet.bars[0].meter.bar_pulses * self.pulse_width
        every = next(2**power for power in range(32) if 2**power * bar_width >= 34)
        painter.setFont(theme.font(11))
        painter.setPen(theme.MUTED)
        for index in range(sheet.bar_at(start - 40 / self.pulse_width), sheet.bar_at(end) + 1):
            bar, number = sheet.bars[index], bar_number(sheet, index)
            x, beat = round(bar.start_pulse * self.pulse_width), bar.meter.beat_pulses
            if (number - 1) % every == 0:
                painter.fillRect(QRectF(x, 7, 1, RULER - 11), theme.EDGE)
                painter.fillRect(QRectF(x, TOP, 1, self.height), theme.EDGE if number % 4 == 1 else theme.LINE)
                painter.drawText(QRectF(x + 6, 2, 40, RULER - 2), LEFT, str(number) if number else "")
            for pulse in range(bar.start_pulse + beat, bar.end_pulse, beat) if beat * self.pulse_width > 11 else ():
                line = QRectF(round(pulse * self.pulse_width), TOP, 1, self.height)
                painter.fillRect(line, theme.faded(theme.TEXT, 0.03))

    def _chords(self, painter: QPainter, start: float, end: float) -> None:
        sheet = self.version.song.sheet
        first = bisect_right(sheet.chords, start, key=lambda span: span.end_pulse)
        stop = bisect_left(sheet.chords, end, key=lambda span: span.start_pulse)
        for span in sheet.chords[first:stop]:
            draw_chord(painter, self.band(span, RULER + 2, LANE - 8), chord_label(span.chord, sheet.key), 12)


def draw_chord(painter: QPainter, box: QRectF, name: str, pixels: int) -> None:
    """A name is drawn whole or not at all, as C is not Cm."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(theme.CHORDS, 0.14))
    box = box.adjusted(0, 0, -min(pixels // 6, box.width() / 4), 0)
    painter.drawRoundedRect(box, pixels // 3, pixels // 3)
    painter.setPen(theme.CHORDS.lighter(118))
    for size in range(pixels, SMALLEST_TYPE - 1, -1) if box.width() >= SMALLEST_TYPE else ():
        painter.setFont(theme.font(size, bold=True))
        if (spare := box.width() - painter.fontMetrics().horizontalAdvance(name)) >= 0:
            painter.drawText(box.adjusted(min(spare / 2, 7), 0, 7, 0), LEFT, name)
            break
    painter.restore()


def _sketch_chords(painter: QPainter, sheet: LeadSheet, span: Span, lane: QRectF) -> None:
    """Each at its place in time or, where the names would not fit so, in one list."""
    scale, metrics = lane.width() / (span.end_pulse - span.start_pulse), QFontMetrics(theme.font(10, bold=True))
    boxes = [
        (
            QRectF(lane.left() + start * scale, lane.top(), (end - start) * scale, lane.height()),
            chord_label(chord, sheet.key),
        )
        for start, end, chord in between(sheet.chords, *span, move=-span.start_pulse)
    ]
    if any(metrics.horizontalAdvance(name) + 1 > box.width() for box, name in boxes):
        names = "  ".join(name for _, name in boxes)
        boxes = [(lane, metrics.elidedText(names, Qt.TextElideMode.ElideRight, round(lane.width()) - 10))]
    for box, name in boxes:
        draw_chord(painter, box, name, 10)


def draw_sketch(painter: QPainter, sheet: LeadSheet, bars: Bars, area: QRectF) -> None:
    """Some bars in small: the melody's shape over the chords."""
    start, end = bars.span(sheet)
    scale, lane = area.width() / (end - start), area.bottom() - SKETCH_LANE
    for bar in sheet.bars[bars.first + 1 : bars.stop]:
        x = round(area.left() + (bar.start_pulse - start) * scale)
        painter.fillRect(QRectF(x - 1, area.top(), 1, lane - area.top() - 3), theme.faded(theme.TEXT, 0.05))
    _sketch_chords(painter, sheet, Span(start, end), QRectF(area.left(), lane, area.width(), SKETCH_LANE))
    if melody := between(sheet.melody, start, end, move=-start):
        low, high = (pick(note.pitch for note in melody) for pick in (min, max))
        row = (lane - area.top() - 12) / max(high - low, 12)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.MELODY)
        for first, last, pitch in melody:
            y = (area.top() + lane) / 2 - 4 - (pitch - (low + high) / 2) * row
            note = QRectF(area.left() + first * scale, y, max((last - first) * scale - 0.7, 1.3), 3.5)
            painter.drawRoundedRect(note, 1, 1)
