"""Which plugin plays which part, and the notes that it must add to its track, or silence, to play the song."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from segue.music.clip import Note
from segue.music.part import Part, Role
from segue.music.song import Song
from segue_host.bridge.tape import pedal_notes
from segue_host.bridge.wire import TICKS_PER_QUARTER, TakeNote

CHOICES: tuple[Role | None, ...] = (None, "melody", "chords", "bass", "drums")  # the plugin's Part; None is This track

Heard = Mapping[str, tuple[Note, ...]]  # the clips that a song was made from, by plugin, in the order of its tracks


class Performer(NamedTuple):
    key: str  # the plugin's, for as long as it is in the project
    choice: Role | None


def cast(parts: Sequence[Part], players: Sequence[Performer], homes: Sequence[str]) -> list[list[str]]:
    """For each part, who plays it. `homes` are the plugins that the song's first tracks came from.

    A part goes to those who chose its role, or else stays on its track. Each new part takes a plugin that has no clip,
    and shares one once those run out. Drums share with nobody.
    """
    unchosen = [key for key, choice in players if not choice]
    idle = [key for key in unchosen if key not in homes]
    fallback = idle[:1] or unchosen[:1]
    keys = []
    for part in parts:
        home = homes[part.track] if part.track < len(homes) else None
        chosen = [
            key for key, choice in players if choice == part.role and (key == home or not home or key not in homes)
        ]
        if home in chosen or (home in unchosen and not chosen):
            keys.append([str(home)])
        elif chosen or home:
            keys.append(chosen)
        elif part.role == "drums":
            keys.append([idle.pop()] if idle and idle[-1:] != fallback else [])
        else:
            keys.append([idle.pop(0)] if idle else fallback)
    return keys


def takes(
    song: Song, heard: Heard, players: Sequence[Performer], muted: Collection[int] = ()
) -> dict[str, list[TakeNote]]:
    """The DAW plays its own clips, so each plugin gets only the song's differences from those."""
    homes = list(heard)
    cast_as = [() if index in muted else keys for index, keys in enumerate(cast(song.parts, players, homes))]
    chased = [part.role != "drums" for part in song.parts]
    found: dict[str, list[TakeNote]] = {player.key: [] for player in players}
    for index in range(max(len(song.clip.tracks), len(homes))):
        own = {note[:5] for note in heard[homes[index]]} if index < len(homes) else set()
        notes = {note[:5]: note.part for note in on_timeline(song, index)}
        for (start, end, key, velocity, channel), part in notes.items():
            if (start, end, key, velocity, channel) not in own:
                for player in cast_as[part]:
                    found[player].append(TakeNote(start, end, channel, key, velocity, chased[part]))
        if own and homes[index] in found:
            found[homes[index]] += (
                TakeNote(start, end, channel, key, 0) for start, end, key, _, channel in own - {*notes}
            )
    return found


def on_timeline(song: Song, index: int) -> Iterable[Note]:
    """A track's notes and pedal in the plugin's ticks."""
    parts = [number for number, part in enumerate(song.parts) if part.track == index]
    if not parts:
        return ()
    track, scale = song.clip.tracks[index], TICKS_PER_QUARTER / song.clip.ticks_per_quarter
    notes = (*track.notes, *(note._replace(part=parts[0]) for note in pedal_notes(track)))
    if scale == 1:
        return notes
    return (
        note._replace(
            start_tick=(start := round(note.start_tick * scale)), end_tick=max(round(note.end_tick * scale), start + 1)
        )
        for note in notes
    )
