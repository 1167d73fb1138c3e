"""The song as a plugin keeps it in the DAW's project: MessagePack in base64, which holds data and nothing else."""

import base64

import msgspec

from segue.errors import SegueError
from segue.music.clip import Note
from segue_host.bridge.casting import Heard

VERSION = 1


class _Header(msgspec.Struct):
    version: int


class Saved(_Header):
    project: str  # the same in every plugin that plays this song
    key: str  # this plugin's
    clips: dict[str, list[tuple[int, int, int, int, int]]]  # `heard`, as start, end, pitch, velocity and channel
    session: bytes

    @property
    def heard(self) -> Heard:
        return {key: tuple(Note(*note) for note in notes) for key, notes in self.clips.items()}


def saved_song(project: str, key: str, heard: Heard, session: bytes) -> Saved:
    return Saved(VERSION, project, key, {home: [note[:5] for note in notes] for home, notes in heard.items()}, session)


def song_text(saved: Saved) -> bytes:
    return base64.b64encode(msgspec.msgpack.encode(saved))


def parse_song(text: bytes) -> Saved:
    try:
        data = base64.b64decode(text, validate=True)
        if msgspec.msgpack.decode(data, type=_Header).version > VERSION:
            raise SegueError("The song in your DAW's project was saved by a newer Segue. Update Segue to open it.")
        return msgspec.msgpack.decode(data, type=Saved)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise SegueError("The song in your DAW's project is damaged. Its notes still play.") from error
