"""Live play: how soon a chord and a key sound, and whether a long jam drifts or grows. Needs jackd.

    SEGUE_TEST_PLUGINS=$(.ci/plugins/build) python -m benchmarks.live [--full]

Everything runs on a private JACK server with a dummy sound card. The ten-minute jam is 1,200 beats at 120 bpm, on a
clock that is wound on instead of waited for. --full adds ten minutes in real time, in and out through the ports.
"""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from segue.arrays import Array
from segue.jobs import default_model
from segue.live import Engine, Settings
from segue.live.lineup import CHORDS, DRUMS, PLAYER
from segue.live.settings import Mode
from segue.midi.messages import channel_of, is_strike, note
from segue.music.theory import Meter
from segue_host import SAMPLE_RATE, Plugin, Rack, Strip, Studio
from segue_host.audio import Audio
from segue_host.live.clocks import Clock, OwnClock
from segue_host.live.jam import HIGH_CLICK, POLL_SECONDS, Jam
from segue_host.live.ports import Ports
from segue_host.live.speakers import BLOCK_FRAMES, Speakers
from segue_host.playback.devices import output_devices
from tests.support.jack import Daw, jack_server
from tests.support.jamming import BAR, BEAT, held_chords, keys, tune

CHORD_BEATS, CHORD_BPM, KEY_STRIKES, JAM_BARS = 200, 300, 200, 300
rng = np.random.default_rng(0)


def both_clocks() -> Array:
    return np.array([time.perf_counter(), time.thread_time()])


class TimedPorts(Ports):
    """Notes how long each chord took, from the last look at the ports that found no note.

    The note arrived after that look, so this counts all the time that it lay waiting, and a little more.
    Each delay is a pair: by the wall, and by the thread's processor time, which a busy machine inflates less.
    """

    def __init__(self) -> None:
        super().__init__()
        self.delays: list[Array] = []
        self._looked = np.zeros(2)
        self.since: Array | None = None

    def receive(self) -> Iterator[tuple[str, bytes]]:
        before, self._looked = self._looked, both_clocks()
        for source, message in super().receive():
            self.since = before if is_strike(message) else self.since
            yield source, message

    def send(self, message: bytes) -> None:
        super().send(message)
        if self.since is not None and is_strike(message) and channel_of(message) == CHORDS:
            self.delays.append(both_clocks() - self.since)
            self.since = None


def chord_delays() -> list[Array]:
    """Each note is sent on its beat, so it arrives while Segue is waiting for it."""
    with closing(TimedPorts()) as ports, closing(Daw(routed=True)) as daw:
        settings = Settings(meter=Meter(1, 4))  # every beat restrikes its chord
        jam = Jam(Engine(settings, default_model()), clock := OwnClock(CHORD_BPM), ports)
        origin = time.perf_counter()
        clock.position(origin)
        jam.start()
        for beat in range(CHORD_BEATS):
            time.sleep(max(origin + beat * 60 / clock.bpm - time.perf_counter(), 0))
            daw.send(*note(PLAYER, pitch := int(rng.choice([67, 69, 71, 72, 74, 76, 77, 79])), 90))
            time.sleep(45 / clock.bpm)
            ports.since = None
            daw.send(*note(PLAYER, pitch, 0))
            daw.messages()
        jam.stop()
    return ports.delays


class TimedSpeakers(Speakers):
    sounded_at = 0.0

    def _fill(self, out: Audio, frames: int, *_: object) -> None:
        super()._fill(out, frames)
        if not self.sounded_at and len(loud := np.flatnonzero(np.abs(out[:, 0]) > 1e-4)):
            self.sounded_at = time.perf_counter() + loud[0] / SAMPLE_RATE


