"""Train, export, continue a test tune, and hear it through another maker's VST3."""

import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np

from segue.clip import MELODY_TRACK
from segue.midi import read_midi
from tests.host.listening import between, level_at, read_audio, rms
from tests.plugins import plugin_path

SECONDS_PER_QUARTER = 1.5


def test_a_fresh_model_is_heard_at_the_right_pitches_and_times(corpora, tmp_path):
    def run(program, *arguments):
        subprocess.run([Path(sys.executable).with_name(program), *arguments], cwd=tmp_path, check=True)

    with zipfile.ZipFile(corpora / "nottingham.zip") as archive:
        name = next(name for name in archive.namelist() if name.endswith("/test/waltzes_simple_chords_23.mid"))
        (tmp_path / "tune.mid").write_bytes(archive.read(name))
    run("train-mlm", "--recipe", "paper", "--epochs", "1", "--device", "cpu", "-o", "model.pt")
    run("export-onnx", "model.pt")
    command = ["segue", "continue", "tune.mid", "--model", "model.onnx", "--seed", "1", "--tempo", "40"]
    run(*command, "--lowest-pitch", "72", "-o", "out.mid")
    run(*command, "--lowest-pitch", "72", "-o", "out.wav", "--instrument", plugin_path("Kars"))

    clip, audio = read_midi(tmp_path / "out.mid"), read_audio(tmp_path / "out.wav")
    notes = next(track.notes for track in clip.tracks if track.name == MELODY_TRACK)
    assert len(notes) >= 8
    for note in notes:
        start = note.start_tick / clip.ticks_per_quarter * SECONDS_PER_QUARTER
        before, after = between(audio, start - 0.13, start - 0.01), between(audio, start + 0.01, start + 0.13)
        assert level_at(after, note.pitch) > 2 * level_at(before, note.pitch)
        assert level_at(after, note.pitch) > 2 * np.mean([level_at(after, note.pitch + step) for step in (-1, 1)])
        assert rms(between(audio, start, start + 0.01)) > 2 * rms(between(audio, start - 0.01, start))
