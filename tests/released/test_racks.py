"""Released racks open whole."""

from dataclasses import replace

import pytest

from segue.project.session import load_session
from segue_host import Rack, Strip, Studio
from tests.support.plugins import plugin_path

OWN_TRACKS = {"Segue melody": "melody", "Segue chords": "chords", "Segue bass": "bass"}


def test_every_strip_is_there(saved):
    rack = Rack.load(saved / "band.seguerack")
    assert (rack.clip.instrument, rack.clip.level_db, rack.drums.mute) == ("pluck", -3, True)
    assert (rack.melody.instrument.label, rack.melody.level_db) == ("Kars", -1.5)
    assert (rack.chords.instrument, rack.bass.instrument, rack.bass.level_db) == ("pad", "bass", 2)
    assert [effect.path for effect in rack.effects] == ["/plugins/DragonflyRoomReverb.vst3"]


def test_a_sessions_plugins_play_the_notes_that_they_did(saved):
    work = load_session(saved / "song.segue")
    for version in (work.kept, *work.takes):
        song = version.song
        for part, strip in zip(song.parts, work.rack.strips(song.parts), strict=True):
            theirs = "drums" if part.role == "drums" else "clip"
            assert strip == getattr(work.rack, OWN_TRACKS.get(song.clip.tracks[part.track].name, theirs))
    assert any(part.by_segue for part in song.parts) and not all(part.by_segue for part in song.parts)


@pytest.mark.linux
def test_its_plugins_take_their_state_back(saved):
    rack = Rack.load(saved / "band.seguerack")
    with Studio() as studio:
        kars, room = (
            {knob.name: knob.text for knob in studio.parameters(replace(plugin, path=plugin_path(name)))}
            for plugin, name in ((rack.melody.instrument, "Kars"), (rack.effects[0], "DragonflyRoomReverb"))
        )
    assert kars["Volume"] == "40 %"
    assert float(room["Decay"].split()[0]) == 2


def test_it_survives_being_saved_again(saved, saved_elsewhere, tmp_path):
    for folder in (saved, saved_elsewhere):
        rack = Rack.load(folder / "band.seguerack")
        rack.save(tmp_path / "again.seguerack")
        assert Rack.load(tmp_path / "again.seguerack") == rack != Rack()


def test_every_strip_of_version_2_is_there(saved, saved_0_2):
    rack, older = (Rack.load(folder / "band.seguerack") for folder in (saved_0_2, saved))
    assert (rack.melody, rack.effects) == (replace(older.melody, pan=-0.25), older.effects)
    assert (rack.bass.instrument.path, rack.bass.instrument.name) == ("/sounds/basses.sf2", "Fretless")
    assert (rack.drums, rack.chords, rack.other) == (Strip(mute=True), Strip("pad"), Strip("pluck", solo=True))
    assert rack.parts == (("Keys", Strip("pluck", level_db=-3, pan=0.5)),)
