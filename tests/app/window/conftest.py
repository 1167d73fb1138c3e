"""The real window, in this process and off screen, with a home of its own."""

import sys
from dataclasses import replace

import pytest

from segue.project.work import Task
from tests.support.hands import application, errors, open_window, settle
from tests.support.null_sink import null_sink


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "home" / kind.lower()))
    for name in ("WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture(scope="session")
def app():
    return application()


@pytest.fixture(scope="module")
def speakers():
    """A sound card for this process that can be listened to. Off Linux it is None, and the system's own plays."""
    if sys.platform != "linux":
        yield None
        return
    import sounddevice

    def look_again():
        """PortAudio lists devices only as it starts."""
        sounddevice._terminate()
        sounddevice._initialize()

    with null_sink() as sink, pytest.MonkeyPatch.context() as patch:
        for name in ("PULSE_SERVER", "ALSA_CONFIG_PATH"):
            patch.setenv(name, sink.environment[name])
        look_again()
        yield sink
    look_again()


@pytest.fixture
def launch(app, speakers, monkeypatch):
    """Opens windows, and fails the test if an exception escapes into Qt."""
    shells, escaped = [], []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: escaped.append(error))

    def opened(path=None):
        shells.append((window := open_window(path)).shell)
        return window

    yield opened
    for shell in shells:
        if shell.isVisible():
            shell.close()
        shell.deleteLater()
    app.clipboard().clear()  # off screen, Qt would free what was copied after Python has gone, and crash
    assert not escaped


@pytest.fixture
def window(launch):
    return launch()


@pytest.fixture
def working(window):
    """The demo clip, with the same takes each time."""
    window.document.amend(task=Task(seed=1))
    window.composer.set_controls(candidates=1)
    window.start_page.demo.click()
    settle(window)
    window.document.amend(task=replace(window.document.work.task, seed=None))
    assert window.document.work.takes, errors(window)
    return window
