"""python -m tools.fit_hearing [NETWORK ...], with SEGUE_CORPORA and SEGUE_TEST_MIDI set."""

import sys
from random import Random

from tools.fit_hearing import harmony, roles, timing

FITS = {
    "key": harmony.fit_key,
    "chords": harmony.fit_chords,
    "downbeat": harmony.fit_downbeat,
    "drums": roles.fit_drums,
    "line": roles.fit_line,
    "track": roles.fit_track,
    "melody": roles.fit_melody,
    "accents": timing.fit_accents,
    "beats": timing.fit_beats,  # after the accents, which it listens to
}

for name in sys.argv[1:] or FITS:
    FITS[name](Random(0))
