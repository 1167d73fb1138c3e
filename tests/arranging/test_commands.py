"""`segue arrange`, `continue --chords` and `melody --bars`, as a musician types them."""

import pytest

import segue
from segue.music.symbols import chord_name
from segue_app.cli import main
from tests.support.bands import trio


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    segue.write_midi(trio().clip, "loop.mid")
    return tmp_path


def written(*words):
    assert main([*words, "-o", "out.mid"]) == 0
    return segue.hear(segue.read_midi("out.mid"))


def symbols(song):
    return " ".join(chord_name(span.chord) for span in song.sheet.chords)


def test_typed_chords_get_the_band_s_meter_and_tempo():
    song = written("arrange", "--chords", "Dm7 G7b9 Cmaj7", "--band", "Jazz Waltz", "--bars", "4")
    assert (symbols(song), song.sheet.bars[0].meter) == ("Dm7 G7b9 Cmaj7 Dm7", segue.Meter(3, 4))
    assert song.clip.tempos[0].bpm == pytest.approx(156, abs=0.01)
    assert [part.name for part in song.parts] == ["Segue drums", "Segue bass", "Segue keys"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_chart_and_a_band_may_be_files(folder, encoding):
    (folder / "chart.txt").write_text("[Verse]\r\n| B♭ | Gm |\r\n", encoding, newline="")
    song = written("arrange", "--chords", "@chart.txt", "--band", "loop.mid")
    assert (symbols(song), [section.name for section in song.sheet.sections]) == ("Bb Gm", ["Verse"])
    assert sorted(part.role for part in song.parts) == ["bass", "chords", "drums"]


def test_the_band_plays_on_over_given_chords():
    song = written("continue", "loop.mid", "--chords", "| F | G | Em Am | Dm |")
    assert symbols(song) == "C Am F G F G Em Am Dm"
    assert [track.name for track in song.clip.tracks] == ["Keys", "Bass", "Drums", "Segue melody"]


def test_a_loop_repeats_under_one_melody():
    song = written("melody", "loop.mid", "--bars", "12")
    assert symbols(song) == "C Am F G C Am F G C Am F G"
    assert song.sheet.melody[-1].start_pulse >= song.sheet.bars[10].start_pulse


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("arrange --band polka", "no band called 'polka'"),
        ("arrange --chords @gone.txt", "Cannot read gone.txt"),
        ("arrange --chords C Am F", 'quotes: --chords "C Am F"'),
        ("arrange loop.mid --bars 8", "--bars goes with --chords"),
        ("continue loop.mid --chords Xm", "not a chord"),
    ],
)
def test_a_mistake_gets_one_line(words, cause, capsys):
    assert main(words.split()) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
