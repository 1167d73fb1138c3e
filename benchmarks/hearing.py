"""How well Segue hears: python -m benchmarks.hearing, with SEGUE_CORPORA and SEGUE_TEST_MIDI set."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np

from segue.hearing import hear
from segue.hearing.key import find_key
from segue.music.clip import Clip, Track
from segue.music.sheet import LeadSheet
from segue.music.theory import PULSES_PER_QUARTER, QUALITIES
from tools.fit_hearing.arranging import any_backing, played
from tools.fit_hearing.material import (
    arrangements,
    folk_downbeat_tick,
    folk_files,
    folk_sheets,
    labelled_beats,
    pop_sheets,
)

MAJOR, MINOR = QUALITIES[""], QUALITIES["m"]


def melody_track(clip: Clip) -> tuple[int, int]:
    """With the names removed and the tracks shuffled."""
    tracks = Random(clip.name).sample(clip.tracks, len(clip.tracks))
    song = hear(replace(clip, tracks=tuple(replace(track, name="") for track in tracks)))
    return [song.parts[index].name for index in song.playing("melody")] == ["MELODY"], 1


def melody_notes(clip: Clip, velocity: int | None = None) -> tuple[int, int]:
    """F1 as a fraction, with every note on one track and channel."""
    notes = [
        (note._replace(channel=0, velocity=velocity or note.velocity), track.name == "MELODY")
        for track in clip.tracks
        for note in track.notes
    ]
    song = hear(replace(clip, tracks=(Track("", tuple(sorted(note for note, _ in notes))),)))
    true, found = {note for note, sung in notes if sung}, {note.played for note in song.notes(*song.playing("melody"))}
    return 2 * len(true & found), len(true) + len(found)


def loop_melody_notes(sheet: LeadSheet) -> tuple[int, int]:
    """Eight bars over a made-up accompaniment, all on one track."""
    part = opening(sheet)
    random = Random(len(sheet.melody))
    clip = played(part, [list(part.melody), any_backing(part, random)], random)
    return melody_notes(replace(clip, tracks=(replace(clip.tracks[0], name="MELODY"), clip.tracks[1])))


def heard_without_melody(sheet: LeadSheet) -> bool:
    """The same accompaniment by itself."""
    part = opening(sheet)
    random = Random(len(sheet.melody))
    return not hear(played(part, [any_backing(part, random)], random)).sheet.melody


def opening(sheet: LeadSheet) -> LeadSheet:
    first = sheet.melody[0].start_pulse // sheet.bars[0].end_pulse
    return sheet.excerpt(first, first + 8)


def chord_beats(clip: Clip) -> tuple[int, int]:
    """Root and third, at the middle of each beat labelled with a major or minor chord."""
    piano, beats = labelled_beats(clip)
    song = hear(piano)
    heard = {pulse: chord for start, end, chord in song.sheet.chords for pulse in range(start, end)}
    beats = [(tick, chord) for tick, chord in beats if QUALITIES[chord.quality][:3] in (MAJOR, MINOR)]
    found = (heard.get(int(song.tick_to_pulse(tick))) for tick, _ in beats)
    pairs = zip(found, beats, strict=True)
    return sum(bool(one and one.pitch_classes[:2] == true.pitch_classes[:2]) for one, (_, true) in pairs), len(beats)


def arrangement_rows() -> Iterator[tuple[str, ...]]:
    for title, kind, measure, goal in (
        ("Melody track", "melody", melody_track, "98%"),
        ("Melody notes, tracks merged (F1)", "melody", melody_notes, "85%"),
        ("The same with one velocity for all notes (F1)", "melody", partial(melody_notes, velocity=90), ""),
        ("Root and third of the chord", "chords", chord_beats, "94%"),
    ):
        fitted, held = (np.sum([measure(c) for c in arrangements(kind, out)], axis=0) for out in (False, True))
        yield title, *(f"{right / count:.1%}" for right, count in (held, fitted + held)), goal


def tune_rows() -> Iterator[tuple[str, ...]]:
    parts = ((1, 0), (0, 1), (1, 1))
    for name, sheets in (("pop", pop_sheets("valid")), ("folk", folk_sheets("valid"))):
        clips = list(map(opening, sheets))
        right, count = np.sum(list(map(loop_melody_notes, sheets)), axis=0)
        yield f"Melody notes, 8 bars of {name} on one track (F1)", "", "", f"{right / count:.0%}"
        yield (
            f"No melody heard in its backing alone, {name}",
            "",
            f"{np.mean([*map(heard_without_melody, sheets)]):.0%}",
            "",
        )
        keys = [[(find_key(c.melody * melody, c.chords * chords), c.key) for c in clips] for melody, chords in parts]
        yield f"Key signature, 8 bars of {name}", *(f"{np.mean([a.scale == b.scale for a, b in k]):.0%}" for k in keys)
        yield f"Key and mode, 8 bars of {name}", *(f"{np.mean([a == b for a, b in k]):.0%}" for k in keys)
    for title, named in (("Downbeat of a whole folk tune", True), ("Its meter too, with none in the file", False)):
        scores = []
        for melody, chords in parts:
            right = []
            for clip in folk_files("valid"):
                meter = clip.meters[0].meter
                if named or meter in ((4, 4), (3, 4), (6, 8)):
                    tracks = clip.tracks[1:2] * melody + clip.tracks[2:] * chords
                    song = hear(replace(clip, tracks=tracks, meters=clip.meters * named))
                    late = (folk_downbeat_tick(clip) - song.origin_tick) * PULSES_PER_QUARTER / clip.ticks_per_quarter
                    right.append(round(late) % meter.bar_pulses == 0 and song.sheet.bars[0].meter == meter)
            scores.append(f"{np.mean(right):.0%}")
        yield title, *scores


def print_table(heads: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> None:
    print("| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()


if __name__ == "__main__":
    print_table(("POP909 arrangements", "30 songs held out", "All 91", "Goal"), arrangement_rows())
    print_table(("Validation tunes", "Melody", "Chords", "Both"), tune_rows())
