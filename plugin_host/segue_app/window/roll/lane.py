"""What the pointer does in one lane of the piano roll. Points are in the song's coordinates."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

Held = Qt.KeyboardModifier
EDGE_PIXELS = 6  # within which an edge can be taken hold of


class Lane:
    """A press is followed either by `click`, or by `drag` as often as the pointer moves and then by `drop`."""

    def cursor(self, at: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def tip(self, at: QPointF) -> str:
        return ""

    def press(self, at: QPointF, held: Held) -> None:
        pass

    def click(self, at: QPointF, held: Held) -> None:
        pass

    def double_click(self, at: QPointF) -> None:
        pass

    def drag(self, start: QPointF, at: QPointF, held: Held) -> None:
        pass

    def drop(self, held: Held) -> None:
        pass

    def give_up(self) -> None:
        """Forget a drag that has not been dropped."""

    def aim(self, at: QPointF) -> str:
        """Select what lies there, for a right click. Returns the kind of menu that suits it."""
        return "bars"

    def paint(self, painter: QPainter, area: QRectF) -> None:
        pass
