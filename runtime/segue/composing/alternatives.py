"""The chords that could stand in a stretch of a sheet, and how likely each is."""

import numpy as np

from segue.composing.briefing import biases
from segue.composing.colouring import Palette, dressed
from segue.composing.consensus import TINY, ChordGuide, softmax
from segue.composing.drawing import Drawing
from segue.composing.passage import Passage
from segue.composing.steering import NEVER
from segue.controls import Controls
from segue.encoding.vocabulary import HARMONY, REST
from segue.model import Model
from segue.music.sheet import Draft, LeadSheet, Span
from segue.music.theory import Chord

MELODY_WEIGHT = 0.6  # the harmonizer's share of the say; the LSTM, which hears the chords on both sides, has the rest


def likely_chords(
    sheet: LeadSheet, span: Span, model: Model, controls: Controls = Controls()
) -> list[tuple[Chord, float]]:
    """Every chord that the model and the controls allow for the whole of `span`, with its chance, likeliest first."""
    passage, rng = Passage.of(Draft(sheet, new_chords=span), model.vocabulary, controls), np.random.default_rng(0)
    bias, guide, chords = biases(passage, model), ChordGuide.of(passage, model), model.vocabulary.sizes[HARMONY]
    drawing = Drawing(model, passage, bias, rng)
    logits = drawing.play_at_once(drawing.state, slice(passage.start, passage.start + 1)).logits
    scores = np.log(softmax(logits[0, 0, -chords:]) + TINY)
    if passage.start and (before := drawing.tokens[passage.start - 1, HARMONY]) != REST:
        scores[before] = min(scores[before], np.delete(scores, before).max())  # a change here is taken as given
    if guide and (inside := passage.new[guide.beats, HARMONY]).any():
        scores += MELODY_WEIGHT * (np.log(guide.chances[inside] + TINY).mean(axis=0) - scores)
    allowed = bias[passage.start, -chords:] > NEVER / 2
    chances = softmax(scores + bias[passage.start, -chords:])
    _, key, _, shift = passage.key_at(passage.start)
    palette, found = Palette.of([own.chord for own in sheet.chords], controls), dict[Chord, float]()
    for token in np.flatnonzero(allowed):
        if plain := model.vocabulary.harmony[token]:
            chord = dressed(plain.transposed(-shift), key, palette, controls, rng)
            found[chord] = found.get(chord, 0) + float(chances[token])
    return sorted(found.items(), key=lambda pair: -pair[1])
