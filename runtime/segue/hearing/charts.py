"""Chord charts as people type and paste them."""

import re
from dataclasses import replace
from itertools import pairwise

from segue.errors import SegueError
from segue.hearing.key import find_key
from segue.music.sheet import MOST_BARS, ChordSpan, LeadSheet
from segue.music.symbols import NO_CHORD, parse_chord, plain_text
from segue.music.theory import PULSES_PER_QUARTER, Meter

_HOLDS = ("/", ".", "%")


def parse_progression(text: str, meter: Meter = Meter()) -> LeadSheet:
    """One chord a bar or, given bar lines, the chords between them sharing a bar. `%`, `/` and `.` hold a chord."""
    if len(text) > 100 * MOST_BARS or len(bars := _typed_bars(plain_text(text))) > MOST_BARS:
        raise SegueError(f"The progression is longer than {MOST_BARS:,} bars, the most Segue reads.")
    sheet = LeadSheet().with_more_bars(len(bars), meter)
    spans: list[ChordSpan] = []
    chord = None
    for bar, symbols in zip(sheet.bars, bars, strict=True):
        for symbol, (start, end) in zip(symbols, pairwise(_shares(meter, len(symbols))), strict=True):
            chord = chord if symbol in _HOLDS else parse_chord(symbol)
            start, end = bar.start_pulse + start, bar.start_pulse + end
            if spans and spans[-1][1:] == (start, chord):
                start = spans.pop().start_pulse
            if chord:
                spans.append(ChordSpan(start, end, chord))
    if not spans:
        raise SegueError("The progression has no chords. Type some, like C Am F G7.")
    return replace(sheet, chords=tuple(spans), key=find_key((), spans))


def _typed_bars(text: str) -> list[list[str]]:
    if "|" not in text:
        return [[symbol] for symbol in _typed_symbols(text)]
    bars: list[list[str]] = []
    repeat_from = 0
    for line in text.splitlines():
        inside = line.strip().removeprefix("[").strip("]|")
        for cell in re.split(r"\|+\]?", inside) if inside else ():
            if len(bars) > MOST_BARS:
                return bars
            repeat_from = len(bars) if cell.startswith(":") else repeat_from
            symbols = _typed_symbols(cell.strip(":"))
            bars.append(bars[-1] if symbols == ["%"] and bars else symbols or ["/"])
            if cell.endswith(":"):
                bars += bars[repeat_from:]
                repeat_from = len(bars)
    return bars


def _typed_symbols(text: str) -> list[str]:
    """Split at spaces, commas, arrows and dashes, but keep `A-7`, `A minor` and `C7(b9, #11)` whole."""
    text = re.sub(r"\([^()A-H]{1,20}\)", lambda tensions: re.sub(r"[\s,]", "", tensions[0]), text)
    text = re.sub(r"\b(n\.?|no) (c\b\.?|chord)", NO_CHORD, text, flags=re.IGNORECASE)
    symbols: list[str] = []
    for word in re.split(r"(?:[\s,、;·•→>\[\]]|-+>|(?<!\S)-+(?!\S)|-(?=[A-H]|[a-h](?![\dl])))+", text):
        if word and set(word) <= set(_HOLDS):
            symbols += word
        elif word:
            word = word.rstrip(".")
            word, slashes = word.rstrip("/"), len(word) - len(word.rstrip("/"))
            if symbols and not _is_chord(word) and _is_chord(symbols[-1] + word):
                word = symbols.pop() + word
            symbols += [word, *"/" * slashes]
    return symbols


def _is_chord(text: str) -> bool:
    try:
        parse_chord(text)
    except SegueError:
        return False
    return True


def _shares(meter: Meter, count: int) -> list[int]:
    """The edges of `count` chords in a bar: on beats if there are enough, the earlier chords taking any spare."""
    for unit in (meter.beat_pulses, PULSES_PER_QUARTER // 2, PULSES_PER_QUARTER // 4):
        units = -(-meter.bar_pulses // unit)
        if count <= units:
            return [min(-(-index * units // count) * unit, meter.bar_pulses) for index in range(count + 1)]
    raise SegueError(f"{count} chords do not fit in one bar of {meter}. Put a | between bars.")
