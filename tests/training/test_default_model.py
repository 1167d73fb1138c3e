"""The default model on tunes that it has not heard."""

from dataclasses import replace

import numpy as np

from segue.composing.briefing import scene_of
from segue.composing.passage import Passage
from segue.controls import Controls
from segue.encoding.conditioning import conditioning
from segue.encoding.vocabulary import MELODY
from segue.jobs import default_model
from segue.music.sheet import Draft, Span
from segue_training.corpora.corpus import read_pieces
from tests.support.composing import transposed


def test_tunes_are_likelier_with_their_own_chords_ahead_than_with_others(corpora):
    """The others lie a tritone away, and only in what the model is told: the tokens stay."""
    model, gains = default_model(), []
    tunes = [piece.sheet for piece in read_pieces("nottingham") if piece.split == "valid" and piece.sheet.chords]
    for tune in tunes[:40]:
        passage = Passage.of(Draft(tune, Span(0, tune.end_pulse)), model.vocabulary, Controls())
        scene, turned = scene_of(passage), model.vocabulary.encode(transposed(tune, 6), passage.keys[0].shift)
        own, other = (
            model.run(model.initial_state(), passage.old, conditioning(each, model.info.conditioning)).log_probs
            for each in (scene, replace(scene, tokens=turned))
        )
        gains.append((own - other)[:, 0, MELODY].sum())
    assert np.mean(gains) > 1 and np.mean(np.array(gains) > 0) > 0.8
