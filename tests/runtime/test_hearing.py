import subprocess
import sys
import zipfile
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.arranging import perform
from segue.controls import CHOICES, Controls
from segue.errors import SegueError
from segue.hearing import Hints, find_parts, hear
from segue.hearing.charts import parse_progression
from segue.hearing.key import find_key
from segue.hearing.quantize import quantize_melody
from segue.midi import midi_bytes, parse_midi, read_midi
from segue.music.clip import Clip, Event, MeterChange, Note, Tempo, Track
from segue.music.sheet import ChordSpan, Draft, LeadSheet, MelodyNote, Span
from segue.music.symbols import chord_name, parse_pitch
from segue.music.theory import QUALITIES, Chord, Key, Meter

BEAT = 480
TUNE = "E5:1 D5:.5 C5:.5 G4:1 G4:1 A4:1.5 B4:.5 C5:2 A4:1 C5:1 D5:.5 C5:.5 A4:1 B4:1 A4:.5 B4:.5 G4:2"
BLOCKS = "C3+E3+G3:4 A2+C3+E3:4 F3+A3+C4:4 G3+B3+D4:4"
BROKEN = "C3 E3 G3 E3 C3 E3 G3 E3 A2 C3 E3 C3 A2 C3 E3 C3 F3 A3 C4 A3 F3 A3 C4 A3 G3 B3 D4 B3 G3 B3 D4 B3"
BASS = "C2:1.5 C2:.5 G1:1 C2:1 A1:1.5 A1:.5 E2:1 A1:1 F1:1.5 F1:.5 C2:1 F1:1 G1:1.5 G1:.5 D2:1 G1:1"
DRUMS = "C2+F#2 F#2 D2+F#2 F#2 " * 8
CHANGES = "C Am F G"


def track(text, name="", channel=0, beats=0.5, gate=1.0, shift=0):
    """Notes as `C4+E4:2`, with their length in beats; `-` is a rest."""
    notes, now = [], 0.0
    for word in text.split():
        pitches, _, length = word.partition(":")
        start, now = now, now + float(length or beats)
        end = start + (now - start) * gate
        notes += [
            Note(round(start * BEAT), round(end * BEAT), parse_pitch(pitch) + shift, 90, channel)
            for pitch in pitches.split("+")
            if pitch != "-"
        ]
    return Track(name, tuple(sorted(notes)))


def melody_tracks(song):
    return tuple(song.parts[part].track for part in song.playing("melody"))


def clip(*tracks, beats=None, meters=((0, (4, 4)),)):
    end = max(note.end_tick for part in tracks for note in part.notes) if beats is None else round(beats * BEAT)
    changes = tuple(MeterChange(round(beat * BEAT), Meter(*meter)) for beat, meter in meters)
    return Clip("loop.mid", BEAT, end, tracks, meters=changes)


def merged(*tracks):
    return Track("", tuple(sorted(note for part in tracks for note in part.notes)))


