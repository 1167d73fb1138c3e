"""Plugins that misbehave."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest

from segue_host import Cancelled, Plugin, PluginError, Rack, Studio
from segue_host.plugins import process
from tests.support.listening import between, clip, level_at, on_melody, plugin, plugin_processes, running, track
from tests.support.plugins import CRASH, HANG, NAN, PRINT
from tests.support.screen import wait_for

FAULTS = {CRASH: "crashed", HANG: "hung", NAN: "made invalid sound"}


def tripping(fault):
    return clip(track((0, 0.5, 69), (1, 1.1, fault), (2, 2.5, 72)))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(process, "HANG_SECONDS", 2.0)


@pytest.mark.parametrize("fault", FAULTS, ids=FAULTS.get)
def test_a_faulty_instrument_is_named_and_leaves_nothing_behind(studio, impatient, tmp_path, fault):
    before, rack = plugin_processes(), on_melody(plugin("Probe"))
    with pytest.raises(PluginError, match=f"^Probe {FAULTS[fault]}"):
        studio.render_file(tripping(fault), rack, tmp_path / "song.wav")
    assert not list(tmp_path.iterdir())
    wait_for(lambda: not plugin_processes() - before, "the child to end")
    assert studio.render(clip(track((0, 0.1, 69))), rack).any()  # it is loaded afresh


@pytest.mark.parametrize("fault", FAULTS, ids=FAULTS.get)
def test_the_window_carries_on_with_the_built_in_sound(forgiving_studio, notices, impatient, fault):
    rack = on_melody(plugin("Probe"))
    audio = forgiving_studio.render(tripping(fault), rack)
    assert np.isfinite(audio).all() and level_at(between(audio, 2, 2.5), 84) > 1e-3  # the Probe has no overtones
    assert np.array_equal(forgiving_studio.render(tripping(fault), rack), Studio().render(tripping(fault), Rack()))
    assert len(notices) == 1 and notices[0].startswith(f"Probe {FAULTS[fault]}") and "built-in" in notices[0]


@pytest.mark.parametrize("fault", FAULTS, ids=FAULTS.get)
def test_a_faulty_effect_is_blamed_and_bypassed(forgiving_studio, notices, impatient, fault):
    effect = forgiving_studio.adjust(plugin("ProbeEffect"), {"Fault": fault / 4})
    audio = forgiving_studio.render(clip(track((0, 0.5, 69))), on_melody(plugin("Probe"), effect))
    assert level_at(audio, 69) == pytest.approx(100 / 127 / 5, rel=0.02)
    assert len(notices) == 1 and notices[0].startswith(f"ProbeEffect {FAULTS[fault]}")


def test_a_plugin_that_cannot_load_is_named(forgiving_studio, notices, tmp_path):
    (tmp_path / "Empty.vst3").mkdir()
    broken = {
        "ProbeCrashOnLoad crashed.": plugin("ProbeCrashOnLoad"),
        "Empty could not be loaded.": Plugin(str(tmp_path / "Empty.vst3")),
        "Gone is missing": Plugin(str(tmp_path / "Gone.vst3")),
        "Old.dll is not a VST3": Plugin(str(tmp_path / "Old.dll")),
    }
    for message, instrument in broken.items():
        assert forgiving_studio.render(tripping(60), on_melody(instrument)).any()
        assert notices.pop().startswith(message) and not notices


def test_loading_outlasts_the_limit_on_a_hang_and_can_be_cancelled(studio, monkeypatch):
    assert (process.HANG_SECONDS, process.LOAD_SECONDS) == (30, 600)
    monkeypatch.setattr(process, "HANG_SECONDS", 0.1)
    before, cancel = plugin_processes(), Event()
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(studio.render, tripping(60), on_melody(plugin("ProbeHangOnLoad")), cancel=cancel)
        with pytest.raises(TimeoutError):
            loading.result(1.5)
        cancel.set()
        with pytest.raises(Cancelled):
            loading.result(60)
    assert not plugin_processes() - before


def test_a_silent_plugin_gets_one_warning_and_stays_loaded(studio, notices):
    before, rack = plugin_processes(), on_melody(plugin("ProbeSilent"))
    assert not studio.render(tripping(60), rack).any()
    loaded = plugin_processes() - before
    studio.render(tripping(60), rack)
    assert notices == ["ProbeSilent made no sound. Open its editor and choose a patch."]
    assert studio.render(tripping(60), rack.with_plugin(studio.adjust(rack.melody.instrument, {"Gain": 0.1}))).any()
    assert loaded and plugin_processes() - before == loaded


def test_a_plugin_that_prints_does_no_harm(studio, notices, capfd):
    audio = studio.render(tripping(PRINT), on_melody(plugin("Probe")))
    assert level_at(between(audio, 2, 2.5), 72) > 0.1
    assert not notices and capfd.readouterr() == ("", "")


@pytest.mark.linux
@pytest.mark.parametrize(
    ("name", "ending"), [("Probe", "SIGKILL"), ("ProbeHangOnLoad", "SIGKILL"), ("Probe", "SIGINT")]
)
def test_no_child_outlives_its_parent(name, ending):
    code = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
from segue.music.clip import *
from segue_host import Plugin, Rack, Strip, Studio
song = Clip("", 1, 9, (Track("", (Note(8, 9, {HANG}, 99),)),))
with Studio() as studio:
    studio.render(song, Rack(Strip(Plugin({plugin(name).path!r}))), progress=lambda _: print(flush=True))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        try:
            (child,) = wait_for(lambda: plugin_processes(parent.pid), "the child")
            if name == "Probe":
                parent.stdout.readline()
            else:
                wait_for(lambda: f"{name}.so" in Path(f"/proc/{child}/maps").read_text(), "the plugin to load")
            os.kill(parent.pid, getattr(signal, ending))
            parent.wait(20)  # sooner than the watchdog would have ended the hang
        finally:
            parent.kill()
    wait_for(lambda: not running(child), "the child to end")


@pytest.mark.linux
def test_a_frozen_segue_starts_itself_without_its_own_libraries(studio, monkeypatch, tmp_path):
    """A script stands in for the bundle's executable. tests/installer runs the real one."""
    bundle = tmp_path / "segue"
    bundle.write_text(
        f'#!/bin/sh\necho "$1 $LD_LIBRARY_PATH" >{tmp_path}/seen\nexec {sys.executable} -m segue_host.plugins.child\n'
    )
    bundle.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(bundle))
    monkeypatch.setenv("LD_LIBRARY_PATH", "/the/bundle:/the/users")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "/the/users")
    assert studio.render(tripping(60), on_melody(plugin("Probe"))).any()
    assert (tmp_path / "seen").read_text() == "--plugin-child /the/users\n"


@pytest.mark.linux
def test_no_helper_of_a_child_outlives_segue():
    code = """
from segue_host.plugins.lifetime import dependent_process
with dependent_process(["sh", "-c", "sleep 100 & echo $!; wait"]) as child:
    child.wait()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        helper = int(parent.stdout.readline())
        assert running(helper)
        parent.kill()
    wait_for(lambda: not running(helper), "the helper to end")
