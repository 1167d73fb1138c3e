"""Commands in any order, on any file, end in music or in a plain sentence."""

import random
import zipfile

import pytest

from segue.project.session import load_session, save_session
from tests.support.hands import drop, pick, press, settle

KEYS = "G G K K R M C 0 1 2 Space L Home + - F Right Left Shift+Right Shift+Left Alt+Right Ctrl+A Escape Ctrl+N"
KEYS += " Ctrl+Z Ctrl+Z Ctrl+Y Alt+1 Alt+2 Alt+4"


def wander(window, paths, seed, steps, tmp_path):
    rng, panel = random.Random(seed), window.write.panel
    window.composer.set_controls(candidates=1)
    window.composer.set_task(takes=2, bars=2, seed=seed)

    def choose():
        choice = rng.choice([panel.heard.contents, panel.heard.track, panel.heard.key, panel.heard.meter])
        if choice.isEnabled() and choice.isVisible():
            pick(window, choice, choice.itemText(rng.randrange(choice.count())))

    def type_chord():
        if window.document.work.kept:
            window.write.roll.type_chord()
            window.write.roll.chord_field.insert(rng.choice(["Am7", "C G", "N.C."]))
            press(window, "Return")

    moves = {
        # On the start page, Space could press Open and wait for its dialog.
        lambda: press(window, rng.choice(KEYS.split() if window.document.work.kept else ["Ctrl+Y"])): 14,
        lambda: drop(window, rng.choice(paths)): 1,
        lambda: rng.choice(list(panel.job.buttons.values())).click(): 2,
        lambda: panel.heard.downbeat.isVisible() and panel.heard.downbeat.setValue(rng.choice([-1, 0, 0.5, 3])): 1,
        choose: 2,
        type_chord: 1,
    }
    drop(window, rng.choice(paths))
    for move in rng.choices(list(moves), list(moves.values()), k=steps):
        settle(window)
        window.shell.repaint()
        move()
    settle(window)
    if (work := window.document.work).kept:
        save_session(work, tmp_path / "end.segue")
        assert load_session(tmp_path / "end.segue").takes == work.takes


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_a_fault_of_segues_own(window, reference_midi, tmp_path, caplog, seed):
    with zipfile.ZipFile(reference_midi / "public.zip") as archive:
        paths = [archive.extract(item, tmp_path) for item in archive.infolist() if 200 < item.file_size < 2000]
    wander(window, paths, seed, 50, tmp_path)
    assert [record.exc_text for record in caplog.records if record.exc_info] == []
