"""Where each sixteenth step falls in its beat, bar and phrase."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from segue.music.sheet import LeadSheet
from segue.music.theory import PULSES_PER_QUARTER

STEP_PULSES = PULSES_PER_QUARTER // 4

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]


def pulse_to_step(pulse: int) -> int:
    """Rounds up, which puts a beat's second and third triplets on its last two steps."""
    return -(-pulse // STEP_PULSES)


@dataclass(frozen=True, slots=True)
class Grid:
    """One entry a step in each array. Slice it like one."""

    bar: Ints  # counted from the first full bar, so a pickup is in bar -1
    in_bar: Ints
    bar_steps: Ints
    beat_steps: Ints

    @classmethod
    def of(cls, sheet: LeadSheet) -> "Grid":
        bars = np.array(
            [(bar.start_pulse, bar.end_pulse, bar.meter.beat_pulses) for bar in sheet.bars], np.int64
        ).reshape(-1, 3)
        starts, ends, beats = (bars // STEP_PULSES).T
        index = np.repeat(np.arange(len(bars)), ends - starts)
        in_bar = np.arange(len(index)) - starts[index]
        grid = cls(index - sheet.pickup, in_bar, (ends - starts)[index], beats[index])
        return grid[: pulse_to_step(sheet.end_pulse)]

    def __len__(self) -> int:
        return len(self.bar)

    def __getitem__(self, steps: slice | Ints) -> "Grid":
        return Grid(*(getattr(self, field.name)[steps] for field in fields(self)))

    @property
    def in_beat(self) -> Ints:
        return self.in_bar % self.beat_steps

    @property
    def on_beat(self) -> Bools:
        return np.asarray(self.in_beat == 0)
