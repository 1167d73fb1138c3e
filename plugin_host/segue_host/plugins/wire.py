"""What passes between Segue and a plugin's process: a line of JSON, then raw bytes. Nothing in it is run."""

import json
from typing import IO, Any

import numpy as np

from segue_host.audio import Audio

Packet = tuple[dict[str, Any], bytes]


def samples(audio: Audio) -> memoryview:
    return np.ascontiguousarray(audio).data.cast("B")


def send(pipe: IO[bytes], fields: dict[str, Any], payload: bytes | memoryview = b"") -> None:
    pipe.write(json.dumps({**fields, "size": len(payload)}).encode() + b"\n")
    pipe.write(payload)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Packet:
    """Raises EOFError once the other side has gone."""
    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    fields = json.loads(line)
    size = fields.pop("size")
    payload = pipe.read(size)
    if len(payload) < size:
        raise EOFError
    return fields, payload
