"""A jam and a DAW, two processes that share Ableton Link. It multicasts, so this runs only without a network."""

import asyncio
import socket
import subprocess
import sys
import time

from tests.support.screen import running, wait_for

DAW_BPM = 333.0


def daw():
    """Obey each line of input, and answer with the place in the bar between two readings of the shared clock."""
    from aalink import Link

    async def join():
        return Link(DAW_BPM)

    link = asyncio.run(join())
    link.quantum, link.start_stop_sync_enabled, link.enabled = 4, True, True
    for line in sys.stdin:
        if line == "tempo\n":
            link.tempo = DAW_BPM
        elif line in ("play\n", "stop\n"):
            link.playing = line == "play\n"
        print(link.num_peers, link.tempo, link.beat, time.monotonic(), flush=True)


def jam():
    from segue.music.theory import Meter
    from segue_host.live.clocks import make_clock
    from segue_host.live.jam import Jam
    from tests.support.jamming import BAR, BEAT, left_down, new_engine, note

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with running(sys.executable, "-m", __spec__.name, "daw", **pipes) as peer:

        def ask(order=""):
            print(order, file=peer.stdin, flush=True)
            return [float(word) for word in peer.stdout.readline().split()]

        def in_phase():
            _, bpm, beat, then = ask()
            ours = clock.position(0) - (time.monotonic() - then) * bpm / 60 * BEAT
            return abs((ours - beat * BEAT + BAR / 2) % BAR - BAR / 2) < 0.5

        ask()
        make_clock("own", 100, Meter())
        time.sleep(0.6)  # of the two, Link then follows the older
        assert ask()[0] == 0, "only the Link clock may join"
        clock, sounded = make_clock("link", 100, Meter()), []
        playing = Jam(new_engine("solo"), clock, sound=sounded.append)
        playing.start()
        try:
            wait_for(lambda: ask()[0] == 1, "the peer")
            wait_for(lambda: ask("tempo") and abs(clock.bpm - DAW_BPM) < 0.01, "the DAW's tempo")
            wait_for(in_phase, "the DAW's bar lines")
            playing.set_tempo(300)
            wait_for(lambda: abs(ask()[1] - 300) < 0.01, "the DAW to take a tempo")
            ask("play")
            wait_for(lambda: clock._shares_transport, "the DAW's start")
            for pitch in (48, 52, 55):
                playing.play(note(0, pitch, 90))
            wait_for(lambda: playing.engine.keys.down, "a melody")
            ask("stop")
            wait_for(
                lambda: not playing.rolling and len(left_down(sounded[:])) == 3, "only the player's keys to be down"
            )
        finally:
            playing.stop()
            clock.close()
        assert not playing.fault
        wait_for(lambda: ask()[0] == 0, "Segue to leave")
    print("in time")


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "there is a network here"
    daw() if "daw" in sys.argv else jam()
