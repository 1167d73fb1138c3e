"""Segue beside Ardour's own window: the plugin, the script's key, and a take dragged across with the pointer.

    unshare --map-root-user --net python -m tests.daw.ardour_window FOLDER

It leaves the project and a screenshot of each step in FOLDER, which must be new.
"""

import base64
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from tests.daw import ardour
from tests.support.daw import as_keys
from tests.support.hands import notes
from tests.support.outside import SECOND_TAKE, autosaved, place, point, press, segue
from tests.support.screen import drag, find_window, running, wait_for, x_server, xdotool

BPM, FIRST_QUARTER, QUARTERS = 200, 8, 16
# Settings that take the place of Ardour's four opening dialogs.
SETTINGS = {
    ".a7": "",
    "instant.xml": "<instant><no-memory-warning/></instant>",
    "config": """<Ardour><Config>
        <Option name="hide-dummy-backend" value="0"/><Option name="try-autostart-engine" value="1"/>
        </Config><Extra><AudioMIDISetup><EngineStates>
        <State backend="None (Dummy)" driver="Normal Speed" device="Silence" input-device="Silence"
          output-device="Silence" sample-rate="48000" buffer-size="1024" n-periods="2" input-latency="0"
          output-latency="0" input-channels="2" output-channels="2" active="1" use-buffered-io="0"
          midi-option="No MIDI I/O" lru="1"><MIDIDevices/></State>
        </EngineStates></AudioMIDISetup></Extra></Ardour>""",
}
# Points in Ardour's window, at its first size.
ARM_TAKE, VERSE, FIRST_ACTION, BELOW_TRACKS = (140, 412), (310, 380), (1225, 43), (250, 620)


def give_the_script_a_button(settings):
    """As Ardour stores it once it has been chosen there."""
    source = (settings / "scripts" / "segue_continue.lua").read_text()
    action = f"local function ardour() end {source} return factory()"
    table = f"scripts = {{ {{ n = 'Segue: continue', s = [==[{source}]==], f = [==[{action}]==], a = {{}} }} }}"
    stored = base64.b64encode(table.encode()).decode()
    (settings / "ui_scripts").write_text(f'<UIScripts><ActionScript lua="Lua 5.3">{stored}</ActionScript></UIScripts>')


class Musician:
    def __init__(self, home, editor):
        self.home, self.editor = home, editor

    def look(self, name):
        ImageGrab.grab().save(self.home / f"{name}.png")

    def click(self, where):
        xdotool("mousemove", *point(self.editor, *where), "sleep", 0.3, "click", 1, "sleep", 0.5)

    @contextmanager
    def rolling(self, key):
        press(self.editor, "Home", "sleep", 1, "key", key)
        yield
        press(self.editor, "space")

    def saved(self, wanted, count=1):
        """The regions that are `wanted`, once the saved project has that many."""

        def found():
            press(self.editor, "ctrl+s", "sleep", 1)
            regions = [region for region in ardour.regions(self.home / "project") if wanted(*region[:2])]
            return len(regions) >= count and regions

        return wait_for(found, "Ardour's regions")


def play_and_record(musician):
    with segue() as (_, window):
        with musician.rolling("space"):
            autosaved(lambda work: work.takes, "takes")
            musician.look("1 playing the clip")
        press(window, "2")
        work = autosaved(lambda work: work.chosen == 1, "the second take")
        musician.click(ARM_TAKE)
        with musician.rolling("shift+space"):
            time.sleep(11)
            musician.look("2 recording the take")
            time.sleep(14)  # the song takes 17 seconds, and more on a busy machine
        ((*_, recorded),) = musician.saved(lambda track, _: track == "Take")
        ardour.assert_same(recorded, as_keys(work.shown.song.clip))
        musician.click(ARM_TAKE)
    return work


def run_the_script(musician):
    musician.click(VERSE)
    musician.click(FIRST_ACTION)
    takes = musician.saved(lambda _, region: "Segue take" in region["name"], 4)
    musician.look("3 the script's takes")
    assert sorted(region["muted"] for _, region, _ in takes) == ["0", "1", "1", "1"]
    join = (FIRST_QUARTER + QUARTERS) * ardour.TICKS
    assert all(track == "Clip" and abs(played[0][0] - join) <= ardour.TICKS for track, _, played in takes)
    press(musician.editor, "ctrl+z")
    wait_for(lambda: len(musician.saved(lambda track, _: track == "Clip")) == 1, "one undo to remove them all")
    print("The script put four takes at the end of the clip.")


def reopen_and_drag(musician, work):
    with segue() as (_, window):
        find_window("DAW clip")
        xdotool("windowactivate", "--sync", window, "sleep", 3)
        drag(point(window, *SECOND_TAKE), point(musician.editor, *BELOW_TRACKS), lambda: xdotool("sleep", 1) or True)
        dropped = musician.saved(lambda track, _: track not in ("Clip", "Take"))
        musician.look("4 reopened and dragged")
    dragged = [note for *_, played in dropped for note in played]
    take = notes(work.shown.song.clip)
    late = min(dragged)[0] - take[0][0]  # it lands where the pointer is
    assert sorted((start - late, *rest) for start, _, *rest in dragged) == sorted((a, *rest) for a, _, *rest in take)
    assert sorted(end - late for _, end, _, _ in dragged) == sorted(end for _, end, _, _ in take)
    print(f"Segue reopened the project's song, and all {len(dragged)} notes of a take were dragged into Ardour.")


def main(home):
    ardour.move_in(home)
    ardour.make_project(home / "project", ardour.verse(QUARTERS), QUARTERS, BPM, FIRST_QUARTER)
    for name, text in SETTINGS.items():
        (home / "config" / "ardour7" / name).write_text(text)
    give_the_script_a_button(home / "config" / "ardour7")
    with x_server("2700x760") as display, (home / "ardour.log").open("w") as log:
        os.environ.update(DISPLAY=display, QT_QPA_PLATFORM="xcb")
        with running("ardour", "-a", "-n", home / "project", stdout=log, stderr=log):
            musician = Musician(home, find_window("project - Ardour", 180))
            place(musician.editor, 1290, 0)
            try:
                work = play_and_record(musician)
                run_the_script(musician)
                reopen_and_drag(musician, work)
            finally:
                musician.look("last")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