def melody_of(part):
    return tuple(MelodyNote(start // 40, end // 40, pitch) for start, end, pitch, *_ in part.notes)


def changes(song):
    return " ".join(chord_name(Chord(*span.chord[:2])) for span in song.sheet.chords)


def by_hand(part, seed, ticks=25):
    random = Random(seed)
    notes = (
        note._replace(
            start_tick=max(note.start_tick + random.randint(-ticks, ticks), 0),
            end_tick=note.end_tick - round(random.uniform(0.02, 0.15) * min(note.end_tick - note.start_tick, 2 * BEAT)),
            velocity=random.randint(70, 100),
        )
        for note in part.notes
    )
    return replace(part, notes=tuple(sorted(notes)))


@pytest.mark.parametrize(
    ("tracks", "contents"),
    [
        ([track(TUNE)], "melody"),
        ([track(TUNE, shift=-19)], "melody"),
        ([merged(track(TUNE), track(TUNE, shift=-12))], "melody"),
        ([track(BLOCKS)], "chords"),
        ([track(BLOCKS, shift=12)], "chords"),
        ([track(BROKEN, shift=12)], "chords"),
        ([track(BASS)], "bass"),
        ([track(BASS), track(DRUMS, channel=9)], "bass"),
        ([track(BASS), track(BLOCKS, shift=12)], "chords"),
        ([track(BLOCKS), track(TUNE)], "both"),
        ([track(BASS), track(TUNE)], "both"),
        ([merged(track(BLOCKS), track(TUNE))], "both"),
        ([track(DRUMS), track(BROKEN, shift=24), track(TUNE), track(BLOCKS), track(BASS)], "both"),
    ],
)
def test_what_a_clip_holds(tracks, contents):
    song = hear(clip(*tracks))
    assert song.contents == contents
    assert changes(song) == ("" if contents == "melody" else CHANGES)
    rhythm = [note[:2] for note in melody_of(track(TUNE))]
    assert [note[:2] for note in song.sheet.melody] == (rhythm if contents in ("melody", "both") else [])
    assert (song.origin_tick, song.swing, song.sheet.pickup, song.sheet.end_pulse) == (0, 0.5, False, 192)


@pytest.mark.parametrize("backing", [BLOCKS, BROKEN])
def test_the_melody_notes_of_a_piano_part_are_known(backing):
    song = hear(clip(merged(track(TUNE), track(backing))))
    assert tuple(note.played for note in song.notes(*song.playing("melody"))) == track(TUNE).notes
    assert changes(song) == CHANGES


def test_names_settle_a_close_call_but_do_not_outweigh_the_notes():
    for names, chosen in ((("Vocal", ""), 0), (("", "Vocal"), 1)):
        assert melody_tracks(hear(clip(*(track(TUNE, name) for name in names)))) == (chosen,)
    assert melody_tracks(hear(clip(track(BLOCKS, "Lead"), track(TUNE, "Pad")))) == (1,)
    assert hear(clip(track(TUNE, "Steel Drums"))).contents == "melody"


def test_the_soprano_of_a_chorale_has_the_tune():
    tenor = track("G3 A3 B3 C4 C4 C4 A3 B3 G3 A3 G3 F3 E3 G3 G3:2", beats=1)
    alto = track("E4 F4 G4 G4 F4 E4 F4 D4 E4 F4 E4 D4 C4 D4 E4:2", beats=1)
    soprano = track("C5 C5 D5 E5 A4 G4 A4 G4 C5 D5 C5 A4 G4 B4 C5:2", beats=1)
    bass = track("C3 F2 G2 C3 F2 C3 D3 G2 C3 D3 E3 F3 C3 G2 C3:2", beats=1)
    assert melody_tracks(hear(clip(tenor, alto, soprano, bass))) == (2,)


def test_a_track_that_hardly_plays_is_not_the_melody():
    assert hear(clip(track("-:30 E5:1 D5:.5 C5:.5"), track(f"{BLOCKS} " * 4))).contents == "chords"


def test_passing_notes_make_no_new_chords():
    scales = track("E4 F4 G4 F4 E4 D4 C4 D4 C4 D4 E4 D4 C4 B3 A3 B3 A4 B4 C5 B4 A4 G4 F4 G4 B4 C5 D5 C5 B4 A4 G4:1")
    assert changes(hear(clip(scales, track("C2+G2 A1+E2 F2+C3 G2+D3", beats=4)))) == CHANGES


def test_a_key_signature_settles_a_close_call_but_does_not_outweigh_the_notes():
    def heard(text, sharps):
        return hear(clip(replace(track(text, beats=1), events=(Event(0, bytes((0xFF, 0x59, sharps % 256, 0))),))))

    assert heard("G4 A4 C5 D5 C5 A4 G4 C5", 1).sheet.key.major_tonic == 7
    assert heard("G4 A4 C5 D5 C5 A4 G4 C5", -1).sheet.key.major_tonic == 5
    assert heard("C4 D4 E4 F4 G4 A4 B4 C5", 4).sheet.key == Key()


def test_an_entered_gap_between_joined_chords_is_kept():
    song = hear(clip(track(BLOCKS.replace("E3:4", "E3:3.5 -"))))
    assert [span[:2] for span in song.sheet.chords] == [(0, 48), (48, 90), (96, 144), (144, 192)]


@pytest.mark.parametrize("quality", QUALITIES)
def test_every_block_chord_is_named_and_timed_exactly(quality):
    edges = [0, 21, 48, 51, 96]
    spans = [ChordSpan(*edge, Chord(root, quality)) for edge, root in zip(pairwise(edges), (0, 7, 2, 9), strict=True)]
    notes = [Note(40 * a, 40 * b, 48 + chord.root + tone, 90) for a, b, chord in spans for tone in QUALITIES[quality]]
    assert hear(clip(Track("", tuple(notes)))).sheet.chords == tuple(spans)


def test_inversions_tensions_and_held_common_notes():
    song = hear(clip(track("E3+G3+C4:4 D3+F3+A3+C4+E4:4 G2+F3+B3:4 G3+C4+E4:4")))
    assert [chord_name(span.chord) for span in song.sheet.chords] == ["C/E", "Dm7", "G7", "C/G"]
    tied = merged(track("C4:12 B3:4"), track("E4:8 F4:4 D4:4"), track("G4:4 A4:8 G4:4"))
    assert changes(hear(clip(tied))) == CHANGES


def test_stabs_last_until_the_next_chord_and_a_silent_bar_has_none():
    stabs = hear(clip(track(BLOCKS, gate=0.1)))
    assert [span[:2] for span in stabs.sheet.chords] == [(0, 48), (48, 96), (96, 144), (144, 192)]
    gap = hear(clip(track(BLOCKS.replace("F3+A3+C4", "-"))))
    assert [span[:2] for span in gap.sheet.chords] == [(0, 48), (48, 96), (144, 192)]


def test_pedalled_sevenths_and_suspensions():
    part = track("D2 A2 F3 C4 F4 C4 A3 F3 G2 D3 G3 C4 D4 C4 G3 D3 C2 G2 E3 B3 E4 B3 G3 E3", gate=0.6)
    pedal = [Event(bar * 4 * BEAT + at, bytes((0xB0, 64, to))) for bar in range(3) for at, to in ((9, 127), (1900, 0))]
    assert changes(hear(clip(replace(part, events=tuple(pedal))), Hints(contents="chords"))) == "Dm7 Gsus4 Cmaj7"


@pytest.mark.parametrize("seed", range(5))
def test_loose_playing_is_heard_as_it_was_meant(seed):
    meant = hear(clip(track(TUNE), track(BLOCKS)))
    song = hear(clip(by_hand(track(TUNE), seed), by_hand(track(BLOCKS), seed)))
    assert (song.sheet, song.origin_tick, song.swing) == (meant.sheet, 0, 0.5)


@pytest.mark.parametrize("gate", [0.8, 0.95, 1.0, 1.05])
def test_detached_notes_are_whole_and_rests_stay(gate):
    text = "C4:1 D4:1 E4:1 -:1 F4:3 -:1 G4:.5 A4:.5 G4:2 E4:1 C4:4"
    assert hear(clip(track(text, gate=gate), beats=16)).sheet.melody == melody_of(track(text))


@pytest.mark.parametrize("swing", [0.58, 2 / 3])
def test_swing_is_measured_and_taken_out(swing):
    straight = track("C4 D4 E4 G4 A4 G4 E4 D4 C4 D4 E4 F4 G4:2")

    def swung(tick):
        return tick + round((swing - 0.5) * BEAT) * (tick % BEAT == BEAT // 2)

    song = hear(clip(Track("", tuple(Note(swung(a), swung(b), *rest) for a, b, *rest in straight.notes))))
    assert song.swing == pytest.approx(swing, abs=0.01)
    assert song.sheet.melody == melody_of(straight)


def test_triplets_and_dotted_rhythms_are_not_swing():
    for part in (track("C4 D4 E4 F4 E4 D4 C4:1 D4:.25 E4:.75 " * 2, beats=1 / 3), track("C4:.75 D4:.25 " * 8)):
        song = hear(clip(part))
        assert (song.swing, song.sheet.melody) == (0.5, melody_of(part))


def test_a_grace_note_gives_way_to_its_note():
    bars = LeadSheet().with_more_bars(1).bars
    assert quantize_melody([(0, 11, 60), (11.2, 12, 61), (12, 24, 62)], bars) == ((0, 12, 60), (12, 24, 62))


@pytest.mark.parametrize(
    ("text", "file_beats", "bars"),
    [
        (TUNE, 16, 4),
        (TUNE, 16.01, 4),
        (TUNE, 17, 4),
        (TUNE, 400, 4),
        ("C4:1 D4:1 E4:2 D4:1 C4:1", 16, 4),
        ("C4:1 D4:1 E4:2 D4:1 C4:1", 6, 2),
        ("C4:1 D4:1 E4:2.2", 4.2, 1),
        ("C4:1 D4:1 E4:2 -:4 -:3 C4:.25", 11.25, 3),
    ],
)
def test_where_a_clip_ends(text, file_beats, bars):
    sheet = hear(clip(track(text), beats=file_beats)).sheet
    assert (len(sheet.bars), sheet.end_pulse) == (bars, 48 * bars)


def test_meter_changes():
    song = hear(clip(track(TUNE), meters=((0, (4, 4)), (4, (4, 4)), (8, (7, 8)), (11.5, (3, 4)), (13, (3, 4)))))
    bars = [(bar.start_pulse / 12, str(bar.meter)) for bar in song.sheet.bars]
    assert bars == [(0, "4/4"), (4, "4/4"), (8, "7/8"), (11.5, "3/4"), (13, "3/4")]


def test_a_waltz_with_no_time_signature():
    oom_pah = "C2 E3+G3 E3+G3 G1 D3+G3 D3+G3 G1 D3+B3 D3+B3 C2 E3+G3 E3+G3 " * 4
    song = hear(clip(track("E5:2 C5:1 D5:3 B4:2 D5:1 C5:3 " * 4), track(oom_pah, beats=1), meters=()))
    assert (song.clip.meters, len(song.sheet.bars)) == ((MeterChange(0, Meter(3, 4)),), 16)
    assert hear(clip(track(TUNE), meters=())).sheet.bars[0].meter == Meter()


@pytest.mark.parametrize(
    ("rest", "meters", "hints"),
    [
        (3, ((0, (4, 4)),), Hints()),
        (0, ((0, (1, 4)), (1, (4, 4))), Hints()),
        (0, ((0, (4, 4)),), Hints()),
        (0, ((0, (4, 4)),), Hints(first_downbeat_quarters=1)),
    ],
    ids=["in an empty bar", "as a short bar", "unmarked", "hinted"],
)
def test_a_pickup_however_it_is_saved(rest, meters, hints):
    tune, chords = track(f"-:{rest} G4:1 {TUNE} {TUNE}"), track(f"-:{rest + 1} {BLOCKS} {BLOCKS}")
    song = hear(clip(tune, chords, meters=meters), hints)
    assert (song.sheet.pickup, song.origin_tick, len(song.sheet.bars)) == (True, (rest - 3) * BEAT, 9)
    assert (song.sheet.melody[0], song.sheet.chords[0][:2]) == ((36, 48, 67), (48, 96))
    assert hear(parse_midi(midi_bytes(song.clip), "a")).sheet == song.sheet


def test_a_tune_with_a_pickup_leaves_room_for_the_next():
    song = hear(clip(track("G4:1 C5:2 B4:2 C5:3"), meters=((0, (1, 4)), (1, (4, 4)))))
    assert (song.sheet.end_pulse, song.sheet.bars[-1].end_pulse) == (132, 144)


def test_a_loop_that_opens_on_a_rest_keeps_its_bar_lines():
    song = hear(clip(track("-:2.5 " + TUNE.removesuffix("B4:.5 G4:2")), beats=16))
    assert (song.origin_tick, song.sheet.pickup, song.sheet.melody[0].start_pulse) == (0, False, 30)


def test_a_song_that_lies_off_the_files_grid():
    song = hear(clip(track(f"-:1.35 {TUNE} {TUNE}"), track(f"-:1.35 {BLOCKS} {BLOCKS}")))
    assert (song.origin_tick, song.sheet) == (
        648,
        hear(clip(track(f"{TUNE} {TUNE}"), track(f"{BLOCKS} {BLOCKS}"))).sheet,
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


@pytest.mark.parametrize(
    ("tracks", "hints", "cause"),
    [
        ((), Hints(), "has no notes"),
        ((track(DRUMS, channel=9),), Hints(), "holds only drums"),
        ((track(DRUMS),), Hints(), "holds only drums"),
        ((track("C5:1 " * 4, "Kick"),), Hints(), "holds only drums"),
        ((Track(), track(TUNE)), Hints(melody_track=0), "has no notes on track 1"),
    ],
)
def test_refusals(tracks, hints, cause):
    with pytest.raises(SegueError, match=f"^loop.mid {cause}"):
        hear(Clip("loop.mid", BEAT, 0, tracks), hints)


@pytest.mark.parametrize("shift", range(12))
def test_keys(shift):
    pentatonic = melody_of(track("C4 D4 E4 G4 A4:1 G4:1 E4 D4 E4 G4 D4:2 E4 G4 A4 C5 A4 G4 E4 D4 C4:4", shift=shift))
    assert find_key(pentatonic, ()) == Key(shift)
    chords = [span._replace(chord=span.chord.transposed(shift)) for span in parse_progression("Cm Fm G7 Cm").chords]
    assert find_key((), chords) == Key(shift, "minor")


def continued(voicing):
    song = hear(clip(track(TUNE), track(BLOCKS)))
    chords = parse_progression("C Am F G | Dm7 G7 | C6 | Fmaj7 Esus4 | Am/C".replace("C Am F G", "C|Am|F|G")).chords
    sheet = replace(song.sheet.with_more_bars(4), melody=melody_of(track(f"{TUNE} {TUNE}")), chords=chords)
    return perform(song, Draft(sheet, Span(192, 384), Span(192, 384)), Controls(voicing=voicing, bass=True))


@pytest.mark.parametrize("voicing", CHOICES["voicing"])
def test_a_file_that_segue_wrote_is_heard_as_it_was_written(voicing):
    written = continued(voicing)
    song = hear(parse_midi(midi_bytes(written.clip), "a"))
    assert (song.contents, melody_tracks(song)) == ("both", (0, 2))
    assert replace(song.sheet, key=written.sheet.key) == written.sheet


def test_edited_notes_outweigh_stale_markers():
    written = continued("block").clip
    moved = (replace(part, notes=tuple(n._replace(pitch=n.pitch + 2) for n in part.notes)) for part in written.tracks)
    assert changes(hear(replace(written, tracks=tuple(moved)))) == "D Bm G A Em7 A7 D6 Gmaj7 F#sus4 Bm"


def test_a_controller_after_segues_last_bar_adds_no_bar():
    written = continued("block").clip
    late = Track(events=(Event(33 * BEAT, b"\xb0\x40\0"),))
    assert len(hear(replace(written, tracks=(*written.tracks, late), end_tick=36 * BEAT)).sheet.bars) == 8


def assert_well_formed(song):
    sheet = song.sheet
    assert sheet.bars[0].start_pulse == 0
    assert all(one.end_pulse == other.start_pulse for one, other in pairwise(sheet.bars))
    assert sheet.bars[-1].start_pulse < sheet.end_pulse <= sheet.bars[-1].end_pulse
    assert bool(sheet.melody) == (song.contents in ("melody", "both"))
    assert bool(sheet.chords) == (song.contents != "melody")
    for spans in (sheet.melody, sheet.chords):
        assert all(type(a) is type(b) is int and 0 <= a < b <= sheet.end_pulse for a, b, _ in spans)
        assert all(one.end_pulse <= other.start_pulse for one, other in pairwise(spans))
    times = {pulse for note in sheet.melody for pulse in note[:2]}
    for start, end, meter in sheet.bars:
        for beat in range(start, end, meter.beat_pulses):
            inside = {pulse - beat for pulse in times.intersection(range(beat, min(beat + meter.beat_pulses, end)))}
            assert all(pulse % 3 == 0 for pulse in inside) or (inside <= {0, 4, 8} and not meter.compound)


any_note = st.builds(
    lambda start, length, pitch: Note(start, start + length, pitch, 80),
    *(st.integers(0, 6000), st.integers(0, 2500), st.integers(0, 127)),
)
any_meter = st.builds(Meter, st.integers(1, 13), st.sampled_from([2, 4, 8, 16, 32]))
any_track = st.builds(
    Track,
    st.sampled_from(["", "Segue melody", "Segue chords", "Segue bass"]),
    st.lists(any_note, min_size=1, max_size=25).map(lambda notes: tuple(sorted(notes))),
)
any_hints = st.builds(
    Hints,
    meter=st.none() | any_meter,
    first_downbeat_quarters=st.none() | st.floats(0, 20),
    contents=st.sampled_from([None, None, "melody", "chords", "both"]),
    swing=st.sampled_from([None, 0.67]),
)


@given(st.lists(any_track, min_size=1, max_size=3), st.dictionaries(st.integers(0, 8), any_meter), any_hints)
def test_any_notes_give_a_well_formed_sheet(tracks, meters, hints):
    assert_well_formed(hear(clip(*tracks, meters=sorted(meters.items())), hints))


def test_every_quirk_is_heard_as_the_clean_file(reference_midi):
    clean = hear(read_midi(reference_midi / "quirks" / "clean.mid"))
    assert (len(clean.sheet.melody), changes(clean), len(clean.sheet.bars)) == (15, CHANGES, 4)
    paths = list((reference_midi / "quirks").iterdir())
    assert len(paths) == 18
    for song in (hear(read_midi(path)) for path in paths):
        heard = song.sheet, song.contents, song.origin_tick, song.swing, song.clip.tempos
        assert heard == (clean.sheet, "both", 0, 0.5, (Tempo(0, 100),)), song.clip.name


def test_every_public_file_is_heard_or_has_nothing_pitched(reference_midi):
    archive = zipfile.ZipFile(reference_midi / "public.zip")
    for name in (name for name in archive.namelist() if archive.read(name).startswith(b"MThd")):
        read = parse_midi(archive.read(name), name)
        if any(part.role != "drums" for part in find_parts(read)[1]):
            assert_well_formed(hear(read))
        else:
            with pytest.raises(SegueError, match=r"no notes|only drums"):
                hear(read)


def test_hearing_a_clip_imports_nothing_slow(tmp_path):
    (tmp_path / "loop.mid").write_bytes(midi_bytes(clip(merged(track(TUNE), track(BROKEN)), track(BASS), meters=())))
    script = """if True:
        import sys, numpy
        before = set(sys.modules)
        from segue.hearing import hear
        from segue.midi import read_midi
        hear(read_midi("loop.mid"))
        print(*set(sys.modules) - before)"""
    imported = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert "segue.hearing" in imported
    assert {"numpy.ma", "zipfile", "mido"}.isdisjoint(imported)
