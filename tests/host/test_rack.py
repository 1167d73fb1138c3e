import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import SegueError
from segue_host import BUILT_IN, PARTS, Plugin, Rack, Strip

plugins = st.builds(Plugin, st.text(), st.text(), st.binary(), st.text())
chains = st.lists(plugins, max_size=2).map(tuple)
strips = st.builds(Strip, plugins | st.sampled_from(BUILT_IN), chains, st.floats(-90, 24), st.booleans(), st.booleans())
racks = st.builds(Rack, *[strips] * len(PARTS), chains)


@given(racks)
def test_a_rack_survives_json(rack):
    assert Rack.from_json(json.loads(json.dumps(rack.to_json()))) == rack


def test_a_rack_file_opens_whatever_a_text_editor_did_to_it(tmp_path):
    rack, path = Rack(melody=Strip(Plugin("/ピアノ.vst3", state=b"\0\xff"), level_db=-3)), tmp_path / "my.seguerack"
    rack.save(path)
    text = path.read_text()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(text, encoding, newline="\r\n")
        assert Rack.load(path) == rack


def test_a_newer_rack_is_refused():
    with pytest.raises(SegueError, match="newer Segue"):
        Rack.from_json(Rack().to_json() | {"version": 2})


@pytest.mark.parametrize("contents", [b"", b"MThd\xff", b"[]", b'{"format": "segue-rack"}', b"[" * 100_000], ids=len)
def test_a_file_that_is_not_a_rack_is_named(tmp_path, contents):
    (tmp_path / "odd.seguerack").write_bytes(contents)
    with pytest.raises(SegueError, match=r"odd\.seguerack is damaged"):
        Rack.load(tmp_path / "odd.seguerack")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("instrument", "organ"),
        ("instrument", {"path": 3}),
        ("level_db", float("nan")),
        ("level_db", 900),
        ("mute", "no"),
    ],
)
def test_a_wrong_value_is_refused(field, value):
    data = Rack().to_json()
    data["parts"]["bass"][field] = value
    with pytest.raises(SegueError):
        Rack.from_json(data)


def test_solo_silences_the_others_and_mute_wins():
    rack = Rack(melody=Strip(solo=True, level_db=-20), chords=Strip(solo=True, mute=True))
    assert [rack.gain(part) for part in PARTS] == [0, 0, pytest.approx(0.1), 0, 0]


def test_an_edited_plugin_goes_back_into_its_own_slot():
    first, twin = Plugin("a.vst3"), Plugin("a.vst3")
    edited = Plugin("a.vst3", state=b"new", id=first.id)
    rack = Rack(melody=Strip(first), bass=Strip(twin, (first,)), effects=(twin, first)).with_plugin(edited)
    assert rack.plugins == (edited, twin, edited, twin, edited)


def test_racks_load_without_numpy_or_pedalboard():
    code = "from segue_host import Rack; import sys; assert not {'numpy', 'pedalboard'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
