"""A jam through the rack and out of the sound card."""

from contextlib import ExitStack, closing

from segue.live.lineup import BASS, CHORDS, DRUMS, MELODY, PLAYER
from segue.midi.messages import channel_of
from segue.rack import Rack
from segue_host.audio import Audio
from segue_host.playback.devices import open_output
from segue_host.studio import Studio

BLOCK_FRAMES = 256
PARTS = {PLAYER: "clip", MELODY: "melody", CHORDS: "chords", BASS: "bass", DRUMS: "drums"}


class Speakers:
    """Blocks while the rack's plugins load."""

    def __init__(self, studio: Studio, rack: Rack, device: str | None = None) -> None:
        with ExitStack() as stack:
            self.mixer = stack.enter_context(studio.mixer(rack, live=True))
            self._stream = stack.enter_context(closing(open_output(self._fill, device, BLOCK_FRAMES)))
            self._open = stack.pop_all()

    @property
    def working(self) -> bool:
        """False once the device has gone."""
        return bool(self._stream.active)

    def send(self, message: bytes) -> None:
        self.mixer.send(PARTS[channel_of(message)], message)

    def close(self) -> None:
        self._open.close()

    def _fill(self, out: Audio, frames: int, *_: object) -> None:
        out[:] = self.mixer.process(frames).T
