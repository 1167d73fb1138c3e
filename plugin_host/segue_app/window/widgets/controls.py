"""Small controls in the app's style. They show text as text, and tell only of changes that the user made."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from segue_app.window.widgets import theme

Item = QWidget | QLayout | int | None  # in a row or column, an int is a gap in pixels and None takes up the spare room
HANDLE = 12  # a slider's, as in theme.qss
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def literal(text: str) -> str:
    """`text` for a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def as_tip(text: str) -> str:
    """`text` for a tooltip, which would read it as HTML."""
    return text and f"<qt>{text.replace('&', '&amp;').replace('<', '&lt;')}</qt>"


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    """Name a control for screen readers, and explain it to those who hover."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tip(tip))


def set_role(widget: QWidget, role: str) -> None:
    """Change which rules of the style sheet apply."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.setStyleSheet(" ")  # applies them; the first call to `style()` would take 15 ms


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text.upper() if role == "heading" else text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def _fill(layout: QBoxLayout, items: Iterable[Item], spacing: int, margins: tuple[int, int, int, int]) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def row(*items: Item, spacing: int = 8, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), items, spacing, margins)
    return layout


def column(*items: Item, spacing: int = 8, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, spacing, margins)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def rule(vertical: bool = False) -> QFrame:
    line = frame(row(), "rule")
    (line.setFixedWidth if vertical else line.setFixedHeight)(1)
    return line


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(frame(layout, "scrolled"))
    return area


def captioned(control: QWidget) -> QFrame:
    """A control under its name."""
    return frame(column(label(control.accessibleName(), "muted"), control, spacing=3))


def grid(columns: int, *controls: QWidget) -> QGridLayout:
    """Captioned controls, in rows."""
    made = QGridLayout()
    made.setSpacing(8)
    made.setContentsMargins(0, 0, 0, 0)
    for index, control in enumerate(controls):
        made.addWidget(captioned(control), *divmod(index, columns))
        made.setColumnStretch(index % columns, 1)
    return made


def tick(text: str, tip: str, picked: Callable[[bool], None]) -> QCheckBox:
    """Enter ticks it, since Space plays the song."""
    box = QCheckBox(text)
    describe(box, text, tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.clicked.connect(lambda: picked(box.isChecked()))
    box.addAction("", "Return", box.click).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    return box


class Button(QPushButton):
    """Enter presses it, since Space plays the song."""

    def __init__(self, text: str = "", role: str = "", icon: str = "", name: str = "", tip: str = "") -> None:
        super().__init__(literal(text))
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(self, name or text, tip or name)
        if icon:
            self.setIcon(theme.icon(icon))
            if not text:
                self.setFixedSize(28, 28)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, primary: bool = False) -> Button:
    return Button(text, "primary" if primary else "")


class ElidedLabel(QLabel):
    """One line that gives way, ending in an ellipsis, when there is no room for it."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Segmented(QFrame):
    """A few choices side by side, given as {value: text}."""

    picked = Signal(object)

    def __init__(self, choices: Mapping[Any, str], columns: int = 0) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self.buttons = {value: Button(text, "segment") for value, text in choices.items()}
        group = QButtonGroup(self)
        for index, segment in enumerate(self.buttons.values()):
            segment.setCheckable(True)
            group.addButton(segment, index)
        group.idClicked.connect(lambda index: self.picked.emit(list(self.buttons)[index]))
        buttons, columns = list(self.buttons.values()), columns or len(choices)
        rows = (row(*buttons[first : first + columns], spacing=0) for first in range(0, len(buttons), columns))
        self.setLayout(column(*rows, spacing=0, margins=(2, 2, 2, 2)))
        self.show_value(next(iter(choices)))

    def show_value(self, value: object) -> None:
        self.buttons[value].setChecked(True)


class Choice(QComboBox):
    """A drop-down list, given as {value: text}."""

    picked = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str], tip: str = "") -> None:
        super().__init__(maxVisibleItems=14)
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._choices: dict[Any, str] = {}
        self.set_choices(choices)
        self.activated.connect(lambda index: self.picked.emit(list(self._choices)[index]))

    def set_choices(self, choices: Mapping[Any, str]) -> None:
        if choices != self._choices:
            self._choices = dict(choices)
            self.clear()
            self.addItems(list(choices.values()))

    def show_value(self, value: object) -> None:
        if value not in self._choices:
            self.set_choices({**self._choices, value: str(value)})
        self.setCurrentIndex(list(self._choices).index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the panel scrolls instead


class Number(QDoubleSpinBox):
    picked = Signal(float)

    def __init__(self, name: str, low: float, high: float, decimals: int = 0, suffix: str = "", tip: str = "") -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high, suffix=suffix)
        describe(self, name, tip)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.valueChanged.connect(self.picked)

    def show_value(self, value: float) -> None:
        if round(value, self.decimals()) != self.value():  # leaves a half-typed number alone
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 10).replace(self.locale().groupSeparator(), "")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.text() == " ":
            return False  # Space still plays
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """Moves in steps of `step`. A double click puts it back at `default`."""

    picked = Signal(float)

    def __init__(self, name: str, low: float, high: float, default: float, step: float, tip: str = "") -> None:
        super().__init__(Qt.Orientation.Horizontal)
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._step, self._default = step, default
        self.setRange(round(low / step), round(high / step))
        self.setPageStep(4)
        self.show_value(default)
        self.valueChanged.connect(lambda steps: self.picked.emit(round(steps * step, 6)))

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(round(value / self._step))

    def paintEvent(self, event: QPaintEvent) -> None:
        """The groove is lit from the default to the handle, so that a change shows at a glance."""
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, ends in (
                (theme.EDGE, (self.minimum(), self.maximum())),
                (theme.ACCENT, (self._default / self._step, self.value())),
            ):
                left, right = sorted((end - self.minimum()) / (self.maximum() - self.minimum()) for end in ends)
                room = self.width() - HANDLE
                painter.setBrush(colour)
                groove = QRectF(HANDLE / 2 - 2 + left * room, self.height() / 2 - 2, (right - left) * room + 4, 4)
                painter.drawRoundedRect(groove, 2, 2)
        super().paintEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.setValue(round(self._default / self._step))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ValueSlider(QWidget):
    """A slider between its name and its value."""

    def __init__(
        self,
        name: str,
        low: float,
        high: float,
        default: float,
        step: float = 0.05,
        tip: str = "",
        spell: Callable[[float], str] = "{:.2f}".format,
    ) -> None:
        super().__init__()
        self.slider = Slider(name, low, high, default, step, tip)
        self.picked = self.slider.picked
        self._spell, self._readout, caption = spell, label(spell(default), "muted"), label(name)
        caption.setFixedWidth(100)
        self._readout.setFixedWidth(34)
        self._readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.picked.connect(self.show_value)
        self.setLayout(row(caption, self.slider, self._readout, spacing=4))

    def show_value(self, value: float) -> None:
        self.slider.show_value(value)
        self._readout.setText(self._spell(value))
