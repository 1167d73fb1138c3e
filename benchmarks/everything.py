"""Time and peak memory of every job through every interface, on a loop, a song and that song ten times over.

python -m benchmarks.everything [JOB...]

The command line and the bundle (if dist/segue is built) are timed as whole processes. The API and the window (off
screen) are timed warm, from reading the file to one finished take. Memory is the peak of a process that does that one
job, by GNU time. Live is the live engine run over the file's melody; the window plays live only in real time.
These clips have both parts, so the window's harmonize and melody rewrite that part, where the others add a track.
"""

import compileall
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

import segue
from segue.music.clip import Clip

ROOT = Path(__file__).resolve().parents[1]
SONGS = {"a": "cc0-midis/maybe.mid", "b": "cc0-midis/arena-rock.mid"}  # training needs a second, to hold out
INPUTS = ("loop", "song", "long")
LENGTHS = (12, 120)  # in bars; the window writes up to 128
MOST_ROUNDS, ENOUGH_SECONDS = 5, 1.0

COMMANDS = {
    "inspect": "inspect {input}/a.mid",
    "continue": "continue {input}/a.mid --bars {bars} {out}",
    "harmonize": "harmonize {input}/a.mid {out}",
    "melody": "melody {input}/a.mid {out}",
    "redo": "redo {input}/a.mid --bars 2-{last_bar} {out}",
    "new": "new --bars {bars} {out}",
    "render": "render {input}/a.mid -o out.wav --force",
    "live": "harmonize {input}/a.mid --live {out}",
    "epoch": "{input} --epochs 1 --device cpu -o tuned.pt --force",
    "export": "{model} -o tuned.onnx --force",
}
OWN_PROGRAMS = {"epoch": "train-mlm", "export": "export-onnx"}
BY_INPUT = {job: [(size, 2 if job == "redo" else 8) for size in INPUTS] for job in COMMANDS if job != "new"}
BY_INPUT["export"] = BY_INPUT["export"][:1]  # it reads no music
BY_BARS = {job: [("long" if job == "redo" else "loop", n) for n in LENGTHS] for job in ("continue", "redo", "new")}


def through_api(job: str, folder: Path, bars: int) -> None:
    if job in OWN_PROGRAMS:
        from segue_export import cli as export
        from segue_training import cli as train

        command = train if job == "epoch" else export
        return command.run(command.parser().parse_args(arguments(job, str(folder), bars)))
    if job == "new":
        return segue.write_midi(segue.new_song(bars, seed=1)[0].song.clip, Path("out.mid"))
    clip = segue.read_midi(folder / "a.mid")
    if job == "render":
        from segue_host import Rack, Studio

        with Studio() as studio:
            return studio.render_file(clip, Rack(), Path("out.wav"))
    song = segue.hear(clip)
    if job != "inspect":
        from segue.live import harmonize_live

        write = {
            "continue": partial(segue.continue_song, bars=bars),
            "harmonize": segue.harmonize,
            "melody": segue.write_melody,
            "redo": partial(segue.redo, bars=range(1, 1 + bars)),
            "live": harmonize_live,
        }[job]
        segue.write_midi(write(song, seed=1)[0].song.clip, Path("out.mid"))


def open_window() -> Callable[[str, Path, int], None]:
    from PySide6.QtWidgets import QApplication

    from segue.project.work import Bars
    from segue_app.window.main_window import MainWindow
    from segue_app.window.shell import Shell
    from segue_app.window.widgets import theme
    from tests.support.hands import errors, settle, until

    theme.apply(QApplication([*theme.ARGUMENTS, "-platform", "offscreen"]))
    window = MainWindow(Shell())
    window.shell.show()
    window.start()
    settle(window)
    composer, document = window.composer, window.document

    def through_window(job: str, folder: Path, bars: int) -> None:
        composer.open_nothing() if job == "new" else composer.open_jam(segue.read_midi(folder / "a.mid"))
        until(lambda: composer.worker.idle)
        if job == "render":
            window.exports.of(document.work, "audio").write(Path("out.wav"), Event())
        elif job != "inspect":
            composer.set_task(job=job, bars=bars, takes=1, seed=1)
            document.amend(selection=Bars(1, 1 + bars) if job == "redo" else None)
            composer.generate()
            until(lambda: composer.worker.idle)
        window.shell.repaint()
        assert not errors(window), errors(window)

    return through_window


def best_seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < MOST_ROUNDS and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_inside(interface: str, job: str, size: str, bars: str) -> None:
    work = through_api if interface == "API" else open_window()
    work(job, Path("loop"), 2)
    Path("seconds").write_text(str(best_seconds(partial(work, job, Path(size), int(bars)))))
    os._exit(0)  # the window's threads are still waiting for work


def arguments(job: str, size: str, bars: int) -> list[str]:
    model = shlex.quote(f"{segue.__path__[0]}/data/default.onnx")
    out = "--seed 1 -o out.mid --force"
    return shlex.split(COMMANDS[job].format(input=size, bars=bars, last_bar=1 + bars, model=model, out=out))


