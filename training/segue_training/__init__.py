"""Corpora, networks, recipes and evaluation: everything behind `train-mlm`."""

import os

# Read when PyTorch loads. Threads that spin while they wait are 20 times slower beside any other busy program.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
