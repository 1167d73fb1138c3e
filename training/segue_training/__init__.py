"""Corpora, networks, recipes and evaluation: everything behind `train-mlm`."""
