"""The player's messages and the passing of time go in; Segue's messages come out. No clock, port or thread."""

from collections import deque
from collections.abc import Iterable
from itertools import chain, count
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from segue.arranging.feel import DEFAULT_VELOCITY, accent, middle_pulse
from segue.arranging.voicings import HIGH_MELODY
from segue.encoding.grid import STEP_PULSES
from segue.encoding.vocabulary import HARMONY, MELODY, REST
from segue.errors import SegueError
from segue.live import lineup
from segue.live.accompanist import Accompanist
from segue.live.band import Band
from segue.live.capture import Capture
from segue.live.ears import ChordEar, KeyEar, TuneEar, nearest_step
from segue.live.history import ALL, TRIPLET, History
from segue.live.keys import Keys
from segue.live.settings import Settings
from segue.live.soloist import Soloist
from segue.midi.messages import PEDAL, is_control, is_note, is_strike, note
from segue.model import Model
from segue.music.sheet import Bar
from segue.music.theory import PULSES_PER_QUARTER, Chord, Key

WAIT_SECONDS = 0.03  # past a beat, for the note struck on it
INSTANT_PULSES = 1e-6
LISTENING_BARS = 2  # the one that the player begins in, and the next
PATIENT_BARS = 4  # of silence, after which the accompaniment stops too

Doing = Literal["waiting", "listening", "accompanying", "soloing", "answering"]


class Status(NamedTuple):
    doing: Doing = "waiting"
    key: Key | None = None
    chord: Chord | None = None
    next_chord: Chord | None = None
    bars_left: int = 0  # of listening or of this turn, the present one included


def wait_pulses(bpm: float) -> float:
    return min(WAIT_SECONDS * bpm / 60 * PULSES_PER_QUARTER, STEP_PULSES / 2)


