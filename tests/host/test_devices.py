"""Sound cards that come and go, and which of Windows' drivers is used."""

import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from segue_host.playback import devices
from tests.support.null_sink import null_sink


@pytest.mark.linux
def test_a_device_that_comes_later_is_found_and_one_that_goes_is_noticed():
    code = """
import os, sys, time
from pathlib import Path
from segue.music.clip import *
from segue_host import Player, Rack, Studio, output_devices
from tests.support.screen import wait_for

with Studio() as studio, Player(studio) as player:
    player.set_song(Clip("", 1, 900, (Track("", (Note(0, 900, 60, 99),)),)))
    player.play()
    wait_for(lambda: player.playhead > 0.1, "sound")
    with Path(os.environ["ALSA_CONFIG_PATH"]).open("a") as file:
        file.write("pcm.headphones { type pulse }")
    print("headphones" in output_devices(), "headphones" in output_devices(look_again=True), player.playing)
    before = player.playhead
    wait_for(lambda: player.playhead > before + 0.2, "it to play on")
    player.set_device("headphones")
    print(player.playing, player.device_lost, flush=True)
    wait_for(lambda: player.device_lost, "the loss")
    print(player.playing)
"""
    with null_sink() as sink:
        child = subprocess.Popen([sys.executable, "-c", code], env=sink.environment, stdout=subprocess.PIPE, text=True)
        said = [child.stdout.readline() for _ in range(2)]
    with child:
        assert [*said, child.stdout.read()] == ["False True True\n", "True False\n", "False\n"]
    assert child.returncode == 0


def test_on_windows_wasapi_is_used_and_from_one_thread(monkeypatch):
    """PortAudio's answers are as it gives them there."""
    threads, opened = set(), []
    drivers = [{"name": "MME", "default_output_device": 0}, {"name": "Windows WASAPI", "default_output_device": 2}]
    rows = [("Speakers (Realtek High Definiti", 0), ("Headphones", 1), ("Speakers (Realtek High Definition Audio)", 1)]
    cards = [
        {"name": name, "index": n, "hostapi": driver, "max_output_channels": 2} for n, (name, driver) in enumerate(rows)
    ]

    def noted(answer):
        return lambda *arguments, **options: threads.add(threading.get_ident()) or answer(*arguments, **options)

    stream = SimpleNamespace(start=noted(lambda: None), close=noted(lambda: None))
    library = SimpleNamespace(
        _initialized=1,
        default=SimpleNamespace(hostapi=0),
        query_hostapis=noted(lambda index=slice(None): drivers[index]),
        query_devices=noted(lambda index=slice(None): cards[index]),
        WasapiSettings=dict,
        OutputStream=noted(lambda *layout: opened.append((layout[2], layout[6])) or stream),
    )
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    assert devices.output_devices() == ["Headphones", "Speakers (Realtek High Definition Audio)"]
    other = threading.Thread(target=lambda: devices.open_output(print, "Headphones").close())
    other.start()
    other.join()
    devices.open_output(print).close()
    assert opened == [(1, {"auto_convert": True}), (2, {"auto_convert": True})]
    assert len(threads) == 1 and threading.get_ident() not in threads
