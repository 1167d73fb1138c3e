from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from segue.music.clip import BASS_TRACK, CHORDS_TRACK
from segue_host import SAMPLE_RATE, Rack, Strip, sounding_parts
from segue_host.messages import BEND, CONTROL, NOTE_OFF, NOTE_ON, PEDAL, PROGRAM, Message
from segue_host.playback.score import Cursor, Score
from segue_host.plugins.keyboard import Keyboard
from tests.support.listening import clip, track

NOTE, PEDAL_DOWN = (0, 1, 60), (0, CONTROL, PEDAL, 127)


def pedalled_pitches(*tracks):
    cursor = Cursor(Score(clip(*tracks)))
    cursor.advance(64)
    messages = cursor.take()["clip"]
    down = {m.channel for m in messages if (m.kind, m.number) == (CONTROL, PEDAL)}
    return {m.number for m in messages if m.kind == NOTE_ON and m.channel in down}


def test_tracks_go_to_their_parts():
    song = clip(track(NOTE, name="Piano"), track(NOTE, name=CHORDS_TRACK), track(NOTE, name=BASS_TRACK, channel=9))
    assert sounding_parts(song, Rack(chords=Strip(mute=True))) == ["clip", "bass"]
    assert sounding_parts(clip(track((0, 1, 36), name="", channel=9)), Rack()) == ["drums"]
    assert sounding_parts(clip(track((0, 1, 36), (1, 2, 38), name="Drums")), Rack()) == ["drums"]


def test_a_pedal_holds_both_hands_but_not_another_instrument():
    right = track((0, 1, 72), name="Piano", events=[PEDAL_DOWN])
    assert pedalled_pitches(right, track((0, 1, 48), name="Piano")) == {72, 48}
    assert pedalled_pitches(right, track((0, 1, 48), name="")) == {72, 48}
    assert pedalled_pitches(right, track((0, 1, 48), name="Left"), track(NOTE, name="Flute", channel=1)) == {72, 48}
    assert pedalled_pitches(right, track((0, 1, 48), name="Cello")) == {72}
    assert pedalled_pitches(right, track((0, 1, 48), name="", events=[(0, PROGRAM, 42)])) == {72}


def test_a_track_of_controls_alone_steers_its_channel():
    others = track((0, 1, 72), name="A"), track((0, 1, 48), name="B", channel=1)
    assert pedalled_pitches(track(name="Pedal", events=[PEDAL_DOWN]), *others) == {72}


times = st.integers(0, 8).map(lambda eighth: eighth / 4)
notes = st.lists(st.tuples(times, times, st.integers(60, 62)).map(lambda n: (n[0], n[0] + n[1], n[2])), max_size=8)
pedals = st.lists(st.tuples(times, st.just(CONTROL), st.just(PEDAL), st.sampled_from([0, 127])), max_size=3).map(sorted)
tracks = st.builds(
    lambda n, p, name: track(*n, events=p, name=name), notes, pedals, st.sampled_from(["A", CHORDS_TRACK])
)
scores = st.lists(tracks, max_size=3).map(lambda each: Score(clip(*each, seconds=4)))
frames = times.map(lambda seconds: round(seconds * SAMPLE_RATE))


@given(st.lists(st.tuples(scores, st.none() | frames, frames), min_size=1, max_size=5))
def test_no_note_or_pedal_is_left_down_after_any_seeks_and_swaps(moves):
    cursor = Cursor(moves[0][0])
    for score, frame, length in moves:
        cursor.move(score, cursor.frame if frame is None else frame)
        cursor.advance(length)
    cursor.advance(5 * SAMPLE_RATE)
    for messages in cursor.take().values():
        assert [m.frame for m in messages] == sorted(m.frame for m in messages)
        held, down = Counter(), {}
        for _, lane, kind, number, value in messages:
            if kind == CONTROL:
                down[lane] = value
            else:
                held[lane, number] = held[lane, number] + 1 if kind == NOTE_ON else max(held[lane, number] - 1, 0)
        assert not +held and not any(down.values())
        assert all(row[1] != NOTE_ON for row in {row[2]: row for row in Keyboard().merge(messages)}.values())


def test_a_swap_leaves_shared_notes_ringing():
    cursor = Cursor(Score(clip(track((0, 2, 60), (0, 2, 64)))))
    cursor.advance(SAMPLE_RATE)
    cursor.take()
    cursor.move(Score(clip(track((0, 2, 60), (0, 2, 65)))), cursor.frame)
    assert [(m.kind, m.number) for m in cursor.take()["melody"]] == [(NOTE_OFF, 64), (NOTE_ON, 65)]


def test_a_plugin_gets_no_program_or_volume_and_one_tracks_bend_spares_the_rest():
    sent = Keyboard().merge(
        [
            Message(0, 3, PROGRAM, 0, 5),
            Message(0, 3, CONTROL, 7, 20),
            Message(0, 3, NOTE_ON, 60, 90),
            Message(1, 3, BEND, 0, 0),
            Message(2, 4, NOTE_ON, 64, 90),
        ]
    )
    assert sent == [(0, NOTE_ON, 60, 90), (1, BEND, 0, 0), (2, BEND, 0, 64), (2, NOTE_ON, 64, 90)]
