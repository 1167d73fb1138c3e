"""Small things to train on: a tiny recipe, made-up tunes, and MIDI files of them."""

from dataclasses import replace

from segue.arranging import song_from_sheet
from segue.controls import Controls
from segue.midi import write_midi
from segue_training.corpora import synthetic
from segue_training.corpora.corpus import STUDIO_VOCABULARY, Corpus

TINY_RECIPE = """
[data]
encoding = "studio"

[network]
layers = 1
units = 12
hidden_dropout = {dropout}

[training]
epochs = {epochs}
optimizer = "adamw"
muon = {muon}
averaged = {averaged}
learning_rate = 0.02
schedule = "cosine"
batch_size = 4
window_steps = 32
"""


def write_recipe(path, epochs=2, dropout=0.2, muon="true", averaged=0):
    path.write_text(TINY_RECIPE.format(epochs=epochs, dropout=dropout, muon=muon, averaged=averaged))
    return str(path)


def sheets(count, bars=8):
    return [piece.sheet.excerpt(0, bars) for piece in synthetic.pieces(count)]


def small_corpus(count=8):
    splits = ["train"] * (count - 2) + ["valid", "test"]
    pieces = zip(synthetic.pieces(count), sheets(count), splits, strict=True)
    return Corpus([replace(piece, sheet=sheet, split=split) for piece, sheet, split in pieces], STUDIO_VOCABULARY, ())


def write_song(sheet, path):
    write_midi(song_from_sheet(sheet, 120, Controls(), path.stem).clip, path)
