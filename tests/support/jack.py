"""A private JACK server with no hardware, and a stand-in for the DAW on its real MIDI ports."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

import segue_host.live.ports  # noqa: F401 (loads the system's libjack)
from segue.midi.messages import CLOCK, CONTINUE, SONG_POSITION, is_strike
from segue_host.live.clocks import FASTEST_BPM
from tests.conftest import need
from tests.support.jamming import keys
from tests.support.screen import running, wait_for


def private_jack():
    """The environment in which Segue's ports go to a server of a new name, and nowhere else."""
    return {"SEGUE_MIDI": "jack", "JACK_DEFAULT_SERVER": f"segue{os.urandom(3).hex()}", "JACK_NO_START_SERVER": "1"}


@contextmanager
def jack_server():
    """Sets the environment. The server waits for late clients, so a busy machine loses no message."""
    need(shutil.which("jackd"), "jackd")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in private_jack().items():
            patch.setenv(name, value)
        server = ("-n", os.environ["JACK_DEFAULT_SERVER"], "--no-realtime", "--sync", "--timeout", 10_000)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with running("jackd", *server, "-d", "dummy", "-r", 44_100, "-p", 256, **quiet):
            wait_for(lambda: not subprocess.run(["jack_lsp"], **quiet).returncode, "the JACK server")
            yield


class Daw:
    """Has ports of its own, or with `routed` is wired to Segue's."""

    def __init__(self, name="DAW", *, routed=False):
        from supriya_midi import MidiIn, MidiOut, RtMidiAPI

        self.out, self._in = MidiOut(RtMidiAPI.UNIX_JACK, f"{name} out"), MidiIn(RtMidiAPI.UNIX_JACK, f"{name} in")
        for client, segues in ((self.out, "Segue In:Segue"), (self._in, "Segue Out:Segue")):
            if routed:
                wait_for(lambda client=client, segues=segues: segues in client.get_ports(), segues)
                client.open_port(client.get_ports().index(segues), "midi")
            else:
                client.open_virtual_port("midi")
        self.pulse = 0.0
        self.thru = False  # whether it sends back what it hears, as an armed track may
        self.heard = []  # each message, after the pulse that the DAW had reached

    def close(self):
        for client in (self.out, self._in):
            client.delete()

    def send(self, *message):
        self.out.send_message(message)

    def messages(self):
        while arrived := self._in.get_message():
            self.heard.append((self.pulse, bytes(arrived[0])))
            if self.thru:
                self.send(*arrived[0])
        return [message for _, message in self.heard]

    def strikes(self):
        return [message for message in self.messages() if is_strike(message)]

    def locate(self, pulse):
        self.pulse = pulse
        self.send(SONG_POSITION, pulse // 3 & 127, pulse // 3 >> 7)
        self.send(CONTINUE)

    def roll(self, pulses, notes=()):
        """Send the clock, and each key just before its tick. A key at the very start goes just after."""
        coming, first = keys(notes), self.pulse
        for tick in range(2 * pulses):
            self.pulse = first + tick / 2
            while tick and coming and coming[0][0] <= self.pulse:
                self.send(*coming.pop(0)[1])
            self.send(CLOCK)
            time.sleep(60 / FASTEST_BPM / 24)
            self.messages()
        self.pulse = first + pulses
