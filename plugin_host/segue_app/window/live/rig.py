"""What the Live page holds open: the ports, the speakers and a jam. Every method blocks, so a worker calls them."""

from contextlib import suppress
from typing import NamedTuple

from segue.live import Engine, Settings
from segue.model import Model
from segue.rack import Rack
from segue_host.live.clocks import Clock, ClockKind, make_clock
from segue_host.live.jam import Jam
from segue_host.live.ports import NoMidiSystem, Ports
from segue_host.live.speakers import Speakers
from segue_host.studio import Studio


class Setup(NamedTuple):
    settings: Settings
    clock: ClockKind
    bpm: float
    click: bool
    midi_in: str | None  # None for every input
    midi_out: str | None


class Rig:
    def __init__(self) -> None:
        self.ports: Ports | None = None
        self.speakers: Speakers | None = None
        self.jam: Jam | None = None
        self._device: str | None = None

    def begin(self, setup: Setup, model: Model, *, rolling: bool) -> Jam:
        """A jam that is not `rolling` only sounds the player's keys."""
        self.end()
        engine = Engine(setup.settings, model)
        with suppress(NoMidiSystem):  # the computer's keyboard still plays
            self.ports = self.ports or Ports()
            self.ports.choose([setup.midi_in] if setup.midi_in else None, setup.midi_out)
        clock = make_clock(setup.clock, setup.bpm, setup.settings.meter) if rolling else Clock(setup.bpm)
        self.jam = Jam(engine, clock, self.ports, self._sound, click=setup.click)
        self.jam.start()
        return self.jam

    def end(self) -> None:
        jam, self.jam = self.jam, None
        if jam:
            jam.stop()
            jam.clock.close()

    def sound_through(self, studio: Studio, rack: Rack, device: str | None) -> None:
        if self.speakers and self.speakers.working and device == self._device:
            self.speakers.mixer.set_rack(rack)
            return
        self.silence()
        self.speakers, self._device = Speakers(studio, rack, device), device

    def silence(self) -> None:
        speakers, self.speakers = self.speakers, None
        if speakers:
            speakers.close()

    def close(self) -> None:
        self.end()
        self.silence()
        ports, self.ports = self.ports, None
        if ports:
            ports.close()

    def _sound(self, message: bytes) -> None:
        if speakers := self.speakers:
            speakers.send(message)
