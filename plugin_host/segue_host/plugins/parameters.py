"""A plugin's parameters, by the names and in the units that the plugin shows."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from segue.errors import SegueError

_STEPS = 1000  # a plugin turns values into text but not back, so its scale is read at this many places
_MIDI_PARAMETER = re.compile(r"MIDI (CC|Ch\.) ")
_READINGS = ("Buffer Size", "Sample Rate", "Latency")  # DPF lists these among the parameters
_SPARE_ZEROS = re.compile(r"\.0+$|(?<=\.\d\d)0{4}$")  # DPF shows six decimals
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))(k(?=hz$|$))?(\D*)")


def describe(knobs: Sequence[Any]) -> list[tuple[str, float, str]]:
    """Each parameter's name, raw value and text."""
    return [(name, each.raw_value, _shown(each.string_value, each.label)) for name, each in named(knobs).items()]


def adjust(knobs: Sequence[Any], values: Mapping[str, float | str]) -> None:
    """All of the values, or none."""
    by_name = named(knobs)
    folded = {_folded(name): parameter for name, parameter in by_name.items()}
    settings = []
    for name, value in values.items():
        if (parameter := by_name.get(name) or folded.get(_folded(name))) is None:
            raise SegueError(f"has no parameter called {name!r}. `segue plugins NAME` lists those it has.")
        if isinstance(value, str):
            value = raw_value(parameter, value)
        elif not 0 <= value <= 1:
            raise SegueError(f"cannot set {parameter.name} to {value:g}: a raw value runs from 0 to 1.")
        settings.append((parameter, value))
    for parameter, raw in settings:
        parameter.raw_value = raw


def raw_value(parameter: Any, typed: str) -> float:
    """Where from 0 to 1 the plugin shows `typed`. A scale may mix words with numbers, and one unit with another."""
    label, texts = parameter.label, _texts(parameter)
    steps = [step for step, text in enumerate(texts) if _folded(typed) in (_folded(text), _folded(text + label))]
    if not steps and (wanted := _quantity(typed.replace(",", "."))):
        number, unit = wanted
        quantities = [_quantity(_shown(text, label)) for text in texts]
        scale = [(step, *each) for step, each in enumerate(quantities) if each and unit in ("", each[1])]
        steps = [step for step, shown, _ in scale if shown == number]
        for (step, before, unit_before), (_, after, unit_after) in pairwise(scale):
            if not steps and unit_before == unit_after and min(before, after) < number < max(before, after):
                return (step + (number - before) / (after - before)) / _STEPS
    if not steps:
        choices = list(dict.fromkeys(_shown(text, label) for text in texts))
        allowed = ", ".join(choices)
        if len(choices) > 12:
            numeric = any(map(_quantity, choices))
            allowed = f"{choices[0]} to {choices[-1]}" if numeric else f"{', '.join(choices[:12])} and others"
        raise SegueError(f"cannot set {parameter.name} to {typed!r}. It takes {allowed}.")
    return 0.0 if steps[0] == 0 else 1.0 if steps[-1] == _STEPS else steps[len(steps) // 2] / _STEPS


def _texts(parameter: Any) -> list[str]:
    """Some plugins describe only the value that they have, so those are moved through the scale and put back."""
    raws = [step / _STEPS for step in range(_STEPS + 1)]
    texts = [parameter.get_text_for_raw_value(raw) for raw in raws]
    if len(set(texts)) == 1:
        present = parameter.raw_value
        for step, raw in enumerate(raws):
            parameter.raw_value = raw
            texts[step] = parameter.string_value
        parameter.raw_value = present
    return texts


def named(knobs: Sequence[Any]) -> dict[str, Any]:
    """A name that several share gets a number from its second use on."""
    found: dict[str, Any] = {}
    for parameter in knobs:
        name = parameter.name.strip()
        if not _MIDI_PARAMETER.match(name) and (parameter.is_automatable or name not in _READINGS):
            found[f"{name} ({len(found) + 1})" if name in found else name] = parameter
    return found


def _shown(text: str, label: str) -> str:
    """The unit follows a bare number, but not a word such as "Off"."""
    text = _SPARE_ZEROS.sub("", text.strip())
    quantity = _quantity(text)
    return f"{text} {label}".strip() if quantity and not quantity[1] else text


def _quantity(text: str) -> tuple[float, str] | None:
    """A number and its unit, with kilohertz as hertz."""
    match = _QUANTITY.fullmatch(_folded(text).replace("−", "-"))
    return (float(match[1]) * (1000 if match[2] else 1), match[3]) if match else None


def _folded(text: str) -> str:
    return re.sub(r"[\s_]", "", text.casefold())
