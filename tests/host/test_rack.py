import ast
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import segue_host
from segue.errors import SegueError
from segue.music.part import Part
from segue.rack import strip_names
from segue_host import BUILT_IN, Plugin, Rack, Strip

plugins = st.builds(Plugin, st.text(), st.text(), st.binary(), st.text())
chains = st.lists(plugins, max_size=2).map(tuple)
switch = st.booleans()
strips = st.builds(
    Strip, plugins | st.sampled_from(BUILT_IN), chains, st.floats(-90, 24), switch, switch, st.floats(-1, 1)
)
own_strips = st.lists(st.tuples(st.text(), strips), max_size=2).map(tuple)
racks = st.builds(Rack, st.none() | strips, *[strips] * 4, chains, strips, own_strips)

PARTS = [
    Part("Lead", "melody", 0),
    Part("Guitar", "chords", 1),
    Part("Guitar", "chords", 2),
    Part("Kit", "drums", 3),
    Part("Segue chords", "chords", 4, by_segue=True),
    Part("Switches", "alone", 0, belongs_to=0, keyswitches=True),
]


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
        Rack.from_json(Rack().to_json() | {"version": 3})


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
        ("pan", 2),
    ],
)
def test_a_wrong_value_is_refused(field, value):
    data = Rack().to_json()
    data["bass"][field] = value
    with pytest.raises(SegueError):
        Rack.from_json(data)


def test_solo_silences_the_others_and_mute_wins():
    rack = Rack(melody=Strip(solo=True, level_db=-20), chords=Strip(solo=True, mute=True))
    assert rack.gains(PARTS) == pytest.approx([0.1, 0, 0, 0, 0, 0.1])


@given(racks, st.integers(0, 4), strips)
def test_changing_one_part_changes_no_other(rack, index, new):
    changed = rack.with_part(PARTS, index, instrument=new.instrument, level_db=new.level_db, mute=new.mute)
    assert changed.strip(PARTS, index).instrument == new.instrument
    before, after = (each.strips(PARTS[:5]) for each in (rack, changed))
    assert after[:index] + after[index + 1 :] == before[:index] + before[index + 1 :]


@given(st.lists(st.sampled_from(["A", "A (2)", "A (3)", ""]), max_size=8))
def test_no_two_parts_share_a_strip(names):
    assert len(set(strip_names([Part(name, "other", 0) for name in names]))) == len(names)


def test_sounds_go_on_to_another_song_by_role_but_mutes_do_not():
    rack = (
        Rack()
        .with_part(PARTS, 0, instrument="lead", level_db=-4, mute=True)
        .with_part(PARTS, 2, instrument="pad", pan=1)
    )
    song = [Part("Guitar (2)", "melody", 0), Part("Keys", "chords", 1), Part("Lead", "bass", 2)]
    assert rack.for_new_song().strips(song) == [Strip("lead", level_db=-4), Strip("pad"), Strip()]


def test_a_strip_for_the_clip_plays_the_musicians_pitched_parts_alone():
    rack = Rack(clip=Strip("pluck"), chords=Strip("pad"))
    assert [strip.instrument for strip in rack.strips(PARTS)] == ["pluck", "pluck", "pluck", "auto", "pad", "pluck"]
    assert rack.for_new_song() == Rack(
        chords=Strip("pad"), **dict.fromkeys(("melody", "bass", "other"), Strip("pluck"))
    )


def test_an_edited_plugin_goes_back_into_its_own_slot():
    first, twin = Plugin("a.vst3"), Plugin("a.vst3")
    edited = Plugin("a.vst3", state=b"new", id=first.id)
    rack = Rack(melody=Strip(first), bass=Strip(twin, (first,)), effects=(twin, first)).with_plugin(edited)
    assert (rack.melody.plugins, rack.bass.plugins, rack.effects) == ((edited,), (twin, edited), (twin, edited))


def test_every_public_name_is_the_one_that_a_type_checker_sees():
    tree = ast.parse(Path(segue_host.__file__).read_bytes())
    (typed,) = (node.body for node in tree.body if isinstance(node, ast.If))
    for line in typed:
        assert getattr(segue_host, line.names[0].name) is getattr(import_module(line.module), line.names[0].name)


def test_racks_load_without_numpy_or_pedalboard():
    code = "from segue_host import Rack; import sys; assert not {'numpy', 'pedalboard'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
