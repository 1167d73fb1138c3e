"""What a user does to a window in this process."""

import time
from dataclasses import replace

from PySide6.QtCore import QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from segue.arranging import demo_clip
from segue.midi import write_midi

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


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


def pick(window, choice, text):
    index = choice.findText(text)
    assert index >= 0
    choice.setCurrentIndex(index)
    choice.activated.emit(index)
    settle(window)


def answer_with(path):
    """Type `path` into the file dialog that is about to open."""

    def answer():
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()
        else:
            QTimer.singleShot(10, answer)

    QTimer.singleShot(0, answer)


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
