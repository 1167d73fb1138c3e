"""The musical changes to a work, as plain functions. They can be slow, so they run on a worker, as does this import."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from threading import Event
from typing import Any

from segue import jobs
from segue.arranging import demo_clip, perform, song_from_sheet
from segue.errors import SegueError
from segue.hearing import Hints, hear
from segue.hearing.charts import parse_progression
from segue.midi import read_midi
from segue.model import Model
from segue.music.clip import CHORDS_TRACK, DEFAULT_BPM, Clip, Tempo
from segue.music.sheet import ChordSpan, Draft, LeadSheet, Span, between
from segue.music.song import Contents, Song
from segue.music.symbols import parse_chord
from segue.music.theory import PULSES_PER_QUARTER, Key, Meter
from segue.project.work import Bars, Job, Task, Version, Work, meter, new_identity, plan, tempo_bpm

LIKELIEST_JOB: dict[Contents, Job] = {
    "melody": "harmonize",
    "chords": "melody",
    "bass": "melody",
    "both": "continue",
    "nothing": "new",
}


def load_model(path: str | None) -> Model:
    """Loaded once, and again if the file changes."""
    if path and not Path(path).is_file():
        raise SegueError(f"The model {path} is not there. Choose another, or the built-in one, in the Model menu.")
    return _model(path, Path(path).stat().st_mtime_ns if path else 0)


@lru_cache(maxsize=2)
def _model(path: str | None, _modified_ns: int) -> Model:
    return Model(Path(path) if path else None)


def starting(work: Work, song: Song) -> Work:
    """Another song, with the same rack, controls and model."""
    task = replace(work.task, job=LIKELIEST_JOB[song.contents], locked=None)
    return replace(
        work, identity=new_identity(), kept=Version(song), hints=None, takes=(), chosen=None, selection=None, task=task
    )


def from_clip(work: Work, clip: Clip) -> Work:
    name = clip.name.encode(errors="replace").decode()  # a file's name need not be valid text
    return starting(work, hear(replace(clip, name=name)))


def from_file(work: Work, path: Path) -> Work:
    return from_clip(work, read_midi(path))


def from_demo(work: Work) -> Work:
    return from_clip(work, demo_clip())


def from_chords(work: Work, text: str) -> Work:
    sheet = parse_progression(text)
    return starting(work, song_from_sheet(sheet, DEFAULT_BPM, work.controls, "Chords"))


def from_nothing(work: Work) -> Work:
    return starting(work, _blank(work, Key(), Meter(), DEFAULT_BPM))


def _blank(work: Work, key: Key, meter: Meter, tempo_bpm: float) -> Song:
    sheet = LeadSheet(key=key).with_more_bars(work.task.bars, meter)
    return song_from_sheet(sheet, tempo_bpm, work.controls, "New song")


def corrected(work: Work, **corrections: Any) -> Work:
    """The song heard again with more hints. The takes no longer fit it, and go."""
    assert work.kept
    old, hints = work.kept.song, replace(work.hints or Hints(), **corrections)
    if old.contents == "nothing":
        song = _blank(work, hints.key or old.sheet.key, hints.meter or meter(old), tempo_bpm(old))
    else:
        harmonized = hints.contents == "melody" and any(track.name == CHORDS_TRACK for track in old.clip.tracks)
        song = hear(old.clip, replace(hints, contents="both") if harmonized else hints)
    new_bars = work.kept.new_bars if song.sheet.bars == old.sheet.bars else None
    task = work.task if song.contents == old.contents else replace(work.task, job=LIKELIEST_JOB[song.contents])
    kept = Version(song, new_bars, work.kept.seed)
    return replace(work, kept=kept, hints=hints, takes=(), chosen=None, task=replace(task, locked=None))


def at_tempo(work: Work, bpm: float) -> Work:
    def retimed(version: Version) -> Version:
        clip = replace(version.song.clip, tempos=(Tempo(0, bpm),))
        return replace(version, song=replace(version.song, clip=clip))

    return work.with_versions(retimed)


def with_chords(work: Work, span: Span, text: str) -> Work:
    """The chords in `text` share `span`, in place of what the song on show had there. No text leaves silence."""
    assert work.shown
    song, symbols = work.shown.song, text.split()
    try:
        chords = [parse_chord(text) if symbols else None]  # "A minor" is one chord
    except SegueError:
        chords = [parse_chord(symbol) for symbol in symbols]
    start, end = span
    step = next((step for step in (PULSES_PER_QUARTER, 3) if (end - start) // step >= len(chords)), None)
    if step is None:
        raise SegueError(f"There is no room for {len(chords)} chords there.")
    steps = (end - start) // step
    edges = [*(start + -(-index * steps // len(chords)) * step for index in range(len(chords))), end]
    typed = (ChordSpan(*edge, chord) for edge, chord in zip(pairwise(edges), chords, strict=True) if chord)
    old = song.sheet.chords
    sheet = replace(song.sheet, chords=(*between(old, 0, start), *typed, *between(old, end, song.sheet.end_pulse)))
    song = perform(song, Draft(sheet, new_chords=span), work.controls, replace=True)
    return work.with_shown(replace(work.shown, song=song))


def rehearse(work: Work) -> Work:
    """Load the libraries and the models, and run each once, so that the first drop is as quick as any."""
    generated(from_demo(replace(work, task=Task(bars=1, takes=1))), Event())
    return work


def generated(work: Work, stop: Event) -> Work:
    job, base, _, bars, part = plan(work)
    song, task = base.song, work.task
    options: dict[str, Any] = {"controls": work.controls, "takes": task.takes, "seed": task.seed}
    options |= {"model": load_model(work.model_path), "cancel": stop}
    if job == "new":
        if song.contents != "nothing":
            work = starting(work, _blank(work, song.sheet.key, meter(song), tempo_bpm(song)))
        takes = jobs.new_song(task.bars, song.sheet.key, meter(song), tempo_bpm(song), **options)
    elif job == "continue":
        work = replace(work, kept=base, takes=())
        takes = jobs.continue_song(song, task.bars, **options)
    elif bars:
        takes = jobs.redo(song, range(*bars), part, **options)
    else:
        takes = (jobs.harmonize if job == "harmonize" else jobs.write_melody)(song, **options)

    # Takes that vary another take have its new bars too, since those are not kept yet either.
    earlier = base.new_bars.span(song.sheet) if base.new_bars and base in work.takes else None
    versions = tuple(
        Version(
            take.song, Bars.covering(take.song.sheet, take.draft.new_melody, take.draft.new_chords, earlier), take.seed
        )
        for take in takes
    )
    return replace(work, takes=versions, chosen=0)
