"""The VST3 plugins that `.ci/plugins/build` makes, for any test that needs a real one."""

import os
from pathlib import Path

from segue_host.sounds.general_midi import general_midi_path
from tests.conftest import need

CRASH, HANG, NAN, PRINT = 1, 2, 3, 4  # pitches that make a Probe misbehave; also ProbeEffect's Fault values


def general_midi():
    return need(general_midi_path(), "FluidR3Mono (fluidr3mono-gm-soundfont on Debian)")


def plugin_path(name):
    """Kars, Nekobi, mda, DragonflyRoomReverb, or one of the probes that .ci/plugins/probe/probe.cpp describes."""
    folder = need(os.environ.get("SEGUE_TEST_PLUGINS"), "SEGUE_TEST_PLUGINS, the folder that .ci/plugins/build prints")
    path = Path(folder, f"{name}.vst3").absolute()
    need(path.exists(), f"{path}, which .ci/plugins/build makes")
    return path
