"""The transport, through a real sound server."""

import pytest

from tests.support.hands import errors, pick, press, settle, until

BAR = 48


def hurry(window):
    """Four bars a second."""
    window.composer.set_tempo(1000)
    settle(window)


@pytest.mark.linux
def test_space_plays_the_lead_in_to_the_new_bars(working, speakers):
    assert working.header.position.text() == "7.1"
    before = speakers.heard().shape[1]
    press(working, "Space")
    until(lambda: abs(speakers.heard()[:, before:]).max(initial=0) > 0.05)
    until(lambda: working.header.position.text() != "7.1")
    press(working, "Space")
    assert (working.sound.playing, errors(working)) == (False, [])


def test_takes_change_and_are_kept_while_the_selection_loops(working):
    hurry(working)
    press(working, "Right", "Right", "Shift+Right", "Shift+Right")
    pulses = []
    working.sound.moved.connect(lambda: pulses.append(working.sound.playhead_pulse))
    for key in ("Space", "2", "G", "K"):
        press(working, key)
        since = len(pulses)
        until(lambda since=since: len(pulses) > since + 1 and pulses[-1] < pulses[-2])
        assert working.sound.playing
    assert 8 * BAR - 1 <= min(pulses) < max(pulses) <= 10 * BAR + 1


def test_the_loop_of_a_long_song_goes_back_to_the_takes(working):
    assert working.document.work.looped_bars == (0, 16)
    working.composer.set_task(bars=16, takes=1)
    press(working, "K", "G", "K", "G")
    hurry(working)
    working.sound.seek(47 * BAR)
    roll = working.write.roll
    roll.horizontalScrollBar().setValue(0)
    press(working, "Space")
    assert roll.horizontalScrollBar().value() > 0, "playing brings the playhead into view"
    until(lambda: working.sound.playhead_pulse < 46 * BAR)
    assert working.sound.playhead_pulse >= 30 * BAR - 1


def test_a_click_plays_a_take_and_another_pauses_it(working):
    card = working.write.takes.cards[1]
    for playing in (True, False):
        card.click()
        assert (working.document.work.chosen, working.sound.playing, card.playing) == (1, playing, playing)


def test_without_the_loop_it_stops_at_the_end(working):
    hurry(working)
    working.sound.seek(15 * BAR)
    press(working, "L", "Space")
    until(lambda: not working.sound.playing)
    assert working.header.position.text() == "16.4"


def test_the_audio_device_is_remembered(window, launch):
    press(window, "Ctrl+R")
    pick(window, window.drawer.panel.device, window.sound.devices[0])
    assert launch().sound.device == window.sound.devices[0]


def test_a_device_that_is_gone_costs_one_sentence(working):
    working.sound.set_device("Unplugged")
    press(working, "Space")
    (error,) = errors(working)
    assert "Unplugged is not connected" in error
    assert not working.sound.playing
