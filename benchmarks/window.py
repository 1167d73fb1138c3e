"""How soon the window answers, timed from outside: by the X server's pixels and the sound server's samples.

python -m benchmarks.window
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from segue.arranging import demo_clip
from segue.midi import write_midi
from segue.music.clip import Clip
from segue_app.window.main_window import MainWindow
from segue_app.window.shell import Shell
from segue_app.window.widgets import theme
from tests.support.hands import clip_file, settle, until
from tests.support.null_sink import null_sink
from tests.support.outside import SECOND_TAKE, other_app, point, segue
from tests.support.screen import carry, find_window, running, wait_for, x_server, xdotool

STARTS, DROPS, NOTES = 9, 5, 20_000
WIDTH, HEIGHT = 1920, 1080
EMPTY_POINT = (600, 400)  # of the screen, in a window that opens in its middle
FIRST_KEEP = (497, 600)  # of the window: a button that is lit once there are takes
BARE = """
from PySide6.QtWidgets import QApplication, QWidget
app = QApplication([]); window = QWidget(); window.resize(1280, 720); window.show(); app.exec()
"""
BARE_COLOUR = QColor("#efefef")
EIGHTH_MS, FRAME_MS = 250, 1000 / 60

Shows = Callable[[tuple[int, int], QColor], bool]


def ms_until(condition: Callable[[], object], start: float) -> float:
    while not condition():
        if time.perf_counter() > start + 30:
            sys.exit("Gave up waiting.")
        time.sleep(0.002)
    return (time.perf_counter() - start) * 1000


def start_ms(shows: Shows, colour: QColor, *command: object) -> float:
    start = time.perf_counter()
    with running(*command):
        taken = ms_until(lambda: shows(EMPTY_POINT, colour), start)
    wait_for(lambda: not shows(EMPTY_POINT, colour), "the window to go")
    return taken


def drop_and_click_ms(shows: Shows, home: Path) -> tuple[float, float]:
    """The first drop on a new window, from letting go, and the first click on a take, which opens the sound card."""
    with (
        null_sink() as sink,
        segue(env=sink.environment) as (_, window),
        other_app(clip_file(home / "verse.mid"), home / "diary") as (other, diary),
    ):
        time.sleep(2)  # a musician looks for the clip
        keep = point(window, *FIRST_KEEP)
        carry(other, point(window, 600, 300), lambda: "accepted" in diary())
        start = time.perf_counter()
        with subprocess.Popen(["xdotool", "mouseup", "1"]):
            drop = ms_until(lambda: shows(keep, theme.ACCENT), start)
        xdotool("mousemove", *point(window, *SECOND_TAKE), "mousedown", 1, "sleep", 0.5)
        # The recording is the clock, so that what parec holds back counts against Segue but polling does not.
        silent = sink.heard().shape[1]
        xdotool("mouseup", 1, "sleep", 0.5)
        first = wait_for(lambda: np.flatnonzero(abs(sink.heard()[0]) > 1e-3)[:1].tolist(), "sound")[0]
        return drop, (first - silent) / 44.1


def long_song() -> Clip:
    """The demo clip in three octaves at once, repeated."""
    clip = demo_clip()
    layers = [(track, shift) for track in clip.tracks for shift in (-12, 0, 12)]
    repeats = -(-NOTES // sum(len(track.notes) for track, _ in layers))
    starts = range(0, repeats * clip.end_tick, clip.end_tick)
    tracks = (
        replace(
            track,
            notes=tuple(
                n._replace(start_tick=n.start_tick + at, end_tick=n.end_tick + at, pitch=n.pitch + shift)
                for at in starts
                for n in track.notes
            ),
        )
        for track, shift in layers
    )
    return replace(clip, end_tick=starts.stop, tracks=tuple(tracks))


def frames_ms(home: Path) -> list[float]:
    """Each frame of a fast scroll through the whole song, at the zoom that it opens with and further out."""
    write_midi(long_song(), home / "long.mid")
    app = QApplication(theme.ARGUMENTS)
    theme.apply(app)
    window = MainWindow(Shell())
    window.shell.show()
    window.start(home / "long.mid")
    settle(window)
    until(lambda: window.autosave.idle)
    find_window("long")
    roll, frames = window.write.roll, []
    for zoom in (1, 1 / 4, 1 / 4):
        roll.zoom(zoom)
        roll.repaint()
        for position in range(0, roll.horizontalScrollBar().maximum(), 60):
            start = time.perf_counter()
            roll.horizontalScrollBar().setValue(position)
            app.processEvents()
            app.sync()
            frames.append((time.perf_counter() - start) * 1000)
    window.shell.close()
    return frames


def measure(home: Path) -> None:
    pixels = np.memmap(home / "Xvfb_screen0", np.uint8, "r")[-4 * WIDTH * HEIGHT :].reshape(HEIGHT, WIDTH, 4)

    def shows(at: tuple[int, int], colour: QColor) -> bool:
        return pixels[at[1], at[0], :3].tolist() == [colour.blue(), colour.green(), colour.red()]

    programs = ((BARE_COLOUR, sys.executable, "-c", BARE), (theme.BACKGROUND, Path(sys.executable).with_name("segue")))
    starts = [[start_ms(shows, *program) for program in programs] for _ in range(STARTS)]
    bare, start = map(median, zip(*starts, strict=True))
    drop, click = map(median, zip(*(drop_and_click_ms(shows, home) for _ in range(DROPS)), strict=True))
    usual, slow = np.percentile(frames_ms(home), (50, 99))
    print("| Measure | Median | Goal |\n|---|---|---|")
    print(f"| Start to window, bare PySide6 | {bare:.0f} ms | |")
    print(f"| Start to window, Segue | {start:.0f} ms ({start / bare:.2f}x) | at most 2x |")
    print(f"| First drop to four 8-bar takes on screen | {drop:.0f} ms | under {EIGHTH_MS} ms |")
    print(f"| First click on a take to sound | {click:.0f} ms | |")
    print(f"| A frame, scrolling {NOTES:,} notes | {usual:.1f} ms; 99% within {slow:.1f} | under {FRAME_MS:.1f} ms |")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, x_server(f"{WIDTH}x{HEIGHT}", "-fbdir", home) as display:
        kinds = {f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CONFIG", "CACHE", "DATA", "STATE")}
        os.environ.update(kinds, DISPLAY=display, QT_QPA_PLATFORM="xcb")
        # Qt ends this process if its X server goes first, so the measuring has a process of its own.
        sys.exit(subprocess.run([sys.executable, "-m", "benchmarks.window", home]).returncode)


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()
