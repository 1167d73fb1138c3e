"""Note edits keep ids, reach linked sections, and move the lead sheet with them."""

from dataclasses import replace

from segue.project import notes, sections
from tests.support.songs import BAR, band_clip, in_sections, notes_in, work_of


def picking(work, role, first_bar, count=1):
    found = [note for note in work.song.notes(*work.song.playing(role)) if note.start_tick >= first_bar * BAR]
    return replace(work, picked=tuple(found[:count]))


def test_a_moved_note_keeps_its_id_and_the_lead_sheet_follows():
    work = picking(work_of(band_clip()), "melody", 0)
    (old,), moved = work.picked, notes.move_notes(work, semitones=2)
    assert moved.picked_notes == (old._replace(pitch=old.pitch + 2),)
    assert moved.song.sheet.melody[0].pitch == old.pitch + 2
    assert (moved.song.sheet.melody[1:], moved.song.sheet.chords) == (
        work.song.sheet.melody[1:],
        work.song.sheet.chords,
    )


def test_notes_move_together_as_far_as_all_can():
    work = picking(work_of(band_clip()), "melody", 1, 3)
    moved = notes.move_notes(work, -5 * BAR, 100).picked_notes
    assert (moved[0].start_tick, max(note.pitch for note in moved)) == (0, 127)
    assert len({(new[0] - old[0], new.pitch - old.pitch) for old, new in zip(work.picked, moved, strict=True)}) == 1


def test_drums_are_transposed_only_alone():
    work = work_of(band_clip())
    drum, bass = picking(work, "drums", 0).picked + picking(work, "bass", 0).picked
    both = notes.move_notes(replace(work, picked=(drum, bass)), semitones=2)
    assert [note.pitch for note in both.picked_notes] == [drum.pitch, bass.pitch + 2]
    assert notes.move_notes(replace(work, picked=(drum,)), semitones=2).picked_notes[0].pitch == drum.pitch + 2


def test_every_edit_reaches_a_linked_section_until_it_is_unlinked():
    for edit in (
        lambda work: notes.move_notes(work, 120, 1),
        lambda work: notes.resize_notes(work, -120),
        lambda work: notes.set_velocity(work, 20),
        lambda work: notes.change_velocity(work, 200),
        lambda work: notes.draw_note(work, 0, 9 * BAR + 360, 9 * BAR + 480, 90),
        notes.delete_notes,
        notes.duplicate_notes,
    ):
        work = picking(in_sections(), "melody", 9)
        song, before = edit(work).song, notes_in(work.song, 4, 8)
        assert notes_in(song, 4, 8) == notes_in(song, 8, 12) != before
        assert song.sheet.excerpt(4, 8).melody == song.sheet.excerpt(8, 12).melody
        assert notes_in(edit(sections.unlink_section(work, 2)).song, 4, 8) == before


def test_pasting_at_the_end_makes_the_song_longer():
    work = picking(work_of(band_clip()), "bass", 0, 4)
    pasted = notes.paste_notes(work, notes.copy_notes(work), 8 * BAR)
    assert len(pasted.song.sheet.bars) == 10
    assert notes_in(pasted.song, 8, 10) == notes_in(work.song, 0, 2, "bass")
    assert min(note.id for note in pasted.picked_notes) > work.song.last_id


def test_a_duplicate_follows_its_notes_or_goes_where_it_is_dragged():
    work = picking(work_of(band_clip()), "bass", 0, 2)
    for copy, ticks, semitones in (
        (notes.duplicate_notes(work), BAR, 0),
        (notes.duplicate_notes(work, 240, 7), 240, 7),
    ):
        assert [(note[0] - ticks, note.pitch - semitones) for note in copy.picked_notes] == [
            (note[0], note.pitch) for note in work.picked
        ]
        assert set(work.picked) < set(copy.song.notes(2))


def test_notes_that_are_no_longer_there_are_not_edited():
    work = picking(work_of(band_clip()), "melody", 0)
    gone = replace(notes.delete_notes(work), picked=work.picked)
    assert notes.move_notes(gone, 480, 1) is gone


def test_the_grid_follows_the_swing():
    song = replace(work_of(band_clip()).song, swing=2 / 3)
    assert [notes.snapped(song, tick, 6) for tick in (-50, 150, 170, 390, 410)] == [0, 0, 320, 320, 480]
