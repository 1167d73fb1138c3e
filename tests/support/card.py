"""A sound card that a test turns by hand, so that every frame is known."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from segue_host import SAMPLE_RATE, Player
from segue_host.playback import player as playing


class Card:
    """Stands in for the stream and for the clock. Its sound leaves the speakers as soon as it is taken."""

    active, now = True, 0.0

    def open(self, callback, *_):
        self.callback = callback
        return self

    def close(self):
        pass

    def listen(self, seconds):
        pieces = []
        while len(pieces) * playing.DEVICE_FRAMES < seconds * SAMPLE_RATE:
            run, deadline = self.player._run, time.monotonic() + 60
            while run and not (run.pieces or run.complete):
                assert time.monotonic() < deadline
                time.sleep(0.001)
            pieces.append(np.empty((playing.DEVICE_FRAMES, 2), np.float32))
            self.callback(pieces[-1], len(pieces[-1]), SimpleNamespace(outputBufferDacTime=1e-9, currentTime=0), None)
            self.now += len(pieces[-1]) / SAMPLE_RATE
        return np.concatenate(pieces).T


@pytest.fixture
def start(monkeypatch):
    card = Card()
    monkeypatch.setattr(playing, "open_output", card.open)
    monkeypatch.setattr("segue_host.playback.run.time", SimpleNamespace(monotonic=lambda: card.now))

    @contextmanager
    def start(song, studio, rack, loop=None):
        with Player(studio) as card.player:
            card.player.set_song(song)
            card.player.set_rack(rack)
            card.player.set_loop(loop)
            card.player.play()
            yield card.player, card.listen

    return start
