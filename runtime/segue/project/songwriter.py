"""Filling the empty sections of a lead sheet: new ones are composed to contrast, and the others come back."""

from dataclasses import dataclass, replace
from statistics import fmean
from threading import Event

from segue import jobs
from segue.controls import Controls, Layer
from segue.model import Model
from segue.music.sheet import Draft, LeadSheet, Span, between
from segue.project import cadences
from segue.project.characters import BLUES_BARS, centre, character, flatness, misfit, primed, register, section_span
from segue.project.links import copied, section_bars
from segue.project.work import Bars

CHOICES = 4  # draws for a section's opening, of which the one that best does its job is kept
BARS_BEFORE, BARS_AFTER = 8, 1  # that the model is shown
VARIED_BARS = 2  # of a verse that comes back


@dataclass(frozen=True, slots=True)
class Songwriter:
    empty: Span  # the stretch to fill. Outside it, only a melody that the whole sheet lacks is written
    controls: Controls
    model: Model
    seed: int
    cancel: Event | None

    def written(self, sheet: LeadSheet) -> LeadSheet:
        unsung, start = not sheet.melody, self.empty.start_pulse
        spans = [section_span(sheet, index) for index in range(len(sheet.sections))]
        new = [index for index, span in enumerate(spans) if start <= span.start_pulse < self.empty.end_pulse]
        done = [index for index in range(len(spans)) if index not in new]
        for index in done:
            sheet = self._completed(sheet, index, unsung)
        for index in new:
            kind = sheet.sections[index].kind
            source = next((other for other in sorted(done) if sheet.sections[other].kind == kind), None)
            sheet = self._composed(sheet, index) if source is None else self._repeated(sheet, index, source)
            done.append(index)
        for index, (_, first_bar, _, _) in enumerate(sheet.sections):
            if sheet.sections[index].kind == "chorus" and first_bar and self._is_empty(sheet, first_bar - 1):
                sheet = cadences.with_upbeat(sheet, sheet.bars[first_bar - 1])
        ends = self.controls.ending == "final" and self._is_empty(sheet, len(sheet.bars) - 1)
        return self._ended(sheet) if ends else sheet

    def _is_empty(self, sheet: LeadSheet, bar: int) -> bool:
        return self.empty.start_pulse <= sheet.bars[bar].start_pulse < self.empty.end_pulse

    def _completed(self, sheet: LeadSheet, index: int, unsung: bool) -> LeadSheet:
        """A section that the clip began: its chords go round to its end, and its melody goes on."""
        start, end = section_span(sheet, index)
        given = Span(start, self.empty.start_pulse)
        if start < given.end_pulse < end:
            bar = sheet.bars[sheet.bar_at(given.end_pulse - 1)]
            held = (old._replace(end_pulse=bar.end_pulse) if old[1] == given.end_pulse else old for old in sheet.chords)
            sheet = replace(sheet, chords=tuple(held))  # over the room that was left for a pickup
            sheet = _going_round(sheet, Span(start, bar.end_pulse), Span(bar.end_pulse, end), "chords")
            if not unsung and bar.end_pulse < end:
                return self._drawn(sheet, index, Span(given.end_pulse, end), "melody")[0]
        return self._sung(sheet, index, "melody") if unsung else sheet

    def _composed(self, sheet: LeadSheet, index: int) -> LeadSheet:
        """An intro borrows the chords that follow it, and a blues keeps to its twelve bars."""
        section, span = sheet.sections[index], self._room(sheet, index)
        first = section_bars(sheet, 0)
        if section.kind == "intro" and between(sheet.chords, span.end_pulse, sheet.end_pulse):
            following = section_span(sheet, index).end_pulse
            return self._sung(_going_round(sheet, Span(following, sheet.end_pulse), span, "chords"), index, "melody")
        twelve_bars = section.stop_bar - section.first_bar == first.stop - first.first == BLUES_BARS
        if index and twelve_bars and sheet.key.mode == "blues":
            return self._sung(_going_round(sheet, first.span(sheet), span, "chords"), index, "melody")
        return self._sung(sheet, index, "both")

    def _room(self, sheet: LeadSheet, index: int) -> Span:
        """A new section, less the pickup with which an intro may end."""
        start, end = section_span(sheet, index)
        return Span(start, min(end, self.empty.end_pulse) if start < self.empty.end_pulse else end)

    def _sung(self, sheet: LeadSheet, index: int, layer: Layer) -> LeadSheet:
        """The section's melody, or its chords too. It ends on a long note."""
        kind, span = sheet.sections[index].kind, self._room(sheet, index)
        first, last = sheet.bar_at(span.start_pulse), sheet.bar_at(span.end_pulse - 1)
        wanted, pitches = centre(sheet, kind), register(sheet, kind, self.controls)

        def best(sheet: LeadSheet, bars: Bars) -> LeadSheet:
            opening = bars.span(sheet)
            drawn = self._drawn(sheet, index, opening, layer, choices=CHOICES, opens=True)
            return min(drawn, key=lambda choice: misfit(choice, index, opening, wanted))

        def closed(sheet: LeadSheet, near: float) -> LeadSheet:
            key = sheet.key_at(span.start_pulse)
            chord = (cadences.home_chord if character(kind).closes else cadences.leading_chord)(sheet, key)
            sheet = cadences.with_chord(sheet, sheet.bars[last], chord) if layer == "both" else sheet
            bar = sheet.bars[last]._replace(end_pulse=span.end_pulse)
            return cadences.with_long_note(sheet, bar, pitches, near)

        def landed(sheet: LeadSheet) -> LeadSheet:
            """The last note is chosen again, now that the one before it is known."""
            before = between(sheet.melody, span.start_pulse, sheet.bars[last].start_pulse)
            return closed(sheet, before[-1].pitch) if before else sheet

        if first == last:
            return best(sheet, Bars(first, last + 1))
        blues = layer == "melody" and sheet.key.mode == "blues" and last + 1 - first == BLUES_BARS
        phrase = BLUES_BARS // 3 if blues else (last + 1 - first) // 2
        fits = blues or layer == "both" or _same_chords(sheet, first, first + phrase)
        if not (character(kind).restates and phrase >= 4 and fits):
            return landed(best(closed(sheet, wanted), Bars(first, last)))
        opening, again = Bars(first, first + phrase), Bars(first + phrase, min(first + 2 * phrase, last - 1))
        sheet = _going_round(best(sheet, opening), opening.span(sheet), again.span(sheet), layer)
        sheet = cadences.with_blue_thirds(sheet, again.span(sheet)) if blues else sheet
        turn = Bars(again.stop, last).span(sheet)
        turns = map(landed, self._drawn(closed(sheet, wanted), index, turn, layer, choices=CHOICES))
        return min(turns, key=lambda choice: flatness(choice, turn))

    def _repeated(self, sheet: LeadSheet, index: int, source: int) -> LeadSheet:
        """With its pickup. A verse is varied before its last bar."""
        (_, first_bar, stop_bar, _), span = sheet.sections[index], self._room(sheet, index)
        sheet = _going_round(sheet, section_span(sheet, source), span)
        if sheet.pickup and sheet.sections[source].first_bar == 1 and self._is_empty(sheet, first_bar - 1):
            end = sheet.bars[0].end_pulse
            start = max(end - span.start_pulse + sheet.bars[first_bar - 1].start_pulse, 0)
            if pickup := list(between(sheet.melody, start, end, move=span.start_pulse - end)):
                sheet = cadences.with_notes(sheet, pickup, span.start_pulse)
        if sheet.sections[index].kind != "verse" or stop_bar - first_bar < 2 * VARIED_BARS:
            return sheet
        varied = Bars(stop_bar - 1 - VARIED_BARS, stop_bar - 1).span(sheet)
        return self._drawn(sheet, index, varied, "melody", echo=0.5)[0]

    def _ended(self, sheet: LeadSheet) -> LeadSheet:
        """On the tonic chord, with the last note held to the end."""
        bar, index = sheet.bars[-1], len(sheet.sections) - 1
        home = cadences.home_chord(sheet, sheet.key_at(bar.start_pulse))
        notes = between(sheet.melody, *bar[:2])
        if len(notes) != 1 or [span.chord.root for span in between(sheet.chords, *bar[:2])] != [home.root]:
            kind = sheet.sections[index].kind
            near = notes[0].pitch if notes else centre(sheet, kind)
            sheet = cadences.with_chord(sheet, bar, home)
            sheet = cadences.with_long_note(sheet, bar, register(sheet, kind, self.controls), near)
        return replace(sheet, melody=(*sheet.melody[:-1], sheet.melody[-1]._replace(end_pulse=sheet.end_pulse)))

    def _drawn(
        self,
        sheet: LeadSheet,
        index: int,
        span: Span,
        layer: Layer,
        *,
        choices: int = 1,
        opens: bool = False,
        echo: float | None = None,
    ) -> list[LeadSheet]:
        """The sheet with that stretch of the section composed. The model sees only the bars around it.

        One that `opens` the section is led into by the section before, as if that lay in this one's register.
        """
        kind = sheet.sections[index].kind
        wish, pitches, controls = character(kind), register(sheet, kind, self.controls), self.controls
        controls = replace(
            controls,
            density=_steered(controls.density + wish.density),
            chord_rate=_steered(controls.chord_rate + wish.chord_rate),
            echo=_steered(controls.echo + (wish.echo if echo is None else echo)),
            lowest_pitch=pitches[0],
            highest_pitch=pitches[-1],
            ending="open",
            candidates=-(-controls.candidates // choices),
        )
        first, stop = sheet.bar_at(span.start_pulse), sheet.bar_at(span.end_pulse - 1) + 1
        followed = between(sheet.melody, span.end_pulse, span.end_pulse + sheet.bars[stop - 1].meter.bar_pulses)
        first = max(min(sheet.sections[index].first_bar - BARS_BEFORE * opens, first), 0)
        heard, move = sheet.excerpt(first, stop + BARS_AFTER * bool(followed)), sheet.bars[first].start_pulse
        new = Span(span.start_pulse - move, span.end_pulse - move)
        heard = copied(heard, new, 0, "melody")  # which ends a note that is held into it
        heard = primed(heard, new.start_pulse, fmean(pitches)) if opens else heard
        job, draft = ("continue", Draft(heard, new, new)) if layer == "both" else ("melody", Draft(heard, new))
        sheets, _ = jobs.draw(job, draft, controls, choices, self.seed, self.model, self.cancel)
        return [copied(sheet, new, move, layer, drawn) for drawn in sheets]


def _steered(amount: float) -> float:
    return min(max(amount, -1.0), 1.0)


def _going_round(sheet: LeadSheet, source: Span, span: Span, layer: Layer = "both") -> LeadSheet:
    """`source` again and again until `span` is full."""
    length = source.end_pulse - source.start_pulse
    for start in range(span.start_pulse, span.end_pulse, length or 1):
        piece = Span(source.start_pulse, source.start_pulse + min(length, span.end_pulse - start))
        sheet = copied(sheet, piece, start - source.start_pulse, layer)
    return sheet


def _same_chords(sheet: LeadSheet, bar: int, other: int) -> bool:
    """In the two bars that start at each."""
    spans = (Bars(first, first + 2).span(sheet) for first in (bar, other))
    one, two = ([span.chord.root for span in between(sheet.chords, *span)] for span in spans)
    return one == two
