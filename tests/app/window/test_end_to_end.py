"""The `segue` process on a real X server, with a real pointer, keyboard and sound server."""

from dataclasses import replace
from pathlib import Path

import pytest
from PIL import ImageGrab

from segue.midi import read_midi
from segue.project.session import load_session
from segue_app.window import folders
from segue_app.window.widgets import theme
from tests.support.hands import clip_file, notes
from tests.support.null_sink import null_sink
from tests.support.outside import SECOND_TAKE, autosaved, other_app, point, press, segue
from tests.support.screen import drag, find_window, screen, wait_for  # noqa: F401

pytestmark = pytest.mark.linux
RESTORE = (788, 568)  # on the start page: a button that is lit for work that was cut off


def saved(window, path):
    """The work, saved under the name that the dialog offers."""
    press(window, "ctrl+s")
    press(find_window("Save the session"), "Return")
    wait_for(path.exists, "the session file")
    work = load_session(path)
    path.unlink()
    return work


def test_from_a_drop_to_a_kill_and_back(screen, tmp_path):  # noqa: F811
    clip = clip_file(tmp_path / "verse.mid")
    folders.settings().setValue("folder", str(tmp_path))
    with (
        null_sink() as sink,
        segue(env=sink.environment) as (process, window),
        other_app(clip, tmp_path / "diary") as (other, diary),
    ):
        wait_for(folders.log_file().exists, "Segue to wake")
        drag(other, point(window, 600, 300), lambda: "accepted" in diary())
        dropped = autosaved(lambda work: work.takes, "takes")
        assert notes(dropped.kept.song.clip) == notes(read_midi(clip))

        assert not sink.heard().any()
        press(window, "space")
        wait_for(lambda: abs(sink.heard()).max() > 0.05, "sound")
        press(window, "g")
        fresh = autosaved(lambda work: work.takes != dropped.takes, "other takes")
        press(window, "3", "k")
        autosaved(lambda work: work.kept == fresh.takes[2], "take 3 to be kept")
        press(window, "space", "ctrl+z")
        autosaved(lambda work: work.takes == fresh.takes, "the undo")

        drag(point(window, *SECOND_TAKE), other, lambda: "arrived" in diary())
        (dragged,) = wait_for(lambda: [line for line in diary() if line.endswith(".mid")], "the dragged file")
        assert dragged.endswith("verse take 2 - C major 100 bpm.mid")

        assert saved(window, tmp_path / "verse.segue").takes == fresh.takes
        press(window, "k", "g")
        last = autosaved(lambda work: work.takes and work.kept == fresh.takes[2], "the next takes")
        process.kill()

    assert notes(read_midi(Path(dragged))) == notes(fresh.takes[1].song.clip)
    with segue() as (process, window):
        lit = theme.ACCENT.getRgb()[:3]
        wait_for(lambda: ImageGrab.grab(xdisplay=screen).getpixel(point(window, *RESTORE)) == lit, "the offer")
        press(window, "Return")
        find_window("^verse .* Segue$")
        restored = saved(window, tmp_path / "verse.segue")
        assert replace(restored, identity="") == replace(last, identity="")
        press(window, "alt+f", "q")
        assert process.wait(60) == 0
    assert folders.log_file().read_text() == ""
