"""Plays the built-in sounds and SoundFonts from MIDI, in blocks of any size."""

from collections.abc import Sequence

import numpy as np

from segue.midi.messages import (
    BANK,
    BEND,
    BEND_CENTRE,
    CONTROL,
    EXPRESSION,
    MODULATION,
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
from segue_host.audio import SAMPLE_RATE, Audio, Glide, sides
from segue_host.messages import BEND_RANGE, KEYSWITCHES, NO_PROGRAM, RESTING, Message
from segue_host.sounds import sampler
from segue_host.sounds.drums import HI_HATS, hit
from segue_host.sounds.sampler import Sampled
from segue_host.sounds.soundfont import KITS, Preset
from segue_host.sounds.tones import LAYERS, TIMBRES, tone
from segue_host.sounds.voice import FOREVER, Layer, Travel, Voice, fade

MAX_VOICES = 96  # on one channel; past it the oldest is cut off
_MOST_OF_ONE_KEY = 3  # strokes of a cymbal that ring on together
_VIBRATO_HZ, _VIBRATO_SEMITONES = 6, 0.5  # with the modulation wheel right up
_PIANO, _FINGERED_BASS = 0, 33

# The sound of each run of General MIDI programs, by the first program in it, counted from 0.
_PROGRAMS = {
    **{0: "keys", 6: "pluck", 8: "keys", 12: "pluck", 16: "lead", 24: "pluck", 29: "lead", 31: "pluck", 32: "bass"},
    **{40: "lead", 44: "pad", 45: "pluck", 47: "bass", 48: "pad", 55: "lead", 88: "pad", 104: "pluck", 109: "lead"},
    **{112: "pluck", 119: "pad"},
}


def sound_of_program(program: int) -> str:
    return _PROGRAMS[max(first for first in _PROGRAMS if first <= program)]


def _computed(sound: str, pitch: int, velocity: int) -> Layer:
    gain = 0.02 + 0.98 * (velocity / 127) ** 1.6
    if sound == "drums":
        return Layer(hit(pitch), gain, None, group=pitch in HI_HATS)
    source = tone(TIMBRES[sound], pitch, velocity * LAYERS // 128)
    return Layer(source, gain, fade(source.release_frames))


class _Channel:
    def __init__(self) -> None:
        self.voices: list[Voice] = []
        self.controls = dict(RESTING)
        self.left, self.right, self.speed, self.vibrato = Glide(1.0), Glide(1.0), Glide(1.0), Glide(0.0)
        self._ringing: list[Voice] = []  # those that have not been cut off

    def strike(self, frame: int, layers: Sequence[Layer], pitch: int) -> None:
        groups = {layer.group for layer in layers} - {0}
        ringing = [voice for voice in self._ringing if voice.end > frame]
        again = [voice for voice in ringing if voice.pitch == pitch]
        for voice in again:
            if not voice.key_down:
                voice.release(frame)
        cut = {*again[: -_MOST_OF_ONE_KEY * len(layers)], *ringing[:-MAX_VOICES]}
        cut.update(voice for voice in ringing if groups and voice.layer.group in groups)
        for voice in cut:
            voice.choke(frame)
        new = [Voice(layer, pitch, frame, frame + layer.frames) for layer in layers]
        self._ringing = [voice for voice in ringing if voice not in cut] + new
        self.voices += new

    def let_go(self, frame: int, pitch: int) -> None:
        """Of a key that was struck twice, the earlier note."""
        held = [voice for voice in self._ringing if voice.key_down and voice.pitch == pitch]
        for voice in held:
            if voice.start == held[0].start:
                voice.key_down = False
                if not self._pedalled:
                    voice.release(frame)

    def control(self, frame: int, kind: int, number: int, value: int) -> None:
        controls = self.controls
        controls[kind, number] = value
        if kind in (BEND, BEND_RANGE):
            semitones = (controls[BEND, 0] / BEND_CENTRE - 1) * min(controls[BEND_RANGE, 0], 48)
            self._set(self.speed, frame, 2 ** (semitones / 12))
        elif kind == CONTROL and number in (VOLUME, EXPRESSION, PAN):
            level = (controls[CONTROL, VOLUME] / 100 * controls[CONTROL, EXPRESSION] / 127) ** 2
            for glide, side in zip((self.left, self.right), sides((controls[CONTROL, PAN] - 64) / 64), strict=True):
                self._set(glide, frame, level * side)
        elif kind == CONTROL and number == MODULATION:
            self._set(self.vibrato, frame, value / 127 * (2 ** (_VIBRATO_SEMITONES / 12) - 1))
        elif kind == CONTROL and number == PEDAL:
            self._damp(frame)
        elif kind == CONTROL and number in (SOUND_OFF, NOTES_OFF):
            self.release(frame)

    def release(self, frame: int) -> None:
        self.controls[CONTROL, PEDAL] = 0
        for voice in self._ringing:
            voice.key_down = False
        self._damp(frame)

    def silence(self) -> None:
        self.voices, self._ringing = [], []

    def play(self, clock: int, frames: int) -> Audio:
        left, right, travel = self.left.over(clock, frames), self.right.over(clock, frames), self._travel(clock, frames)
        middle, out = np.zeros((1, frames), np.float32), None
        for voice in self.voices:
            first, audio = voice.play(clock, frames, travel)
            if len(audio) == 1 and not voice.layer.pan:
                middle[:, first : first + audio.shape[1]] += audio
                continue
            out = np.zeros((2, frames), np.float32) if out is None else out
            for side, sound, gain in zip(out, (audio[0], audio[-1]), sides(voice.layer.pan), strict=True):
                if gain:
                    side[first : first + len(sound)] += sound if gain == 1 else sound * np.float32(gain)
        self.voices = [voice for voice in self.voices if voice.end > clock + frames]
        out = middle.repeat(2, axis=0) if out is None else np.add(out, middle, out)
        out[0] *= left
        out[1] *= right
        return out

    def _travel(self, clock: int, frames: int) -> Travel | None:
        speed, depth = self.speed.over(clock, frames), self.vibrato.over(clock, frames)
        if not (isinstance(depth, float) and depth == 0):
            turns = (np.arange(frames) + clock % SAMPLE_RATE).astype(np.float32) * np.float32(_VIBRATO_HZ / SAMPLE_RATE)
            speed = np.asarray(speed * (1 + depth * np.sin(turns * np.float32(2 * np.pi))), np.float32)
        if isinstance(speed, float):
            return None if speed == 1 else np.arange(frames + 1, dtype=np.float64) * speed
        travel = np.zeros(frames + 1)
        np.cumsum(speed.astype(np.float64), out=travel[1:])
        return travel

    @property
    def _pedalled(self) -> bool:
        return self.controls.get((CONTROL, PEDAL), 0) >= 64

    def _set(self, glide: Glide, frame: int, value: float) -> None:
        if self.voices:
            glide.move(frame, value)
        else:
            glide.jump(value)

    def _damp(self, frame: int) -> None:
        for voice in () if self._pedalled else self._ringing:
            if not voice.key_down and voice.released == FOREVER:
                voice.release(frame)


class Synth:
    """The instrument of one part: a SoundFont, or one of the computed sounds by name."""

    def __init__(self, role: Role = "other", sound: Sampled | str = "auto") -> None:
        self.role, self.sound = role, sound
        self._channels: dict[int, _Channel] = {}
        self._clock = 0

    def play(self, messages: Sequence[Message], frames: int) -> Audio | None:
        """None stands for silence. Raises SegueError if a SoundFont turns out to be damaged."""
        for frame, index, kind, number, value in messages:
            if index == KEYSWITCHES:
                continue
            channel = self._channels.get(index) or self._channels.setdefault(index, _Channel())
            if kind == NOTE_ON:
                channel.strike(self._clock + frame, self._layers(channel, number, value), number)
            elif kind == NOTE_OFF:
                channel.let_go(self._clock + frame, number)
            else:
                channel.control(self._clock + frame, kind, number, value)
        sounds = [channel.play(self._clock, frames) for channel in self._channels.values() if channel.voices]
        self._clock += frames
        return sum(sounds[1:], sounds[0]) if sounds else None

    def follow(self, messages: Sequence[Message]) -> None:
        """Keep up with programs and controls while a plugin plays the part, ready to stand in for it."""
        for channel in self._channels.values():
            channel.silence()
        self.play([message for message in messages if message.kind > NOTE_ON], 0)

    def load_ahead(self) -> None:
        """The samples that the next notes will need."""
        if isinstance(self.sound, Sampled):
            for channel in list(self._channels.values()) or [_Channel()]:
                sampler.load_ahead(self.sound.font, self._preset(self.sound, channel))

    def clear(self) -> None:
        self._channels.clear()

    def _program(self, channel: _Channel) -> int:
        program = channel.controls[PROGRAM, 0]
        return program if program != NO_PROGRAM else _FINGERED_BASS if self.role == "bass" else _PIANO

    def _preset(self, sound: Sampled, channel: _Channel) -> Preset:
        bank = KITS if self.role == "drums" else channel.controls.get((CONTROL, BANK), 0)
        return sound.chosen(bank, self._program(channel))

    def _layers(self, channel: _Channel, pitch: int, velocity: int) -> Sequence[Layer]:
        if isinstance(sound := self.sound, Sampled):
            return sampler.layers(sound.font, self._preset(sound, channel), pitch, velocity)
        if sound == "auto":
            sound = "drums" if self.role == "drums" else sound_of_program(self._program(channel))
        return [_computed(sound, pitch, velocity)]
