"""Whether takes keep the form, mode, colour and register of clips that are unlike the training songs.

python -m benchmarks.character [FOLDER]     with blues.mid, blues-lead.mid, dorian-riff.mid and mixo-riff.mid, if given
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import segue
from segue.music.sheet import LeadSheet
from tests.support import character
from tests.support.composing import continued, melodies, new_bars, time_on

TAKES = 12


def rows(folder: Path | None) -> Iterator[tuple[str, str]]:
    def clips(typed: dict[str, LeadSheet], *names: str) -> dict[str, LeadSheet]:
        return typed | {f"`{name}`": segue.hear(segue.read_midi(folder / name)).sheet for name in names if folder}

    for name, sheet in clips(character.BLUES_TUNES, "blues-lead.mid").items():
        kept = sum(map(character.is_twelve_bar, new_bars(sheet, 12, takes=TAKES)))
        yield f"{name}: continuations with I, IV and V in bars 1, 5 and 9", f"{kept} of {TAKES}"
    for name, sheet in clips(character.BLUES_CHORDS, "blues.mid").items():
        yield f"{name}: flat thirds and fifths in a melody", f"{character.blue_share(melodies(sheet, takes=TAKES)):.0%}"
    for name, sheet in clips(character.MODAL, "dorian-riff.mid", "mixo-riff.mid").items():
        takes = new_bars(sheet, takes=TAKES)
        home = time_on(takes, lambda chord, tonic=sheet.key.tonic: chord.root == tonic)
        yield f"{name}: notes and chords in the mode; time on the tonic", f"{character.in_mode(takes):.0%}; {home:.0%}"
    for name, sheet in character.COLOURS.items():
        takes = new_bars(sheet, takes=TAKES)
        rich, tense = (time_on(takes, wanted) for wanted in (character.is_rich, lambda chord: chord.tensions))
        yield f"{name}: time on more than triads; on tensions", f"{rich:.0%}; {tense:.0%}"
    for name, sheet in character.JAZZ.items():
        found = [character.two_fives(take) for take in new_bars(sheet, 16, takes=TAKES)]
        yield f"{name}: major and minor ii-Vs in 16 bars", "{:.1f} and {:.1f}".format(*np.mean(found, axis=0))
    yield "A chorus above its verse, semitones", f"{np.mean(character.chorus_lifts(TAKES)):.1f}"
    spans = [np.ptp([note.pitch for note in take.melody]) for take in continued(character.HIGH_TUNE, 128, takes=6)]
    yield "Range of a G4 to G5 tune with 128 more bars, semitones", f"{min(spans)} to {max(spans)}"


def main() -> None:
    print("| Clip and measure | Takes |\n|---|--:|")
    for row in rows(Path(sys.argv[1]) if sys.argv[1:] else None):
        print("| {} | {} |".format(*row), flush=True)


if __name__ == "__main__":
    main()
