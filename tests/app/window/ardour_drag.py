"""Drag a take from Segue into a real Ardour, and check that Ardour's new tracks hold the same notes.

    unshare --map-root-user --net python -m tests.app.window.ardour_drag [SCREENSHOT.png]

Ardour calls home, so this refuses to run where there is any network but loopback. It needs Debian 12's `ardour`.
"""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from segue.midi import read_midi
from tests.support.hands import clip_file, notes
from tests.support.outside import SECOND_TAKE, autosaved, place, point, press, segue
from tests.support.screen import drag, find_window, running, wait_for, x_server, xdotool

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


def tracks_in(project):
    """The notes of each region on a MIDI track of the saved project, by the track's name."""
    root = ElementTree.parse(project / f"{project.name}.ardour").getroot()
    files = {source.get("id"): source.get("name") for source in root.iter("Source")}
    folder = project / "interchange" / project.name / "midifiles"
    return {
        playlist.get("name"): notes(read_midi(folder / files[region.get("source-0")]))
        for playlist in root.iterfind("Playlists/Playlist[@type='midi']")
        for region in playlist.iter("Region")
    }


def check(home, screenshot):
    project, settings = home / "project", home / "config" / "ardour7"
    settings.mkdir(parents=True)
    for name, text in SETTINGS.items():
        (settings / name).write_text(text)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["ardour7-new_empty_session", project], check=True, **quiet)
    with running("ardour", "-a", "-n", "-d", project, **quiet), segue(clip_file(home / "verse.mid")) as (_, window):
        ardour = find_window("project - Ardour", 180)
        place(ardour, 1300, 0)
        take = autosaved(lambda work: work.takes, "takes").takes[1].song.clip
        xdotool("windowactivate", "--sync", window, "sleep", 3)
        drag(point(window, *SECOND_TAKE), point(ardour, 112, 450), lambda: xdotool("sleep", 1) or True)

        def saved():
            press(ardour, "ctrl+s", "sleep", 1)
            found = tracks_in(project)
            return len(found) >= sum(bool(track.notes) for track in take.tracks) and found

        try:
            tracks = wait_for(saved, "Ardour's tracks")
        finally:
            if screenshot:
                from PIL import ImageGrab

                ImageGrab.grab().save(screenshot)
    for name, found in tracks.items():
        print(f"{len(found):4} notes on {name}")
    imported = sorted(note for found in tracks.values() for note in found)
    assert imported == notes(take), f"the notes differ: {sorted(set(imported) ^ set(notes(take)))[:8]}"
    print(f"All {len(imported)} notes of the take have the same start, end, pitch and velocity in Ardour.")


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home, x_server("2700x900") as display:
        kinds = {f"XDG_{kind.upper()}_HOME": f"{home}/{kind}" for kind in ("config", "cache", "data", "state")}
        os.environ.update(kinds, HOME=home, DISPLAY=display, QT_QPA_PLATFORM="xcb")
        check(Path(home), sys.argv[1] if sys.argv[1:] else None)


if __name__ == "__main__":
    main()
