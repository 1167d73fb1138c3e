"""A jam in the `segue` process, on a real X server with real keyboard layouts, and real MIDI ports."""

import signal
import subprocess
from contextlib import closing

import pytest

from segue.live.lineup import PLAYER_TRACK
from segue.midi import read_midi
from segue_app.window import folders
from segue_host.live.saving import jams_folder
from tests.app.window.conftest import own_home  # noqa: F401
from tests.support.jack import Daw, jack_server
from tests.support.jamming import left_down
from tests.support.null_sink import null_sink
from tests.support.outside import press, segue
from tests.support.screen import screen, wait_for, xdotool  # noqa: F401

pytestmark = pytest.mark.linux


@pytest.mark.parametrize(
    ("layout", "letters", "ending"),
    [("fr", "w q z y m", signal.SIGINT), ("de", "y a w z odiaeresis", signal.SIGTERM)],
    ids=["AZERTY and Ctrl-C", "QWERTZ and a kill"],
)
def test_keys_play_by_their_places_and_a_signal_ends_the_jam_well(screen, layout, letters, ending):  # noqa: F811
    """The letters are those of the octave down, C, C sharp, G sharp and the upper E."""
    xdotool("key", "shift")  # X gives its test keyboard a layout when it is first used
    subprocess.run(["setxkbmap", layout], check=True)
    with jack_server(), null_sink() as sink, segue(env=sink.environment) as (process, window):
        wait_for(folders.log_file().exists, "Segue to wake")
        press(window, "ctrl+shift+l")
        with closing(Daw(routed=True)) as daw:
            press(window, "space")
            wait_for(daw.strikes, "the count-in")
            press(window, *letters.split())
            wait_for(lambda: any(channel != 9 for channel, _ in left_down(daw.messages())), "a chord")
            process.send_signal(ending)
            process.wait(60)
            wait_for(lambda: not left_down(daw.messages()), "every release")
    [saved] = jams_folder().iterdir()
    [played] = (track for track in read_midi(saved).tracks if track.name == PLAYER_TRACK)
    assert sorted(note.pitch for note in played.notes) == [48, 49, 56, 64]
