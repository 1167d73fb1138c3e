"""Projects in Debian 12's Ardour. It calls home, so all of this is for a network that has nothing but loopback."""

import os
import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from segue.arranging import demo_clip
from segue.midi import read_midi, write_midi
from segue.music.clip import Clip, Note, Track
from tests.support.daw import home_variables, install_plugin
from tests.support.hands import notes

LUA = Path(__file__).with_name("lua")
LIBRARY = Path("/usr/lib/ardour7")
TICKS = 1920  # Ardour's, in a quarter note


def move_in(home):
    """Makes `home` this process's, with the plugin and the script installed."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this under `unshare --map-root-user --net`"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ.update(home_variables(home), LANG="C.UTF-8", LC_ALL="C.UTF-8")
    (home / "config" / "ardour7" / "scripts").mkdir(parents=True)
    (home / "config" / "ardour7" / "scripts" / "diary.lua").write_bytes((LUA / "diary.lua").read_bytes())
    (home / "cache").mkdir()
    scanner = [LIBRARY / "ardour-vst3-scanner", "-q", bundle := install_plugin()]
    os.utime(next(bundle.rglob("*.so")), (0, 0))  # Ardour trusts no scan from the same second as the plugin
    subprocess.run(scanner, env={**os.environ, "LD_LIBRARY_PATH": str(LIBRARY)}, check=True)


def command(script, project, **values):
    """Runs one of the scripts in headless Ardour, with `values` as its globals."""
    path = project.with_name(script)
    lines = [f"{name.upper()} = {value!r}" for name, value in {"project": str(project), **values}.items()]
    # An open object makes Ardour abort as it closes a project.
    ending = "collectgarbage() collectgarbage() close_session() print('finished')"
    path.write_text("\n".join([*lines, "local function main()", (LUA / script).read_text(), "end main()", ending]))
    return ["ardour7-lua", path]


def run(script, project, **values):
    done = subprocess.run(command(script, project, **values), capture_output=True, text=True, timeout=300)
    assert "finished" in done.stdout, done.stdout + done.stderr
    return done.stdout


def verse(quarters):
    """The start of the demo, melody and chords on one track."""
    found = {(start, pitch): Note(start, end, pitch, force) for start, end, pitch, force in notes(demo_clip())}
    return sorted(note for note in found.values() if note.end_tick <= quarters * TICKS)


def make_project(project, clip, quarters, bpm, first_quarter=0):
    """With the clip's notes as a region on the track "Clip". Ardour's scripts cannot make one, so it is written in."""
    run("make.lua", project, bpm=bpm)
    write_midi(Clip("", TICKS, quarters * TICKS, (Track("", tuple(clip)),)), _sources(project) / "verse.mid")
    tree = ElementTree.parse(file := project / "project.ardour")
    source = {"name": "verse.mid", "type": "midi", "id": "90001", "flags": "", "origin": ""}
    ElementTree.SubElement(tree.find("Sources"), "Source", source)
    region = {"name": "verse", "type": "midi", "id": "90002", "source-0": "90001", "master-source-0": "90001"}
    region |= {"start": "b0", "length": f"b{quarters * TICKS}@b{first_quarter * TICKS}", "opaque": "1"}
    ElementTree.SubElement(tree.find("Playlists/Playlist[@name='Clip']"), "Region", region)
    tree.write(file)


def _sources(project):
    return project / "interchange" / "project" / "midifiles"


def regions(project):
    """Each region in the saved project, as its track's name, its attributes, and its notes on the timeline."""
    root = ElementTree.parse(project / "project.ardour").getroot()
    files = {source.get("id"): source.get("name") for source in root.iter("Source")}
    for playlist in root.iterfind("Playlists/Playlist[@type='midi']"):
        for region in playlist.iter("Region"):
            shift = int(region.get("length").partition("@b")[2] or 0) - int(region.get("start")[1:])
            found = notes(read_midi(_sources(project) / files[region.get("source-0")]))
            yield playlist.get("name"), region.attrib, sorted((a + shift, b + shift, *rest) for a, b, *rest in found)


def assert_same(found, wanted):
    """Notes by pitch and velocity and, since Ardour rounds down, by start and end to within two of its ticks."""
    found, wanted = (sorted(each, key=lambda note: (note[2], note[0])) for each in (found, wanted))
    assert [note[2:] for note in found] == [note[2:] for note in wanted]
    off = max(abs(a - b) for one, other in zip(found, wanted, strict=True) for a, b in zip(one, other, strict=True))
    print(f"Ardour has all {len(wanted)} notes, within {off} of its {TICKS} ticks to a quarter note.")
    assert off <= 2
