"""Giving the plugins a song: its notes to play, and its session to keep."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock

from segue.music.song import Song
from segue.project.session import session_bytes
from segue.project.work import Work
from segue_host.bridge import casting
from segue_host.bridge.casting import Heard, Performer
from segue_host.bridge.desk import Seat
from segue_host.bridge.saved import saved_song, song_text
from segue_host.bridge.wire import Topic, take_text

Texts = Future[list[bytes]]  # a take for each seat


class Sender:
    """Gets every take ready on a thread of its own, so that choosing one costs little however long the song is."""

    def __init__(self) -> None:
        self._pool, self._lock = ThreadPoolExecutor(1), Lock()
        self._ready: dict[int, tuple[Song, Texts]] = {}  # by the song's id, which the song itself keeps in use
        self._ready_for: object = None
        self._playing: Texts | None = None

    @property
    def idle(self) -> bool:
        return not self._playing or self._playing.done()

    def play(self, seats: Sequence[Seat], work: Work, heard: Heard) -> None:
        """The song on show. It does nothing if the plugins have that already."""
        assert work.shown and work.kept
        players = [seat.player for seat in seats]
        before, self._ready = self._ready, {}
        usable = before if self._ready_for == (seats, players, work.rack, work.identity) else {}
        self._ready_for = seats, players, work.rack, work.identity
        for song in (version.song for version in (work.shown, *work.takes, work.kept)):
            if id(song) not in self._ready:
                old = usable.pop(id(song), None)
                self._ready[id(song)] = old or (song, self._pool.submit(_texts, song, work, heard, players))
        texts = self._ready[id(work.shown.song)][1]
        with self._lock:
            is_new, self._playing = texts is not self._playing, texts
        for _, unwanted in before.values():
            unwanted.cancel()
        if is_new:
            texts.add_done_callback(lambda _: self._send(seats, texts))

    def close(self) -> None:
        """Returns once the song on show has been sent."""
        self._pool.shutdown()

    def _send(self, seats: Sequence[Seat], texts: Texts) -> None:
        with self._lock:
            if texts is self._playing:
                for seat, text in zip(seats, texts.result(), strict=True):
                    seat.instance.send(Topic.TAKE, text)


def _texts(song: Song, work: Work, heard: Heard, players: Sequence[Performer]) -> list[bytes]:
    muted = {part for part, gain in enumerate(work.rack.gains(song.parts)) if not gain}
    return [take_text(notes) for notes in casting.takes(song, heard, players, muted).values()]


def store(seats: Sequence[Seat], work: Work, heard: Heard) -> None:
    """Each plugin keeps the whole song, so any of them may be deleted. This can be slow, and works on any thread."""
    session = session_bytes(work)
    for seat in seats:
        seat.saved = saved_song(seat.project, seat.key, heard, session)
        seat.instance.send(Topic.SONG, song_text(seat.saved))
