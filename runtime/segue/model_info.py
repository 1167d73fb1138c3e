"""What a model file says about itself."""

import zlib
from dataclasses import dataclass
from typing import Any

import msgspec

from segue.encoding.conditioning import BLOCKS
from segue.encoding.vocabulary import Vocabulary
from segue.errors import SegueError

FORMAT_VERSION = 1
VERSION_KEY, INFO_KEY, CHECKSUM_KEY = "segue.format", "segue.model", "segue.crc32"  # in the ONNX metadata


def checksum(file: bytes) -> str:
    """Of the graph and its weights, which come before the metadata."""
    return str(zlib.crc32(memoryview(file)[: file.rfind(VERSION_KEY.encode())]))


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    jobs: tuple[str, ...]
    credits: tuple[str, ...]
    vocabulary: Vocabulary
    conditioning: tuple[str, ...]  # the names of its blocks, in order
    conditioning_size: int  # theirs together, and then the harmonizer's surroundings if it has one
    has_harmonizer: bool
    state: dict[str, tuple[int, ...]]  # the shapes that lie flat, in order, in each row of the state
    recipe: dict[str, Any]
    metrics: dict[str, Any]

    @property
    def trained_on(self) -> str:
        return "; ".join(self.credits)

    def to_metadata(self) -> dict[str, str]:
        return {VERSION_KEY: str(FORMAT_VERSION), INFO_KEY: msgspec.json.encode(self).decode()}

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], file_name: str) -> "ModelInfo":
        if not metadata.get(VERSION_KEY, "").isdecimal():
            raise SegueError(f"{file_name} is not a Segue model. export-onnx makes one from a train-mlm checkpoint.")
        if int(metadata[VERSION_KEY]) > FORMAT_VERSION:
            raise SegueError(f"{file_name} was made by a newer Segue. Upgrade to play it.")
        try:
            info = msgspec.json.decode(metadata.get(INFO_KEY, ""), type=cls)
        except msgspec.DecodeError as error:
            raise SegueError(f"{file_name} has a damaged description: {error}.") from error
        if unknown := set(info.conditioning) - set(BLOCKS):
            raise SegueError(f"{file_name} reads {', '.join(sorted(unknown))}, which this Segue cannot give it.")
        return info
