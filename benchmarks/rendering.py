"""Rendering speed, against calling pedalboard directly.

    SEGUE_TEST_PLUGINS=$(.ci/plugins/build) python -m benchmarks.rendering

Contenders take turns, and each keeps its best time. Segue's times run from the Clip to the finished stereo mix;
pedalboard gets its messages ready-made and returns the plugin's raw output. Segue mixes in one process while the
plugin plays in another, so it needs two free cores.

A second take saves pedalboard's reload, a fixed cost, so the gain shrinks as the plugin has more to play. Both ends are
shown: a melody, which is what one slot of the rack gets, and the whole band in that slot.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from segue.music.clip import BASS_TRACK, CHORDS_TRACK, MELODY_TRACK, Clip, Note, Track
from segue_host import SAMPLE_RATE, Plugin, Rack, Strip, Studio
from segue_host.plugins.hosted import open_plugin
from segue_host.sounds import drums, tones

BAR = 1920  # ticks; two seconds
INSTRUMENTS = [("Kars", "Kars", 1), ("mda", "mda Piano", 2)]  # bundle, name, channels


def band(bars: int) -> Clip:
    """A melody in eighths, four-note chords, bass and drums: 30 notes a bar."""
    random = np.random.default_rng(0)
    melody, chords, bass, kit = [], [], [], []
    for bar in range(bars):
        root, third = [(0, 4), (9, 3), (5, 4), (7, 4)][bar % 4]
        for tick in range(bar * BAR, (bar + 1) * BAR, 240):
            pitch = int(random.choice([67, 69, 71, 72, 74, 76, 77, 79, 81]))
            melody.append(Note(tick, tick + 230, pitch, int(random.integers(70, 110))))
            kit.append(Note(tick, tick + 10, 42, 80, 9))
            if tick % 480 == 0:
                kit.append(Note(tick, tick + 10, 38 if tick % 960 else 36, 100, 9))
            if tick % 960 == 0:
                bass.append(Note(tick, tick + 900, 36 + root, 90))
                for step in (0, third, 7, 12):
                    chords.append(Note(tick, tick + 940, 45 + root + step + 3, int(random.integers(60, 80))))
    named = {MELODY_TRACK: melody, CHORDS_TRACK: chords, BASS_TRACK: bass, "Drums": kit}
    return Clip("band", BAR // 4, bars * BAR, tuple(Track(name, tuple(sorted(notes))) for name, notes in named.items()))


def solo(bars: int, parts: int = 3) -> Clip:
    """The band's first parts on one track, for one instance of a plugin."""
    song = band(bars)
    notes = sorted(note for track in song.tracks[:parts] for note in track.notes)
    return replace(song, tracks=(Track("", tuple(notes)),))


def best(rounds: int, *contenders: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(rounds):
        for contender in contenders:
            start = time.perf_counter()
            contender()
            times.append(time.perf_counter() - start)
    return list(np.reshape(times, (rounds, -1)).min(axis=0))


@contextmanager
def hushed() -> Iterator[None]:
    """Plugins in this process print warnings whenever pedalboard resets them."""
    stderr = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)


def seconds_at(tick: int) -> float:
    """Given a message on a sixteenth frame, mda would drop it and so have less to play than it has in Segue."""
    frame = round(tick * 2 / BAR * SAMPLE_RATE)
    return (frame + (frame % 16 == 0) + 0.5) / SAMPLE_RATE


@hushed()
def against_pedalboard(path: str, name: str, channels: int, song: Clip, rounds: int) -> list[float]:
    rack = Rack(clip=Strip(Plugin(path, name)))
    messages = sorted(
        [
            (bytes([status, note.pitch, note.velocity]), seconds_at(tick))
            for note in song.tracks[0].notes
            for status, tick in ((0x90, note.start_tick), (0x80, note.end_tick))
        ],
        key=lambda message: message[1],
    )
    direct = open_plugin(path, name, 10.0)  # pedalboard's default warm-up, with the slow part of loading skipped
    with Studio() as studio:
        seconds = studio.render(song, rack).shape[1] / SAMPLE_RATE
        return best(rounds, lambda: studio.render(song, rack), lambda: direct(messages, seconds, SAMPLE_RATE, channels))


def loading(path: str) -> list[float]:
    def ours() -> None:
        with Studio() as studio:
            studio.mixer(Rack(melody=Strip(Plugin(path))))

    code = (
        "import os, sys, time, pedalboard; start = time.perf_counter(); plugin = pedalboard.load_plugin(sys.argv[1]); "
        "print(time.perf_counter() - start, flush=True); os._exit(0)"
    )
    theirs = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True)
    return [*best(5, ours), float(theirs.stdout.split()[-1])]


def built_in() -> float:
    song = band(90)

    def from_nothing() -> None:
        for cache in (tones.tone, tones._chunk, drums._hit):
            cache.cache_clear()
        Studio().render(song, Rack())

    return best(7, from_nothing)[0]


def main() -> None:
    folder = Path(os.environ.get("SEGUE_TEST_PLUGINS") or sys.exit(__doc__))
    print("| Job | Segue | pedalboard | Result | Goal |\n|---|---|---|---|---|")

    def row(job: str, ours: float, theirs: float | None, result: str, goal: str) -> None:
        other = f"{1000 * theirs:,.0f} ms" if theirs else ""
        print(f"| {job} | {1000 * ours:,.0f} ms | {other} | {result} | {goal} |", flush=True)

    for bundle, name, channels in INSTRUMENTS:
        ours, theirs = against_pedalboard(str(folder / f"{bundle}.vst3"), name, channels, solo(90), rounds=7)
        row(f"Three-minute song, {name}", ours, theirs, f"{ours / theirs:.2f}x the time", "≤ 1.15x")
    for bundle, name, channels in INSTRUMENTS:
        for played, take in (("melody", solo(8, parts=1)), ("melody, chords and bass", solo(8))):
            ours, theirs = against_pedalboard(str(folder / f"{bundle}.vst3"), name, channels, take, rounds=15)
            row(f"Second 8-bar take, {played}, {name}", ours, theirs, f"{theirs / ours:.1f}x as fast", "≥ 2x")
    ours, theirs = loading(str(folder / "Kars.vst3"))
    row("Loading Kars (DPF)", ours, theirs, f"{theirs / ours:.0f}x as fast", "≥ 10x")
    ours = built_in()
    row("Three-minute song, built-in band", ours, None, f"{180 / ours:.0f}x real time", "≥ 200x")


if __name__ == "__main__":
    main()
