"""Ableton Link between two processes, in a network namespace that has nothing but loopback."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conftest import need

pytestmark = pytest.mark.linux

UNSHARE = ["unshare", "--net", "--map-root-user"]
LOOPBACK = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$@"'


def test_it_shares_tempo_bar_lines_and_stops_with_a_peer():
    need(find_spec("aalink") and shutil.which("ip") and shutil.which("unshare"), "aalink, ip and unshare")
    need(not subprocess.run([*UNSHARE, "true"], capture_output=True).returncode, "leave to make a network namespace")
    command = [*UNSHARE, "sh", "-c", LOOPBACK, "sh", sys.executable, "-m", "tests.live.link_peers"]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert ended.stdout == "in time\n", ended.stderr
