"""A plugin's own window, on a real X server with no XSETTINGS manager, worked with the pointer."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from segue_host import NoEditor
from tests.support.listening import band, clip, on_melody, plugin, track
from tests.support.screen import find_window, screen, wait_for, xdotool  # noqa: F401

CUTOFF_KNOB = (210, 68)
pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("screen")]


def cutoff(studio, nekobi):
    return next(parameter.value for parameter in studio.parameters(nekobi) if parameter.name == "Cutoff")


def test_a_knob_turned_in_the_editor_is_saved_and_sound_goes_on_meanwhile(studio):
    nekobi, changes, cancel = plugin("Nekobi"), [], Event()
    before = cutoff(studio, nekobi)
    with ThreadPoolExecutor(1) as thread, studio.mixer(on_melody(nekobi), band("melody")) as mixer:
        try:
            editing = thread.submit(studio.edit, nekobi, changed=changes.append, cancel=cancel)
            window = find_window("^Nekobi$")

            def turned():
                xdotool("mousemove", "--window", window, *CUTOFF_KNOB, "click", 4, "sleep", 0.2)
                return changes

            wait_for(turned, "the knob to turn")
            (sounding,) = studio.pool.instances(nekobi)
            assert next(knob.value for knob in sounding.parameters() if knob.name == "Cutoff") > before
            mixer.send(0, bytes([0x90, 45, 100]))
            assert mixer.process(4096).any()
            studio.adjust(changes[-1], {"Cutoff": 0.9})  # as when a preset is loaded meanwhile
            xdotool("windowactivate", "--sync", window, "key", "alt+F4")
            edited = editing.result(60)
            assert cutoff(studio, replace(edited, id="tomorrow")) == pytest.approx(0.9, abs=0.01)

            editing = thread.submit(studio.edit, edited, cancel=cancel)
            find_window("^Nekobi$")
        finally:
            cancel.set()
    assert editing.result() == edited
    assert cutoff(studio, nekobi) == before  # as after an undo


def test_a_plugin_with_no_editor_or_no_display_says_so_and_still_plays(studio, monkeypatch):
    probe = plugin("Probe")
    with pytest.raises(NoEditor, match="Probe cannot show an editor: it has none"):
        studio.edit(probe)
    assert studio.render(clip(track((0, 0.1, 69))), on_melody(probe)).any()
    monkeypatch.delenv("DISPLAY")
    with pytest.raises(NoEditor, match="Nekobi cannot show an editor: there is no X display"):
        studio.edit(plugin("Nekobi"))
