"""Everything that the window shows, saves and undoes, as values that never change."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from segue.controls import Controls, Layer
from segue.errors import SegueError
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, CLIP_SUFFIXES, DEFAULT_BPM, MELODY_TRACK
from segue.music.sheet import LeadSheet, Span
from segue.music.song import Song
from segue.music.theory import Meter
from segue.rack import Rack

if TYPE_CHECKING:
    from segue.hearing import Hints

Job = Literal["continue", "harmonize", "melody", "redo", "new"]
Lock = Literal["melody", "chords"]
MOST_BARS = 128
MOST_TAKES = 8
LEAD_IN_BARS = 2
LONGEST_WAIT_BARS = 16  # for the takes to come round again in the loop
OWN_TRACKS = {MELODY_TRACK: "melody", CHORDS_TRACK: "chords", BASS_TRACK: "bass"}
DEFAULT_FORM = "verse chorus verse chorus bridge chorus"
SESSION_SUFFIX = ".segue"


class Bars(NamedTuple):
    """Indexes into a sheet's bars."""

    first: int
    stop: int

    @staticmethod
    def covering(sheet: LeadSheet, *spans: Span | None) -> "Bars | None":
        found = [span for span in spans if span and span.start_pulse < span.end_pulse]
        if not found:
            return None
        start, end = min(span.start_pulse for span in found), max(span.end_pulse for span in found)
        return Bars(sheet.bar_at(start), sheet.bar_at(end - 1) + 1)

    def span(self, sheet: LeadSheet) -> Span:
        return Span(sheet.bars[self.first].start_pulse, min(sheet.bars[self.stop - 1].end_pulse, sheet.end_pulse))

    def name(self, sheet: LeadSheet) -> str:
        first, last = bar_number(sheet, self.first), bar_number(sheet, self.stop - 1)
        return f"bar {first}" if first == last else f"bars {first}–{last}"


def bar_number(sheet: LeadSheet, index: int) -> int:
    """As musicians count: a pickup is bar 0."""
    return index + 1 - sheet.pickup


def bar_and_beat(sheet: LeadSheet, pulse: float) -> str:
    index = sheet.bar_at(pulse)
    start, end, meter = sheet.bars[index]
    return f"{bar_number(sheet, index)}.{int(min(pulse, end - 1) - start) // meter.beat_pulses + 1}"


def tempo_bpm(song: Song) -> float:
    """The tempo that the first full bar starts at."""
    start = song.pulse_to_tick(song.sheet.bars[0].end_pulse if song.sheet.pickup else 0)
    return next((bpm for tick, bpm in reversed(song.clip.tempos) if tick <= max(start, 0)), DEFAULT_BPM)


def meter(song: Song) -> Meter:
    return song.sheet.bars[min(song.sheet.pickup, len(song.sheet.bars) - 1)].meter


@dataclass(frozen=True, slots=True)
class Version:
    """The whole song, as kept so far or as a take would have it."""

    song: Song
    new_bars: Bars | None = None  # where Segue wrote last
    seed: int | None = None
    new_chords: Span | None = None  # where Segue's band played then
    replaced: tuple[str, ...] = ()  # the parts that lost notes of the user's to it
    edited: bool = False  # by hand, since then


@dataclass(frozen=True, slots=True)
class Task:
    """What Generate will do."""

    job: Job = "continue"
    bars: int = 8
    takes: int = 4
    locked: Lock | None = None
    seed: int | None = None  # None draws a new one each time
    section: str = "chorus"  # the kind that the job "section" writes
    at_bar: int | None = None  # and the bar that it goes before; None for where that kind belongs
    form: str = DEFAULT_FORM  # for the job "song"

    def __post_init__(self) -> None:
        if not (1 <= self.bars <= MOST_BARS and 1 <= self.takes <= MOST_TAKES):
            raise SegueError(f"Segue writes 1 to {MOST_TAKES} takes of 1 to {MOST_BARS} bars at a time.")


def new_identity() -> str:
    return os.urandom(4).hex()


