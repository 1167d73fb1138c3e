"""Which keys are down."""

from segue.midi.messages import CONTROL, NOTES_OFF, PEDAL, SOUND_OFF, channel_of, is_control, is_note, is_strike, note


class Keys:
    """Follows a stream of messages, so as to pass on only those that keep strikes and releases in pairs."""

    def __init__(self) -> None:
        self.down: set[tuple[int, int]] = set()  # channel and pitch
        self._pedals: set[int] = set()

    def follow(self, message: bytes) -> list[bytes]:
        channel = channel_of(message)
        if is_note(message):
            key = channel, message[1]
            was_down = key in self.down
            if is_strike(message):
                self.down.add(key)
                return [note(*key, 0), message] if was_down else [message]
            self.down.discard(key)
            return [message] if was_down else []
        if is_control(message, NOTES_OFF, SOUND_OFF):
            return self.lift()
        if is_control(message, PEDAL):
            (self._pedals.add if message[2] >= 64 else self._pedals.discard)(channel)
        return [message]

    def releases(self) -> list[bytes]:
        """What would release every key and pedal."""
        pedals = [bytes((CONTROL | channel, PEDAL, 0)) for channel in sorted(self._pedals)]
        return [note(*key, 0) for key in sorted(self.down)] + pedals

    def lift(self) -> list[bytes]:
        releases = self.releases()
        self.down.clear()
        self._pedals.clear()
        return releases
