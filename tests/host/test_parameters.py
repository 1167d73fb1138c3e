"""Typed values, against the kinds of scale that plugins show."""

from types import SimpleNamespace

import pytest

from segue.errors import SegueError
from segue_host.plugins.parameters import raw_value


def knob(text, label=""):
    return SimpleNamespace(name="Knob", label=label, get_text_for_raw_value=text)


LEVEL = knob(lambda raw: f"{60 * raw - 60:.2f}" if raw else "-inf", "dB")
CUTOFF = knob(lambda raw: f"{20 * raw:.2f} kHz" if raw >= 0.05 else f"{20_000 * raw:.0f} Hz")
DECAY = knob(lambda raw: f"{4 * raw:.2f} s" if raw >= 0.25 else f"{4000 * raw:.0f} ms")
WAVE = knob(lambda raw: ("Saw", "Soft Square", "1/16")[min(int(3 * raw), 2)], "%")


@pytest.mark.parametrize(
    ("parameter", "typed", "raw"),
    [
        (LEVEL, "-6", 0.9),
        (LEVEL, "−6,3 dB", 0.895),
        (LEVEL, "0", 1),
        (LEVEL, "-inf dB", 0),
        (CUTOFF, "450", 0.0225),
        (CUTOFF, "2.5k", 0.125),
        (CUTOFF, "2500 Hz", 0.125),
        (DECAY, "2 s", 0.5),
        (DECAY, "2ms", 0.0005),
        (WAVE, "soft_square", 0.5),
        (WAVE, "1/16", 1),
    ],
)
def test_a_value_is_found_on_the_plugins_scale(parameter, typed, raw):
    assert raw_value(parameter, typed) == pytest.approx(raw, abs=1e-4)


@pytest.mark.parametrize(
    ("parameter", "typed", "allowed"),
    [(LEVEL, "3", "-inf to 0 dB"), (CUTOFF, "50%", "0 Hz to 20.00 kHz"), (WAVE, "", "Saw, Soft Square, 1/16")],
)
def test_a_value_off_the_scale_is_refused_with_the_scale(parameter, typed, allowed):
    with pytest.raises(SegueError, match=f"It takes {allowed}\\.$"):
        raw_value(parameter, typed)


def test_a_plugin_that_describes_only_its_present_value_is_read_and_left_as_it_was():
    class Knob:
        label, raw_value = "%", 0.3
        string_value = property(lambda self: f"{100 * self.raw_value:.1f}")

        def get_text_for_raw_value(self, _):
            return self.string_value

    assert raw_value(parameter := Knob(), "80%") == 0.8 and parameter.raw_value == 0.3
