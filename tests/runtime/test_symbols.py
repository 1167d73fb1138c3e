from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import SegueError
from segue.hearing.charts import parse_progression
from segue.music.symbols import chord_name, key_name, parse_chord, parse_key, parse_meter, parse_pitch, pitch_name
from segue.music.theory import QUALITIES, Chord, Key, Meter

SPELLINGS = {
    "Am7": ["A-7", "amin7", "Ami7", "AMIN7", "A−7", "A:min7", "A minor 7", "Am⁷", "Am9", "Am11", "Ａｍ７", " “Am7” "],
    "Bbmaj7": ["B♭maj7", "BbΔ", "BbΔ7", "Bb△7", "BbM7", "bbmaj9", "A#ma7", "Bb^7", "B flat major 7", "Bbmaj7#11"],
    "F#m7b5": ["F♯ø", "F#ø7", "f#-7b5", "F#m7(b5)", "F#m7-5", "Gbhdim7"],
    "G7": ["G9", "G13", "G7b9", "G7(b9, #11)", "G7alt", "Gdom7", "G7+9", "G7-9"],
    "C": ["c", "Cmaj", "Cadd9", "C(add9)", "C5", "C/C", "B#"],
    "Cm": ["Cmadd9", "Cm(maj7)", "CmM7", "C-"],
    "C6": ["C6/9", "C69", "Cmaj6"],
    "C/E": ["c/e", "Cadd9/E"],
    "Bdim": ["B°", "Bo", "Bº", "Bmb5", "Hdim"],
    "Bdim7": ["B°7"],
    "Caug": ["C+", "C7#5", "C+7"],
    "Dsus4": ["Dsus", "D4"],
    "D7sus4": ["D7sus", "D9sus4"],
    "Dsus2": ["D2"],
    "N.C.": ["NC", "n.c", "N/C", "(N.C.)", "no chord"],
}


@pytest.mark.parametrize(("name", "typed"), [(name, typed) for name, ways in SPELLINGS.items() for typed in ways])
def test_chords_as_people_type_them(name, typed):
    assert chord_name(parse_chord(typed)) == name


@pytest.mark.parametrize("typed", ["", "X", "Cq", "C/", "Chorus", "Bridge", "IV", "C8", "C/X"])
def test_what_is_no_chord_is_named(typed):
    with pytest.raises(SegueError, match=f"'{typed}' is not a chord"):
        parse_chord(typed)


def test_a_capital_m_alone_is_ambiguous():
    with pytest.raises(SegueError, match="Type A or Am"):
        parse_progression("C AM F G")


def chart(text, meter="4/4"):
    sheet = parse_progression(text, parse_meter(meter))
    return " ".join(f"{chord_name(chord)}@{start / 12:g}-{end / 12:g}" for start, end, chord in sheet.chords)


@pytest.mark.parametrize(
    "typed",
    [
        "C Am F G7",
        "C,Am,F,G7",
        "c, am; f  g7.",
        "| C | Am | F | G7 |",
        "C|Am|F|G7",
        "|| C | Am |\r\n\r\n| F | G7 ||",
        "C - Am - F - G7",
        "C-Am-F-G7",
        "C–A-–F–G7",
        "C → Am -> F > G7",
        "C · Am • F · G7",
        "│ C │ Am │ F │ G7 │",
        "[| [C] | Am | F | [G7] |] ",
        "[C] [Am] [F] [G7]",
        "\ufeffC\tAm\u00a0F\nG7\n",
        "C major, A minor, F, G 7",
        "| C / / / | Am/// | F . . . | G7(b9, 13) |",
    ],
)
def test_one_progression_typed_many_ways(typed):
    assert chart(typed) == "C@0-4 Am@4-8 F@8-12 G7@12-16"


@pytest.mark.parametrize(
    ("typed", "meter", "heard"),
    [
        ("C G | F G Am", "4/4", "C@0-2 G@2-4 F@4-6 G@6-7 Am@7-8"),
        ("C G |", "3/4", "C@0-2 G@2-3"),
        ("C G |", "6/8", "C@0-1.5 G@1.5-3"),
        ("C / / G | % | | F", "4/4", "C@0-3 G@3-4 C@4-7 G@7-12 F@12-16"),
        ("| C |   |\n|   | G |   |", "4/4", "C@0-12 G@12-20"),
        ("C N.C. G", "4/4", "C@0-4 G@8-12"),
        ("Am |: C | G :| F", "2/4", "Am@0-2 C@2-4 G@4-6 C@6-8 G@8-10 F@10-12"),
    ],
)
def test_bars(typed, meter, heard):
    assert chart(typed, meter) == heard


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("", "no chords"), ("N.C. | |", "no chords"), ("C " * 1001, "1,000 bars"), ("|" + "C " * 17, "do not fit")],
    ids=lambda value: value[:12],
)
def test_bad_progressions(typed, cause):
    with pytest.raises(SegueError, match=cause):
        parse_progression(typed)


@pytest.mark.parametrize(
    ("typed", "key"), [("C Am F G7", "C major"), ("Am Dm E7 Am", "A minor"), ("Fm7 Bb7 Ebmaj7", "Eb major")]
)
def test_a_progression_has_a_key(typed, key):
    assert key_name(parse_progression(typed).key) == key


def test_keys_meters_and_pitches():
    assert {parse_key(text) for text in ("F#m", "f♯ minor", "Gb min", "F sharp minor", "F#:min")} == {Key(6, "minor")}
    assert {parse_key(text) for text in ("Bb", "bb major", "B-flat Maj")} == {Key(10)}
    assert [parse_meter(text) for text in ("6/8", " 3 / 4", "¾", "C")] == [(6, 8), (3, 4), (3, 4), Meter()]
    assert [parse_pitch(text) for text in ("C4", "60", "b♭3", "C-1", "G9")] == [60, 60, 58, 0, 127]
    for parse, text in ((parse_key, "C dorian"), (parse_meter, "4/3"), (parse_meter, "0/4"), (parse_pitch, "A9")):
        with pytest.raises(SegueError, match=text):
            parse(text)


def test_spelling_follows_the_key():
    assert (chord_name(Chord(10), Key(5)), chord_name(Chord(10, "m"), Key(6))) == ("Bb", "A#m")
    assert (chord_name(Chord(8)), chord_name(Chord(8, "dim")), chord_name(Chord(4, "", 8))) == ("Ab", "G#dim", "E/G#")
    assert (pitch_name(70, Key(5)), pitch_name(68, Key(9, "minor"))) == ("Bb4", "G#4")


pitch_classes = st.integers(0, 11)


@given(pitch_classes, st.sampled_from(list(QUALITIES)), pitch_classes, st.builds(Key, pitch_classes, st.booleans()))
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
    with suppress(SegueError):
        sheet = parse_progression(text)
        assert all(0 <= start < end <= sheet.end_pulse for start, end, _ in sheet.chords)
