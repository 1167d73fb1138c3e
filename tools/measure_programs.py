"""Write the table from which a song's loudness is estimated: `python -m tools.measure_programs`.

It holds the K-weighted energy, in decibels, of each of FluidR3Mono's programs at a few pitches and lengths.
"""

import json

import numpy as np

from segue.midi.messages import NOTE_OFF, NOTE_ON, PROGRAM
from segue.rack import Plugin
from segue_host.audio import SAMPLE_RATE
from segue_host.messages import Message
from segue_host.playback.loudness import ENERGIES, PITCHES, SECONDS
from segue_host.sounds.general_midi import general_midi_path
from segue_host.sounds.sampler import Sampled
from segue_host.sounds.synth import Synth
from tests.support.listening import k_weighted_energy

VELOCITY = 100


def energy_db(sound: Sampled, program: int, pitch: int, seconds: float) -> int:
    """Scaled to full velocity."""
    messages = [
        Message(0, 0, PROGRAM, 0, program),
        Message(0, 0, NOTE_ON, pitch, VELOCITY),
        Message(round(seconds * SAMPLE_RATE), 0, NOTE_OFF, pitch, 0),
    ]
    audio = Synth("other", sound).play(messages, 1 << 17)
    energy = 0 if audio is None else k_weighted_energy(audio).sum() / (VELOCITY / 127) ** 4
    return round(10 * np.log10(energy + 1e-6))


if __name__ == "__main__":
    font = Sampled.of(Plugin(str(general_midi_path())))
    table = [[[energy_db(font, n, pitch, seconds) for pitch in PITCHES] for seconds in SECONDS] for n in range(128)]
    ENERGIES.write_text("[\n" + ",\n".join(map(json.dumps, table)) + "\n]\n")