def measure(interface: str, job: str, size: str, bars: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    run = partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    watched = ["time", "--format=%M", "--output=kilobytes"]
    if interface in ("API", "Window"):
        run([*watched, sys.executable, "-m", __spec__.name, "--inside", interface, job, size, str(bars)])
        seconds = float(Path("seconds").read_text())
    else:
        folder = ROOT / "dist" / "segue" if interface == "Bundle" else Path(sys.executable).parent
        command = [*watched, folder / OWN_PROGRAMS.get(job, "segue"), *arguments(job, size, bars)]
        seconds = best_seconds(partial(run, command))
    return seconds, int(Path("kilobytes").read_text()) * 1024 / 1e6


def interfaces(job: str) -> list[str]:
    plays = job not in OWN_PROGRAMS
    bundled = plays and (ROOT / "dist" / "segue" / "segue").exists()
    return ["API", "Command line", *["Window"] * (plays and job != "live"), *["Bundle"] * bundled]


def table(columns: list[str], rows: dict[str, list[tuple[str, int]]]) -> list[float]:
    """Print it, and return the ratios of each row's last column to the one before."""
    print(
        f"| Job | Through | {' | '.join(columns)} | Ten times: time | Memory |\n|---|---|{'--:|' * (len(columns) + 2)}"
    )
    found = []
    for job, cases in rows.items():
        for interface in interfaces(job) if job in (sys.argv[1:] or rows) else ():
            results = [measure(interface, job, *case) for case in cases]
            ratios = [more / less for less, more in zip(*results[-2:], strict=True)] if results[1:] else []
            cells = [f"{seconds * 1000:,.0f} ms, {megabytes:.0f} MB" for seconds, megabytes in results]
            print(f"| {' | '.join([job, interface, *cells, *(f'{ratio:.1f}x' for ratio in ratios)])} |", flush=True)
            found += ratios
    print()
    return found


def stretch(clip: Clip, start_tick: int, ticks: int, times: int) -> Clip:
    """The notes and events that begin in that stretch, played `times` over."""
    shifts = [turn * ticks - start_tick for turn in range(times)]

    def repeated(items: tuple, *fields: str) -> tuple:
        inside = [item for item in items if 0 <= item[0] - start_tick < ticks]
        return tuple(i._replace(**{f: getattr(i, f) + shift for f in fields}) for shift in shifts for i in inside)

    tracks = (
        replace(track, notes=repeated(track.notes, "start_tick", "end_tick"), events=repeated(track.events, "tick"))
        for track in clip.tracks
    )
    return replace(clip, end_tick=times * ticks, tracks=tuple(tracks))


def write_inputs(archive: zipfile.ZipFile) -> None:
    """Both songs are in 4/4 throughout. The loop is four bars from the middle of the melody."""
    for name, member in SONGS.items():
        clip = segue.read_midi(Path(archive.extract(member)))
        bar = 4 * clip.ticks_per_quarter
        song = segue.hear(clip)
        sung = [note.start_tick for note in song.notes(*song.playing("melody"))]
        middle, whole = sung[len(sung) // 2] // bar * bar, -(-clip.end_tick // bar) * bar
        for size, how in zip(INPUTS, ((middle, 4 * bar, 1), (0, whole, 1), (0, whole, 10)), strict=True):
            Path(size).mkdir(exist_ok=True)
            segue.write_midi(stretch(clip, *how), Path(size, f"{name}.mid"))


def main() -> None:
    if "SEGUE_TEST_MIDI" not in os.environ or not shutil.which("time"):
        sys.exit("This needs GNU time, and SEGUE_TEST_MIDI set to the folder that holds public.zip.")
    for package in ("runtime", "plugin_host", "training", "export"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as pip does
    with (
        zipfile.ZipFile(Path(os.environ["SEGUE_TEST_MIDI"], "public.zip")) as archive,
        tempfile.TemporaryDirectory() as home,
    ):
        os.environ.update({f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CONFIG", "CACHE", "DATA", "STATE")})
        os.environ.update(PYTHONPATH=str(ROOT), ALSA_CONFIG_PATH=f"{home}/alsa.conf", QT_LOGGING_RULES="default=false")
        os.chdir(home)
        Path("alsa.conf").write_text("pcm.default { type null }")  # in place of the sound card
        write_inputs(archive)
        songs = [segue.hear(segue.read_midi(Path(size, "a.mid"))) for size in INPUTS]
        sizes = [f"{len(s.sheet.bars)} bars, {sum(len(t.notes) for t in s.clip.tracks):,} notes" for s in songs]
        ratios = table(sizes, BY_INPUT) + table([f"Writing {bars} bars" for bars in LENGTHS], BY_BARS)
    print(f"The worst ratio is {max(ratios, default=1):.1f}x. The goal is at most 12x.")


if __name__ == "__main__":
    time_inside(*sys.argv[2:]) if sys.argv[1:2] == ["--inside"] else main()