def key_delays(plugin: Path) -> list[float]:
    """From a key to its first sample: when the block is handed to the sound card, plus the sample's place in it."""
    delays, card = [], next(name for name in output_devices() if name.startswith("system"))
    with (
        Studio() as studio,
        closing(TimedSpeakers(studio, Rack(clip=Strip(Plugin(str(plugin)))), card)) as speakers,
    ):
        jam = Jam(Engine(Settings(), default_model()), Clock(120), sound=speakers.send)
        jam.start()
        for _ in range(KEY_STRIKES):
            time.sleep(rng.uniform(0.025, 0.035))
            speakers.sounded_at, struck_at = 0.0, time.perf_counter()
            jam.play(note(PLAYER, 69, 100))
            while not speakers.sounded_at:
                time.sleep(0.015)
            delays.append(speakers.sounded_at - struck_at)
            jam.play(note(PLAYER, 69, 0))
        jam.stop()
    return delays


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def long_jam(mode: Mode, ports: Ports | None = None, daw: Daw | None = None) -> str:
    """The third minute against the tenth. By the third, the engine's memory of the last bars is full."""
    coming = keys(held_chords(JAM_BARS) if mode == "solo" else tune(JAM_BARS))[::-1]
    late, work, memory = np.full(JAM_BARS, np.nan), np.zeros(JAM_BARS), {}
    now, origin = 0.0, time.perf_counter()

    def sound(message: bytes) -> None:
        if is_strike(message) and message[:2] == note(DRUMS, HIGH_CLICK, 1)[:2]:
            late[round(now / 2)] = now - 2 * round(now / 2)

    jam = Jam(Engine(Settings(mode), default_model()), OwnClock(120), ports, sound, click=True)
    while now < 2 * JAM_BARS:
        while coming[-1][0] <= now * 2 * BEAT:
            message = coming.pop()[1]
            daw.send(*message) if daw else jam.play(message)
        started, bar = time.thread_time(), int(now * 2 * BEAT // BAR)
        jam.turn(now)
        work[bar] += time.thread_time() - started
        if bar in (60, JAM_BARS - 1) and bar not in memory and now % 2 > 1:
            memory[bar] = resident_bytes()
        if daw:
            daw.heard.clear()
            daw.messages()
            time.sleep(POLL_SECONDS)
        now = time.perf_counter() - origin if daw else now + 1 / 128
    drift = 1000 * (np.nanmedian(late[-30:]) - np.nanmedian(late[60:90]))
    before, after = (1000 * np.median(work[bars]) / 16 for bars in (slice(60, 90), slice(-30, None)))
    grown, captured = (memory[JAM_BARS - 1] - memory[60]) / 1000, 8 * len(jam.engine.capture) / 1000
    return (
        f"{np.isfinite(late).sum()} of {JAM_BARS} bars clicked, drift {drift:+.1f} ms; "
        f"{before:.2f} then {after:.2f} ms a step; "
        f"memory {grown:+.0f} kB, with {captured:.0f} kB of notes captured"
    )


def main() -> None:
    plugin = Path(os.environ.get("SEGUE_TEST_PLUGINS") or sys.exit(__doc__), "Probe.vst3")
    print("| Measure | Segue | Goal |\n|---|---|---|")
    with jack_server():
        wall, processor = 1000 * np.percentile(chord_delays(), [50, 99], axis=0).T
        for title, (median, worst) in ("Note in to chord out", wall), ("The same in processor time", processor):
            print(f"| {title} | median {median:.2f} ms, p99 {worst:.2f} ms | p99 ≤ 2 ms: {worst / 2:.2f} of it |")
        median, worst = np.percentile(key_delays(plugin), [50, 99]) * SAMPLE_RATE / BLOCK_FRAMES
        blocks = f"median {median:.2f} blocks, p99 {worst:.2f} blocks"
        print(f"| Key to sound through a plugin | {blocks} | ≤ 2 blocks: {worst / 2:.2f} of it |")
        sys.modules["sounddevice"]._terminate()  # while its server is still there
    for mode in ("accompany", "solo"):
        print(f"| Ten minutes of {mode} | {long_jam(mode)} | no drift, no growth |", flush=True)
    if "--full" in sys.argv:
        with jack_server(), closing(Ports()) as ports, closing(Daw(routed=True)) as daw:
            print(f"| Ten real minutes of accompany | {long_jam('accompany', ports, daw)} | no drift, no growth |")


if __name__ == "__main__":
    main()
