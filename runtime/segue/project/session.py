"""Session files: the whole work as gzipped MessagePack, which holds data and nothing else."""

import gzip
import zlib
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from segue.controls import Controls
from segue.errors import SegueError
from segue.files import replacing
from segue.hearing import Hints
from segue.music.theory import QUALITIES
from segue.project.work import Bars, Task, Version, Work, new_identity
from segue.rack import Rack

FORMAT = "segue-session"
VERSION = 1
MOST_MEGABYTES = 512  # unpacked


@dataclass
class _Header:
    format: str
    version: int


@dataclass
class _Session(_Header):
    rack: dict[str, Any]  # as in a rack file
    kept: Version
    hints: Hints | None
    takes: tuple[Version, ...]
    chosen: int | None
    selection: Bars | None
    task: Task
    controls: Controls
    model_path: str | None


_AS_IN_WORK = [field.name for field in fields(_Session) if field.name not in ("format", "version", "rack")]


def save_session(work: Work, path: Path) -> None:
    session = _Session(FORMAT, VERSION, work.rack.to_json(), **{name: getattr(work, name) for name in _AS_IN_WORK})
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(msgspec.msgpack.encode(session), compresslevel=1))


def load_session(path: Path) -> Work:
    damaged = SegueError(f"{path.name} is damaged, or is not a Segue session.")
    try:
        with gzip.open(path) as file:
            data = file.read(MOST_MEGABYTES * 1_000_000 + 1)
        if len(data) > MOST_MEGABYTES * 1_000_000:
            raise SegueError(f"{path.name} unpacks to more than {MOST_MEGABYTES} megabytes, the most Segue reads.")
        header = msgspec.msgpack.decode(data, type=_Header)
        if header.format == FORMAT and header.version > VERSION:
            raise SegueError(f"{path.name} was saved by a newer Segue. Update Segue to open it.")
        session = msgspec.msgpack.decode(data, type=_Session)
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise damaged from error
    except OSError as error:
        raise SegueError(f"Cannot read {path}: {error.strerror}.") from error
    if header.format != FORMAT or not _holds_together(session):
        raise damaged
    rack = Rack.from_json(session.rack, f"The rack in {path.name}")
    return Work(new_identity(), rack=rack, **{name: getattr(session, name) for name in _AS_IN_WORK})


def _holds_together(session: _Session) -> bool:
    """What the types cannot say, and showing the work relies on."""
    return (
        session.chosen in (None, *range(len(session.takes)))
        and (session.selection is None or session.selection.first >= 0)
        and all(map(_can_be_shown, (session.kept, *session.takes)))
    )


def _can_be_shown(version: Version) -> bool:
    clip, sheet, new = version.song.clip, version.song.sheet, version.new_bars
    return (
        clip.ticks_per_quarter > 0
        and all(0 < bpm < 1e9 for _, bpm in clip.tempos)
        and all(0 <= note.pitch < 128 for track in clip.tracks for note in track.notes)
        and len(sheet.bars) > 0
        and all(0 <= start < end <= start + 2 * meter.bar_pulses for start, end, meter in sheet.bars if meter[1] > 0)
        and all(0 < meter.numerator < 256 and meter.denominator > 0 for _, _, meter in sheet.bars)
        and all(bar.end_pulse == following.start_pulse for bar, following in pairwise(sheet.bars))
        and all(span.chord.quality in QUALITIES for span in sheet.chords)
        and (new is None or 0 <= new.first < new.stop <= len(sheet.bars))
    )
