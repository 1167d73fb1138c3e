"""The page's tables, in Markdown. Every figure in them is on the test split."""

from collections.abc import Iterable, Sequence
from statistics import mean, stdev
from typing import Any

from tools.paper.piano_keys import piano_keys
from tools.paper.runs import ABLATIONS, ALPHAS, SEEDS, SIZES, Runs

PAPER_LOSSES = (0.5896, 0.5749, 0.5343, 0.5721, 0.5575, 0.5363)  # its Table 1, in the order of SIZES
PAPER_ACCURACIES = (0.7552, 0.7559, 0.7723, 0.7626, 0.7672, 0.7784)
HEADINGS = {
    "loss": "Loss",
    "opening_loss": "Loss, first 128 steps",
    "sampled_accuracy": "Sampled accuracy",
    "argmax_accuracy": "Argmax accuracy",
}
PARTS = ("melody", "harmony")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def figure(measure: str, *values: float) -> str:
    """One value, or the mean and standard deviation of several."""
    style = ".2%" if measure.endswith("accuracy") else ".4f"
    return f"{mean(values):{style}}" + (f" ± {stdev(values):{style}}" if values[1:] else "")


def cells(*marks: dict[str, Any]) -> list[str]:
    return [figure(measure, *(each[measure] for each in marks)) for measure in HEADINGS]


def results(runs: Runs) -> str:
    paper, recalls = runs.size(2, 200)["test"], [runs.recall(seed)["test"] for seed in SEEDS]
    rows = [
        ["Repeating the last step", "", "", *[f"{paper['repeat_last_step_accuracy']:.2%}"] * 2],
        ["The paper, 2 x 200", f"{PAPER_LOSSES[-1]}", "", f"{PAPER_ACCURACIES[-1]:.2%}", ""],
        ["`paper`", *cells(paper)],
        *([f"`recall`, seed {seed}", *cells(marks)] for seed, marks in zip(SEEDS, recalls, strict=True)),
        ["**`recall`, mean ± s.d.**", *cells(*recalls)],
    ]
    return table(["Model", *HEADINGS.values()], rows)


def sizes(runs: Runs) -> str:
    rows = []
    for (layers, units), their_loss, their_accuracy in zip(SIZES, PAPER_LOSSES, PAPER_ACCURACIES, strict=True):
        loss, _, sampled, argmax = cells(runs.size(layers, units)["test"])
        rows.append([f"{layers} x {units}", f"{their_loss}", loss, f"{their_accuracy:.2%}", sampled, argmax])
    return table(
        ["Layers x units", "Paper's loss", "Our loss", "Paper's accuracy", "Ours, sampled", "Ours, argmax"], rows
    )


def alphas(runs: Runs) -> str:
    swept = [[f"{runs.alpha(alpha)['test'][part]['sampled_accuracy']:.2%}" for part in PARTS] for alpha in ALPHAS]
    alone = [f"{runs.alone(part)['test']['sampled_accuracy']:.2%}" for part in PARTS]
    rows = [[part.capitalize(), *row] for part, *row in zip(PARTS, *swept, alone, strict=True)]
    return table(["Sampled accuracy", *(f"α = {alpha}" for alpha in ALPHAS), "That part alone"], rows)


def formulations(runs: Runs) -> str:
    keys, dual = piano_keys(runs)["test"], runs.size(1, 100)["test"]
    rows = [
        ["88 sigmoids", f"{keys['loss']:.4f}", f"{keys['whole_step_accuracy']:.2%}"],
        ["Two softmaxes", f"{sum(dual[part]['loss'] for part in PARTS):.4f}", f"{dual['whole_step_accuracy']:.2%}"],
    ]
    return table(["1 x 100", "Nats for a whole step", "A drawn step is wholly right"], rows)


def ablations(runs: Runs) -> str:
    def row(label: str, *marks: dict[str, Any]) -> list[str]:
        """A third part is left out of the means, so that the rows compare."""
        columns = [("loss", PARTS), ("loss", PARTS[:1]), ("loss", PARTS[1:]), ("sampled_accuracy", PARTS)]
        return [label, *(figure(m, *(mean(each[p][m] for p in parts) for each in marks)) for m, parts in columns)]

    rows = [row("None: three seeds", *(runs.small(f"seed-{seed}", seed=seed)["test"] for seed in SEEDS))]
    for name, (label, changes) in ABLATIONS.items():
        marks = runs.small(name, **changes)["test"]
        rows.append(row(label + (f" (its loss: {marks['bass']['loss']:.4f})" if "bass" in marks else ""), marks))
    return table(["Change to 1 x 100", "Loss", "Melody's", "Harmony's", "Sampled accuracy"], rows)


TABLES = (results, sizes, alphas, formulations, ablations)
