"""What a user does to a window in this process."""

import os
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from segue.arranging import demo_clip
from segue.midi import write_midi
from segue_app.window.main_window import MainWindow
from segue_app.window.shell import Shell
from segue_app.window.widgets import theme

LEFT, NONE, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


@contextmanager
def own_home():
    """Yield a scratch folder that holds the settings, autosaves and logs of this process and its children."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CONFIG", "CACHE", "DATA", "STATE")})
        os.environ.update(WIN_PD_OVERRIDE_LOCAL_APPDATA=home, WIN_PD_OVERRIDE_APPDATA=home)
        yield Path(home)


def application(platform="offscreen"):
    made = QApplication.instance() or QApplication(["Segue", *theme.STYLE, "-platform", platform])
    theme.apply(made)
    return made


def open_window(path=None):
    window = MainWindow(Shell())
    window.shell.show()
    window.shell.activateWindow()
    window.start(path)
    settle(window)
    return window


def until(condition, seconds=60):
    """Run the event loop until `condition()` is true. Unlike QTest.qWait, this lets other threads run."""
    deadline = time.monotonic() + seconds
    while True:
        loop = QEventLoop()
        QTimer.singleShot(2, loop.quit)
        loop.exec()
        del loop  # a traceback can keep this frame, and the collector would then free the loop on a worker's thread
        if found := condition():
            return found
        assert time.monotonic() < deadline, "gave up waiting"


@contextmanager
def making_sound(speakers):
    """What is done in the block must be heard, where the sound card can be listened to."""
    silent = speakers and speakers.heard().shape[1]
    yield
    if speakers:
        until(lambda: abs(speakers.heard()[:, silent:]).max(initial=0) > 0.01)


def settle(window):
    until(lambda: window.activity.idle)


def press(window, *keys):
    window.shell.activateWindow()
    until(window.shell.isActiveWindow)
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(window.shell.windowHandle(), combination.key(), combination.keyboardModifiers())
        settle(window)


def drop(window, path, on=None):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    at = on.mapTo(window.shell, on.rect().center()) if on else QPoint(400, 300)
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    QApplication.sendEvent(window.shell, QDragEnterEvent(QPointF(at), actions, data, LEFT, PLAIN))
    QApplication.sendEvent(window.shell, event := QDropEvent(QPointF(at), actions, data, LEFT, PLAIN))
    return event


def drag(window, start, end, held=PLAIN, meanwhile=lambda: None):
    """In the piano roll, between two points of its viewport."""
    viewport = window.roll.viewport()
    QTest.mousePress(viewport, LEFT, held, start)
    for at in ((start + end) / 2, end):
        move = QMouseEvent(QEvent.Type.MouseMove, QPointF(at), viewport.mapToGlobal(QPointF(at)), NONE, LEFT, held)
        QApplication.sendEvent(viewport, move)
    meanwhile()
    QTest.mouseRelease(viewport, LEFT, held, end)
    settle(window)


def click(window, at, held=PLAIN):
    QTest.mouseClick(window.roll.viewport(), LEFT, held, at)
    settle(window)


def double_click(window, at):
    click(window, at)
    QTest.mouseDClick(window.roll.viewport(), LEFT, PLAIN, at)
    QTest.mouseRelease(window.roll.viewport(), LEFT, PLAIN, at)
    settle(window)


def on_note(window, note, along=0.5):
    """The point of the roll's viewport that lies so far along a note."""
    box = window.roll.places.box(note).translated(window.roll.shift, 0)
    return QPointF(box.left() + along * box.width(), box.center().y()).toPoint()


def in_bar(window, bar, lane_top):
    """The point in that lane of the roll, at a bar's index and a fraction of it."""
    start, end, _ = window.document.work.song.sheet.bars[int(bar)]
    return QPoint(window.roll.x_of(start + bar % 1 * (end - start)), lane_top + 10)


def type_text(window, text, key="Return"):
    QTest.keyClicks(window.shell.focusWidget(), text)
    press(window, key)


def choose(menu, text):
    menu.aboutToShow.emit()
    (action,) = (action for action in menu.actions() if action.text() == text)
    action.trigger()


def pick(window, choice, text):
    index = choice.findText(text)
    assert index >= 0
    choice.setCurrentIndex(index)
    choice.activated.emit(index)
    settle(window)


def in_dialog(act, kind=QDialog):
    """Call `act` with the next dialog of that kind, once it is open."""

    def look():
        if type(dialog := QApplication.activeModalWidget()) is kind:
            try:
                act(dialog)
            except Exception:
                dialog.reject()  # or the test would wait for ever
                raise
        else:
            QTimer.singleShot(10, look)

    QTimer.singleShot(0, look)


def answer_with(path):
    """Type `path` into the file dialog that is about to open."""

    def answer(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    in_dialog(answer, QFileDialog)


def errors(window):
    return [notice.text for notice in window.notices.shown if notice.error]


def clip_file(path, *tracks):
    """The demo clip, or only its tracks of those names."""
    clip = demo_clip()
    write_midi(replace(clip, tracks=tuple(t for t in clip.tracks if t.name in (tracks or [t.name]))), path)
    return path


def notes(clip):
    """Start, end, pitch and velocity, in 1920ths of a quarter note."""
    scale = 1920 / clip.ticks_per_quarter
    return sorted((round(a * scale), round(b * scale), p, v) for track in clip.tracks for a, b, p, v, *_ in track.notes)
