"""Plays the built-in sounds from MIDI, in blocks of any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from segue.midi.messages import (
    BEND,
    BEND_CENTRE,
    CONTROL,
    EXPRESSION,
    NOTE_OFF,
    NOTE_ON,
    NOTES_OFF,
    PAN,
    PEDAL,
    PROGRAM,
    SOUND_OFF,
    VOLUME,
)
from segue.music.part import Role
from segue_host.audio import SAMPLE_RATE, Audio, Glide, silence
from segue_host.messages import BEND_RANGE, KEYSWITCHES, NO_PROGRAM, RESTING, Message
from segue_host.sounds.drums import HI_HATS, Hit, hit
from segue_host.sounds.tones import CHUNK, LAYERS, TIMBRES, Tone, tone

MAX_VOICES = 64  # on one channel; past it the oldest is released

# The sound of each run of General MIDI programs, by the first program in it, counted from 0.
_PROGRAMS = {
    **{0: "keys", 6: "pluck", 8: "keys", 12: "pluck", 16: "lead", 24: "pluck", 29: "lead", 31: "pluck", 32: "bass"},
    **{40: "lead", 44: "pad", 45: "pluck", 47: "bass", 48: "pad", 55: "lead", 88: "pad", 104: "pluck", 109: "lead"},
    **{112: "pluck", 119: "pad"},
}


def sound_of_program(program: int) -> str:
    return _PROGRAMS[max(first for first in _PROGRAMS if first <= program)]


@cache
def _release_curve(frames: int) -> Audio:
    """Starts level and ends at zero, close to an exponential in between."""
    along = np.linspace(0, 1, frames, dtype=np.float32)
    curve: Audio = (1 + 7 * along) * np.exp(-7 * along) * (1 - along**2)
    return curve


@dataclass(slots=True, eq=False)
class _Voice:
    source: Tone | Hit
    pitch: int
    gain: float
    start: int  # on the synth's clock, as is `release`
    release: int | None = None
    key_down: bool = True
    position: float = 0  # in the source; a bend makes it fractional

    def add_to(self, out: Audio, clock: int, speed: float | Audio) -> bool:
        """Returns whether the voice sounds on after this block."""
        first, last = max(self.start - clock, 0), out.shape[1]
        if self.release is not None:
            last = min(last, self.release + self.source.release_frames - clock)
        if isinstance(speed, float) and speed == 1 and self.position % 1 == 0:
            audio = self._read(int(self.position), last - first, self.gain)
            self.position += last - first
        else:
            audio = self._read_bent(np.broadcast_to(speed, out.shape[1])[first:last])
        if self.release is not None and (fading := clock + last - self.release) > 0:
            curve = _release_curve(self.source.release_frames)[max(fading - audio.shape[1], 0) : fading]
            audio[:, -len(curve) :] *= curve
        out[:, first:last] += audio
        faded = self.release is not None and self.release + self.source.release_frames <= clock + out.shape[1]
        return not faded and self.position < self.source.frames

    def _read(self, start: int, frames: int, gain: float) -> Audio:
        audio = np.empty((2, frames), np.float32)
        done = 0
        while done < frames:
            index, offset = divmod(start + done, CHUNK)
            count = min(frames - done, CHUNK - offset)
            if 0 <= index * CHUNK < self.source.frames:
                np.multiply(self.source.chunk(index)[:, offset : offset + count], gain, audio[:, done : done + count])
            else:
                audio[:, done : done + count] = 0
            done += count
        return audio

    def _read_bent(self, speeds: Audio) -> Audio:
        """Four-point Lagrange interpolation."""
        ends = self.position + np.cumsum(speeds, dtype=np.float64)
        positions, self.position = ends - speeds, float(ends[-1])
        whole = positions.astype(np.intp)
        x = (positions - whole).astype(np.float32)
        source = self._read(int(whole[0]) - 1, int(whole[-1] - whole[0]) + 4, self.gain)
        whole -= whole[0]
        a, b, c, d = (source[:, tap:].take(whole, axis=1) for tap in range(4))
        outer, inner = x * (x - 1) / 6, (x + 1) * (x - 2) / 2
        audio = a * (outer * (2 - x)) + b * (inner * (x - 1)) - c * (inner * x) + d * (outer * (x + 1))
        return np.asarray(audio, np.float32)


class _Channel:
    def __init__(self) -> None:
        self.voices: list[_Voice] = []
        self.controls = dict(RESTING)
        self.left, self.right, self.speed = Glide(1.0), Glide(1.0), Glide(1.0)

    def strike(self, frame: int, source: Tone | Hit, pitch: int, velocity: int) -> None:
        ringing = [voice for voice in self.voices if voice.release is None]
        for voice in ringing[: max(len(ringing) - MAX_VOICES + 1, 0)]:
            voice.release = frame
        for voice in ringing:
            choked = isinstance(source, Hit) and pitch in HI_HATS and voice.pitch in HI_HATS
            if choked or (voice.pitch == pitch and not voice.key_down and isinstance(source, Tone)):
                voice.release = frame
        self.voices.append(_Voice(source, pitch, 0.02 + 0.98 * (velocity / 127) ** 1.6, frame))

    def let_go(self, frame: int, pitch: int) -> None:
        for voice in self.voices:
            if voice.pitch == pitch and voice.key_down:
                voice.key_down = False
                break
        self._damp(frame)

    def control(self, frame: int, kind: int, number: int, value: int) -> None:
        controls = self.controls
        controls[kind, number] = value
        if kind in (BEND, BEND_RANGE):
            semitones = (controls[BEND, 0] / BEND_CENTRE - 1) * min(controls[BEND_RANGE, 0], 48)
            self._set(self.speed, frame, 2 ** (semitones / 12))
        elif kind == CONTROL and number in (VOLUME, EXPRESSION, PAN):
            level = (controls[CONTROL, VOLUME] / 100 * controls[CONTROL, EXPRESSION] / 127) ** 2
            pan = (controls[CONTROL, PAN] - 64) / 64
            self._set(self.left, frame, level * (1 - pan) ** 0.5)
            self._set(self.right, frame, level * (1 + pan) ** 0.5)
        elif kind == CONTROL and number == PEDAL:
            self._damp(frame)
        elif kind == CONTROL and number in (SOUND_OFF, NOTES_OFF):
            self.release(frame)

    def release(self, frame: int) -> None:
        self.controls[CONTROL, PEDAL] = 0
        for voice in self.voices:
            voice.key_down = False
        self._damp(frame)

    def _set(self, glide: Glide, frame: int, value: float) -> None:
        if self.voices:
            glide.move(frame, value)
        else:
            glide.jump(value)

    def _damp(self, frame: int) -> None:
        if self.controls.get((CONTROL, PEDAL), 0) < 64:
            for voice in self.voices:
                if voice.release is None and not voice.key_down and isinstance(voice.source, Tone):
                    voice.release = frame

    def add_to(self, out: Audio, clock: int) -> None:
        frames = out.shape[1]
        left, right, speed = (glide.over(clock, frames) for glide in (self.left, self.right, self.speed))
        plain = isinstance(left, float) and isinstance(right, float) and left == right == 1
        own = out if plain else silence(frames)
        self.voices = [voice for voice in self.voices if voice.add_to(own, clock, speed)]
        if not plain:
            out[0] += own[0] * left
            out[1] += own[1] * right


class Synth:
    """The built-in instrument of one part."""

    def __init__(self, role: Role = "other", sound: str = "auto") -> None:
        self.role, self.sound = role, sound
        self._channels: dict[int, _Channel] = {}
        self._clock = 0

    def play(self, messages: Sequence[Message], frames: int) -> Audio | None:
        """None stands for silence."""
        for frame, index, kind, number, value in messages:
            if index == KEYSWITCHES:
                continue
            channel = self._channels.get(index) or self._channels.setdefault(index, _Channel())
            if kind == NOTE_ON:
                channel.strike(self._clock + frame, self._source(channel, number, value), number, value)
            elif kind == NOTE_OFF:
                channel.let_go(self._clock + frame, number)
            else:
                channel.control(self._clock + frame, kind, number, value)
        out = None
        for channel in self._channels.values():
            if channel.voices:
                out = silence(frames) if out is None else out
                channel.add_to(out, self._clock)
        self._clock += frames
        return out

    def follow(self, messages: Sequence[Message]) -> None:
        """Keep up with programs and controls while a plugin plays the part, ready to stand in for it."""
        for channel in self._channels.values():
            channel.voices.clear()
        self.play([message for message in messages if message.kind > NOTE_ON], 0)

    def release(self) -> None:
        for channel in self._channels.values():
            channel.release(self._clock)

    def clear(self) -> None:
        self._channels.clear()

    def _source(self, channel: _Channel, pitch: int, velocity: int) -> Tone | Hit:
        sound, program = self.sound, channel.controls[PROGRAM, 0]
        if sound == "auto":
            unprogrammed = self.role if self.role in ("bass", "drums") else "keys"
            sound = unprogrammed if program == NO_PROGRAM or self.role == "drums" else sound_of_program(program)
        return hit(pitch) if sound == "drums" else tone(TIMBRES[sound], pitch, velocity * LAYERS // 128)


class Room:
    """The reverb that the built-in sounds share."""

    def __init__(self) -> None:
        from pedalboard import Reverb

        self._reverb = Reverb(room_size=0.55, damping=0.6, wet_level=0.075, dry_level=0.5)  # 0.5 is unity

    def process(self, audio: Audio) -> Audio:
        stereo = audio if len(audio) == 2 else np.repeat(audio, 2, axis=0)
        wet: Audio = self._reverb.process(stereo, SAMPLE_RATE, buffer_size=64, reset=False)
        return wet
