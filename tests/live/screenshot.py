"""docs/images/live.png: the Live page, with a clip open and its melody played to the band.

QT_SCALE_FACTOR=2 python -m tests.live.screenshot PICTURE [CLIP]
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from segue.arranging import demo_clip
from segue.hearing import hear
from segue_app.window.main_window import MainWindow
from segue_app.window.shell import Shell
from segue_app.window.widgets import theme
from tests.support.hands import press, settle, until
from tests.support.jack import jack_server
from tests.support.jamming import BAR, BEAT, keys


def photograph(window, picture):
    settle(window)
    press(window, "Ctrl+Shift+L")
    live = window.live
    live.panel.sound.click()
    press(window, "Space")
    until(lambda: live.worker.idle)
    jam, coming = (
        live.rig.jam,
        keys([(start + BAR, end + BAR, pitch) for start, end, pitch in hear(demo_clip()).sheet.melody]),
    )
    jam.stop()  # and wind it on by hand
    for pulse in range(int(jam.pulse) + 1, 8 * BAR + 2 * BEAT + 4):
        jam.clock.position = lambda _, pulse=pulse: pulse
        while coming[0][0] <= pulse:
            jam.play(coming.pop(0)[1])
        jam.turn(pulse)
    until(lambda: live.status.text().startswith("Accompanying"))
    window.notices.clear()
    window.shell.grab().save(picture)


def main():
    with tempfile.TemporaryDirectory() as home, jack_server():
        os.environ.update({f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CONFIG", "CACHE", "DATA", "STATE")})
        theme.apply(QApplication(["segue", *theme.STYLE, "-platform", "offscreen"]))
        window = MainWindow(Shell())
        window.shell.show()
        window.start(Path(sys.argv[2]) if len(sys.argv) > 2 else None)
        photograph(window, sys.argv[1])
        window.shell.close()
        sys.modules["sounddevice"]._terminate()  # while its server is still there


if __name__ == "__main__":
    main()
