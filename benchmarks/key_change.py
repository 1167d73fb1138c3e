"""How soon live chords follow a change of key: python -m benchmarks.key_change [valid], with SEGUE_CORPORA set.

Each tune's first sixteen sung bars are played to the engine twice: as written, and a tritone up from the ninth bar.
"""

import sys
from collections.abc import Iterator

import numpy as np

from segue.arrays import Array
from segue.live.leader import LISTENING_BARS
from segue.music.sheet import LeadSheet
from tests.support.jamming import new_engine, play
from tools.fit_hearing.material import folk_sheets, pop_sheets

BARS, JUMP_BAR, TRITONE = 16, 8, 6


def openings(sheets: list[LeadSheet]) -> Iterator[LeadSheet]:
    for sheet in sheets:
        sung = {note.start_pulse // sheet.bars[0].end_pulse for note in sheet.melody}
        if firsts := [bar for bar in range(len(sheet.bars) - BARS + 1) if sung.issuperset(range(bar, bar + BARS))]:
            yield sheet.excerpt(firsts[0], firsts[0] + BARS)


def follow(sheet: LeadSheet, jump: int) -> Array:
    """For each bar: the pulses sung, those whose note is in the chord, and the key signature shown at its end."""
    bar_pulses = sheet.bars[0].end_pulse
    notes = [(start, end, pitch + jump * (start >= JUMP_BAR * bar_pulses)) for start, end, pitch in sheet.melody]
    _, statuses = play(new_engine(meter=sheet.bars[0].meter), notes, sheet.end_pulse, prepare=False)
    sung, fitting = np.zeros((2, sheet.end_pulse))
    for start, end, pitch in notes:
        sung[start:end] = 1
        fitting[start:end] = [bool(s.chord and pitch % 12 in s.chord.pitch_classes) for s in statuses[start:end]]
    keys = [(s.key.major_tonic - sheet.key.major_tonic) % 12 if s.key else -1 for s in statuses[::-bar_pulses][::-1]]
    return np.array([sung.reshape(BARS, -1).sum(1), fitting.reshape(BARS, -1).sum(1), keys])


def main() -> None:
    split = "valid" if "valid" in sys.argv else "test"
    spans = [
        slice(LISTENING_BARS, JUMP_BAR),
        *(slice(bar, bar + 1) for bar in range(JUMP_BAR, JUMP_BAR + 4)),
        slice(JUMP_BAR + 4, BARS),
    ]
    print("| Note in chord | Before | Bar 1 | Bar 2 | Bar 3 | Bar 4 | Bars 5-8 | Right key in bar 4 |")
    print("|---" * 8 + "|")
    for name, sheets in ("Folk", folk_sheets(split)), ("Pop", pop_sheets(split)):
        tunes = list(openings(sheets))
        for title, jump in ("as written", 0), ("up a tritone", TRITONE):
            sung, fitting, keys = np.stack([follow(tune, jump) for tune in tunes], axis=1)
            shares = " | ".join(f"{fitting[:, span].sum() / sung[:, span].sum():.3f}" for span in spans)
            print(
                f"| {name} ({len(tunes)}), {title} | {shares} | {(keys[:, JUMP_BAR + 3] == jump).mean():.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
