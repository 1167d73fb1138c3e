"""The computer's keyboard as a piano, laid out as in most DAWs. A key plays by where it lies, whatever its letter."""

import sys

from PySide6.QtCore import QEvent, QLocale, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QApplication

from segue.live.lineup import PLAYER
from segue.midi.messages import note

# A key's place is its index in these: eighteen semitones up from C, then the octave down and the octave up.
QWERTY, AZERTY, QWERTZ = "AWSEDFTGYHUJKOLP;'ZX", "QZSEDFTGYHUJKOLPMÙWX", "AWSEDFTGZHUJKOLPÖÄYX"
PC_SCAN_CODES = (30, 17, 31, 18, 32, 33, 20, 34, 21, 35, 22, 36, 37, 24, 38, 25, 39, 40, 44, 45)
MAC_KEY_CODES = (0, 13, 1, 14, 2, 3, 17, 5, 16, 4, 32, 38, 40, 31, 37, 35, 41, 39, 6, 7)
XKB_OFFSET = 8  # what X11 and Wayland add to a scan code
SEMITONES, OCTAVE_DOWN, OCTAVE_UP = 18, 18, 19
USUAL_LAYOUTS = {"FR": AZERTY, "BE": AZERTY} | dict.fromkeys(("DE", "AT", "CH", "CZ", "SK", "HU", "SI", "HR"), QWERTZ)

LOWEST_C, HIGHEST_C = 24, 96
VELOCITY = 92
BOUNCE_MS = 15  # a busy X server's auto-repeat can pass for a release and a new press
COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


def place_of(event: QKeyEvent, system: str = sys.platform) -> int | None:
    """None for a key outside the piano. One that comes from no real keyboard goes by its letter."""
    codes: tuple[int, ...]
    if system == "darwin":
        code, codes = event.nativeVirtualKey(), MAC_KEY_CODES
        if not code and event.key() > sys.maxunicode:  # 0 is both the first key and none at all
            return None
    elif event.nativeScanCode():
        code, codes = event.nativeScanCode() - XKB_OFFSET * (system != "win32"), PC_SCAN_CODES
    else:
        code, codes = event.key(), tuple(map(ord, QWERTY))
    return codes.index(code) if code in codes else None


class TypedKeys(QObject):
    """Filters a window's events, so that the letters play whichever control has the focus."""

    played = Signal(bytes)
    spaced = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.first_pitch = 60
        country = QLocale.territoryToCode(QGuiApplication.inputMethod().locale().territory())
        self.letters = USUAL_LAYOUTS.get(country, QWERTY)  # by place: a guess, which each key that is hit corrects
        self._down: dict[int, int] = {}  # the pitch that each place struck, which a change of octave must not alter
        self._rising: set[int] = set()

    @property
    def hint(self) -> str:
        letters = self.letters
        return f"{letters[0]} to {letters[14]} play. {letters[OCTAVE_DOWN]}, {letters[OCTAVE_UP]} change octave."

    def lift(self) -> None:
        self._rising.update(self._down)
        self._release()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:  # the releases will go to another window
            self.lift()
        if not isinstance(event, QKeyEvent):
            return False
        space = event.key() == Qt.Key.Key_Space
        place = None if space else place_of(event)
        if event.type() == QEvent.Type.KeyRelease:
            if place in self._down and not event.isAutoRepeat():
                self._rising.add(place)
                QTimer.singleShot(BOUNCE_MS, self, self._release)
            return space
        if (place is None and not space) or event.modifiers() & COMMAND_KEYS or QApplication.activePopupWidget():
            return False
        if event.type() == QEvent.Type.ShortcutOverride:  # its letter may be some command's
            event.accept()
        elif place is not None:
            self._press(place, event)
        elif not event.isAutoRepeat():
            self.spaced.emit()
        return True

    def _press(self, place: int, event: QKeyEvent) -> None:
        self._rising.discard(place)
        if event.isAutoRepeat():
            return
        if event.key() <= sys.maxunicode and not event.modifiers():
            self._learn(place, chr(event.key()))
        if place >= SEMITONES:
            moved = self.first_pitch + (12 if place == OCTAVE_UP else -12)
            self.first_pitch = min(max(moved, LOWEST_C), HIGHEST_C)
        elif place not in self._down:
            self._down[place] = self.first_pitch + place
            self.played.emit(note(PLAYER, self._down[place], VELOCITY))

    def _learn(self, place: int, letter: str) -> None:
        if self.letters[place] != letter:
            corrected = self.letters[:place] + letter + self.letters[place + 1 :]
            self.letters = next((known for known in (QWERTY, AZERTY, QWERTZ) if known[place] == letter), corrected)

    def _release(self) -> None:
        while self._rising:
            self.played.emit(note(PLAYER, self._down.pop(self._rising.pop()), 0))
