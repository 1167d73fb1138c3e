"""A record of a jam, and the clip that it makes."""

from array import array
from bisect import bisect_left

from segue.arranging.channels import FINGERED_BASS
from segue.arranging.performance import TICKS_PER_QUARTER, chord_marker
from segue.live.lineup import BASS, CHORDS, MELODY, PLAYER
from segue.midi.messages import PROGRAM, channel_of, is_note, is_strike
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, MELODY_TRACK, Clip, Event, MeterChange, Note, Tempo, Track
from segue.music.theory import PULSES_PER_QUARTER, Chord, Key, Meter

PLAYER_TRACK = "Played live"
TRACKS = {PLAYER: PLAYER_TRACK, MELODY: MELODY_TRACK, CHORDS: CHORDS_TRACK, BASS: BASS_TRACK}
TICKS_PER_PULSE = TICKS_PER_QUARTER // PULSES_PER_QUARTER
EARLY_TICKS = TICKS_PER_QUARTER // 8  # a note this close before a bar line belongs to the next bar
TEMPO_STEP = 0.004  # smaller changes are a clock's jitter


class Capture:
    """Eight bytes a message. One thread may add to it while another reads."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.chords: list[tuple[int, Chord | None, Key]] = []  # each change's pulse, and the key that spells it
        self._messages = array("Q")  # the tick, then the message's length and its three bytes
        self._tempos: list[Tempo] = []

    def __len__(self) -> int:
        return len(self._messages)

    def add(self, pulse: float, message: bytes) -> None:
        self._messages.append(round(pulse * TICKS_PER_PULSE) << 32 | len(message) << 24 | int.from_bytes(message))

    def set_chord(self, pulse: int, chord: Chord | None, key: Key) -> None:
        if chord != (self.chords[-1][1] if self.chords else None):
            self.chords.append((pulse, chord, key))

    def set_tempo(self, pulse: int, bpm: float) -> None:
        """From `pulse` on, in place of what was said of that same pulse before."""
        tick = pulse * TICKS_PER_PULSE
        if self._tempos and self._tempos[-1].tick == tick:
            self._tempos.pop()
        if not self._tempos or abs(bpm / self._tempos[-1].bpm - 1) > TEMPO_STEP:
            self._tempos.append(Tempo(tick, round(bpm, 1)))

    def notes(self, first_pulse: float, last_pulse: float) -> list[Note]:
        """Those struck from about `first_pulse` on. Any that are still down end at `last_pulse`."""
        notes: list[Note] = []
        down: dict[tuple[int, int], int] = {}
        for tick, message in self._since(first_pulse):
            if is_strike(message):
                down[channel_of(message), message[1]] = len(notes)
                end = max(round(last_pulse * TICKS_PER_PULSE), tick + 1)
                notes.append(Note(tick, end, message[1], message[2], channel_of(message)))
            elif is_note(message) and (index := down.pop((channel_of(message), message[1]), None)) is not None:
                notes[index] = notes[index]._replace(end_tick=max(tick, notes[index].start_tick + 1))
        return notes

    def clip(self, name: str) -> Clip | None:
        """From the first bar with a note to the last, or None if there is none."""
        messages = self._since(0)
        played = sorted(self.notes(0, max(messages)[0] / TICKS_PER_PULSE)) if messages else []
        if not played:
            return None
        bar = self.meter.bar_pulses * TICKS_PER_PULSE
        first = (played[0].start_tick + EARLY_TICKS) // bar * bar
        last = max(played[-1].start_tick + 1, max(note.end_tick for note in played) - EARLY_TICKS)
        end = max(-((first - last) // bar), 1) * bar

        def placed(tick: int) -> int:
            return min(max(tick - first, 0), end)

        notes: dict[int, list[Note]] = {channel: [] for channel in TRACKS}
        for start, stop, pitch, velocity, channel, *_ in played:
            notes[channel].append(Note(placed(start), max(placed(stop), placed(start) + 1), pitch, velocity, channel))
        events = {
            PLAYER: [Event(placed(tick), message) for tick, message in messages if not is_note(message)],
            MELODY: [],
            CHORDS: [
                Event(tick, chord_marker(chord, key))
                for pulse, chord, key in self.chords[:]
                if (tick := placed(pulse * TICKS_PER_PULSE)) < end
            ],
            BASS: [Event(0, bytes((PROGRAM | BASS, FINGERED_BASS)))],
        }
        tracks = tuple(
            Track(track, tuple(sorted(notes[channel])), tuple(events[channel]))
            for channel, track in TRACKS.items()
            if notes[channel]
        )
        tempos = {placed(tick): bpm for tick, bpm in self._tempos[:] if placed(tick) < end}
        meters = (MeterChange(0, self.meter),)
        return Clip(name, TICKS_PER_QUARTER, end, tracks, tuple(map(Tempo._make, tempos.items())), meters)

    def _since(self, pulse: float) -> list[tuple[int, bytes]]:
        first = bisect_left(self._messages, round(pulse * TICKS_PER_PULSE) << 32)
        return [(word >> 32, (word & 0xFFFFFF).to_bytes(word >> 24 & 3)) for word in self._messages[first:]]
