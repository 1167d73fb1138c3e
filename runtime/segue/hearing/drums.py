"""Whether an instrument is a drum kit. Many DAWs export drums on channel 1, so channel 10 is not the only sign."""

import re

import numpy as np

from segue.arrays import median
from segue.hearing.instruments import Instrument
from segue.hearing.notes import Notes
from segue.music.clip import DRUM_CHANNEL

KICKS, SNARES, HATS = (35, 36), (37, 38, 39, 40), (42, 44, 46, 49, 51)
DRUM_NAME = re.compile(
    r"(?<!steel )(?<!steel)drum|percussion|(?<![a-z])(perc|kit|kick|snare|(hi)?hat|clap|tom|rim|ride|crash|cymbal"
    r"|shaker|tambourine|conga|bongo|cowbell)s?(?![a-z])"
)


def is_kit(instrument: Instrument, name: str, part: Notes) -> bool:
    if instrument.setup.kit is not None:
        return instrument.setup.kit
    if instrument.channel == DRUM_CHANNEL:
        return True
    counts = np.bincount(part.pitch, minlength=128)
    kicks, snares, hats = (counts[list(group)].sum() / len(part) for group in (KICKS, SNARES, HATS))
    if DRUM_NAME.search(name.lower()):
        return bool(kicks + snares + hats > 0.5 or np.count_nonzero(counts) <= 3 or counts[35:52].sum() == len(part))
    if kicks + snares + hats < 0.85 or min(kicks, hats) < 0.1:
        return False
    together = np.diff(part.start) <= 0.1 * median(part.end - part.start)
    return bool(np.mean(together & np.isin(abs(np.diff(part.pitch)), (1, 2, 4, 6, 8, 10, 11, 13, 15))) > 0.1)
