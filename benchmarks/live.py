"""Live play: how soon the band and a key sound, and whether a long jam drifts or grows. Needs jackd.

    SEGUE_TEST_PLUGINS=$(.ci/plugins/build) python -m benchmarks.live [--full]

Everything runs on a private JACK server with a dummy sound card. The ten-minute jam is 1,200 beats at 120 bpm, on a
clock that is wound on instead of waited for. --full adds ten minutes in real time, in and out through the ports.
"""

import gc
import os
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from segue.arrays import Array
from segue.controls import Controls
from segue.jobs import default_model
from segue.live import Engine, Settings
from segue.live.lineup import DRUMS, PLAYER
from segue.live.settings import Mode
from segue.midi.messages import channel_of, is_strike, note
from segue_host import SAMPLE_RATE, Plugin, Rack, Strip, Studio
from segue_host.audio import Audio
from segue_host.live.clocks import Clock, OwnClock
from segue_host.live.jam import HIGH_CLICK, POLL_SECONDS, Jam
from segue_host.live.ports import Ports
from segue_host.live.speakers import BLOCK_FRAMES, Speakers
from segue_host.playback.devices import output_devices
from tests.support.jack import Daw, jack_server
from tests.support.jamming import BAR, BEAT, held_chords, keys, tune

BANDS = ("none", "pop", "funk")
BAND_BEATS, BAND_BPM, KEY_STRIKES, JAM_BARS = 300, 400, 200, 300
rng = np.random.default_rng(0)


def both_clocks() -> Array:
    return np.array([time.perf_counter(), time.thread_time()])


class TimedPorts:
    """Notes how long the band took over each note, from the last look at the ports that did not find it.

    The note arrived after that look, so this counts all the time that it lay waiting, and a little more. It ends when
    the last of the band's notes for that beat is out. Each delay is a pair: by the wall, and by the thread's processor
    time, which a busy machine inflates less.
    """

    def __init__(self, ports: Ports) -> None:
        self.delays: list[Array] = []
        self._ports, self._looked = ports, np.zeros(2)
        self._since: Array | None = None
        self._answered: Array | None = None

    def receive(self) -> list[tuple[str, bytes]]:
        if self._since is not None and self._answered is not None:
            self.delays.append(self._answered - self._since)
        before, self._looked = self._looked, both_clocks()
        arrived = self._ports.receive()
        self._since, self._answered = before if any(is_strike(message) for _, message in arrived) else None, None
        return arrived

    def send(self, message: bytes) -> None:
        self._ports.send(message)
        if is_strike(message) and channel_of(message) != DRUMS:
            self._answered = both_clocks()


def band_delays(band: str) -> list[Array]:
    """Each note is sent on its beat, so it arrives while Segue is waiting for it. Random ones bring many chords."""
    with closing(Ports()) as ports, closing(Daw(routed=True)) as daw:
        engine = Engine(Settings(controls=Controls(band=band, bass=True, chord_rate=1)), default_model())
        jam = Jam(engine, clock := OwnClock(BAND_BPM), timed := TimedPorts(ports))
        origin = time.perf_counter()
        clock.position(origin)
        jam.start()
        for beat in range(BAND_BEATS):
            time.sleep(max(origin + beat * 60 / clock.bpm - time.perf_counter(), 0))
            daw.send(*note(PLAYER, pitch := int(rng.choice([67, 69, 71, 72, 74, 76, 77, 79])), 90))
            time.sleep(45 / clock.bpm)
            daw.send(*note(PLAYER, pitch, 0))
            daw.messages()
        jam.stop()
    return timed.delays


class TimedSpeakers(Speakers):
    sounded_at = 0.0

    def _fill(self, out: Audio, frames: int, *_: object) -> None:
        super()._fill(out, frames)
        if not self.sounded_at and len(loud := np.flatnonzero(np.abs(out[:, 0]) > 1e-4)):
            self.sounded_at = time.perf_counter() + loud[0] / SAMPLE_RATE


def key_delays(plugin: Path) -> list[float]:
    """From a key to its first sample: when the block is handed to the sound card, plus the sample's place in it."""
    delays, card = [], next(name for name in output_devices() if name.startswith("system"))
    engine, rack = Engine(Settings(), default_model()), Rack(clip=Strip(Plugin(str(plugin))))
    with Studio() as studio, closing(TimedSpeakers(studio, rack, engine.lineup, card)) as speakers:
        jam = Jam(engine, Clock(120), sound=speakers.send)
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

    settings = Settings(mode, controls=Controls(band="pop"))
    jam = Jam(Engine(settings, default_model()), OwnClock(120), ports, sound, click=True)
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
    print("| Measure | Segue |\n|---|---|")
    with jack_server():
        for band in BANDS:
            delays = band_delays(band)
            wall, processor = 1000 * np.percentile(delays, [50, 99], axis=0).T
            figures = "median {:.2f} ms, p99 {:.2f} ms; of processor time, {:.2f} ms and {:.2f} ms"
            print(
                f"| Note in to `--band {band}` out, {len(delays)} times | {figures.format(*wall, *processor)} |",
                flush=True,
            )
        median, worst = np.percentile(key_delays(plugin), [50, 99]) * SAMPLE_RATE / BLOCK_FRAMES
        blocks = f"median {median:.2f} blocks, p99 {worst:.2f} blocks"
        print(f"| Key to sound through a plugin | {blocks} |")
        sys.modules["sounddevice"]._terminate()  # while its server is still there
    for mode in ("accompany", "solo"):
        print(f"| Ten minutes of {mode} | {long_jam(mode)} |", flush=True)
    if "--full" in sys.argv:
        with jack_server(), closing(Ports()) as ports, closing(Daw(routed=True)) as daw:
            print(f"| Ten real minutes of accompany | {long_jam('accompany', ports, daw)} |")


if __name__ == "__main__":
    main()
