"""Finding plugins."""

import json
import os
import shutil
from threading import Event

import pytest

from segue.errors import SegueError
from segue_host import Cancelled, PluginError
from segue_host.plugins import catalog, engines, folders, process
from segue_host.plugins.folders import _standard_folders
from tests.support.plugins import plugin_path


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A user's only plugin folder, scanned once."""
    home = tmp_path_factory.mktemp("home")
    folder = home / ".vst3" / "Maker's"
    folder.mkdir(parents=True)
    for name in ("Kars", "mda", "ProbeCrashOnLoad"):
        shutil.copytree(plugin_path(name), folder / f"{name}.vst3")
    (folder / "round").symlink_to(folder.parent)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VST3_PATH", raising=False)
        for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(home))
        own = _standard_folders()[:1]  # whatever else the machine has is left alone
        patch.setattr(folders, "_standard_folders", lambda: own)
        catalog.scan_plugins()
        yield folder


@pytest.fixture
def examined(monkeypatch):
    """The bundles that a child was started for."""
    labels, start = [], process.ChildProcess
    monkeypatch.setattr(process, "ChildProcess", lambda label: labels.append(label) or start(label))
    return labels


@pytest.mark.linux
def test_instruments_and_effects_are_listed_apart_and_a_bundles_by_name(installed):
    instruments, effects, failures = catalog.scan_plugins()
    assert [info.name for info in instruments] == ["Kars", "mda DX10", "mda EPiano", "mda JX10", "mda Piano"]
    assert len(effects) == 30 and "mda Ambience" in [info.name for info in effects]
    assert failures == ((str(installed / "ProbeCrashOnLoad.vst3"), "ProbeCrashOnLoad crashed."),)


@pytest.mark.linux
def test_only_a_plugin_that_changed_is_examined_again_even_if_it_crashed(installed, examined):
    before = catalog.scan_plugins()
    assert not examined
    os.utime(next(installed.glob("Kars.vst3/Contents/*/*.so")))
    assert catalog.scan_plugins() == before and examined == ["Kars"]
    with pytest.raises(PluginError, match="crashed"):
        catalog.scan_file(installed / "ProbeCrashOnLoad.vst3")  # asked for by its path
    assert examined == ["Kars", "ProbeCrashOnLoad"]


def test_a_scan_outlives_a_hang_and_a_cancelled_one_blames_nobody(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (cancel := Event()).set()
    with pytest.raises(Cancelled):
        catalog.scan_file(plugin_path("ProbeHangOnLoad"), cancel=cancel)
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(catalog, "SCAN_SECONDS", 0.5)
    with pytest.raises(PluginError, match=r"^ProbeHangOnLoad hung"):
        catalog.scan_file(plugin_path("ProbeHangOnLoad"))


def test_a_damaged_cache_is_made_again():
    (cache := catalog._cache_file()).parent.mkdir(parents=True, exist_ok=True)
    cache.write_text('{"version": 1, "fi')
    assert [info.name for info in catalog.scan_file(plugin_path("Probe"))] == ["Probe"]
    assert list(json.loads(cache.read_text())["files"]) == [str(plugin_path("Probe"))]


@pytest.mark.linux
def test_added_folders_and_vst3_path_are_searched(installed, monkeypatch, tmp_path):
    for name in ("added/A.vst3", "variable/B.VST3"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setenv("VST3_PATH", str(tmp_path / "variable"))
    folders.add_folder(tmp_path / "added" / "A.vst3")  # a bundle stands for its folder
    assert [path.stem for path in folders.plugin_files()][:3] == ["A", "B", "Kars"]
    folders.remove_folder(tmp_path / "added")
    assert next(folders.plugin_files()).stem == "B"
    with pytest.raises(SegueError, match="is not a folder"):
        folders.add_folder(tmp_path / "nowhere")


@pytest.mark.linux
def test_a_plugin_is_found_by_what_a_user_would_type(installed):
    typed = {
        "kars": "Kars",
        "MDA piano": "mda Piano",
        " jx10": "mda JX10",
        f"{installed}/mda.vst3:EPiano": "mda EPiano",
    }
    assert {text: catalog.find_plugin(text, instrument=True).name for text in typed} == typed
    for text, complaint in {
        "Kras": "Did you mean Kars",
        "piano": "could be mda EPiano or mda Piano",
        "ambience": "is an effect, not an instrument",
        "ProbeCrashOnLoad": "crashed. `segue plugins --rescan`",
        f"{installed}/mda.vst3": "Name one, as in mda.vst3:mda DX10",
        "Synth1.dll": "Use the plugin's VST3 version",
    }.items():
        with pytest.raises(SegueError, match=complaint):
            catalog.find_plugin(text, instrument=True)


def test_windows_is_given_the_file_inside_a_bundle(monkeypatch, tmp_path):
    (inside := tmp_path / "Synth.vst3/Contents/x86_64-win/Synth.vst3").parent.mkdir(parents=True)
    inside.touch()
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        located = engines._binary(str(tmp_path / "Synth.vst3"))
    assert located == str(inside)


def test_macos_looks_for_audio_units_too(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        found = _standard_folders()
    assert {"/Library/Audio/Plug-Ins/VST3", "/Library/Audio/Plug-Ins/Components"} < {path.as_posix() for path in found}


def test_segues_own_plugin_is_left_to_the_daw(tmp_path, monkeypatch):
    (tmp_path / "Segue.vst3").mkdir()
    monkeypatch.setenv("VST3_PATH", str(tmp_path))
    assert tmp_path / "Segue.vst3" not in list(folders.plugin_files())
    with pytest.raises(PluginError, match="Put it on a track in your DAW"):
        catalog.scan_file(tmp_path / "Segue.vst3")
