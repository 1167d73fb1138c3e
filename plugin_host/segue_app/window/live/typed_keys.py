"""The computer's keyboard as a piano, laid out as in most DAWs."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from segue.live.lineup import PLAYER
from segue.midi.messages import note

LETTERS = "AWSEDFTGYHUJKOLP;'"  # a semitone each, from C
OCTAVE_KEYS = {ord("Z"): -12, ord("X"): 12}
LOWEST_C, HIGHEST_C = 24, 96
VELOCITY = 92
BOUNCE_MS = 15  # a busy X server's auto-repeat can pass for a release and a new press
COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class TypedKeys(QObject):
    """Filters a window's events, so that the letters play whichever control has the focus."""

    played = Signal(bytes)
    spaced = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.first_pitch = 60
        self._down: dict[int, int] = {}  # the pitch that each key struck, which a change of octave must not alter
        self._rising: set[int] = set()

    def lift(self) -> None:
        self._rising.update(self._down)
        self._release()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:  # the releases will go to another window
            self.lift()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.ShortcutOverride:
            return False
        key = event.key()
        if event.type() == QEvent.Type.KeyRelease:
            if key in self._down and not event.isAutoRepeat():
                self._rising.add(key)
                QTimer.singleShot(BOUNCE_MS, self, self._release)
            return key == Qt.Key.Key_Space
        ours = key in (*map(ord, LETTERS), *OCTAVE_KEYS, Qt.Key.Key_Space)
        if not ours or event.modifiers() & COMMAND_KEYS or QApplication.activePopupWidget():
            return False
        self._rising.discard(key)
        if not event.isAutoRepeat():
            self._press(key)
        return True

    def _press(self, key: int) -> None:
        if key == Qt.Key.Key_Space:
            self.spaced.emit()
        elif key in OCTAVE_KEYS:
            self.first_pitch = min(max(self.first_pitch + OCTAVE_KEYS[key], LOWEST_C), HIGHEST_C)
        elif key not in self._down:
            self._down[key] = self.first_pitch + LETTERS.index(chr(key))
            self.played.emit(note(PLAYER, self._down[key], VELOCITY))

    def _release(self) -> None:
        while self._rising:
            self.played.emit(note(PLAYER, self._down.pop(self._rising.pop()), 0))
