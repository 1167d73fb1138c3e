"""The metrics and the plot that go beside a checkpoint."""

import json
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from segue.files import replacing
from segue_training.fitting import Epoch


def plot_curves(axes: Axes, history: list[Epoch]) -> None:
    trained = history[1:]
    for key, label in (("train_loss", "training"), ("valid_loss", "validation")):
        axes.plot([row["epoch"] for row in trained], [row[key] for row in trained], ".-", label=label)
    axes.set(xlabel="epoch", ylabel="loss, nats a step")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()


def save_plot(path: Path, history: list[Epoch]) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    plot_curves(figure.add_subplot(), history)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)


def write_report(checkpoint_path: Path, report: dict[str, Any]) -> None:
    with replacing(checkpoint_path.with_suffix(".json")) as scratch:
        scratch.write_text(json.dumps(report, indent=2) + "\n")
    save_plot(checkpoint_path.with_suffix(".png"), report["history"])
