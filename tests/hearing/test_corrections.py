from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import SegueError
from segue.hearing import Hints, hear, hear_again, hear_edit, line_as_melody
from segue.music.clip import MeterChange, Note, Tempo
from segue.music.sheet import Section
from segue.music.symbols import parse_chord
from segue.music.theory import Key, Meter
from tests.support.notation import (
    BASS,
    BEAT,
    BLOCKS,
    BROKEN,
    CHANGES,
    DRUMS,
    TUNE,
    changes,
    clip,
    melody_of,
    melody_tracks,
    merged,
    names,
    roles,
    track,
)


def test_hints_override_every_guess():
    both = replace(clip(track(TUNE), track(BASS)), tempos=(Tempo(0, 90), Tempo(BEAT, 95)))
    song = hear(both, Hints(melody_track=1, key=Key(2, "minor"), meter=Meter(3, 4), tempo_bpm=70, swing=0.6))
    assert (melody_tracks(song), song.sheet.key, song.swing) == ((1,), Key(2, "minor"), 0.6)
    assert (song.clip.tempos, song.clip.meters) == ((Tempo(0, 70),), (MeterChange(0, Meter(3, 4)),))
    assert [tuple(note.played for note in part.notes) for part in song.clip.tracks] == [t.notes for t in both.tracks]
    for contents in ("melody", "chords", "bass"):
        assert hear(clip(track(BROKEN)), Hints(contents=contents)).contents == contents
    assert hear(clip(track(BLOCKS)), Hints(contents="both")).contents == "both"
    assert hear(clip(track(TUNE, channel=9)), Hints(melody_track=0)).contents == "melody"


def band():
    return clip(track(TUNE, "Flute"), track(BROKEN, "Harp", shift=24), track(BASS, "Cello"), track(DRUMS, channel=9))


def test_any_role_can_be_set_by_name_or_by_index():
    song = hear(band(), Hints(roles={"harp": "melody", 2: "alone", 3: "other"}))
    assert roles(song) == ["other", "melody", "alone", "other"]
    assert song.sheet.melody == melody_of(track(BROKEN, shift=24))


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"Tuba": "bass"}, "has no part 'Tuba'"),
        ({4: "bass"}, "has no part 5"),
        ({0: "solo"}, "'solo' is not a role"),
        (dict.fromkeys(range(4), "alone"), "Every part"),
    ],
)
def test_roles_that_cannot_be(asked, cause):
    with pytest.raises(SegueError, match=cause):
        hear(band(), Hints(roles=asked))


def test_hearing_again_keeps_what_the_musician_set():
    song = hear(band(), Hints(roles={0: "other"}))
    song = song.with_notes(1, [note._replace(locked=True, by_segue=True) for note in song.notes(1)])
    song = song.with_part(2, replace(song.parts[2], locked=True))
    song = replace(song, sheet=replace(song.sheet, sections=(Section("Verse", 0, 2), Section("Verse 2", 2, 4, 0))))
    assert hear_again(song) == song
    again = hear_again(song, Hints(meter=Meter(3, 4), key=Key(2)))
    assert (again.clip.tracks, again.parts, again.sheet.sections) == (song.clip.tracks, song.parts, song.sheet.sections)
    assert (again.sheet.key, len(again.sheet.bars)) == (Key(2), 6)


def test_a_part_that_is_split_off_goes_last_and_its_notes_keep_their_ids():
    song = hear(clip(merged(track(TUNE), track(BLOCKS)), track(BASS)), Hints(contents="chords"))
    again = hear_again(song, Hints(contents="both"))
    assert (roles(song), roles(again)) == (["chords", "bass"], ["chords", "bass", "melody"])
    assert [note.id for note in again.notes(0, 1, 2)] == [note.id for note in song.notes(0, 1)]
    assert hear_again(again, Hints(contents="both")) == again


def test_any_single_line_can_be_made_the_melody():
    for line in (track(BASS), track(BROKEN, shift=12)):
        song = line_as_melody(hear(clip(line, track(DRUMS, channel=9))))
        assert (song.contents, song.sheet.melody) == ("melody", melody_of(line))
    assert line_as_melody(hear(clip(track(BLOCKS)))).contents == "chords"


def edited(song, part, change):
    before = song.notes(part)
    after = song.with_notes(part, change(before))
    return hear_edit(after, list(set(before) ^ set(after.notes(part))))


@given(st.integers(0, 16), st.integers(-3, 3), st.booleans())
def test_the_sheet_follows_an_edit_of_the_melody(place, semitones, remove):
    def change(notes):
        moved = [] if remove else [notes[place]._replace(pitch=notes[place].pitch + semitones)]
        return [*notes[:place], *moved, *notes[place + 1 :]]

    song = edited(hear(clip(track(TUNE), track(BLOCKS))), 0, change)
    assert (song.sheet.melody, changes(song)) == (melody_of(song.clip.tracks[0]), CHANGES)


def test_an_edited_chord_is_named_again_and_a_corrected_name_elsewhere_stays():
    song = hear(clip(track(TUNE), track(BLOCKS)))
    corrected = (*song.sheet.chords[:3], song.sheet.chords[3]._replace(chord=parse_chord("G13")))
    song = replace(song, sheet=replace(song.sheet, chords=corrected))
    song = edited(song, 1, lambda notes: [notes[0], notes[1]._replace(pitch=51), *notes[2:]])
    assert names(song) == "Cm Am F G13"


def test_a_note_past_the_end_adds_bars_and_the_last_to_go_takes_the_melody():
    song = edited(hear(clip(track(TUNE), track(BLOCKS))), 0, lambda notes: [*notes, Note(21 * BEAT, 22 * BEAT, 72, 90)])
    assert (len(song.sheet.bars), song.sheet.melody[-1]) == (6, (252, 264, 72))
    assert edited(song, 0, lambda _: []).contents == "chords"
