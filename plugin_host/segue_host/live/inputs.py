"""Whatever arrives on any input, as one player on one channel."""

from collections import defaultdict
from collections.abc import Collection

from segue.live.keys import Keys
from segue.live.messages import NOTE_OFF, PLAYER, PRESSURE, PROGRAM, channel_of, is_strike, on_channel
from segue.music.clip import DRUM_CHANNEL


class Inputs:
    """Remembers which input holds which keys, so that they can be released when it goes away."""

    def __init__(self) -> None:
        self._inputs: defaultdict[str, Keys] = defaultdict(Keys)
        self.keys = Keys()  # of all the inputs together

    def play(self, source: str, message: bytes, sent: Collection[tuple[int, int]] = ()) -> list[bytes]:
        """Leaves out drum pads, Segue's `sent` notes coming back, and a key that is arriving by two routes."""
        kind, channel = message[0] & 0xF0, channel_of(message)
        whole = len(message) == (2 if kind == PRESSURE else 3) and kind >= NOTE_OFF and max(message[1:]) < NOTE_OFF
        if not whole or channel == DRUM_CHANNEL or kind == PROGRAM:
            return []
        if is_strike(message):
            others = (keys for name, keys in self._inputs.items() if name != source)
            if (channel, message[1]) in sent or any(key[1] == message[1] for keys in others for key in keys.down):
                return []
        return self._merge(self._inputs[source].follow(message))

    def keep_only(self, sources: Collection[str]) -> list[bytes]:
        """Release what every other input left down."""
        gone = [name for name in self._inputs if name not in sources]
        return self._merge([message for name in gone for message in self._inputs.pop(name).lift()])

    def _merge(self, messages: list[bytes]) -> list[bytes]:
        return [merged for message in messages for merged in self.keys.follow(on_channel(message, PLAYER))]
