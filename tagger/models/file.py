"""The model file: a header with a checksum, then compressed JSON and arrays.

docs/model-file.md describes the format, and `fields.py` turns a pipeline into that JSON.
"""

import hashlib
import json
import math
import struct
import zlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib

from tagger.errors import TaggerError
from tagger.features.extractors import FeatureFunction
from tagger.models import format_1
from tagger.models.fields import Restorer, store
from tagger.models.pipeline import Pipeline

MAGIC = b"\x89TAGGER\n"
VERSION = 2
BUNDLE = Path(__file__).parents[1] / "data"
"""The folder of the bundled models, and of the parts that they share."""

_HEADER = struct.Struct("<8sIQ32s")  # magic, version, length of the body, SHA-256 of the body
_ARRAY_TYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<f2", "<f4", "<f8")
_LARGEST_BODY = 1 << 32
_MALFORMED: Any = (
    *(isal_zlib.error, ValueError, TypeError, LookupError, AttributeError),
    *(ArithmeticError, RecursionError, TaggerError),
)


def to_bytes(pipeline: Pipeline) -> bytes:
    """A file that holds the whole pipeline."""
    return _pack(store(pipeline))


def save_bundle(pipelines: Mapping[str, Pipeline], folder: Path = BUNDLE) -> None:
    """Save all the bundled models by name. A part that several hold gets one file of its own."""
    states = {name: store(pipeline) for name, pipeline in pipelines.items()}
    holders = Counter(digest for state in states.values() for digest in state["parts"])
    files = {}
    for name, state in states.items():
        for digest in [digest for digest in state["parts"] if holders[digest] > 1]:
            files[f"{digest}.part"] = state["parts"].pop(digest)
        files[f"{name}.tagger"] = state
    for name, content in files.items():
        (folder / name).write_bytes(_pack(content))
    for path in folder.glob("*.part"):
        if path.name not in files:
            path.unlink()


def from_bytes(data: bytes, name: str, functions: dict[str, FeatureFunction] | None) -> Pipeline:
    """The pipeline in a file's bytes. `name` is what error messages call the file.

    `functions` has the feature functions by name. With None, the models can only be inspected.
    """
    version, body = _checked_body(data, name)

    def read_part(digest: str) -> Any:
        if digest in state["parts"]:
            return state["parts"][digest]
        for path in BUNDLE.glob("*.part"):
            if path.stem == digest:
                return _parse(_checked_body(path.read_bytes(), str(path))[1])
        raise ValueError("it lacks a part; to copy a bundled model, load it and save it")

    restorer = Restorer(read_part, functions or {})
    try:
        state = _parse(body) if version > 1 else format_1.upgrade(_parse(body))
        pipeline: Pipeline = restorer.restore(state["pipeline"], Pipeline)
    except _MALFORMED as error:
        raise TaggerError(f"{name} was altered, and is not a whole model: {error}") from None
    needed = restorer.function_names
    if functions is not None and (missing := [n for n in needed if n not in functions]):
        raise TaggerError(
            f"{name} needs the feature function {' and '.join(missing)}, which a model file cannot "
            f"hold: in Python, call tagger.load(path, extractors=[{', '.join(needed)}])"
        )
    return pipeline


def _pack(state: Any) -> bytes:
    """A file of this JSON, in which arrays may stand wherever a value does."""
    blocks: list[bytes] = []

    def set_aside(array: Any) -> dict[str, Any]:
        dtype, flat = array.dtype.newbyteorder("<"), array.ravel()
        ascending = bool(dtype.kind == "i" and (flat[1:] >= flat[:-1]).all())
        flat = np.diff(flat, prepend=dtype.type(0)) if ascending else flat
        # Similar bytes compress better side by side: all first bytes, then all second bytes.
        blocks.append(flat.astype(dtype).view(np.uint8).reshape(-1, dtype.itemsize).T.tobytes())
        return {"$array": [dtype.str, array.shape, ascending]}

    text = json.dumps(state, default=set_aside, separators=(",", ":"))
    body = zlib.compress(b"".join([text.encode("ascii"), b"\n", *blocks]), 4)
    return _HEADER.pack(MAGIC, VERSION, len(body), hashlib.sha256(body).digest()) + body


def _checked_body(data: bytes, name: str) -> tuple[int, memoryview]:
    """A file's format version and its compressed body, if the header vouches for them."""
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise TaggerError(f"{name} is {'not a tagger model' if data else 'empty'}")
    if len(data) < _HEADER.size:
        raise TaggerError(f"{name} is truncated: it has only {len(data)} bytes")
    _, version, length, checksum = _HEADER.unpack_from(data)
    body = memoryview(data)[_HEADER.size :]
    if version > VERSION:
        raise TaggerError(
            f"{name} is in a newer model format ({version}; this release reads {VERSION}): "
            "upgrade tagger"
        )
    if len(body) < length:
        raise TaggerError(f"{name} is truncated: {length - len(body):,} bytes are missing")
    if (length, checksum) != (len(body), hashlib.sha256(body).digest()):
        raise TaggerError(f"{name} is damaged or was altered: its checksum does not match")
    return version, body


def _parse(compressed: memoryview) -> Any:
    """The JSON of a file's body, with its arrays in their places."""
    # This is twice as fast as the standard zlib, which would take a third of a model's loading.
    body = isal_zlib.decompressobj().decompress(compressed, _LARGEST_BODY)
    position = body.index(b"\n") + 1

    def take_array(item: dict[str, Any]) -> Any:
        nonlocal position
        if "$array" not in item:
            return item
        name, shape, ascending = item["$array"]
        dtype = np.dtype(_ARRAY_TYPES[_ARRAY_TYPES.index(name)])
        planes = np.frombuffer(body, np.uint8, math.prod(shape) * dtype.itemsize, position)
        position += len(planes)
        flat = np.stack(list(planes.reshape(dtype.itemsize, -1)), axis=1).view(dtype).ravel()
        return (flat.cumsum(dtype=dtype) if ascending else flat).reshape(shape)

    state = json.loads(body[:position], object_hook=take_array)
    if position != len(body):
        raise ValueError("its arrays are shorter than their bytes")
    return state
