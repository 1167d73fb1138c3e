"""Playing chords whose length is not yet known."""

from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from math import inf

from segue.arranging.feel import RELEASE_PULSES, Stroke, accent
from segue.arranging.patterns import INNER, PATTERNS, Stretch, bass_strokes, left_hand
from segue.arranging.voicings import nearest_inversion, root_position
from segue.controls import Controls
from segue.live.lineup import BASS, CHORDS
from segue.midi.messages import note
from segue.music.sheet import Bar, ChordSpan, LeadSheet
from segue.music.theory import Chord

GAINS = {CHORDS: 0.82, BASS: 0.92}  # against the player's velocity


class Band:
    """Plans each chord to the end of its bar, and drops the rest of the plan when the chord changes."""

    def __init__(self) -> None:
        self.chord: Chord | None = None
        self._hand: tuple[int, ...] = ()
        self._plan: list[tuple[float, int, int, int]] = []  # a heap of pulse, velocity, channel, pitch

    def play(
        self, chord: Chord | None, pulse: int, bar: Bar, controls: Controls, melody_pitch: int, velocity: float
    ) -> None:
        """Take the chord of the beat at `pulse`, to be voiced under `melody_pitch`."""
        if chord == self.chord and pulse != bar.start_pulse:
            return
        tied = chord == self.chord and controls.voicing == "block" and any(due == inf for due, *_ in self._plan)
        self._plan = [
            (due if tied and channel == CHORDS else pulse, 0, channel, pitch)
            for due, force, channel, pitch in self._plan
            if not force
        ]
        heapify(self._plan)
        self.chord = chord
        if chord is None:
            return
        span = ChordSpan(pulse, bar.end_pulse, chord)
        if controls.voicing != "block":
            self._hand = nearest_inversion(chord, self._hand, melody_pitch)
            strokes = PATTERNS[controls.voicing](Stretch(*span, bar), left_hand(chord, self._hand), self._hand)
            self._add(CHORDS, strokes, bar, velocity)
        elif not tied:
            block = (Stroke(pulse, bar.end_pulse, pitch, INNER) for pitch in root_position(chord, melody_pitch))
            self._add(CHORDS, block, bar, velocity, held=True)
        if controls.bass:  # told that the chord goes on, the line leads nowhere that the player may not go
            after = Bar(bar.end_pulse, bar.end_pulse + bar.meter.bar_pulses, bar.meter)
            line = bass_strokes(LeadSheet((bar, after)), [span._replace(end_pulse=after.end_pulse)])
            self._add(BASS, (stroke for stroke in line if stroke.start_pulse < bar.end_pulse), bar, velocity)

    def due(self, pulse: float) -> list[tuple[float, bytes]]:
        """The messages up to `pulse`, each with its own. Some may release a key that was never struck."""
        messages = []
        while self._plan and self._plan[0][0] <= pulse:
            due, velocity, channel, pitch = heappop(self._plan)
            messages.append((due, note(channel, pitch, velocity)))
        return messages

    def forget(self) -> None:
        self._plan.clear()
        self.chord = None

    def _add(self, channel: int, strokes: Iterable[Stroke], bar: Bar, velocity: float, *, held: bool = False) -> None:
        for start, end, pitch, weight, detached in strokes:
            force = velocity * GAINS[channel] * weight * accent(bar, start)
            heappush(self._plan, (start, min(max(round(force), 1), 127), channel, pitch))
            heappush(self._plan, (inf if held else end - RELEASE_PULSES * detached, 0, channel, pitch))
