"""From a draft with empty stretches to lead sheets with full ones."""

from dataclasses import replace
from threading import Event

import numpy as np

from segue.composing import endings, steering
from segue.composing.consensus import ChordGuide, consensus
from segue.composing.drawing import Drawing
from segue.composing.passage import Passage
from segue.controls import Controls
from segue.model import Model
from segue.music.sheet import Draft, LeadSheet, Span, between

TURNAROUND_BARS = 2


def compose(
    draft: Draft,
    model: Model,
    controls: Controls,
    takes: int,
    rng: np.random.Generator,
    *,
    agreed: bool = False,
    cancel: Event | None = None,
) -> list[LeadSheet]:
    """With `agreed`, the first take's chords are the consensus, and not a draw."""
    sheet, spans = draft.sheet, [span for span in (draft.new_melody, draft.new_chords) if span]
    ending = controls.ending if any(span.end_pulse == sheet.end_pulse for span in spans) else "open"
    if ending != "loop":
        return fill(
            endings.closed(draft, controls) if ending == "final" else draft, model, controls, takes, rng, agreed, cancel
        )

    turnaround = Span(sheet.bars[-TURNAROUND_BARS:][0].start_pulse, sheet.end_pulse)
    if min(span.start_pulse for span in spans) < min(sheet.bars[sheet.pickup :][0].end_pulse, turnaround.start_pulse):
        # The opening is new too, so each take gets a turnaround once it has an opening to lead to.
        wholes, takes, agreed = fill(draft, model, controls, takes, rng, agreed, cancel), 1, False
        wholes = [
            replace(whole, melody=between(whole.melody, 0, turnaround.start_pulse)) if draft.new_melody else whole
            for whole in wholes
        ]
        draft = Draft(sheet, draft.new_melody and turnaround, draft.new_chords and turnaround)
    else:
        wholes = [sheet]
    return [
        replace(sheet, melody=between(loop.melody, 0, sheet.end_pulse), chords=between(loop.chords, 0, sheet.end_pulse))
        for whole in wholes
        for loop in fill(replace(draft, sheet=endings.looped(whole)), model, controls, takes, rng, agreed, cancel)
    ]


def fill(
    draft: Draft,
    model: Model,
    controls: Controls,
    takes: int,
    rng: np.random.Generator,
    agreed: bool,
    cancel: Event | None,
) -> list[LeadSheet]:
    if not (draft.new_melody or draft.new_chords):
        return [draft.sheet] * takes
    passage = Passage(draft, model.vocabulary, controls)
    bias, guide = steering.biases(passage, controls), ChordGuide.of(passage, model, controls)
    if guide:
        guide.lean(bias)
    pace = guide.changes_per_quarter(passage) if guide and agreed else np.nan
    drawing = Drawing(model, passage, steering.scene(passage, controls, pace), bias, controls, rng, cancel)
    written = [consensus(drawing, guide, controls)] if guide and agreed and controls.candidates > 1 else []
    if takes > len(written):
        written += list(drawing.takes(takes - len(written), written))
    return [passage.filled(tokens) for tokens in written]
