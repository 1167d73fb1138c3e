"""Writing a model file, only if it plays as its checkpoint does."""

from pathlib import Path

from segue.files import replacing
from segue.model import Model
from segue_export.graph import build
from segue_export.verify import verify
from segue_training.checkpoint import Checkpoint


def export(checkpoint: Checkpoint, path: Path, name: str) -> float:
    """Returns what int8 costs, in nats a token."""
    with replacing(path) as scratch:
        scratch.write_bytes(build(checkpoint, name).SerializeToString())
        return verify(Model(scratch, "cpu"), checkpoint)
