from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.errors import SegueError
from segue.music.symbols import chord_name, key_name, parse_chord, parse_key, parse_meter, parse_pitch, pitch_name
from segue.music.theory import MODES, QUALITIES, TENSIONS, Chord, Key, Meter

SPELLINGS = {
    "Am7": ["A-7", "amin7", "Ami7", "AMIN7", "A−7", "A:min7", "A minor 7", "Am⁷", "Ａｍ７", " “Am7” ", "Am(7)"],
    "Am9": ["A-9", "Am7(9)", "Am7add9", "Am7/9", "A minor 9th"],
    "Am11": ["A-11", "Am7(9,11)"],
    "Am7add11": ["Am7(11)", "Am7add4"],
    "Bbmaj7": ["B♭maj7", "BbΔ", "BbΔ7", "Bb△7", "BbM7", "A#ma7", "Bb^7", "B flat major 7", "Bb7M"],
    "Bbmaj9": ["bbmaj9", "BbΔ9", "Bb7M(9)"],
    "Bbmaj7#11": ["BbM7(#11)", "Bbmaj7+11", "BbΔ#4", "Bb7M(11+)"],
    "F#m7b5": ["F♯ø", "F#ø7", "f#-7b5", "F#m7(b5)", "F#m7-5", "Gbhdim7", "F#m7(5-)", "F#m7/5-"],
    "G7": ["Gdom7", "G7(no5)"],
    "G13": ["G7(9, 13)", "G9(13)"],
    "G13b9": ["G7(b9,13)"],
    "G7b9": ["G7-9", "G7(9-)", "G7(♭9)", "G7(-9)", "G7(9b)"],
    "G7#9": ["G7+9", "G7(9+)"],
    "G7b9#11": ["G7(b9, #11)"],
    "G7#5#9": ["G7alt", "Galt", "G+7#9"],
    "C": ["c", "Cmaj", "C/C", "B#"],
    "Cadd9": ["C(add9)", "C(9)", "Cadd2", "C(2)"],
    "C5": ["C(no3)"],
    "C(b5)": ["C(5-)"],
    "Cm": ["C-"],
    "Cmadd9": ["Cm(9)"],
    "CmMaj7": ["Cm(maj7)", "CmM7", "C-Δ", "Cm7M"],
    "C6": ["Cmaj6", "Cadd6"],
    "C6/9": ["C69", "C6(9)", "C6add9"],
    "Cadd9/E": ["C(9)/E"],
    "C/E": ["c/e"],
    "Bdim": ["B°", "Bo", "Bº", "Bmb5", "Hdim"],
    "Bdim7": ["B°7"],
    "Caug": ["C+", "C5+", "C+5"],
    "C7#5": ["C+7", "Caug7", "C7(5+)", "C7+5"],
    "Dsus4": ["Dsus", "D4"],
    "D7sus4": ["D7sus", "D7(4)", "D7/4"],
    "D9sus4": ["D9sus", "D7sus4(9)"],
    "Dsus2": ["D2"],
    "N.C.": ["NC", "n.c", "N/C", "(N.C.)", "no chord"],
}


@pytest.mark.parametrize(
    ("name", "typed"), [(name, typed) for name, ways in SPELLINGS.items() for typed in (name, *ways)]
)
def test_chords_as_people_type_them(name, typed):
    assert chord_name(parse_chord(typed)) == name


@pytest.mark.parametrize("typed", ["", "X", "Cq", "C/", "Chorus", "Bridge", "IV", "C8", "C/X"])
def test_what_is_no_chord_is_named(typed):
    with pytest.raises(SegueError, match=f"'{typed}' is not a chord"):
        parse_chord(typed)


@pytest.mark.parametrize(("typed", "choice"), [("AM", "A or Am"), ("C7+", "C7#5 or Cmaj7"), ("Eb9+", "Eb9#5 or Eb7#9")])
def test_an_ambiguous_chord_is_refused_with_both_readings(typed, choice):
    with pytest.raises(SegueError, match=choice):
        parse_chord(typed)


