"""Sessions, autosaves and exports."""

import gzip
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pedalboard.io import AudioFile
from PySide6.QtWidgets import QApplication

from segue.errors import SegueError
from segue.midi import read_midi
from segue.music.clip import CHORDS_TRACK, MELODY_TRACK, Tempo
from segue.project.excerpts import excerpt
from segue.project.session import load_session, save_session
from segue.project.work import Task, Work
from segue_app.window import folders
from segue_app.window.controllers import autosave
from segue_app.window.controllers.document import Document
from tests.support.hands import answer_with, clip_file, drop, errors, notes, pick, press, settle, until


def nameless(work):
    return replace(work, identity="")


def copied(window, keys):
    press(window, keys)
    return Path(QApplication.clipboard().mimeData().urls()[0].toLocalFile())


@given(st.lists(st.integers(1, 128) | st.sampled_from(["undo", "redo"])))
def test_undo_and_redo_walk_the_same_path(steps):
    document, path, here = Document(Work()), [8], 0
    for step in steps:
        if isinstance(step, str):
            getattr(document, step)()
            here = min(max(here + (1 if step == "redo" else -1), 0), len(path) - 1)
        elif step != path[here]:
            document.edit("Edit", task=Task(bars=step))
            path, here = [*path[: here + 1], step], here + 1
        assert document.work.task.bars == path[here]


def test_a_session_holds_everything(working, launch, tmp_path):
    pick(working, working.write.panel.heard.key, "A minor")
    press(working, "K", "G", "3", "M", "Ctrl+A")
    working.drawer.panel.strips["chords"].level.setValue(-12)
    answer_with(tmp_path / "song")
    press(working, "Ctrl+S")
    assert (working.shell.windowTitle(), working.document.unsaved) == ("song – Segue", False)
    reopened = launch(tmp_path / "song.segue")
    assert nameless(reopened.document.work) == nameless(working.document.work)
    assert reopened.document.path == tmp_path / "song.segue"
    press(working, "Escape", "Ctrl+S")
    assert launch(tmp_path / "song.segue").header.position.text() == "15.1", "cued to the takes"


def test_undoing_an_open_never_saves_one_song_over_another(working, tmp_path):
    working.sessions.save_to(tmp_path / "first.segue")
    drop(working, clip_file(tmp_path / "second.mid"))
    settle(working)
    assert working.document.path is None
    working.sessions.save_to(tmp_path / "second.segue")
    settle(working)
    press(working, "Ctrl+Z", "Ctrl+S")
    assert [load_session(tmp_path / f"{name}.segue").title for name in ("first", "second")] == ["demo", "second"]


def test_a_failed_save_says_so(working, tmp_path):
    working.sessions.save_to(tmp_path / "gone" / "song.segue")
    settle(working)
    assert "Cannot write" in errors(working)[0]
    assert working.document.unsaved


def test_quitting_or_opening_another_clip_loses_nothing(working, launch, tmp_path):
    demo = working.document.work
    drop(working, clip_file(tmp_path / "chorus.mid"))
    settle(working)
    until(lambda: working.autosave.idle)
    assert [saved.title for saved in autosave.recent(9)] == ["demo"]  # the other is open
    working.composer.keep()
    working.shell.close()
    assert [(saved.title, saved.interrupted) for saved in autosave.recent(9)] == [("chorus", False), ("demo", False)]
    assert len(load_session(autosave.recent(1)[0].path).kept.song.sheet.bars) == 16
    again = launch()
    again.start_page.restores[1].click()
    settle(again)
    assert nameless(again.document.work) == nameless(demo)
    until(lambda: again.autosave.idle)
    press(again, "Ctrl+Shift+T")
    assert again.document.work.title == "chorus"


def test_damaged_sessions_are_refused_or_shown(working, tmp_path):
    path = tmp_path / "song.segue"
    working.composer.set_task(seed=1)
    press(working, "G")
    save_session(replace(working.document.work, takes=working.document.work.takes[:1]), path)
    packed = path.read_bytes()
    data = gzip.decompress(packed)

    path.write_bytes(packed[: len(packed) // 2])
    with pytest.raises(SegueError, match="damaged"):
        load_session(path)
    path.write_bytes(gzip.compress(msgspec.msgpack.encode({"format": "segue-session", "version": 2})))
    with pytest.raises(SegueError, match="newer Segue"):
        load_session(path)

    @given(st.integers(0, len(data) - 1), st.integers(0, 255))
    @settings(suppress_health_check=list(HealthCheck))
    def edited(index, byte):
        path.write_bytes(gzip.compress(data[:index] + bytes([byte]) + data[index + 1 :], 1))
        working.notices.clear()
        drop(working, path)
        settle(working)
        working.write.roll.repaint()
        assert all("fault of its own" not in error for error in errors(working))

    edited()


def test_each_piece_leaves_as_a_file_with_a_useful_name(working):
    press(working, "2")
    take = working.document.work.shown.song.clip
    song, new, chords = (copied(working, keys) for keys in ("Alt+1", "Alt+2", "Alt+4"))
    assert [path.name for path in (song, new, chords)] == [
        f"demo take 2{piece} - C major 100 bpm.mid" for piece in ("", " bars 9-16", " chords")
    ]
    assert notes(read_midi(song)) == notes(take)
    eight_bars = 8 * 4 * 1920
    later = [(start - eight_bars, end - eight_bars, *rest) for start, end, *rest in notes(take) if start >= eight_bars]
    assert notes(read_midi(new)) == later
    assert {track.name for track in read_midi(new).tracks if track.notes} == {MELODY_TRACK, CHORDS_TRACK}
    assert [track.notes for track in read_midi(chords).tracks if track.notes] == [
        track.notes for track in take.tracks if track.name == CHORDS_TRACK
    ]

    press(working, "G", "2")
    assert copied(working, "Alt+1") != song
    working.shell.close()
    assert notes(read_midi(song)) == notes(take)


def test_new_bars_carry_the_tempo_in_force(working):
    take = working.document.work.shown
    bar = 4 * take.song.clip.ticks_per_quarter
    clip = replace(take.song.clip, tempos=(Tempo(0, 100), Tempo(bar, 80), Tempo(9 * bar, 60), Tempo(16 * bar, 40)))
    assert excerpt(replace(take, song=replace(take.song, clip=clip)), "new").tempos == (Tempo(0, 80), Tempo(bar, 60))


def test_audio_is_saved_by_keyboard(working, tmp_path):
    answer_with(tmp_path / "take.flac")
    press(working, "Ctrl+6")
    with AudioFile(str(tmp_path / "take.flac")) as file:
        assert file.duration >= 16 * 4 * 60 / 100
        assert abs(file.read(file.frames)).max() > 0.05


@given(st.text())
def test_any_title_makes_a_file_name(title):
    stem = folders.file_stem(title)
    assert 0 < len(stem.encode()) <= 120
    assert not set(stem) & set('\0<>:"/\\|?*') and stem[0] != "." and stem[-1] not in ". "
