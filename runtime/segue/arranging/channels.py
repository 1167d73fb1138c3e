"""A MIDI channel and a General MIDI sound for each of Segue's tracks."""

from collections import Counter
from collections.abc import Iterator, Sequence

from segue.music.clip import DRUM_CHANNEL, Clip, Event, Note

CONTROL, PROGRAM, PITCH_BEND = 0xB0, 0xC0, 0xE0
MODULATION, VOLUME, PAN, EXPRESSION, SUSTAIN = 1, 7, 10, 11, 64
PIANO, FINGERED_BASS = 0, 33
UNFIT_PROGRAMS = {*range(32, 40), 47, 55, *range(112, 128)}  # basses, timpani, hits, percussion and noises
PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]


def _events(clip: Clip, *prefix: int) -> list[Event]:
    start = bytes(prefix)
    return sorted(event for track in clip.tracks for event in track.events if event.data.startswith(start))


def choose_channel(clip: Clip, start_tick: int) -> tuple[int, bool]:
    """An unused channel or else the least busy one, and whether it has no notes from `start_tick` on."""
    events = [event for track in clip.tracks for event in track.events if event.data[0] < 0xF0]
    used = {event.data[0] & 15 for event in events} | {note.channel for track in clip.tracks for note in track.notes}
    if unused := [channel for channel in PITCHED_CHANNELS if channel not in used]:
        return unused[0], True
    notes = Counter(note.channel for track in clip.tracks for note in track.notes if note.end_tick > start_tick)
    moves = Counter(event.data[0] & 15 for event in events if event.tick > start_tick)
    channel = min(PITCHED_CHANNELS, key=lambda channel: (moves[channel], notes[channel]))
    return channel, not notes[channel]


def set_up(clip: Clip, channel: int, start_tick: int, like: Sequence[Note], program: int) -> Iterator[Event]:
    """Give a channel the sound and volume that the notes `like` have, and undo what the user left on it."""
    volume = 100
    if like:
        source = Counter(note.channel for note in like).most_common(1)[0][0]
        last = max(note.start_tick for note in like if note.channel == source)
        chosen = [event.data[1] for event in _events(clip, PROGRAM | source) if event.tick <= last]
        program = chosen[-1] if chosen and chosen[-1] not in UNFIT_PROGRAMS else program
        volume = max((event.data[2] for event in _events(clip, CONTROL | source, VOLUME)), default=0) or volume
    messages: list[tuple[int, ...]] = [(PROGRAM | channel, program), (CONTROL | channel, VOLUME, volume)]
    inherited = any(
        any(note.channel == channel for note in track.notes)
        or any(event.data[0] < 0xF0 and event.data[0] & 15 == channel for event in track.events)
        for track in clip.tracks
    )
    if inherited:
        neutral = {MODULATION: 0, PAN: 64, EXPRESSION: 127, SUSTAIN: 0}
        messages += [(PITCH_BEND | channel, 0, 64), *((CONTROL | channel, *setting) for setting in neutral.items())]
    return (Event(start_tick if inherited else 0, bytes(message)) for message in messages)


def pedal_lifts(clip: Clip, tick: int) -> list[Event]:
    """Release each sustain pedal that the clip leaves down, which would hold its last chord for ever."""
    pedals = sorted(
        (
            event
            for track in clip.tracks
            for event in track.events
            if event.data[0] & 0xF0 == CONTROL and event.data[1] == SUSTAIN
        ),
        key=lambda event: event.tick,
    )
    last = {event.data[0]: event for event in pedals}
    return [Event(max(tick, at), bytes([data[0], SUSTAIN, 0])) for at, data in last.values() if data[2] >= 64]
