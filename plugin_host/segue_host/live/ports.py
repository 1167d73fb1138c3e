"""MIDI ports that may be plugged in and pulled out at any time.

Inputs are polled. A callback would make the driver's real-time thread wait for Python's lock, which a DAW
on the same JACK server hears as dropouts, and closing a port during one can deadlock.
"""

import ctypes
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from segue.errors import SegueError

if sys.platform == "linux":
    # The wheel carries its own libjack, too old to speak to today's servers. The system's must come first.
    with suppress(OSError):
        ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)

from supriya_midi import MidiIn, MidiOut, RtMidiError
from supriya_midi.rtmidi_ext import RtMidiAPI

NAME = "Segue"
IN_CLIENT, OUT_CLIENT = "Segue In", "Segue Out"
HAS_VIRTUAL_PORTS = os.name != "nt"
DRAIN_SECONDS = 0.1  # for the last releases to leave before a port closes
FAULTS = (RtMidiError, RuntimeError)

Client = TypeVar("Client", MidiIn, MidiOut)


class NoMidiSystem(SegueError):
    def __init__(self) -> None:
        super().__init__("No MIDI system is running. On Linux, load the snd-seq module or start JACK.")


@contextmanager
def _hushed() -> Iterator[None]:
    """Without a server, JACK prints seven lines straight to the standard error."""
    kept = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _client(kind: type[Client], role: str = "") -> Client:
    """On the system's own MIDI, or on JACK where Linux has no ALSA sequencer or SEGUE_MIDI=jack asks for it."""
    jack = sys.platform == "linux" and (os.environ.get("SEGUE_MIDI") == "jack" or not Path("/dev/snd/seq").exists())
    name = (IN_CLIENT if issubclass(kind, MidiIn) else OUT_CLIENT) + role
    try:
        with _hushed() if jack else nullcontext():
            client = kind(RtMidiAPI.UNIX_JACK if jack else RtMidiAPI.UNSPECIFIED, name)
            client.get_port_count()
    except FAULTS as error:
        raise NoMidiSystem from error
    if isinstance(client, MidiIn):
        client.ignore_types(timing=False)
    return client


def _listed(client: MidiIn | MidiOut) -> dict[str, int]:
    """Other programs' ports and their indexes.

    Names lose the numbers that ALSA and Windows append, which change when a device is plugged in again.
    """
    ports: dict[str, int] = {}
    for index, port in enumerate(client.get_ports()):
        if HAS_VIRTUAL_PORTS and (port == NAME or port.startswith((IN_CLIENT, OUT_CLIENT))):
            continue
        name, _, numbers = port.rpartition(" ")
        if not (name and numbers.replace(":", "").isdigit() and (":" in numbers or os.name == "nt")):
            name = port
        while name in ports:  # a second device of the same make
            name += "+"
        ports[name] = index
    return ports


def port_names() -> tuple[list[str], list[str]]:
    """The inputs and the outputs."""
    return list(_listed(_client(MidiIn, " list"))), list(_listed(_client(MidiOut, " list")))


def _find(wanted: str, names: Sequence[str], kind: str) -> str:
    """The port of that name, or else the only one with `wanted` in its name."""
    found = [wanted] if wanted in names else [name for name in names if wanted.casefold() in name.casefold()]
    if len(found) != 1:
        choices = f"Choose from: {', '.join(found or names)}." if names else "None is connected."
        raise SegueError(f'{"More than one" if found else "No"} MIDI {kind} matches "{wanted}". {choices}')
    return found[0]


class Ports:
    """Virtual ports named Segue, and whichever others are chosen. One thread at a time may use it."""

    def __init__(self) -> None:
        self._own_in, self._own_out = _client(MidiIn), _client(MidiOut)
        self.sources, self.destinations = list(_listed(self._own_in)), list(_listed(self._own_out))  # all there are
        self._wanted_inputs: list[str] | None = []
        self._wanted_outputs: list[str] = []
        self._inputs: dict[str, MidiIn] = {}
        self._outputs: dict[str, MidiOut] = {}
        if HAS_VIRTUAL_PORTS:
            self._inputs[NAME] = self._own_in.open_virtual_port(NAME)
            self._outputs[NAME] = self._own_out.open_virtual_port(NAME)

    def choose(self, inputs: Sequence[str] | None = None, output: str | None = None) -> None:
        """By parts of their names. Without `inputs`, every input there is or comes to be."""
        self._wanted_inputs = None if inputs is None else [_find(name, self.sources, "input") for name in inputs]
        self._wanted_outputs = [_find(output, self.destinations, "output")] if output else []
        self.replug()
        for wanted, opened in (self._wanted_inputs or [], self._inputs), (self._wanted_outputs, self._outputs):
            if busy := [name for name in wanted if name not in opened]:
                raise SegueError(f"Cannot open the MIDI port {busy[0]}. Another program may be using it.")

    @property
    def inputs(self) -> list[str]:
        return list(self._inputs)

    @property
    def outputs(self) -> list[str]:
        return list(self._outputs)

    def receive(self) -> Iterator[tuple[str, bytes]]:
        """Whatever has arrived, with its input's name."""
        for name, port in self._inputs.items():
            while arrived := port.get_message():
                yield name, bytes(arrived[0])

    def send(self, message: bytes) -> None:
        for port in self._outputs.values():
            with suppress(*FAULTS):  # pulled out since the last `replug`
                port.send_message(message)

    def replug(self) -> None:
        """Drop the ports that have gone, and open those that have come."""
        with suppress(*FAULTS):  # the list changed while it was being read
            sources, destinations = _listed(self._own_in), _listed(self._own_out)
            self.sources, self.destinations, wanted = list(sources), list(destinations), self._wanted_inputs
            if wanted is None:  # but not the far end of a loopback that Segue plays into
                wanted = [name for name in sources if name not in self._wanted_outputs or HAS_VIRTUAL_PORTS]
            _connect(MidiIn, self._inputs, wanted, sources)
            _connect(MidiOut, self._outputs, self._wanted_outputs, destinations)

    def close(self) -> None:
        time.sleep(DRAIN_SECONDS)
        clients: list[MidiIn | MidiOut] = [self._own_in, self._own_out, *self._inputs.values()]
        for client in {*clients, *self._outputs.values()}:
            _close(client)
        self._inputs.clear()
        self._outputs.clear()


def _connect(kind: type[Client], opened: dict[str, Client], wanted: Sequence[str], present: dict[str, int]) -> None:
    for name in [name for name in opened if name != NAME or not HAS_VIRTUAL_PORTS]:
        if name not in present or name not in wanted:
            _close(opened.pop(name))
    for name in wanted:
        if name in present and name not in opened:
            with suppress(NoMidiSystem, *FAULTS):  # on Windows, another program has it
                opened[name] = _client(kind, " cable").open_port(present[name], NAME)


def _close(client: MidiIn | MidiOut) -> None:
    with suppress(*FAULTS):
        client.close_port()
    client.delete()
