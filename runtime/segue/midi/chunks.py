"""The bytes of a file's tracks, decoded whatever their lengths and counts claim."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import starmap

from segue.midi.limits import LIMITS, check_limit
from segue.midi.messages import (
    BEND,
    END_OF_TRACK,
    KEY_PRESSURE,
    META,
    NOTE_OFF,
    NOTE_ON,
    NOTES_OFF,
    PROGRAM,
    SOUND_OFF,
    SYSEX,
    SYSEX_END,
    channel_of,
    is_control,
)
from segue.music.clip import Event, Note

PLAYED_FIELDS = 6  # of a Note, those that a file holds
LAST_EVENT = END_OF_TRACK + b"\0"
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}


@dataclass(slots=True)
class Chunk:
    """One track, with its name, tempos and meters still among its events."""

    notes: list[Note] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    end_tick: int = 0


def read_chunks(data: bytes, position: int, name: str, chord_ticks: int) -> Iterator[Chunk]:
    """Every track from `position` on. Notes that start within `chord_ticks` count as struck together."""
    tracks = notes = events = 0
    while position < len(data):
        end = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        if not data.startswith(b"MTrk", position):
            foreign = data[position : position + 4].isalnum() and data.startswith(b"MTrk", end)
            position = end if foreign else _next_track(data, position)
            continue
        position += 8
        following = _next_track(data, position)
        closed = data[end - 3 : end] == LAST_EVENT
        if following < end:
            # Overstated, unless the letters are only part of some text.
            end = end if closed and data.find(LAST_EVENT, position, following) < 0 else following
        elif not closed and not data[end : end + 4].isalpha():
            end = following
        chunk = _decode(data[position:end], chord_ticks)
        tracks, notes, events = tracks + 1, notes + len(chunk.notes), events + len(chunk.events)
        check_limit(name, tracks, "tracks")
        check_limit(name, notes, "notes")
        check_limit(name, events, "controller and other events")
        position = max(end, position)
        yield chunk


def _next_track(data: bytes, position: int) -> int:
    found = data.find(b"MTrk", position)
    return found if found >= 0 else len(data)


def _number(data: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    number = 0
    while (byte := data[position]) > 127:
        number = (number << 7 | byte & 127) & 0x1FFFFFF
        position += 1
    return number << 7 | byte, position + 1


def _decode(data: bytes, chord_ticks: int) -> Chunk:
    """Stops early, with too many notes or events, once a limit is passed."""
    struck: list[int] = []  # each note's fields in turn, as a list for each would busy the garbage collector
    sounding: defaultdict[int, deque[int]] = defaultdict(deque)  # where in it each key's open notes start
    events: list[Event] = []
    most_fields, most_events = PLAYED_FIELDS * LIMITS["notes"], LIMITS["controller and other events"]
    position = tick = end_tick = running = 0
    try:
        while True:
            delta = data[position]
            if delta < 128:
                position += 1
            else:
                delta, position = _number(data, position)
                if delta >> 31:  # a negative 32-bit number
                    delta = max(delta - (1 << 32), -tick)
            tick += delta
            status = data[position]
            if status < 128:
                status = running
            else:
                position += 1
            if NOTE_OFF <= status < KEY_PRESSURE:
                running, pitch, velocity = status, data[position] & 127, data[position + 1]
                position += 2
                held = sounding[(status & 15) << 7 | pitch]
                if status >= NOTE_ON and velocity:
                    held.append(len(struck))
                    struck += tick, -1, pitch, velocity if velocity < 128 else 127, status & 15, 0
                    if len(struck) > most_fields:
                        break
                elif held:
                    at = held.popleft()
                    struck[at + 1] = tick if tick > struck[at] else struck[at]
                    struck[at + 5] = velocity if velocity < 128 else 127
            elif KEY_PRESSURE <= status < SYSEX:
                running, size = status, 1 if PROGRAM <= status < BEND else 2
                last = min(data[position + size - 1], 127)
                message = (status, last) if size == 1 else (status, data[position] & 127, last)
                events.append(Event(tick, bytes(message)))
                position += size
            elif status in (SYSEX, SYSEX_END, META):
                head = data[position - 1 : position + (status == META)]
                if head != END_OF_TRACK:
                    size, position = _number(data, position + len(head) - 1)
                    position += size
                    events.append(Event(tick, head + data[position - size : position]))
                elif data.endswith(LAST_EVENT, position + 2):  # a false end, as there is another
                    position += 2
                else:
                    end_tick = tick
                    break
            else:  # a message that belongs on a cable, or data with no status
                position += SYSTEM_DATA_BYTES.get(status, 0 if status else 1)
            end_tick = tick
            if len(events) > most_events:
                break
    except IndexError:
        pass  # the track stops short, perhaps in the middle of an event
    events.sort(key=lambda event: event.tick)
    notes: Iterable[Sequence[int]] = zip(*PLAYED_FIELDS * [iter(struck)], strict=True)
    if stuck := {key for key, held in sounding.items() if held}:
        notes = _released(list(map(list, notes)), stuck, events, end_tick, chord_ticks)
    return Chunk(sorted(starmap(Note, notes)), events, end_tick)


def _released(
    struck: list[list[int]], stuck: set[int], events: list[Event], end_tick: int, chord_ticks: int
) -> list[list[int]]:
    """End the notes of keys that were struck more often than released.

    Each release goes to the latest strike before it. A note left with none ends when its channel next plays.
    """
    stops: defaultdict[int, list[int]] = defaultdict(list)
    by_key: defaultdict[int, list[list[int]]] = defaultdict(list)
    for tick, data in events:
        if is_control(data, SOUND_OFF, NOTES_OFF):
            stops[channel_of(data)].append(tick)
    for note in sorted(struck):
        stops[note[4]].append(note[0])
        if (key := note[4] << 7 | note[2]) in stuck:
            by_key[key].append(note)
    for ticks in stops.values():
        ticks.sort()
    for key, notes in by_key.items():
        releases, ticks = sorted(note[1] for note in notes), stops[key >> 7]
        release_velocities = {note[1]: note[5] for note in notes}
        for note, again in zip(notes, [*(note[0] for note in notes[1:]), max(end_tick, notes[-1][0])], strict=True):
            release, stop = bisect_right(releases, note[0]), bisect_right(ticks, note[0] + chord_ticks)
            if release < len(releases) and releases[release] <= again:
                note[1] = releases[release]
            else:
                note[1] = min([again, *ticks[stop : stop + 1]])
            note[5] = release_velocities.get(note[1], 0)
    return struck
