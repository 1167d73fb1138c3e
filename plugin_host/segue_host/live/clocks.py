"""Where the beat comes from: Segue's own clock, a DAW's MIDI clock, or Ableton Link.

A clock is only ever asked where the music is now. Nothing counts sleeps, so nothing drifts.
"""

from collections import deque
from math import inf
from typing import Literal

from segue.errors import SegueError
from segue.midi.messages import CLOCK, CONTINUE, SONG_POSITION, START, STOP
from segue.music.theory import PULSES_PER_QUARTER, Meter

TICKS_PER_QUARTER = 24
PULSES_PER_TICK = PULSES_PER_QUARTER / TICKS_PER_QUARTER
LOST_SECONDS = 0.5  # four ticks at 20 bpm
SLOWEST_BPM, FASTEST_BPM = 20, 400

ClockKind = Literal["own", "midi", "link"]


class Clock:
    """This one stands still. `now` is always in seconds of `time.perf_counter`."""

    def __init__(self, bpm: float) -> None:
        self.bpm = bpm

    def position(self, now: float) -> float | None:
        """Pulses since a downbeat, or None while the music is stopped."""
        return None

    def hear(self, message: bytes, source: str, now: float) -> None:
        """Take a system message from the input called `source`."""

    def set_tempo(self, bpm: float, now: float) -> None:
        """Change the tempo, where this clock may."""

    def close(self) -> None:
        """Let go of whatever the clock holds."""


class OwnClock(Clock):
    """Starts when it is first asked."""

    def __init__(self, bpm: float) -> None:
        super().__init__(bpm)
        self._since: float | None = None
        self._pulse = 0.0

    def position(self, now: float) -> float:
        if self._since is None:
            self._since = now
        return self._pulse + (now - self._since) * self.bpm / 60 * PULSES_PER_QUARTER

    def set_tempo(self, bpm: float, now: float) -> None:
        self._pulse, self._since, self.bpm = self.position(now), now, bpm


class MidiClock(Clock):
    """Follows one input at a time: the first to start, continue or locate. `bpm` is a guess until ticks arrive."""

    def __init__(self, bpm: float) -> None:
        super().__init__(bpm)
        self._leader, self._heard_at, self._running = "", -inf, False
        self._next_tick = 0
        self._arrivals: deque[float] = deque(maxlen=4 * TICKS_PER_QUARTER + 1)

    def hear(self, message: bytes, source: str, now: float) -> None:
        status, lost = message[0], now - self._heard_at > LOST_SECONDS
        if status == CLOCK and self._running and source == self._leader:
            if lost:
                self._arrivals.clear()
            self._tick(now)
        elif status in (START, CONTINUE, STOP) and (lost or source == self._leader):
            self._running = status != STOP
            self._locate(0 if status == START else self._next_tick, source, now)
        elif status == SONG_POSITION and len(message) == 3 and (lost or source == self._leader):
            self._locate((message[2] << 7 | message[1]) * TICKS_PER_QUARTER // 4, source, now)

    def position(self, now: float) -> float | None:
        """Glides between ticks, but never reaches the next before it arrives."""
        if not self._arrivals or now - self._heard_at > LOST_SECONDS:
            return None
        glide = (now - self._heard_at) * self.bpm / 60 * TICKS_PER_QUARTER
        return (self._next_tick - 1 + min(glide, 0.999)) * PULSES_PER_TICK

    def _locate(self, tick: int, source: str, now: float) -> None:
        self._next_tick, self._leader, self._heard_at = tick, source, now
        self._arrivals.clear()

    def _tick(self, now: float) -> None:
        self._next_tick, self._heard_at = self._next_tick + 1, now
        self._arrivals.append(now)
        quarters, seconds = (len(self._arrivals) - 1) / TICKS_PER_QUARTER, now - self._arrivals[0]
        if quarters >= 0.5 and seconds > 0:
            self.bpm = min(max(60 * quarters / seconds, SLOWEST_BPM), FASTEST_BPM)


class LinkClock(Clock):
    """Joins the Link session on the local network, sharing its tempo and bar lines.

    Peers need not share start and stop, so this plays from the outset, and pauses only for one that does.
    """

    def __init__(self, bpm: float, meter: Meter) -> None:
        import asyncio

        try:
            from aalink import Link
        except ImportError as error:
            raise SegueError('Ableton Link is not installed. In Segue\'s folder, run: pip install ".[link]"') from error

        async def join() -> Link:  # aalink wants an event loop, for calls that are not used here
            return Link(bpm)

        super().__init__(bpm)
        self._link = asyncio.run(join())
        self._link.quantum = meter.bar_pulses / PULSES_PER_QUARTER
        self._link.start_stop_sync_enabled = True
        self._link.enabled = True
        self._shares_transport = False

    def position(self, now: float) -> float | None:
        playing, self.bpm = self._link.playing, self._link.tempo
        self._shares_transport |= playing
        return float(self._link.beat) * PULSES_PER_QUARTER if playing or not self._shares_transport else None

    def set_tempo(self, bpm: float, now: float) -> None:
        self._link.tempo = bpm

    def close(self) -> None:
        self._link.enabled = False


def make_clock(kind: ClockKind, bpm: float, meter: Meter) -> Clock:
    return LinkClock(bpm, meter) if kind == "link" else MidiClock(bpm) if kind == "midi" else OwnClock(bpm)
