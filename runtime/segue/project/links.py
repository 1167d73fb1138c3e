"""Linked sections: where else in a song an edit belongs. They have equal bars, and each names the first of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from segue.music.sheet import LeadSheet, Span, between
from segue.project.work import Bars


class Mirror(NamedTuple):
    """A stretch of one section, and how far away it comes again in another."""

    span: Span
    move_pulses: int
    section: int  # the other one

    @property
    def there(self) -> Span:
        return Span(self.span.start_pulse + self.move_pulses, self.span.end_pulse + self.move_pulses)


def section_at(sheet: LeadSheet, bar: int) -> int | None:
    return next((index for index, (_, first, stop, _) in enumerate(sheet.sections) if first <= bar < stop), None)


def section_bars(sheet: LeadSheet, index: int) -> Bars:
    return Bars(sheet.sections[index].first_bar, sheet.sections[index].stop_bar)


def original(sheet: LeadSheet, index: int) -> int:
    """The first of the sections that this one is linked with, which may be itself."""
    repeats = sheet.sections[index].repeats
    return index if repeats is None else repeats


def linked(sheet: LeadSheet, index: int) -> list[int]:
    """The other sections that an edit of this one reaches."""
    first = original(sheet, index)
    return [other for other, (*_, repeats) in enumerate(sheet.sections) if first in (other, repeats) and other != index]


def mirrors(sheet: LeadSheet, span: Span) -> Iterator[Mirror]:
    first, last = sheet.bar_at(span.start_pulse), sheet.bar_at(span.end_pulse - 1)
    for index, section in enumerate(sheet.sections):
        if section.first_bar <= last and first < section.stop_bar:
            start, end = section_bars(sheet, index).span(sheet)
            for other in linked(sheet, index):
                other_start, other_end = section_bars(sheet, other).span(sheet)
                move = other_start - start
                inside = Span(max(span.start_pulse, start), min(span.end_pulse, end, other_end - move))
                if inside.start_pulse < inside.end_pulse:
                    yield Mirror(inside, move, other)


def copied(sheet: LeadSheet, span: Span, move_pulses: int, *, melody: bool = True, chords: bool = True) -> LeadSheet:
    """That stretch of the sheet again, `move_pulses` away, in place of what was there."""
    start, end = span.start_pulse + move_pulses, span.end_pulse + move_pulses
    if melody:
        notes = (note for note in between(sheet.melody, span[0] - 1, span[1], move=move_pulses) if note[0] >= start)
        later = (note for note in sheet.melody if note.start_pulse >= end)
        sheet = replace(sheet, melody=(*between(sheet.melody, 0, start), *notes, *later))
    if chords:
        before, after = between(sheet.chords, 0, start), between(sheet.chords, end, sheet.end_pulse)
        sheet = replace(sheet, chords=(*before, *between(sheet.chords, *span, move=move_pulses), *after))
    return sheet
