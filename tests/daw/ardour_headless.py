"""The whole story in headless Ardour, with the real app. `test_ardour.py` runs it with no network but loopback."""

import sys
from pathlib import Path

from pedalboard.io import AudioFile

from segue.midi import read_midi
from segue.midi.messages import CONTROL, VOLUME, is_strike, kind_of
from tests.daw import ardour
from tests.support.daw import as_keys
from tests.support.hands import notes
from tests.support.outside import autosaved
from tests.support.screen import running

BPM, FIRST_QUARTER, CLIP_QUARTERS, SONG_QUARTERS = 240, 4, 20, 52  # a clip of four bars at bar 2, and eight new ones
VALUES = {"bpm": BPM, "clip_quarters": CLIP_QUARTERS, "song_quarters": SONG_QUARTERS}
FRAMES_PER_TICK = 48_000 * 60 / BPM / ardour.TICKS


def record(project):
    """Returns the notes of the take on show."""
    with running(*ardour.command("record.lua", project, **VALUES)) as daw:
        work = autosaved(lambda work: work.takes, "takes")
        (project / "ready").touch()
        assert daw.wait(300) == 0
    found = {track: played for track, _, played in ardour.regions(project)}
    song = as_keys(work.shown.song.clip)
    assert notes(work.kept.song.clip) == found["Clip"] and work.kept.song.clip.tempos == ((0, BPM),)
    assert len(song) > len(found["Clip"]) + 16
    ardour.assert_same(found["Take"], song)
    return song


def bounce(project, song):
    lines = (line.split() for line in ardour.run("bounce.lua", project, **VALUES).splitlines())
    sent = [(int(float(line[1])), bytes(map(int, map(float, line[2:])))) for line in lines if line[:1] == ["midi"]]
    strikes = sorted((message[1], frame, message[2]) for frame, message in sent if is_strike(message))
    wanted = sorted((pitch, start * FRAMES_PER_TICK, force) for start, _, pitch, force in song)
    assert [strike[::2] for strike in strikes] == [strike[::2] for strike in wanted]
    lags = [got[1] - due[1] for got, due in zip(strikes, wanted, strict=True)]
    print(f"The bounce has all {len(song)} notes, within {max(lags) - min(lags):.0f} frames of each other's places.")
    assert max(lags) - min(lags) <= 2 * FRAMES_PER_TICK
    assert not any(kind_of(message) == CONTROL and message[1] == VOLUME for _, message in sent)
    with AudioFile(str(project / "bounce.wav")) as file:
        sound, quarter = abs(file.read(file.frames)), round(file.samplerate * 60 / BPM)
    assert sound[:, : (FIRST_QUARTER - 1) * quarter].max() < 0.01 < sound[:, (SONG_QUARTERS - 4) * quarter :].max()


def press_the_key(project, script):
    ardour.run("script.lua", project, action=str(script))
    takes = [(track, region) for track, region, _ in ardour.regions(project) if region["name"].startswith("Segue")]
    places = {(track, region["name"], region["muted"]) for track, region in takes}
    tracks = {track for track, _ in takes}
    assert "Clip" in tracks and len(tracks - {"Take"}) == 2
    assert places == {(track, f"Segue take {n}", "01"[n > 1]) for track in tracks for n in (1, 2, 3, 4)}
    for _, region in takes:
        length, start = (int(ticks[1:]) / ardour.TICKS for ticks in region["length"].split("@"))
        assert CLIP_QUARTERS - 1 <= start <= CLIP_QUARTERS and start + length == SONG_QUARTERS
        assert len(notes(read_midi(project / f"{region['name']}.mid"))) > 16


def main(home):
    ardour.move_in(home)
    project, quarters = home / "project", CLIP_QUARTERS - FIRST_QUARTER
    ardour.make_project(project, ardour.verse(quarters), quarters, BPM, FIRST_QUARTER)
    with running(sys.executable, "-m", "segue_app"):
        song = record(project)
    bounce(project, song)
    press_the_key(project, home / "config" / "ardour7" / "scripts" / "segue_continue.lua")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
