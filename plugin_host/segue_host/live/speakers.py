"""A jam through the rack and out of the sound card."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from segue.live.lineup import PLAYER, Lineup
from segue.midi.messages import channel_of
from segue.rack import Rack
from segue_host.audio import Audio
from segue_host.messages import Transport
from segue_host.playback.devices import open_output
from segue_host.studio import Studio

BLOCK_FRAMES = 256


class Speakers:
    """Blocks while the rack's plugins load."""

    def __init__(self, studio: Studio, rack: Rack, lineup: Lineup, device: str | None = None) -> None:
        self.transport: Callable[[], Transport] = Transport
        self._places: dict[int, int] = {}  # of each channel among the mixer's parts
        with ExitStack() as stack:
            self._mixer = stack.enter_context(studio.mixer(rack, lineup.racked, live=True))
            self.set_rack(rack, lineup)
            self._stream = stack.enter_context(closing(open_output(self._fill, device, BLOCK_FRAMES)))
            self._open = stack.pop_all()

    @property
    def working(self) -> bool:
        """False once the device has gone."""
        return bool(self._stream.active)

    def set_rack(self, rack: Rack, lineup: Lineup) -> None:
        """The player is heard even if the melody whose instrument they have is muted."""
        self._mixer.set_rack(rack.with_part(lineup.racked, PLAYER, mute=False), lineup.racked)
        self._places = {part.channel: place for place, part in enumerate(lineup.racked)}
        for set_up in lineup.set_ups.values():
            for message in set_up:
                self.send(message)

    def send(self, message: bytes) -> None:
        if (place := self._places.get(channel_of(message))) is not None:
            self._mixer.send(place, message)

    def close(self) -> None:
        self._open.close()

    def _fill(self, out: Audio, frames: int, *_: object) -> None:
        out[:] = self._mixer.process(frames, self.transport()).T
