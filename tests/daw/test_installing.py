"""`segue daw install` and `remove`, and what `doctor` finds."""

import sys

import platformdirs
import pytest

from segue.errors import SegueError
from segue_app.cli import main
from segue_host.bridge import installing


def files(home):
    return {path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()}


def troubles():
    return [text for well, text in installing.findings() if not well]


def test_installing_and_removing_touch_only_segues_own_files(home, bundle, capsys):
    installing.remove()
    ardour = platformdirs.user_config_path() / "ardour8"
    for name in (ardour / "scripts/mine.lua", "config/REAPER/reaper.ini", bundle.parent / "Other.vst3"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    before = files(home)
    assert troubles() == ["Nothing is installed in your DAW. `segue daw install` does that."]
    assert main(["daw", "install"]) == 0
    names = {name.rpartition("/")[2] for name in files(home) - before}
    binary = "Segue.vst3" if sys.platform == "win32" else "Segue.so"
    assert names == {binary, "Segue.clap", "segue_continue.lua", "Segue - continue.lua", "command"}
    assert installing.is_installed() and not troubles()
    assert main(["daw", "remove"]) == main(["daw", "remove"]) == 0
    assert files(home) == before and not bundle.exists()
    assert capsys.readouterr().out.endswith("Nothing was installed.\n")


def test_an_old_plugin_and_a_daw_that_came_later_are_found_and_mended(home, bundle):
    next(path for path in bundle.rglob("*") if path.is_file()).write_bytes(b"old")
    (home / "config" / "REAPER").mkdir(parents=True)
    assert [text.partition(".")[0] for text in troubles()] == [
        "The VST3 plugin is out of date",
        "The script for REAPER is missing",
    ]
    installing.install()
    assert not troubles()


def test_without_a_built_plugin_the_scripts_go_in_and_no_link_is_opened(home, monkeypatch):
    monkeypatch.setattr(installing, "built_folder", lambda: home / "nothing")
    with pytest.raises(SegueError, match="DAW plugin"):
        installing.install()
    (platformdirs.user_config_path() / "ardour7").mkdir(parents=True)
    assert [piece.name for piece in installing.install()] == ["The script for Ardour 7"]
    assert not installing.is_installed()