@dataclass(frozen=True, slots=True)
class Work:
    identity: str = ""  # the same through every edit of one song
    kept: Version | None = None
    hints: "Hints | None" = None  # corrections to what Segue heard
    takes: tuple[Version, ...] = ()
    chosen: int | None = None  # the take on show, or None for what is kept
    selection: Bars | None = None
    task: Task = field(default_factory=Task)
    controls: Controls = field(default_factory=Controls)
    rack: Rack = field(default_factory=Rack)
    model_path: str | None = None  # None for the built-in model

    @property
    def shown(self) -> Version | None:
        return self.kept if self.chosen is None else self.takes[self.chosen]

    @property
    def versions(self) -> tuple[Version, ...]:
        return (self.kept, *self.takes) if self.kept else ()

    @property
    def title(self) -> str:
        name = self.kept.song.clip.name if self.kept else ""
        return name[: -len(suffix)] if (suffix := Path(name).suffix.lower()) in CLIP_SUFFIXES else name

    def keeping(self) -> "Work":
        """The take on show made part of the song, ready to be continued."""
        task = replace(self.task, job="continue", locked=None)
        return replace(self, kept=self.shown, takes=(), chosen=None, task=task)

    def with_versions(self, change: Callable[[Version], Version]) -> "Work":
        return replace(self, kept=self.kept and change(self.kept), takes=tuple(map(change, self.takes)))

    def with_shown(self, version: Version) -> "Work":
        return self.with_versions(lambda old: version if old is self.shown else old)

    @property
    def selected_bars(self) -> Bars | None:
        """As much of the selection as the song on show has."""
        stop = min(self.selection.stop, len(self.shown.song.sheet.bars)) if self.selection and self.shown else 0
        return Bars(self.selection.first, stop) if self.selection and self.selection.first < stop else None

    @property
    def audition_bars(self) -> Bars:
        """The selection, or else the takes' bars and what leads into them, or else the whole song."""
        assert self.shown
        count = len(self.shown.song.sheet.bars)
        first, stop = (self.takes[0].new_bars if self.takes else None) or (0, count)
        return self.selected_bars or Bars(max(min(first, count) - LEAD_IN_BARS, 0), min(stop, count))

    @property
    def looped_bars(self) -> Bars:
        """The selection or the song, less its start if the takes come late in it."""
        assert self.shown
        first = self.audition_bars.first
        return self.selected_bars or Bars(first * (first > LONGEST_WAIT_BARS), len(self.shown.song.sheet.bars))


class Plan(NamedTuple):
    """What Generate comes to, given the task, the locks and the selection."""

    job: Job
    base: Version
    text: str
    bars: Bars | None = None  # for redo
    part: Layer = "both"


def _users_own(song: Song, part: Layer) -> bool:
    """Whether the musician played any of that part."""
    parts = song.playing("melody") if part == "melody" else song.playing("chords", "bass", "other")
    return any(not note.by_segue for note in song.notes(*parts))


def plan(work: Work) -> Plan:
    """Raises SegueError, saying what to do, when the task cannot be done as things stand."""
    task, kept, shown = work.task, work.kept, work.shown
    if not (kept and shown):
        raise SegueError("Drop a MIDI clip on the window first.")
    sheet, count = shown.song.sheet, f"{task.bars} bar{'s' * (task.bars > 1)}"
    varies_take = task.locked and shown is not kept and task.job in ("continue", "new")
    if task.job == "redo" or varies_take:
        bars = (work.selected_bars if task.job == "redo" else None) or shown.new_bars
        if not bars:
            raise SegueError("Drag across the piano roll to select the bars to rewrite.")
        part: Layer = "both" if not task.locked else "chords" if task.locked == "melody" else "melody"
        what = "" if part == "both" else f"the {part} of "
        return Plan("redo", shown, f"Rewrites {what}{bars.name(sheet)}.", bars, part)
    blank = kept.song.contents == "nothing"
    if task.job == "continue" and work.chosen is not None:
        if blank or len(sheet.bars) == len(kept.song.sheet.bars):  # the take came from another job
            return Plan("continue", shown, f"Keeps take {work.chosen + 1}, and adds {count}.")
        return Plan("continue", kept, "Writes other takes. Keep one to go on.")
    if task.job == "new" or blank:
        return Plan("new", kept, f"Starts a new song of {count}, in this key, meter and tempo.")
    if task.job == "continue":
        return Plan("continue", kept, f"Adds {count} of melody and chords.")
    wanted: Layer = "chords" if task.job == "harmonize" else "melody"
    given = "melody" if wanted == "chords" else "chords"
    if task.locked == wanted:
        raise SegueError(f"Unlock the {wanted} first, above the piano roll.")
    base = shown if task.locked else kept
    if not getattr(base.song.sheet, given):
        raise SegueError(f"This clip has no {given} to write {'a ' * (wanted == 'melody')}{wanted} for.")
    if _users_own(base.song, wanted):  # a second one would only clash with it
        whole = Bars(0, len(base.song.sheet.bars))
        return Plan("redo", base, f"Rewrites the {wanted} of {whole.name(base.song.sheet)}.", whole, wanted)
    text = "Writes chords for the melody." if wanted == "chords" else "Writes a melody over the chords."
    return Plan(task.job, base, text)
