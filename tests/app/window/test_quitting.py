"""The process as the system starts and ends it."""

import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtGui import QAction

from segue.project.session import load_session
from segue_app.window.controllers import autosave
from tests.support.hands import clip_file
from tests.support.screen import running

# The app as `segue FILE` starts it, with an autosave that never comes by itself, and a dialog left open.
APP = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from segue_app.window import main, main_window
from segue_app.window.controllers import autosave

class Busy(main_window.MainWindow):
    def start(self, path):
        super().start(path)
        self.composer.wrote.connect(lambda: QTimer.singleShot(0, self.commands.actions["about"].trigger))
        self.composer.wrote.connect(lambda: QTimer.singleShot(50, lambda: print("ready", flush=True)))

autosave.DELAY_MS, main_window.MainWindow = 10**9, Busy
sys.exit(main(Path(sys.argv[1])))
"""
OFF_SCREEN = {"QT_QPA_PLATFORM": "offscreen"}


@pytest.mark.linux
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_quits_as_the_menu_does(tmp_path, ending):
    number = signal.Signals[ending]
    options = {"env": os.environ | OFF_SCREEN, "stdout": subprocess.PIPE, "text": True}
    options["preexec_fn"] = lambda: signal.signal(number, signal.SIG_DFL)  # the tests may be running under nohup
    with running(sys.executable, "-c", APP, clip_file(tmp_path / "verse.mid"), **options) as process:
        assert process.stdout.readline() == "ready\n"
        assert not autosave.recent(9)
        process.send_signal(number)
        assert process.wait(60) == 0
    (saved,) = autosave.recent(9)
    assert (saved.interrupted, len(load_session(saved.path).takes)) == (False, 4)


def test_qt_is_given_the_real_arguments():
    """Or macOS would have Segue open its own script."""
    script = "from segue_app.window.launch import Application; print(Application(None).arguments()[1::2])"
    done = subprocess.run([sys.executable, "-c", script, "a.mid"], env=os.environ | OFF_SCREEN, capture_output=True)
    assert done.stdout.decode().strip() == "['-c', 'a.mid']"


def test_macos_may_move_only_about_segue_and_quit(window):
    moved = {name for name, action in window.commands.actions.items() if action.menuRole() != QAction.MenuRole.NoRole}
    assert moved == {"about", "quit"}
