"""Driving the `segue` process from outside, with X's own pointer and keyboard."""

import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from segue.errors import SegueError
from segue.project.session import load_session
from segue_app.window import folders
from tests.support.screen import find_window, running, wait_for, xdotool

SECOND_TAKE = (680, 650)  # in the window at its first size


@contextmanager
def segue(*arguments, **options):
    """Yield the process and its window, moved to the screen's top left corner."""
    with running(sys.executable, "-m", "segue_app", *arguments, **options) as process:
        window = find_window("Segue$")
        place(window, 0, 0)
        yield process, window


@contextmanager
def other_app(offered, diary):
    """Yield the middle of its window, and a function that gives the lines that it has printed into `diary`."""
    script = Path(__file__).with_name("other_app.py")
    with diary.open("w") as file, running(sys.executable, script, offered, stdout=file):
        yield point(find_window("Another app"), 150, 150), lambda: diary.read_text().splitlines()


def place(window, x, y):
    xdotool("windowmove", window, x, y)
    wait_for(lambda: all(0 <= at - goal < 60 for at, goal in zip(point(window, 0, 0), (x, y), strict=True)), "a move")


def point(window, x, y):
    """A point of a window, on the screen."""
    facts = subprocess.run(["xwininfo", "-id", window], capture_output=True, text=True, check=True).stdout
    left, top = map(int, re.findall(r"Absolute upper-left .: +(-?\d+)", facts))
    return left + x, top + y


def press(window, *keys):
    xdotool("windowactivate", "--sync", window, "sleep", 0.1, "key", *keys)


def autosaved(condition, what):
    """The work that the window has autosaved, once it meets the condition."""

    def look():
        for path in folders.autosaves().glob("[!.]*.segue"):
            with suppress(SegueError):
                if condition(work := load_session(path)):
                    return work
        return None

    return wait_for(look, what)
