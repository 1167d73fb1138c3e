"""The one-key scripts: REAPER's against a stand-in, and Segue's answers. `ardour_window.py` runs Ardour's."""

import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from segue_app.cli import main
from segue_host.bridge import installing
from tests.conftest import need

# Two bars of a tune, one of whose notes is muted, and their chords.
TUNE = "{ {0,1,72,90,0}, {1,2,76,90,0}, {2,4,79,90,0}, {4,5,77,90,0}, {5,6,74,90,0}, {6,8,71,90,0}, {0,8,1,1,0,true} }"
CHORDS = "{ {0,4,48,70,0}, {0,4,52,70,0}, {0,4,55,70,0}, {4,8,43,70,0}, {4,8,47,70,0}, {4,8,50,70,0} }"


@pytest.fixture
def reaper(home):
    """Runs the installed script in a project. Returns its messages, and the takes on each track."""
    need(shutil.which("lua5.4"), "lua5.4")
    (home / "config" / "REAPER").mkdir(parents=True)
    script = installing.install()[-1].place

    def run(set_up):
        stand_in = Path(__file__).with_name("lua") / "reaper.lua"
        environment = {**os.environ, "SET_UP": set_up}
        done = subprocess.run(["lua5.4", stand_in, script], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        messages, tracks, notes = [], defaultdict(list), []
        for kind, *fields in (line.split("\t") for line in done.stdout.splitlines()):
            if kind == "message":
                messages += fields
            elif kind == "take":
                tracks[fields[0]].append((fields[1], fields[2] == "true", *map(float, fields[3:]), notes := []))
            else:
                notes.append(tuple(map(float, fields)))
        assert {path.name for path in installing.link_folder().iterdir()} <= {"command"}
        return messages, tracks

    return run


@pytest.mark.linux
def test_reaper_gets_four_takes_at_the_next_bar_and_none_of_the_users_notes(reaper):
    """The items loop twice from bar 4, which two bars of 7/8 have moved off the grid of fours."""
    messages, tracks = reaper(f"""
        select_item(add_item(add_track("Lead \\"é\\" $(x)"), 11, 27, {TUNE}, 8))
        local keys = add_track("Keys")
        select_item(add_item(keys, 11, 27, {CHORDS}, 8))
        add_item(keys, 35, 39, {CHORDS})""")
    assert not messages
    assert 'Lead "é" $(x)' in tracks and len(tracks) > 1
    for takes in tracks.values():
        assert [take[:2] for take in takes] == [(f"Segue take {number}", number == 1) for number in (1, 2, 3, 4)]
        for _, _, start, stop, notes in takes:
            assert 26 <= start <= 27 and stop == 59
            assert notes and all(start <= first < last <= stop + 1 for first, last, _ in notes)
    assert len({tuple(notes) for *_, notes in tracks['Lead "é" $(x)']}) == 4


@pytest.mark.linux
@pytest.mark.parametrize(
    ("set_up", "message"),
    [("", "Select the MIDI items to continue."), ("select_item(add_item(add_track(''), 0, 7, {}))", "that has notes")],
)
def test_reaper_says_what_is_wrong_and_changes_nothing(reaper, set_up, message):
    messages, tracks = reaper(set_up)
    assert message in messages[0] and not tracks


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("segue 2\n", "another Segue"),
        ("segue 1\nnote 0 1 60 90 0\n", "damaged"),
        ("segue 1\ntrack a\nnote 0 960 600 90 0\nend 960\n", "damaged"),
        ("segue 1\nbar 0 4 0 120\n", "not a meter"),
        ("segue 1\ntrack a\nnote 0 960 60 90 0\nend 99999999999\n", "too long"),
    ],
)
def test_a_bad_request_is_answered_in_one_line(home, request_, reply):
    (path := home / "a.request").write_text(request_)
    assert main(["daw", "answer", str(path)]) == 0
    (line,) = path.with_suffix(".reply").read_text().splitlines()
    assert line.startswith("error ") and reply in line
