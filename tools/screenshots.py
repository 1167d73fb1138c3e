"""Pictures of the window when it is empty, working, in error and busy. The working one is docs/images/window.png.

QT_SCALE_FACTOR=2 python -m tests.app.window.screenshots FOLDER
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from segue_app.window.main_window import MainWindow
from segue_app.window.shell import Shell
from segue_app.window.widgets import theme
from tests.support.hands import drop, press, settle, until


def photograph(window, folder):
    def shoot(state):
        until(lambda: True)
        window.shell.grab().save(str(folder / f"{state}.png"))

    settle(window)
    shoot("empty")
    window.composer.set_task(seed=1)
    press(window, "Ctrl+D")
    shoot("working")
    press(window, "Ctrl+R", "Shift+Right", "Shift+Right")
    drop(window, "loop.wav")
    shoot("error")
    press(window, "Escape", "Escape", "Ctrl+R", "K")
    window.composer.set_task(bars=128)
    window.composer.set_controls(candidates=256)
    window.composer.generate()
    until(window.header.busy.isVisible)
    shoot("busy")


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CONFIG", "CACHE", "DATA", "STATE")})
        theme.apply(QApplication([*theme.ARGUMENTS, "-platform", "offscreen"]))
        window = MainWindow(Shell())
        window.shell.show()
        window.start()
        photograph(window, Path(sys.argv[1]))
        window.shell.close()


if __name__ == "__main__":
    main()
