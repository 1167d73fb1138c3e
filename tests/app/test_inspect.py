import json

import pytest

from segue.midi import write_midi
from segue.music.clip import Clip, MeterChange, Note, Track
from segue.music.theory import Meter
from segue_app.cli import main


@pytest.fixture
def waltz(tmp_path):
    """A pickup and two bars in F."""
    tune = Track("Flute", (Note(0, 96, 72, 90), Note(96, 384, 74, 90), Note(384, 672, 77, 90)))
    chords = [Note(96, 384, pitch, 70) for pitch in (46, 50, 53)] + [
        Note(384, 672, pitch, 70) for pitch in (53, 57, 60)
    ]
    tracks = Track(), tune, Track("", tuple(chords)), Track("Kit", (Note(96, 100, 36, 90, 9),))
    meters = MeterChange(0, Meter(1, 4)), MeterChange(96, Meter(3, 4))
    write_midi(Clip("", 96, 672, tracks, meters=meters), tmp_path / "waltz.mid")
    return str(tmp_path / "waltz.mid")


def test_the_report(waltz, capsys):
    assert main(["inspect", waltz, "--key", "F", "--tempo", "70"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "waltz.mid holds a melody and chords",
        "Key       F major",
        "Meter     3/4",
        "Tempo     70 bpm",
        "Feel      straight",
        "Length    2 bars and a pickup, 0:06",
        "Downbeat  1 quarter note into the file",
        "Melody    3 notes, C5 to F5",
        "Part 1    Flute: melody, 3 notes on track 2",
        "Part 2    Track 3: chords, 6 notes on track 3",
        "Part 3    Kit: drums, 1 note on track 4",
        "Chords",
        "       1  | Bb | F  |",
    ]


def test_json(waltz, capsys):
    assert main(["inspect", waltz, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["melody"][0] == {"start": 2, "end": 3, "pitch": 72}
    assert facts["chords"] == [{"start": 3, "end": 6, "symbol": "Bb"}, {"start": 6, "end": 9, "symbol": "F"}]


def test_roles_are_set_by_name_or_number(waltz, capsys):
    assert main(["inspect", waltz, "--json", "--role", "flute=Other", "--role", "3 = alone"]) == 0
    assert [part["role"] for part in json.loads(capsys.readouterr().out)["parts"]] == ["other", "chords", "alone"]
    assert main(["inspect", waltz, "--role", "Oboe=bass"]) == 1
    assert (
        capsys.readouterr().err == "segue: waltz.mid has no part 'Oboe'. `segue inspect` lists its parts by number.\n"
    )


def test_a_file_that_is_not_midi(tmp_path, capsys):
    (tmp_path / "song.mid").write_text("lyrics")
    assert main(["inspect", str(tmp_path / "song.mid")]) == 1
    assert capsys.readouterr().err == "segue: song.mid is not a MIDI file.\n"
