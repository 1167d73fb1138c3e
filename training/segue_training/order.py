"""Turning what `train-mlm` was asked into a run."""

from argparse import Namespace
from typing import Any

from segue.errors import SegueError
from segue.model import DEFAULT_MODEL, Model
from segue_training.checkpoint import Checkpoint, load_checkpoint
from segue_training.command import check_output
from segue_training.corpora.corpus import public_corpus
from segue_training.corpora.own import own_corpus, with_sung_loops
from segue_training.fitting import say
from segue_training.machine import open_machine
from segue_training.recipe import Recipe, load_recipe
from segue_training.train import progress_paths, train

IN_COPYRIGHT = ("pop909", "improvisor", "wjazzd")
FINE_TUNING = {
    "data": {"hearings": {}, "varied": 0},
    "training": {"epochs": 12, "optimizer": "adamw", "learning_rate": 0.001, "schedule": "cosine", "batch_size": 16},
    "harmonizer": {"epochs": 6, "learning_rate": 0.0005},
    "overview": {"epochs": 6, "learning_rate": 0.0005},
}


def chosen_recipe(args: Namespace, start: Checkpoint | None) -> Recipe:
    """With no recipe named, a run from a checkpoint is a short and gentle one of the checkpoint's own."""
    if start and not args.recipe:
        recipe = start.recipe.changed(**{part: how for part, how in FINE_TUNING.items() if getattr(start.recipe, part)})
    else:
        recipe = load_recipe(args.recipe or "studio")
    changes: dict[str, Any] = {} if args.seed is None else {"seed": args.seed}
    if args.epochs is not None:
        changes["training"] = {"epochs": args.epochs}
        for part in ("harmonizer", "overview"):
            if settings := getattr(recipe, part):
                changes[part] = {"epochs": min(args.epochs, settings.epochs)}
    without = {*args.without, *IN_COPYRIGHT * ("copyright" in args.without)}
    return recipe.changed(data={"corpora": [name for name in recipe.data.corpora if name not in without]}, **changes)


def carry_out(args: Namespace) -> None:
    check_output(args.output, ".pt", force=args.force)
    resuming = any(path.exists() for path in progress_paths(args.output).values())
    for suffix in (".json", ".png"):
        check_output(args.output.with_suffix(suffix), suffix, force=args.force or resuming)
    if args.songs and args.without and not (args.start or args.from_scratch):
        raise SegueError("The default model has learnt from every corpus. Use --without alone, then --from its result.")
    origin = args.start or (DEFAULT_MODEL if args.songs and not args.from_scratch else None)
    start = load_checkpoint(origin) if origin else None
    recipe, vocabulary = chosen_recipe(args, start), start.vocabulary if start else None
    with open_machine(args.device) as machine:
        if args.songs:
            corpus = own_corpus(args.songs, vocabulary, lambda line: say(machine, line))
            if origin and origin.suffix.lower() == ".onnx":
                corpus = with_sung_loops(corpus, Model(origin, "cpu"))
        else:
            corpus = public_corpus(recipe.data)
        metrics = train(recipe, corpus, args.output, machine, start, args.force).metrics
        split = "test" if "test" in metrics else "valid"
        after, before = metrics[split], metrics.get("before")
        loss = f"{before['loss']:.4f} before, {after['loss']:.4f} after" if before else f"{after['loss']:.4f}"
        accuracy = f"sampled accuracy {after['sampled_accuracy']:.2%}, argmax {after['argmax_accuracy']:.2%}"
        say(machine, f"Held-out loss {loss}; {accuracy}.")
        say(machine, f"Wrote {args.output}. `export-onnx {args.output}` makes a model that Segue plays.")
