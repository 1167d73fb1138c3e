"""A private sound card that plays to nowhere, and a recording of what it plays."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

from tests.conftest import need
from tests.support.screen import running, wait_for

SOUND = ("--format=float32le", "--rate=44100", "--channels=2")


@contextmanager
def null_sink():
    """Yield `environment`, in which a new process has this sound card alone, and `heard()`, (2, frames) so far."""
    need(all(map(shutil.which, ("pulseaudio", "parec"))), "pulseaudio and parec")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))  # a socket's path must be short
        socket, alsa, tape = folder / "socket", folder / "alsa.conf", folder / "tape"
        alsa.write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        environment = os.environ | {"PULSE_SERVER": f"unix:{socket}", "ALSA_CONFIG_PATH": str(alsa)}
        private = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "XDG_CONFIG_HOME": str(folder)}
        quiet = {"env": environment | private, "stderr": subprocess.DEVNULL}
        modules = (
            f"--load=module-null-sink sink_name=null norewinds=1 {' '.join(word[2:] for word in SOUND)}",
            f"--load=module-native-protocol-unix auth-anonymous=1 socket={socket}",
        )
        options = ("-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no", "--high-priority=no")
        stack.enter_context(running("pulseaudio", *options, *modules, **quiet))
        wait_for(socket.exists, "the sound server")
        file = stack.enter_context(tape.open("wb"))
        stack.enter_context(running("parec", "-d", "null.monitor", "--latency-msec=30", *SOUND, stdout=file, **quiet))
        wait_for(lambda: tape.stat().st_size, "the recording to start")

        def heard():
            return np.fromfile(tape, np.float32, tape.stat().st_size // 8 * 2).reshape(-1, 2).T

        yield SimpleNamespace(environment=environment, heard=heard)
