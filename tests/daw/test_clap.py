"""The CLAP build, in a small host of our own that also watches the audio thread."""

import subprocess
from pathlib import Path

import pytest

from segue_host.bridge.wire import TakeNote, Topic, take_text
from tests.support.daw import until
from tests.support.screen import running

pytestmark = pytest.mark.linux
BAR_FRAMES = 86_400


def test_notes_are_on_their_frames_and_the_audio_thread_never_allocates_or_locks(home, app_end):
    host, diary = home / "host", home / "diary"
    source = Path(__file__).with_name("clap_host.cpp")
    subprocess.run(["g++", "-std=c++17", "-w", "-I/usr/share/dpf/distrho", source, "-o", host], check=True)

    def strikes(pitch):
        lines = [line.split() for line in diary.read_text().splitlines()]
        return [int(line[0]) for line in lines if line[1:] == ["144", str(pitch), "90"]]

    with diary.open("w") as file, running(host, home / ".clap/Segue.clap", stdin=subprocess.PIPE, stdout=file) as daw:
        instance = app_end.meet()
        for pitch in (60, 62, 64):
            instance.send(Topic.TAKE, take_text(TakeNote(tick, tick + 7, 0, pitch, 90, False) for tick in (0, 1441)))
            until(lambda pitch=pitch: len(strikes(pitch)) > 3, "notes", idle=lambda: daw.stdin.raw.write(b"." * 50))
            assert {frame % BAR_FRAMES for frame in strikes(pitch)} == {0, 43_230}
        daw.stdin.close()
        assert daw.wait(60) == 0
    *messages, allocations_and_locks = diary.read_text().splitlines()
    assert "7 145 40 90" in messages
    assert allocations_and_locks == "0"
