"""Telling Segue's own messages, sent back by a DAW or a cable, from the player's.

One note proves nothing: the player may strike the same key on the same channel. An input that echoes returns every
note of a part, one after another, and a player does not.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from segue.midi.messages import channel_of, is_note, is_strike

RETURN_SECONDS = 0.5
VELOCITY_SLACK = 1  # some plugin hosts round it
# Evidence that an input echoes a part, for each strike of that part.
SAME_VELOCITY, SAME_CHANNEL, MISSED = 4, 1, -4
AT_FIRST, ENOUGH, MOST = 4, 8, 24


@dataclass(slots=True)
class _Sent:
    seconds: float
    message: bytes
    number: int  # how many strikes went out on its channel before it
    returned_by: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Route:
    """From one of Segue's channels back to one input."""

    evidence: int = AT_FIRST
    expected: int = 0  # the number of the strike that would come back next

    def evidence_by(self, number: int) -> int:
        return max(self.evidence + MISSED * max(number - self.expected, 0), 0)


class Echoes:
    def __init__(self) -> None:
        self._sent: deque[_Sent] = deque()
        self._strikes: Counter[int] = Counter()
        self._routes: dict[tuple[str, int], _Route] = {}
        self._swallowed: Counter[tuple[str, int, int]] = Counter()  # strikes whose releases have yet to come back

    def expect(self, message: bytes, now: float) -> None:
        """Segue has just sent this."""
        self._forget_old(now)
        if is_strike(message) or not is_note(message):
            self._sent.append(_Sent(now, message, self._strikes[channel_of(message)]))
            self._strikes[channel_of(message)] += is_strike(message)

    def is_echo(self, source: str, message: bytes, now: float) -> bool:
        self._forget_old(now)
        if not is_note(message):
            return self._is_returned_control(source, message)
        key = source, channel_of(message), message[1]
        if is_strike(message):
            echo = self._is_returned_strike(source, message)
            self._swallowed[key] += echo
        else:
            echo = self._swallowed[key] > 0
            self._swallowed[key] -= echo
        return echo

    def _is_returned_strike(self, source: str, message: bytes) -> bool:
        """A DAW may move it to another channel, or change its velocity."""

        def likeness(sent: _Sent) -> int:
            same_velocity = abs(sent.message[2] - message[2]) <= VELOCITY_SLACK
            return SAME_VELOCITY * same_velocity + SAME_CHANNEL * (sent.message[0] == message[0])

        same_pitch = (sent for sent in self._awaited(source) if is_note(sent.message) and sent.message[1] == message[1])
        sent = max(same_pitch, key=likeness, default=None)
        if sent is None or not likeness(sent):
            return False
        sent.returned_by.add(source)
        route = self._route(source, sent)
        route.evidence = min(route.evidence_by(sent.number) + likeness(sent), MOST)
        route.expected = max(route.expected, sent.number + 1)
        return route.evidence >= ENOUGH

    def _is_returned_control(self, source: str, message: bytes) -> bool:
        for sent in self._awaited(source):
            if sent.message == message and self._route(source, sent).evidence_by(sent.number) >= AT_FIRST:
                sent.returned_by.add(source)
                return True
        return False

    def _awaited(self, source: str) -> list[_Sent]:
        return [sent for sent in self._sent if source not in sent.returned_by]

    def _route(self, source: str, sent: _Sent) -> _Route:
        return self._routes.setdefault((source, channel_of(sent.message)), _Route())

    def _forget_old(self, now: float) -> None:
        while self._sent and now - self._sent[0].seconds > RETURN_SECONDS:
            self._sent.popleft()
