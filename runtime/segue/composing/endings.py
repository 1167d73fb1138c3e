"""An ending is fixed before the rest is drawn, so that the model leads into it as it would into a user's bars."""

from dataclasses import replace

import numpy as np

from segue.composing.passage import FOLLOWING_BARS
from segue.composing.steering import into_range
from segue.controls import Controls
from segue.encoding.format1 import PHRASE_BARS
from segue.encoding.vocabulary import UNSUNG_CENTRE
from segue.music.sheet import ChordSpan, Draft, LeadSheet, MelodyNote, Span, between
from segue.music.theory import Chord


def looped(sheet: LeadSheet) -> LeadSheet:
    """The sheet followed by its own opening."""
    opening = sheet.bars[sheet.pickup and len(sheet.bars) > 1 :][:FOLLOWING_BARS]
    move = sheet.bars[-1].end_pulse - opening[0].start_pulse
    start, end = sheet.end_pulse - move, opening[-1].end_pulse
    return replace(
        sheet,
        bars=sheet.bars + between(opening, 0, end, move=move),
        end_pulse=end + move,
        melody=sheet.melody + between(sheet.melody, start, end, move=move),
        chords=sheet.chords + between(sheet.chords, start, end, move=move),
    )


def closed(draft: Draft, controls: Controls) -> Draft:
    """The draft with a last chord and a last long note at rest, and its stretches cut short before them."""
    sheet, bar, end = draft.sheet, draft.sheet.bars[-1], draft.sheet.end_pulse
    melody, chords = (span if span and span.end_pulse == end else None for span in (draft.new_melody, draft.new_chords))
    if any(note.end_pulse > bar.start_pulse for note in draft.locked):
        melody = None
    first_new = min(span.start_pulse for span in (melody, chords, Span(end, end)) if span)
    first_bar = sum(bar.end_pulse <= first_new for bar in sheet.bars) - 2 * PHRASE_BARS
    recent = sheet.excerpt(max(first_bar, 0), len(sheet.bars))
    key = sheet.key_at(bar.start_pulse)
    chord, start = Chord(key.tonic, "m" * key.minor), bar.start_pulse
    if not chords and sheet.chords:
        chord, start = sheet.chords[-1].chord, max(start, sheet.chords[-1].start_pulse)
    if not melody and sheet.melody:
        last = sheet.melody[-1]
        start = max(start, last.start_pulse - (last.start_pulse - start) % bar.meter.beat_pulses)
        if last.pitch % 12 not in chord.pitch_classes:  # the tonic would clash
            return draft

    def cut(span: Span) -> Span | None:
        return Span(span.start_pulse, start) if span.start_pulse < start else None

    if chords:
        sheet = replace(sheet, chords=(*between(sheet.chords, 0, start), ChordSpan(start, end, chord)))
        draft = replace(draft, new_chords=cut(chords))
    if melody and melody.start_pulse <= start:
        centre = into_range(float(np.mean([note.pitch for note in recent.melody] or [UNSUNG_CENTRE])), controls)
        resting = key.tonic if key.tonic in chord.pitch_classes else chord.root
        tones = [p for p in range(controls.lowest_pitch, controls.highest_pitch + 1) if p % 12 in chord.pitch_classes]
        pitch = min(tones or [round(centre)], key=lambda pitch: (pitch % 12 != resting, abs(pitch - centre + 1)))
        sheet = replace(sheet, melody=(*between(sheet.melody, 0, start), MelodyNote(start, end, pitch)))
        draft = replace(draft, new_melody=cut(melody))
    return replace(draft, sheet=sheet)
