"""A clip as messages at exact frames, sorted into the rack's parts, and a cursor that reads them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from segue.hearing.notes import find_drums
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, MELODY_TRACK, Clip, Note
from segue.music.timing import TempoMap
from segue.rack import PARTS, Rack
from segue_host.audio import SAMPLE_RATE
from segue_host.messages import (
    BEND,
    BEND_RANGE,
    CONTROL,
    EXPRESSION,
    NOTE_OFF,
    NOTE_ON,
    PEDAL,
    PROGRAM,
    RESET_CONTROLS,
    RESTING,
    SOUND_OFF,
    Message,
    decode,
)

Messages = dict[str, list[Message]]  # by part

_OWN_TRACKS = {MELODY_TRACK: "melody", CHORDS_TRACK: "chords", BASS_TRACK: "bass"}
_SHORTEST_NOTE_FRAMES = SAMPLE_RATE // 200  # drum machines write notes of no length
_DATA_ENTRY, _NRPN, _RPN = 6, (98, 99), (100, 101)


def _parts(clip: Clip) -> dict[tuple[int, int], str]:
    """By track and channel, for those that have notes."""
    drums = find_drums(clip)
    return {
        (index, channel): _OWN_TRACKS.get(track.name, "drums" if (index, channel) in drums else "clip")
        for index, track in enumerate(clip.tracks)
        for channel in sorted({note.channel for note in track.notes})
    }


def sounding_parts(clip: Clip, rack: Rack) -> list[str]:
    """The parts that have notes and are not silenced by mute or solo."""
    played = set(_parts(clip).values())
    return [part for part in PARTS if part in played and rack.gain(part)]


def _lanes(clip: Clip, parts: dict[tuple[int, int], str]) -> dict[tuple[int, int], int]:
    """Number the instruments, each of which has its own pedal, bend and program.

    Tracks on one channel are one instrument, like a pianist's two hands, unless their programs differ. A DAW that puts
    everything on one channel tells them apart by name alone.
    """
    by_name = len({channel for (_, channel), part in parts.items() if part == "clip"}) == 1
    first: dict[tuple[str, int], tuple[int | None, str]] = {}
    numbers: dict[tuple[object, ...], int] = {}
    lanes = {}
    for (index, channel), part in parts.items():
        track = clip.tracks[index]
        program = next((data[1] for _, data in track.events if data[0] == PROGRAM | channel), None)
        first_program, first_name = first.setdefault((part, channel), (program, track.name))
        name = (track.name or first_name) if by_name else ""
        instrument = (part, channel, first_program if program is None else program, name)
        lanes[index, channel] = numbers.setdefault(instrument, len(numbers))
    return lanes


class Score:
    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self._tempo = TempoMap(clip)
        parts = _parts(clip)
        lanes = _lanes(clip, parts)
        self.lane_parts = {lane: parts[source] for source, lane in lanes.items()}
        tables = [np.zeros((0, 5), np.int64)]
        for index, track in enumerate(clip.tracks):
            table = np.fromiter(chain.from_iterable(track.notes), np.int64).reshape(-1, len(Note._fields))[:, :5]
            table[:, 4] = np.take([lanes.get((index, channel), 0) for channel in range(16)], table[:, 4])
            tables.append(table)
        notes = np.concatenate(tables)
        notes[:, :2] = self._frames(notes[:, :2])
        notes = notes[np.lexsort((-notes[:, 1], notes[:, 2], notes[:, 4], notes[:, 0]))]
        doubled = ~np.diff(notes[:, (0, 2, 4)], axis=0, prepend=-1).any(axis=1)  # one key, struck twice at once
        start, end, pitch, velocity, lane = notes[~doubled].T
        end = np.maximum(end, start + _SHORTEST_NOTE_FRAMES)
        self._notes = np.c_[start, end, lane, pitch, velocity]
        self.end_frame = max(self.frame_at(clip.end_tick), int(end.max(initial=0)))

        controls = np.array(sorted(_controls(clip, lanes), key=lambda row: row[0]), np.int64).reshape(-1, 5)
        controls[:, 0] = self._frames(controls[:, 0])
        pedalled = np.unique(controls[(controls[:, 2] == CONTROL) & (controls[:, 3] == PEDAL), 1]).tolist()
        lifts = np.array([(self.end_frame, lane, CONTROL, PEDAL, 0) for lane in pedalled], np.int64).reshape(-1, 5)
        self._controls = controls = np.r_[controls[controls[:, 0] < self.end_frame], lifts]
        zero = np.zeros_like(start)
        rows = np.r_[
            np.c_[end, lane, zero + NOTE_OFF, pitch, zero],
            controls,
            np.c_[start, lane, zero + NOTE_ON, pitch, velocity],
        ]
        self._rows = rows[np.argsort(rows[:, 0], kind="stable")]  # at one frame: releases, controls, strikes
        self._row_frames = self._rows[:, 0].copy()

    def _frames(self, ticks: np.ndarray) -> np.ndarray:
        return np.asarray(np.rint(self._tempo.ticks_to_seconds(ticks) * SAMPLE_RATE), np.int64)

    def frame_at(self, tick: float) -> int:
        return int(self._frames(np.asarray(tick)))

    def tick_at(self, frame: float) -> float:
        return float(self._tempo.seconds_to_ticks(frame / SAMPLE_RATE))

    def between(self, start: int, end: int) -> list[list[int]]:
        """Rows of frame, lane, kind, number and value."""
        first, last = self._row_frames.searchsorted((start, end))
        rows: list[list[int]] = self._rows[first:last].tolist()
        return rows

    def held_at(self, frame: int) -> dict[tuple[str, int, int, int], tuple[int, int]]:
        """Notes struck before `frame` and not released before it: part, lane, pitch and start, to velocity and end."""
        notes = self._notes[(self._notes[:, 0] < frame) & (frame <= self._notes[:, 1])].tolist()
        return {
            (self.lane_parts[lane], lane, pitch, start): (velocity, end) for start, end, lane, pitch, velocity in notes
        }

    def controls_at(self, frame: int) -> dict[tuple[str, int, int, int], int]:
        """The last value before `frame`, by part, lane, kind and number."""
        earlier = self._controls[: self._controls[:, 0].searchsorted(frame)][::-1]
        _, latest = np.unique(earlier[:, 1:4] @ (1 << 20, 1 << 8, 1), return_index=True)
        rows = earlier[latest].tolist()
        return {(self.lane_parts[lane], lane, kind, number): value for _, lane, kind, number, value in rows}


def _controls(clip: Clip, lanes: dict[tuple[int, int], int]) -> Iterator[tuple[int, int, int, int, int]]:
    """Rows of tick, lane, kind, number and value. A track with no notes on a channel steers all that have."""
    sharing = defaultdict(set)
    for (_, channel), lane in lanes.items():
        sharing[channel].add(lane)
    for index, track in enumerate(clip.tracks):
        chosen: dict[tuple[int, int], int] = {}  # the registered parameter that data entry sets
        for tick, data in track.events:
            if not (decoded := decode(data)):
                continue
            kind, number, value = decoded
            channel = data[0] & 15
            changes = [decoded]
            if kind == CONTROL and number in _RPN:
                chosen[channel, number] = value
            elif kind == CONTROL and number in _NRPN:
                chosen[channel, _RPN[0]] = 127
            elif kind == CONTROL and number == _DATA_ENTRY and all(chosen.get((channel, n)) == 0 for n in _RPN):
                changes = [(BEND_RANGE, 0, value)]
            elif kind == CONTROL and number == RESET_CONTROLS:
                reset = ((CONTROL, 1), (CONTROL, EXPRESSION), (CONTROL, PEDAL), (BEND, 0))
                changes = [(*control, RESTING.get(control, 0)) for control in reset]
            elif kind in (NOTE_ON, NOTE_OFF) or (kind == CONTROL and number >= SOUND_OFF):
                continue  # the notes already have their ends
            for lane in [lanes[index, channel]] if (index, channel) in lanes else sharing[channel]:
                for change in changes:
                    yield tick, lane, *change


class Cursor:
    """Reads a score block by block, and can move to any place in any score without leaving a note hanging."""

    _WORTH_STRIKING_FRAMES = SAMPLE_RATE // 10

    def __init__(self, score: Score) -> None:
        self.score = score
        self.frame = 0
        self._messages: Messages = defaultdict(list)
        self._block_frames = 0

    def advance(self, frames: int) -> None:
        shift, parts = self._block_frames - self.frame, self.score.lane_parts
        for frame, lane, kind, number, value in self.score.between(self.frame, self.frame + frames):
            self._messages[parts[lane]].append(Message(frame + shift, lane, kind, number, value))
        self.frame += frames
        self._block_frames += frames

    def move(self, score: Score, frame: int) -> None:
        """Notes that both places hold ring on. Others are released or struck, and controls catch up."""
        old_notes, new_notes = self.score.held_at(self.frame), score.held_at(frame)
        old_controls, new_controls = self.score.controls_at(self.frame), score.controls_at(frame)
        for part, lane, pitch, _ in old_notes.keys() - new_notes.keys():
            self._send(part, lane, NOTE_OFF, pitch, 0)
        if frame != self.frame:
            old_controls |= self._lift_pedals()
        for key in sorted(old_controls | new_controls):
            resting = RESTING.get(key[2:], 0)
            if (value := new_controls.get(key, resting)) != old_controls.get(key, resting):
                self._send(*key, value)
        for note, (velocity, end) in new_notes.items():
            part, lane, pitch, _ = note
            if note not in old_notes and part != "drums" and end - frame >= self._WORTH_STRIKING_FRAMES:
                self._send(part, lane, NOTE_ON, pitch, velocity)
        self.score, self.frame = score, frame

    def _lift_pedals(self) -> dict[tuple[str, int, int, int], int]:
        down = [
            key for key, value in self.score.controls_at(self.frame).items() if key[2:] == (CONTROL, PEDAL) and value
        ]
        for key in down:
            self._send(*key, 0)
        return dict.fromkeys(down, 0)

    def take(self) -> Messages:
        """End the block."""
        messages, self._messages, self._block_frames = self._messages, defaultdict(list), 0
        return messages

    def _send(self, part: str, lane: int, kind: int, number: int, value: int) -> None:
        self._messages[part].append(Message(self._block_frames, lane, kind, number, value))
