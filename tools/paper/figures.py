"""The page's figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter

from segue.encoding.conditioning import conditioning
from segue.encoding.grid import STEP_PULSES, Ints
from segue.encoding.scene import empty_scene
from segue.encoding.vocabulary import HARMONY, MELODY, Vocabulary
from segue.model import Model
from segue_export.export import export
from segue_training.checkpoint import load_checkpoint
from segue_training.report import plot_curves
from tools.paper.runs import ALPHAS, Runs
from tools.paper.tables import PAPER_LOSSES, PARTS

PRIMER_STEPS, SAMPLE_STEPS, SAMPLE_TUNES = 64, 256, 3
CHORD_OCTAVE = 36  # the MIDI pitch of the C from which chords are drawn


def alphas(runs: Runs) -> Figure:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, number, part in zip(figure.subplots(1, 2), (2, 3), PARTS, strict=True):
        taught = [alpha for alpha in ALPHAS if alpha != (part == "harmony")]
        axes.plot(taught, [runs.alpha(a)["test"][part]["sampled_accuracy"] for a in taught], "o-", label="both parts")
        axes.axhline(runs.alone(part)["test"]["sampled_accuracy"], color="grey", linestyle="--", label=f"{part} alone")
        axes.set(title=f"Figure {number}: {part}", xlabel="melody coefficient α", ylabel="sampled accuracy")
        axes.set(xticks=ALPHAS, xlim=(-0.05, 1.05))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
        axes.grid(alpha=0.3)
        axes.legend()
    return figure


def curves(runs: Runs) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    reports = {"Figure 4: paper, 2 x 200": runs.size(2, 200), "recall": runs.recall(0)}
    for axes, (title, report) in zip(figure.subplots(1, 2, sharey=True), reports.items(), strict=True):
        axes.axhline(PAPER_LOSSES[-1], color="grey", linestyle="--", label="the paper's test loss")
        plot_curves(axes, report["history"])
        axes.set(title=title, ylim=(0, 1.1))
    return figure


def continued(model: Model, primer: Ints, seed: int) -> Ints:
    """One plain draw at temperature 1."""
    scene = empty_scene(model.vocabulary, SAMPLE_STEPS // 16)
    forced, told = np.vstack([primer, scene.tokens[len(primer) :]]), conditioning(scene, model.info.conditioning)
    return model.run(model.initial_state(), forced, told, rng=np.random.default_rng(seed)).tokens[:, 0]


def draw_roll(axes: Axes, vocabulary: Vocabulary, tokens: Ints) -> None:
    for start, end, pitch in vocabulary.decode_melody(tokens[:, MELODY]):
        axes.barh(pitch, (end - start) / STEP_PULSES, 1, start / STEP_PULSES, color="tab:blue")
    for start, end, chord in vocabulary.decode_chords(tokens[:, HARMONY]):
        pitches = [CHORD_OCTAVE + pitch_class for pitch_class in chord.pitch_classes]
        axes.barh(pitches, (end - start) / STEP_PULSES, 0.8, start / STEP_PULSES, color="tab:orange")
    axes.axvspan(0, PRIMER_STEPS, color="0.9", zorder=0)
    axes.set(xlim=(0, SAMPLE_STEPS), ylim=(CHORD_OCTAVE - 2, 90), yticks=[])
    axes.xaxis.set_major_locator(MultipleLocator(PRIMER_STEPS))


def samples(runs: Runs) -> Figure:
    """Test tunes evenly spaced by name, played from the exported files."""
    models = {}
    for recipe, name in {"paper": "2x200", "recall": "recall-0"}.items():
        path = runs.folder / f"{name}.onnx"
        export(load_checkpoint(path.with_suffix(".pt")), path, recipe)
        models[recipe] = Model(path, "cpu")
    corpus = runs.corpus(runs.recipe("paper"))
    tunes = corpus.split("test")
    tunes = tunes[len(tunes) // (2 * SAMPLE_TUNES) :: len(tunes) // SAMPLE_TUNES]
    figure = Figure(figsize=(13, 6), layout="constrained")
    for seed, (tune, column) in enumerate(zip(tunes, figure.subplots(3, SAMPLE_TUNES, sharex=True).T, strict=True)):
        tokens = corpus.vocabulary.encode(tune.sheet)[:SAMPLE_STEPS]
        rolls = {"the tune": tokens} | {name: continued(m, tokens[:PRIMER_STEPS], seed) for name, m in models.items()}
        for axes, (name, roll) in zip(column, rolls.items(), strict=True):
            draw_roll(axes, corpus.vocabulary, roll)
            axes.set(ylabel="" if seed else name)
        column[0].set(title=tune.name)
        column[-1].set(xlabel="step")
    return figure


FIGURES = (alphas, curves, samples)
