"""Whatever arrives on any input and any channel, as one player on one channel."""

from collections import defaultdict, deque
from typing import NamedTuple

from segue.live.keys import Keys
from segue.live.lineup import PLAYER
from segue.midi.messages import (
    BEND,
    BEND_CENTRE,
    NOTE_OFF,
    PRESSURE,
    PROGRAM,
    SYSEX,
    channel_of,
    is_control,
    is_note,
    is_strike,
    kind_of,
    on_channel,
)

TWIN_SECONDS = 0.15  # by which a key that comes through a DAW may lag behind the same key on its own cable
SLIDE = 74  # the controller that MPE gives each note
UNBENT = bytes((BEND, 0, BEND_CENTRE >> 7))


class _Strike(NamedTuple):
    seconds: float
    pitch: int
    sources: set[str]  # that it has come by


def is_playing(message: bytes) -> bool:
    """Whether it is a whole channel message, other than a change of sound."""
    length = 2 if kind_of(message) == PRESSURE else 3
    whole = NOTE_OFF <= message[0] < SYSEX and len(message) == length and max(message[1:]) < NOTE_OFF
    return whole and kind_of(message) != PROGRAM


class Inputs:
    """Remembers which input holds which keys, so that its All Notes Off releases only those."""

    def __init__(self) -> None:
        self._inputs: defaultdict[str, Keys] = defaultdict(Keys)
        self.keys = Keys()  # of all the inputs together
        self._strikes: deque[_Strike] = deque()
        self._bent_channel: int | None = None

    def play(self, source: str, message: bytes, now: float) -> list[bytes]:
        if is_strike(message) and self._came_by_another_route(source, message[1], now):
            return []
        keys, channel = self._inputs[source], channel_of(message)
        messages = keys.follow(message)
        if kind_of(message) in (BEND, PRESSURE) or is_control(message, SLIDE):
            if len(held := {held for held, _ in keys.down}) > 1 or (held and channel not in (*held, PLAYER)):
                return []  # it is meant for one note of an MPE chord, and on one channel it would move them all
            if kind_of(message) == BEND:
                self._bent_channel = None if message[1:] == UNBENT[1:] else channel
        elif is_strike(message) and self._bent_channel not in (None, channel, PLAYER):
            messages, self._bent_channel = [UNBENT, *messages], None
        return self._merge(messages)

    def lift(self) -> list[bytes]:
        """Release whatever any input holds."""
        self._inputs.clear()
        return self.keys.lift()

    def _came_by_another_route(self, source: str, pitch: int, now: float) -> bool:
        while self._strikes and now - self._strikes[0].seconds > TWIN_SECONDS:
            self._strikes.popleft()
        for strike in self._strikes:
            if strike.pitch == pitch and source not in strike.sources:
                strike.sources.add(source)
                return True
        self._strikes.append(_Strike(now, pitch, {source}))
        return False

    def _merge(self, messages: list[bytes]) -> list[bytes]:
        """A pitch that is held on two channels lasts until both let go."""
        held = {pitch for keys in self._inputs.values() for _, pitch in keys.down}
        needed = (m for m in messages if not (is_note(m) and not is_strike(m) and m[1] in held))
        return [merged for message in needed for merged in self.keys.follow(on_channel(message, PLAYER))]
