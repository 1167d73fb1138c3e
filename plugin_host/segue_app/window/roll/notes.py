"""Painting notes in the piano roll."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from segue.music.clip import Note, Track
from segue.music.song import Song
from segue.music.theory import PULSES_PER_QUARTER
from segue_app.window.widgets import theme

COLOURS: dict[str, QColor] = {"drums": theme.FAINT, "bass": theme.BASS, "chords": theme.CHORDS, "melody": theme.MELODY}
REMEMBERED_TRACKS = 4096


class Outline(NamedTuple):
    track: Track  # held so that its id is not reused
    longest_ticks: int
    keys: set[tuple[int, int]]  # each pitch played, with its part


_outlines: dict[int, Outline] = {}


def _outline(track: Track) -> Outline:
    """Looked up by identity: takes share the user's tracks, and hashing one costs as much as measuring it."""
    if id(track) not in _outlines:
        if len(_outlines) >= REMEMBERED_TRACKS:
            _outlines.clear()
        longest = max((note.end_tick - note.start_tick for note in track.notes), default=0)
        _outlines[id(track)] = Outline(track, longest, {(note.pitch, note.part) for note in track.notes})
    return _outlines[id(track)]


def pitch_range(songs: Iterable[Song], least: int) -> range:
    """The rows that hold every pitched note, with a margin, and at least `least` of them."""
    pitches = [
        pitch
        for song in songs
        for track in song.clip.tracks
        for pitch, part in _outline(track).keys
        if song.parts[part].role != "drums"
    ] or [62]
    low, high = min(pitches), max(pitches)
    margin = max(2, (least - (high - low)) // 2)
    return range(low - margin, high + margin + 1)


def _sounding(track: Track, start_tick: int, end_tick: int) -> Iterator[Note]:
    first = bisect_left(track.notes, (start_tick - _outline(track).longest_ticks,))
    return (note for note in track.notes[first : bisect_left(track.notes, (end_tick,))] if note.end_tick > start_tick)


def draw_notes(painter: QPainter, song: Song, area: QRectF, start_pulse: float, end_pulse: float, rows: range) -> None:
    """Segue's notes are solid and the user's are outlined. Drums are ticks along the bottom."""
    pulse_width = area.width() / (end_pulse - start_pulse)
    tick_width = pulse_width * PULSES_PER_QUARTER / song.clip.ticks_per_quarter
    left = area.left() + (song.tick_to_pulse(0) - start_pulse) * pulse_width
    row, top = area.height() / len(rows), area.top()
    roomy = row >= 4 and pulse_width >= 0.7
    gap, height = (1.0, row - 1) if roomy else (0.4, max(row, 2.0))
    ticks = song.pulse_to_tick(start_pulse - 3 / pulse_width), song.pulse_to_tick(end_pulse + 3 / pulse_width)

    layers: dict[tuple[str, bool], list[QRectF]] = defaultdict(list)
    for track in song.clip.tracks:
        for note in _sounding(track, *ticks):
            x = left + note.start_tick * tick_width
            if song.role(note) == "drums":
                layers["drums", True].append(QRectF(x, area.bottom() - 6, 1.5, 5))
                continue
            part: str = song.role(note) if song.role(note) in COLOURS else "chords"
            width = max((note.end_tick - note.start_tick) * tick_width - gap, 1.5)
            layers[part, note.by_segue].append(QRectF(x, top + (rows.stop - 1 - note.pitch) * row, width, height))

    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, roomy)
    for part, colour in COLOURS.items():
        for solid in (False, True):
            outlined = roomy and not solid
            opacity = (0.8 if part == "chords" else 1) if solid else 0.18 if outlined else 0.42
            painter.setBrush(theme.faded(colour, opacity))
            painter.setPen(QPen(theme.faded(colour, 0.8), 1) if outlined else QPen(Qt.PenStyle.NoPen))
            if not roomy:
                painter.drawRects(layers[part, solid])
                continue
            for shape in layers[part, solid]:
                painter.drawRoundedRect(shape.adjusted(0.5, 0.5, -0.5, -0.5) if outlined else shape, 2, 2)
    painter.restore()
