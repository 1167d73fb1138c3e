"""One whole run: from a corpus to a checkpoint, its metrics and its plot."""

import hashlib
from pathlib import Path

import msgspec

from segue.errors import SegueError
from segue_training.checkpoint import Checkpoint
from segue_training.corpora.corpus import Corpus
from segue_training.corpora.piece import Split
from segue_training.fitting import fit, marks, say
from segue_training.harmonizer_course import HarmonyCourse
from segue_training.machine import Machine
from segue_training.phrasing import write_phrasebook
from segue_training.recipe import Recipe
from segue_training.report import write_report
from segue_training.sequence import SequenceCourse

SPLITS: tuple[Split, ...] = ("train", "valid", "test")


def progress_paths(path: Path) -> list[Path]:
    """Where an unfinished run keeps the progress of the LSTM and of the harmonizer."""
    return [path.with_suffix(f".{course}.resume") for course in ("sequence", "harmonizer")]


def first_weights(recipe: Recipe, corpus: Corpus, start: Checkpoint | None) -> Checkpoint:
    credits = dict.fromkeys((*(start.credits if start else ()), *corpus.credits))
    checkpoint = Checkpoint(recipe, corpus.vocabulary, tuple(credits))
    if start:
        try:
            checkpoint.modules.load_state_dict(start.modules.state_dict())
        except RuntimeError as error:
            raise SegueError(
                f"The {recipe.name} recipe has another network than the {start.recipe.name} model that it would "
                "start from. Leave out --recipe, or train from scratch."
            ) from error
    return checkpoint


def train(
    recipe: Recipe, corpus: Corpus, path: Path, machine: Machine, start: Checkpoint | None = None, force: bool = False
) -> Checkpoint:
    """Train from `start`'s weights or from scratch, resuming if `path`'s run was cut short."""
    checkpoint = first_weights(recipe, corpus, start)
    checkpoint.modules.to(machine.device)
    counts = {split: len(corpus.split(split)) for split in SPLITS}
    held_out, metrics = [split for split in SPLITS[1:] if counts[split]], checkpoint.metrics
    doing = "Fine-tuning" if start else "Training"
    say(machine, f"{doing} {recipe.name} on {counts['train']} pieces, on the {machine.device.type.upper()}.")
    progress, data = progress_paths(path), msgspec.json.encode([corpus.pieces, start and start.description()])

    def run(without: str) -> str:
        """Neither course depends on the other's settings."""
        return hashlib.sha256(data + msgspec.json.encode({**recipe.plain(), without: None})).hexdigest()

    sequence = SequenceCourse(checkpoint.network, recipe, corpus, machine)
    if start:
        metrics["before"] = marks(sequence, held_out[-1])
    history = fit(sequence, machine, progress[0], run(without="harmonizer"), recipe.seed, force=force)
    metrics.update({split: marks(sequence, split) for split in held_out})
    if checkpoint.harmonizer and recipe.harmonizer:
        harmony = HarmonyCourse(checkpoint.harmonizer, recipe.harmonizer, corpus, machine, recipe.seed)
        if harmony.pieces("train") and harmony.pieces("valid"):
            say(machine, f"{doing} its harmonizer.")
            fit(harmony, machine, progress[1], run(without="training"), recipe.seed, force=force)
            metrics["harmonizer"] = {split: marks(harmony, split) for split in held_out if harmony.pieces(split)}
        else:
            say(machine, "The harmonizer stays as it is: it learns only from songs with both a melody and chords.")
    if recipe.network.attention:
        checkpoint.phrasebook = (start.phrasebook if start else b"") + write_phrasebook(corpus, recipe)
    checkpoint.modules.cpu()
    if machine.leads:
        write_report(path, {**metrics, "pieces": counts, "history": history})
        checkpoint.save(path)
        for finished in progress:
            finished.unlink(missing_ok=True)
    return checkpoint
