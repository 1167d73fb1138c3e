"""Which keys are down."""

from segue.live.messages import ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL, SUSTAIN, channel_of, is_note, is_strike, note


class Keys:
    """Follows a stream of messages, so as to pass on only those that keep strikes and releases in pairs."""

    def __init__(self) -> None:
        self.down: set[tuple[int, int]] = set()  # channel and pitch
        self._pedals: set[int] = set()

    def follow(self, message: bytes) -> list[bytes]:
        channel = channel_of(message)
        if is_note(message):
            key = channel, message[1]
            release = [note(*key, 0)] if key in self.down else []
            (self.down.add if is_strike(message) else self.down.discard)(key)
            return [*release, message] if is_strike(message) else release
        if message[0] & 0xF0 == CONTROL:
            if message[1] in (ALL_NOTES_OFF, ALL_SOUND_OFF):
                return self.lift()
            if message[1] == SUSTAIN:
                (self._pedals.add if message[2] >= 64 else self._pedals.discard)(channel)
        return [message]

    def lift(self) -> list[bytes]:
        """Release every key and pedal."""
        releases = [note(*key, 0) for key in sorted(self.down)]
        releases += [bytes((CONTROL | channel, SUSTAIN, 0)) for channel in sorted(self._pedals)]
        self.down.clear()
        self._pedals.clear()
        return releases
