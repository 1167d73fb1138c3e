"""One MIDI file may be 20 dB louder than the next. The sampled sounds are trimmed to take out most of that.

Loudness is judged from the notes, so playback has it before the first sound, and a stem is trimmed as the mix is.
"""

import json
import math
from functools import cache
from pathlib import Path

from segue.midi.messages import CONTROL, EXPRESSION, PROGRAM, VOLUME
from segue.music.clip import Note
from segue_host.audio import SAMPLE_RATE
from segue_host.playback.score import Score

ENERGIES = Path(__file__).parent / "data" / "energies.json"  # made by tools/measure_programs.py
PITCHES, SECONDS = (40, 60, 80), (0.15, 1.5)  # of the notes that it lists for each program
USUAL_LUFS = -18.0  # leaves room for nearly every peak
EVENING = 0.9  # the share of a difference that is taken out
MOST_TRIM_DB = 15.0
_NOTES_LOOKED_AT = 97  # of each track. A prime, so as not to fall in step with a pattern
_DRUM_ENERGY_DB = -27  # the mean of a kick, a snare and a hi-hat
_SHORTEST_SECONDS = 0.05


def trim(score: Score) -> float:
    """A factor."""
    power = estimate(score)
    trim_db = EVENING * (USUAL_LUFS - 10 * math.log10(power)) if power else 0
    return 10 ** (min(max(trim_db, -MOST_TRIM_DB), MOST_TRIM_DB) / 20)


def estimate(score: Score) -> float:
    """The song's K-weighted power."""
    tracks = [track.notes for track in score.clip.tracks if track.notes]
    energy = 0.0
    for notes in tracks:
        count = min(len(notes), _NOTES_LOOKED_AT)
        some = [notes[index * len(notes) // count] for index in range(count)]
        frames = score.frames([tick for note in some for tick in note[:2]])
        seconds = [(end - start) / SAMPLE_RATE for start, end in zip(frames[::2], frames[1::2], strict=True)]
        energy += (
            sum(_energy(score, note, length) for note, length in zip(some, seconds, strict=True)) * len(notes) / count
        )
    if not energy:
        return 0.0
    first, last = score.frames(
        [min(notes[0].start_tick for notes in tracks), max(notes[-1].end_tick for notes in tracks)]
    )
    return energy / max((last - first) / SAMPLE_RATE, _SHORTEST_SECONDS)


def _energy(score: Score, note: Note, seconds: float) -> float:
    if score.music.parts[note.part].keyswitches:
        return 0.0
    volume, expression = (score.control_of(note, CONTROL, number) for number in (VOLUME, EXPRESSION))
    level = (note.velocity / 127 * volume / 100 * expression / 127) ** 2
    if score.strips[note.part] in score.drums:
        return float(level**2 * 10 ** (_DRUM_ENERGY_DB / 10))
    program = max(score.control_of(note, PROGRAM, 0), 0)
    short, long = (_at_pitch(energies, note.pitch) for energies in _energies_db()[program])
    along = math.log(max(seconds, _SHORTEST_SECONDS) / SECONDS[0], SECONDS[1] / SECONDS[0])
    return float(level**2 * 10 ** ((short + (long - short) * along) / 10))


def _at_pitch(energies: list[int], pitch: int) -> float:
    low, middle, high = energies
    return middle + ((low if pitch < PITCHES[1] else high) - middle) * min(
        abs(pitch - PITCHES[1]) / (PITCHES[1] - PITCHES[0]), 1
    )


@cache
def _energies_db() -> list[list[list[int]]]:
    table: list[list[list[int]]] = json.loads(ENERGIES.read_bytes())
    return table
