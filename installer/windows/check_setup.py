"""Use a setup program under Wine as a musician would: python -m installer.windows.check_setup SETUP INSTRUMENT.vst3

`.ci/windows` gives it a screen and a prefix. It leaves a screenshot of the window beside the setup program.
"""

import getpass
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from installer.smoke import check_music

HOME = Path(os.environ["WINEPREFIX"], "drive_c", "users", getpass.getuser())
LOCAL = HOME / "AppData" / "Local"
INSTALLED = LOCAL / "Programs" / "Segue"
DAW_PLUGIN = LOCAL / "Programs" / "Common" / "VST3" / "Segue.vst3"
SHORTCUT = HOME / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Segue.lnk"
SONGS = HOME / "Mina låtar"
KEYS = {
    r"HKCU\Software\Classes\.mid\OpenWithProgids": "Segue.Clip",
    r"HKCU\Software\Classes\.segue": "Segue.Session",
    r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Segue": "Uninstall.exe",
}


def wine(*command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(["wine", *command], cwd=SONGS, capture_output=True, text=True, errors="replace", timeout=300)
    assert not (check and done.returncode), f"{command} failed: {done.stdout}{done.stderr}"
    return done


def start(*command: str) -> None:
    """A program that goes on running, and would hold a pipe open."""
    subprocess.run(
        ["wine", "start", *command], cwd=SONGS, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=60
    )


def wait_for(found: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not found():
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.2)


def traces() -> list[bool]:
    """Whether each thing that setup adds is there."""
    registered = [value in wine("reg", "query", key, check=False).stdout for key, value in KEYS.items()]
    return [*registered, *(path.exists() for path in (INSTALLED / "segue.exe", DAW_PLUGIN, SHORTCUT))]


def continue_a_loop(instrument: Path) -> None:
    segue = INSTALLED / "segue.exe"
    wine(segue, "arrange", "--chords", "Am F C G", "--band", "rock", "-o", "loop.mid")
    for options in ["-o", "built-in.wav"], ["--instrument", f"Z:{instrument}", "-o", "plugin.wav"]:
        wine(segue, "continue", "loop.mid", "--seed", "1", *options)
        check_music(SONGS / options[-1], 22)
    assert (SONGS / "plugin.wav").read_bytes()[:500_000] != (SONGS / "built-in.wav").read_bytes()[:500_000]


def open_the_window(setup: Path) -> None:
    """By the command that "Open with" runs, which Wine 8 does not look up. While it is open, setup must refuse."""
    registered = wine("reg", "query", r"HKCU\Software\Classes\Segue.Clip\shell\open\command").stdout
    program, clip = re.findall('"(.*?)"', registered)
    start(program, clip.replace("%1", "loop.mid"))
    wait_for(lambda: any(LOCAL.rglob("[!.]*.segue")), "the window to autosave the loop")
    assert wine(setup, "/S", check=False).returncode, "Setup ran over a running Segue."
    subprocess.run(["import", "-window", "root", setup.with_name("window.png")], check=True)
    wine("taskkill", "/im", "Segue App.exe")
    wait_for(lambda: wine("taskkill", "/im", "Segue App.exe", check=False).returncode, "the window to close")


def main(setup: Path, instrument: Path) -> None:
    for folder in SONGS, INSTALLED, LOCAL / "segue":
        shutil.rmtree(folder, ignore_errors=True)
    SONGS.mkdir()
    start("/min", "notepad")  # or Wine would start and stop for each command
    assert wine("cmd", "/c", "python", "--version", check=False).returncode, "Python is on the path."
    wine(setup, "/S")
    assert all(traces()), traces()
    continue_a_loop(instrument)
    open_the_window(setup)

    outdated, song = INSTALLED / "_internal" / "outdated.dll", INSTALLED / "saved here.mid"
    outdated.touch()
    shutil.copy(SONGS / "loop.mid", song)
    kept = [song, *SONGS.iterdir(), *LOCAL.rglob("*.segue")]
    wine(setup, "/S")
    assert all(traces()) and not outdated.exists()
    wine(INSTALLED / "segue.exe", "inspect", "loop.mid")

    wine(INSTALLED / "Uninstall.exe", "/S")
    wait_for(lambda: not any(traces()), "the uninstaller")
    assert list(INSTALLED.iterdir()) == [song]
    assert all(path.exists() for path in kept)
    print("Setup installs, plays a band through a plugin, opens a clip, upgrades, and uninstalls leaving the songs.")


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
