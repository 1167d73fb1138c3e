"""Headless Ardour, in a network of its own that has nothing but loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import need

pytestmark = pytest.mark.linux


def test_ardour_plays_a_clip_in_records_the_take_and_bounces_it_without_the_app(bundle, tmp_path):
    need(all(map(shutil.which, ("ardour7-lua", "unshare", "ip"))), "Debian 12's Ardour, unshare and ip")
    command = ["unshare", "--net", "--map-root-user", sys.executable, "-m", "tests.daw.ardour_headless", tmp_path / "a"]
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
