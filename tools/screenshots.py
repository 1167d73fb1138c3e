"""The pictures of the README and the walk-through, taken as the walk-through is followed in the real window.

QT_SCALE_FACTOR=2 python -m tools.screenshots docs/images
"""

import sys
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QRect

import segue
from segue_app.window.main_window import MainWindow
from segue_app.window.roll.layout import CHORDS_TOP
from segue_app.window.widgets.choices import PANEL_WIDTH
from tests.support.hands import application, click, drop, in_bar, on_note, open_window, own_home, press, settle

CHORDS, GROOVE, BPM = "Am F C G Am F C G", "pop", 104
SEED = 3
SMALL_WIDTH = 1280  # pixels, in the walk-through


def write_loop(path: Path) -> Path:
    """Eight bars of keys, bass and drums, with the plain names that a DAW would give them."""
    controls = segue.Controls(band=GROOVE)
    chart = segue.song_from_sheet(segue.parse_progression(CHORDS), BPM, controls, path.stem)
    clip = chart.clip
    tracks = (replace(track, name=track.name.removeprefix("Segue ").capitalize()) for track in clip.tracks)
    segue.write_midi(replace(clip, tracks=tuple(tracks)), path)
    return path


def walk_through(window: MainWindow, loop: Path, folder: Path) -> None:
    def shoot(name: str, area: QRect | None = None, width: int | None = SMALL_WIDTH) -> None:
        settle(window)
        settle(window)  # laying out takes a second turn
        picture = ImageQt.fromqpixmap(window.shell.grab(area or window.shell.rect())).convert("RGB")
        if width:
            picture.thumbnail((width, width), Image.Resampling.LANCZOS)
            picture = picture.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        picture.save(folder / name, optimize=True)

    roll = QRect(PANEL_WIDTH + 1, 74, window.shell.width() - PANEL_WIDTH - 1, 340)
    window.composer.set_task(seed=SEED)
    drop(window, loop)
    shoot("walk-takes.png")
    press(window, "W")
    shoot("window.png", width=None)
    press(window, "K")
    chorus = window.document.work.song.sheet.sections[1]
    click(window, in_bar(window, chorus.first_bar + 1, 0))
    shoot("walk-sections.png", roll.adjusted(0, 0, 0, -120))
    press(window, "Z")
    click(window, in_bar(window, chorus.first_bar + 2.1, CHORDS_TOP))
    shoot("walk-chord.png", roll)
    press(window, "Escape")
    song = window.document.work.song
    (melody,) = song.playing("melody")
    window.write.panel.parts.rows[melody].title.click()
    start = song.pulse_to_tick(song.sheet.bars[chorus.first_bar].start_pulse)
    first, _, _, fourth, *_ = (note for note in song.notes(melody) if note.start_tick >= start)
    click(window, on_note(window, first))
    press(window, "Ctrl+L")
    click(window, on_note(window, fourth))
    shoot("walk-notes.png")


if __name__ == "__main__":
    with own_home() as home:
        application()
        walk_through(window := open_window(), write_loop(home / "My loop.mid"), Path(sys.argv[1]))
        window.shell.close()
