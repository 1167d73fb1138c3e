"""A private X server with a window manager, for tests and benchmarks that need a real screen and pointer.

from tests.support.screen import screen  # a fixture: the display's name, which is also put in DISPLAY
"""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.conftest import need


def wait_for(condition, what, seconds=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


@contextmanager
def running(*command, **options):
    """A process that ends with the block."""
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def x_server(size="1920x1080", *more_options):
    """Yield the name of a new display."""
    with ExitStack() as stack:
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        options = f"-displayfd 1 -screen 0 {size}x24 -dpi 96 -nolisten tcp -noreset".split()
        server = stack.enter_context(running("Xvfb", *options, *more_options, **quiet))
        display = f":{int(server.stdout.readline())}"
        environment = {**os.environ, "DISPLAY": display}
        manager = stack.enter_context(running("openbox", "--startup", "echo ready", env=environment, **quiet))
        assert any(line == "ready\n" for line in manager.stdout), "openbox did not start"
        yield display


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, timeout=60).stdout.strip()


def find_window(title, seconds=60):
    """The X id of a visible window whose title matches the regular expression."""
    return wait_for(lambda: xdotool("search", "--onlyvisible", "--name", title), title, seconds).split()[0]


def carry(start, end, arrived):
    """Drag with the real pointer between two points of the screen until `arrived()` is true, and hold it there."""
    xdotool("mousemove", *start, "mousedown", 1)
    for step in range(1, 11):
        xdotool("mousemove", *(a + (b - a) * step // 10 for a, b in zip(start, end, strict=True)), "sleep", 0.03)

    def wiggle():
        xdotool("mousemove", end[0] + 2, end[1], "sleep", 0.1, "mousemove", *end, "sleep", 0.2)
        return arrived()

    wait_for(wiggle, "the drag to arrive")


def drag(start, end, arrived):
    try:
        carry(start, end, arrived)
    finally:
        xdotool("mouseup", 1)


@pytest.fixture(scope="module")
def screen():
    need(all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))), "Xvfb, openbox and xdotool")
    with x_server() as display, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", display)
        patch.setenv("QT_QPA_PLATFORM", "xcb")
        yield display
