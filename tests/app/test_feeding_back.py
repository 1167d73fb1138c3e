"""What one command writes is the input of the next, and has the same parts and bars."""

from dataclasses import replace

import pytest

from segue.hearing import hear
from segue.midi import read_midi, write_midi
from segue.music.clip import Track
from segue_app.cli import main
from tests.support.notation import BASS, BEAT, BLOCKS, TUNE, changes, clip, merged, roles, track, with_events


@pytest.fixture
def written(tmp_path):
    def run(before, command, *options):
        write_midi(before, tmp_path / "in.mid")
        words = command, tmp_path / "in.mid", *options, "--seed", 1, "--force", "-o", tmp_path / "out.mid"
        assert main([str(word) for word in words]) == 0
        return read_midi(tmp_path / "out.mid")

    return run


def test_roles_that_were_set_hold_for_later_commands_until_they_are_set_again(written):
    result = written(clip(track(TUNE), track(BASS, channel=1)), "continue", "--role", "1=other", "--role", "2=melody")
    result = written(result, "continue", "--bars", 2)
    assert roles(hear(result))[:2] == ["other", "melody"]
    assert roles(hear(written(result, "continue", "--role", "1=melody", "--role", "2=bass")))[:2] == ["melody", "bass"]


@pytest.mark.parametrize("track_each", [False, True])
def test_a_guitars_strings_stay_on_their_tracks_and_stay_one_part(written, track_each):
    notes = [note._replace(channel=place % 3) for place, note in enumerate(track(TUNE).notes)]
    strings = [Track(f"Guitar {n + 1}", tuple(note for note in notes if note.channel == n)) for n in range(3)]
    before = clip(*strings) if track_each else clip(Track("Guitar", tuple(notes)))
    result = written(written(before, "continue", "--bars", 16), "continue")
    assert roles(hear(result)) == ["melody", "chords"]
    for old, new in zip(before.tracks, [own for own in result.tracks if own.notes], strict=False):
        assert new.notes[: len(old.notes)] == old.notes


def test_a_last_note_that_hangs_over_the_bar_line_adds_no_bar(written):
    piano = merged(track(TUNE), track(BLOCKS))
    late = piano.notes[-1]._replace(end_tick=16 * BEAT + 20)
    before = clip(replace(piano, notes=(*piano.notes[:-1], late)))
    assert len(hear(written(before, "harmonize")).sheet.bars) == 4


def test_a_last_bar_that_only_the_pedal_holds_is_kept(written):
    pedal = [(at, bytes((0xB0, 64, 127 * (at % 8 < 1)))) for at in (0.2, 7.7, 8.2, 15.7)]
    before = clip(with_events(track("C3+E3+G3:.5 -:7.5 F3+A3+C4:.5"), *pedal), beats=15.7)
    assert len(hear(written(before, "redo", "--bars", 1)).sheet.bars) == 4


def test_a_chart_that_outlasts_the_melody_is_said_to(written, capsys):
    written(clip(track(TUNE)), "arrange", "--chords", "C Am F G C G")
    assert "after bar 4 of the chart's 6" in capsys.readouterr().out


@pytest.mark.parametrize("band", ["funk", "swing", "lofi"])
def test_a_bands_own_ninths_do_not_rename_the_chords(written, band):
    assert changes(hear(written(clip(track(TUNE)), "arrange", "--band", band, "--chords", "C Am F G"))) == "C Am F G"