@pytest.mark.parametrize(
    ("typed", "notes"),
    [
        ("Dm9", "D F A C E"),
        ("G13", "G B D F A E"),
        ("A7b9", "A C# E G Bb"),
        ("Cadd9", "C E G D"),
        ("E5", "E B"),
        ("C7#9b13", "C E G Bb Eb Ab"),
        ("C7#5", "C E G# Bb"),
        ("Am6/9", "A C E F# B"),
        ("C6sus4", "C F G A"),
        ("C7sus2", "C D G Bb"),
        ("CdimMaj7", "C Eb Gb B"),
    ],
)
def test_a_chord_has_the_notes_that_were_typed(typed, notes):
    assert set(parse_chord(typed).pitch_classes) == {parse_pitch(f"{note}4") % 12 for note in notes.split()}


def test_modes():
    assert {parse_key(text) for text in ("E dorian", "e Dorian", "Edor", "E-dorian")} == {Key(4, "dorian")}
    assert [key_name(parse_key(text)) for text in ("A mixo", "Bb blues", "F# aeolian", "Bblues")] == [
        "A mixolydian",
        "Bb blues",
        "F# minor",
        "B blues",
    ]


def test_keys_meters_and_pitches():
    assert {parse_key(text) for text in ("F#m", "f♯ minor", "Gb min", "F sharp minor", "F#:min")} == {Key(6, "minor")}
    assert {parse_key(text) for text in ("Bb", "bb major", "B-flat Maj")} == {Key(10)}
    assert [parse_meter(text) for text in ("6/8", " 3 / 4", "¾", "C")] == [(6, 8), (3, 4), (3, 4), Meter()]
    assert [parse_pitch(text) for text in ("C4", "60", "b♭3", "C-1", "G9")] == [60, 60, 58, 0, 127]
    for parse, text in ((parse_key, "C doric"), (parse_meter, "4/3"), (parse_meter, "0/4"), (parse_pitch, "A9")):
        with pytest.raises(SegueError, match=text):
            parse(text)


def test_spelling_follows_the_key():
    assert (chord_name(Chord(10), Key(5)), chord_name(Chord(10, "m"), Key(6))) == ("Bb", "A#m")
    assert (chord_name(Chord(8)), chord_name(Chord(8, "dim")), chord_name(Chord(4, "", 8))) == ("Ab", "G#dim", "E/G#")
    assert (pitch_name(70, Key(5)), pitch_name(68, Key(9, "minor"))) == ("Bb4", "G#4")


pitch_classes = st.integers(0, 11)


@given(
    pitch_classes,
    st.sampled_from(list(QUALITIES)),
    pitch_classes,
    st.builds(Key, pitch_classes, st.sampled_from(list(MODES))),
)
def test_names_read_back(root, quality, bass, key):
    chord = Chord(root, quality, None if bass == root else bass)
    assert parse_chord(chord_name(chord, key)) == chord
    assert parse_key(key_name(key)) == key
    assert parse_pitch(pitch_name(root + 9 * bass, key)) == root + 9 * bass


@given(st.text("ABCGbm#79/|:%-., (N)\n♭", max_size=30) | st.text())
def test_any_text_is_read_or_refused(text):
    for parse in (parse_chord, parse_key, parse_meter, parse_pitch):
        with suppress(SegueError):
            parse(text)


@settings(max_examples=500)
@given(pitch_classes, st.sampled_from(list(QUALITIES)), st.sets(st.sampled_from(list(TENSIONS)), max_size=4))
def test_no_tension_is_lost_in_a_name(root, quality, tensions):
    chord = Chord(root, quality, None, tuple(name for name in TENSIONS if name in tensions))
    assert set(parse_chord(chord_name(chord)).pitch_classes) == set(chord.pitch_classes)