class Engine:
    """Time is in pulses from a downbeat and never runs backwards. `controls` may be changed at any time.

    `bars` are those of a file whose meter changes. A `daring` engine strays from the likeliest chords.
    """

    def __init__(
        self,
        settings: Settings,
        model: Model,
        seed: int | None = None,
        *,
        bars: Iterable[Bar] = (),
        daring: bool = False,
    ) -> None:
        if "live" not in model.info.jobs:
            raise SegueError(f"{model.path.name} cannot play live. Train one with the studio recipe.")
        self.settings, self.controls, self.status = settings, settings.controls, Status(key=settings.key)
        self.capture, self.keys = Capture(settings.meter), Keys()  # the keys are those that Segue has down
        bars, length = list(bars), settings.meter.bar_pulses
        more = (
            Bar(start, start + length, settings.meter) for start in count(bars[-1].end_pulse if bars else 0, length)
        )
        self._history, rng = History(chain(bars, more)), np.random.default_rng(seed)
        self._tune, self._held, self._key_ear = TuneEar(self._history), ChordEar(), KeyEar(settings.key)
        self._accompanist = Accompanist(model, self._history, rng, daring)
        self._soloist, self._band = Soloist(model, self._history, rng), Band()
        self._velocities = deque([DEFAULT_VELOCITY], maxlen=8)
        self._step = 0  # the next to be played
        self._pulse = self._stopped_pulse = 0.0
        self._joins_at: int | None = None  # the bar's number; None until the player begins
        self._last_played = 0  # the player's latest step
        self._singing: int | None = None
        self._heard_chord: Chord | None = None
        self._forecast_is_due = False

    def hear(self, message: bytes, pulse: float | None) -> None:
        """One of the player's messages, with no `pulse` if the clock stands still."""
        pitch, strikes = message[1], is_strike(message)
        if pulse is not None or not strikes:
            self.capture.add(self._pulse if pulse is None else pulse, message)
        if strikes:
            self._velocities.append(message[2])
        if self.settings.mode == "solo":
            if strikes:
                self._held.strike(self._pulse if pulse is None else pulse, pitch)
            elif is_note(message):
                self._held.release(pitch)
            elif is_control(message, PEDAL):
                self._held.pedal = message[2] >= 64
        elif is_note(message):
            step = max(nearest_step(self._pulse if pulse is None else pulse), self._history.first_step)
            self._history.reach(step)
            if not strikes:
                self._tune.release(step, pitch)
            elif pulse is not None and pitch and not self._answers(step):
                self._begin(step)
                self._tune.strike(step, pitch)

    def advance(self, pulse: float, patience_pulses: float = 0.0) -> list[bytes]:
        """All that is due by `pulse`. A beat is held back by up to `patience_pulses` for the player's note."""
        self._pulse, sent = pulse, []
        while pulse >= (due := self._due_pulse()):
            sent += self._play(self._band.due(due - INSTANT_PULSES))
            if pulse < due + patience_pulses and self._awaits_player():
                return sent
            sent += self._play((due, message) for message in self._take_step())
            self.capture.set_chord(due, self._band.chord, self.status.key or Key())
        return sent + self._play(self._band.due(pulse))

    def stop(self) -> list[bytes]:
        """Release every note. The next step strikes its chord afresh."""
        self._band.forget()
        self._singing, self._stopped_pulse = None, self._pulse
        return self._play([(self._pulse, note(*key, 0)) for key in sorted(self.keys.down)])

    def skip_to(self, pulse: float) -> None:
        """After `stop`, pass over everything before `pulse` in silence."""
        while self._due_pulse() < pulse:
            self._take_step()
        self._pulse = max(self._pulse, pulse)
        self.stop()

    def prepare(self) -> None:
        """Do one small piece of the work that no note is waiting for. Near a beat, only what will speed its chord."""
        step = self._step - 1
        if self._joins_at is None or step < self._history.first_step:
            return
        if self._on_beat(self._step) and nearest_step(self._pulse) >= self._step:
            if self.status.doing != "waiting" and self.settings.mode != "solo" and not self._answers(self._step):
                self._accompanist.foresee(self._step, self.controls)
        elif self._forecast_is_due:
            self._forecast(step)
        elif self.settings.mode != "accompany":
            self._soloist.read(step, self.controls)

    def _play(self, planned: Iterable[tuple[float, bytes]]) -> list[bytes]:
        """Strikes and releases go out in pairs, and into the capture on the grid, however late they are."""
        sent = []
        for pulse, message in planned:
            for paired in self.keys.follow(message):
                self.capture.add(max(pulse, self._stopped_pulse), paired)
                sent.append(paired)
        return sent

    def _due_pulse(self) -> int:
        """The last two steps of a beat that the soloist divides in three come early."""
        self._history.reach(self._step)
        earlier = self._history.between(self._step - 2, self._step)[::-1, MELODY].tolist()
        return self._step * STEP_PULSES - (2 - earlier.index(TRIPLET) if TRIPLET in earlier else 0)

    def _awaits_player(self) -> bool:
        step = self._step
        if step < self._history.first_step or not self._on_beat(step):
            return False
        if self.settings.mode == "solo":
            return not self._held.whole
        return not self._answers(step) and not ALL.pitches[self._history[step][MELODY]]

    def _on_beat(self, step: int) -> bool:
        bar = self._history.bar(step)
        return (step * STEP_PULSES - bar.start_pulse) % bar.meter.beat_pulses == 0

    def _begin(self, step: int) -> None:
        """The player has played. A first note in the second half of its bar is a pickup."""
        self._last_played = step
        if self._joins_at is None:
            bar = self._history.bar(step)
            self._history.begin(step, pickup=2 * step * STEP_PULSES >= bar.start_pulse + bar.end_pulse)
            self._joins_at = self._history.number(step) + LISTENING_BARS

    def _answers(self, step: int) -> bool:
        """Whether `step` lies in a turn of Segue's. It takes one only after a turn that the player used."""
        if self.settings.mode != "trade" or self._joins_at is None:
            return False
        turn, bars_in = divmod(self._history.number(step), self.settings.trade_bars)
        asked = self._last_played >= self._history.bars_back(step, bars_in + self.settings.trade_bars)
        return turn > 0 and turn % 2 == 1 and asked

    def _take_step(self) -> list[bytes]:
        """Decide the next step. Returns the melody's messages, and leaves the rest with the band."""
        step, history = self._step, self._history
        self._step += 1
        if step < history.first_step:  # the player began just ahead of a bar line
            return []
        doing, chord = self._over_held_chords(step) if self.settings.mode == "solo" else self._with_tune(step)
        bar, velocity = history.bar(step), fmean(self._velocities)
        if doing in ("soloing", "answering"):
            self._soloist.play(step, self.controls, chord_too=doing == "answering" and self._on_beat(step))
            chord = chord if doing == "soloing" else ALL.harmony[history[step][HARMONY]]
        sent = self._sing(history[step][MELODY] if doing in ("soloing", "answering") else REST, step, velocity)
        if self.settings.mode != "solo" and (chord != self._band.chord or self._on_beat(step)):
            sung = ALL.pitches[history.between(step - 16, step + 1)[:, MELODY]]
            lowest = int(sung[sung > 0].min(initial=HIGH_MELODY))
            self._band.play(chord, step * STEP_PULSES, bar, self.controls, lowest, velocity)
        if step * STEP_PULSES == bar.start_pulse + STEP_PULSES and doing not in ("waiting", "answering"):
            self._find_key(step)  # off the beat, where nothing waits for it
        self._forecast_is_due |= self._on_beat(step) and self.settings.mode != "solo"
        left = 0
        if self.settings.mode == "trade" and doing != "waiting":
            number, turn_bars = history.number(step), self.settings.trade_bars
            left = turn_bars - (number if number < 0 else number % turn_bars)
        elif doing == "listening" and self._joins_at is not None:
            left = self._joins_at - history.number(step)
        expected = self.status.next_chord if self.status.next_chord != chord and doing != "waiting" else None
        self.status = Status(doing, self._key_ear.key, chord, expected, left)
        return sent

    def _with_tune(self, step: int) -> tuple[Doing, Chord | None]:
        history, chord = self._history, self.status.chord
        if self._joins_at is None:
            return "waiting", None
        if self._answers(step):
            if self.status.doing != "answering":
                self._tune.forget()
                self._find_key(step)
            history[step][HARMONY] = ALL.chord_token(chord) if chord else REST
            return "answering", chord
        self._tune.hold(step)
        if history.number(step) < self._joins_at:
            return "listening", None
        if self._on_beat(step):
            if not history.between(history.bars_back(step, PATIENT_BARS), step + 1)[:, MELODY].any():
                return "waiting", None
            chord = self._accompanist.choose(step, chord, self._key_ear.key or Key(), self.controls)
        history[step][HARMONY] = ALL.chord_token(chord) if chord else REST
        return "accompanying" if chord else "waiting", chord

    def _over_held_chords(self, step: int) -> tuple[Doing, Chord | None]:
        """A chord lasts for a bar after its keys are released."""
        history, chord = self._history, self._held.chord(self._pulse, self._key_ear.key or Key())
        if chord and (self._held.holding or chord != self._heard_chord):
            self._begin(step)
        self._heard_chord = chord
        if not chord or (step - self._last_played) * STEP_PULSES > history.bar(step).meter.bar_pulses:
            return "waiting", None
        history[step][HARMONY] = ALL.chord_token(chord)
        if chord != self.status.chord and (self.status.doing == "waiting" or history.number(step) < PATIENT_BARS):
            self._find_key(step)
        return "soloing", chord

    def _sing(self, token: int, step: int, velocity: float) -> list[bytes]:
        pitch, sent = int(ALL.pitches[token]), []
        if self._singing and (pitch or token == REST):
            sent.append(note(lineup.MELODY, self._singing, 0))
            self._singing = None
        if pitch:
            force = velocity * 1.05 * accent(self._history.bar(step), step * STEP_PULSES)
            sent.append(note(lineup.MELODY, pitch, min(max(round(force), 1), 127)))
            self._singing = pitch
        return sent

    def _find_key(self, step: int) -> None:
        solo = self.settings.mode == "solo"
        self._key_ear.listen(self._history, step, to_chords=solo)
        self.status = self.status._replace(key=self._key_ear.key)
        if self.settings.mode != "accompany":
            self._soloist.attune(
                step, self._key_ear.key or Key(), self.controls, 0 if solo else self.settings.trade_bars
            )

    def _forecast(self, step: int) -> None:
        """For the next of the bar's strong beats."""
        self._forecast_is_due = False
        if self.status.doing in ("listening", "accompanying"):
            bar = self._history.bar(step)
            middle = middle_pulse(bar) or 0
            beat = (middle if middle > step * STEP_PULSES else bar.end_pulse) // STEP_PULSES
            chord = self._accompanist.expect(step, beat, self.status.chord, self.status.key or Key(), self.controls)
            self.status = self.status._replace(next_chord=chord)
        else:
            self.status = self.status._replace(next_chord=None)
