"""The model file. docs/model-file.md describes it."""

import hashlib
import json
import math
import struct
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from tagger.core.spans import Scheme
from tagger.core.tagset import Tag, TagSet
from tagger.errors import TaggerError
from tagger.features.conventions import Conventions
from tagger.features.extractors import FeatureFunction
from tagger.features.featurizer import Featurizer
from tagger.features.lexicon import Lexicon
from tagger.features.vectors import Vectors
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import CooMatrix
from tagger.kinds import KINDS
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline

MAGIC = b"\x89TAGGER\n"
VERSION = 1
_HEAD = struct.Struct("<8sIQ32s")  # magic, version, length of the body, SHA-256 of the body
_TYPES = ("|i1", "<i2", "<i4", "<i8", "<f4")
_LARGEST_BODY = 1 << 32
_LARGEST_WEIGHT = 1e9
_MALFORMED = zlib.error, ValueError, TypeError, LookupError, AttributeError, RecursionError


def to_bytes(pipeline: Pipeline) -> bytes:
    model = pipeline.model
    featurizer = model.featurizer
    blocks: list[bytes] = []

    def store(array: Any) -> dict[str, Any]:
        kind, flat = array.dtype.newbyteorder("<"), array.ravel()
        steps = bool(kind.kind == "i" and (flat[1:] >= flat[:-1]).all())
        flat = np.diff(flat, prepend=kind.type(0)) if steps else flat
        # Like bytes compress better side by side: all first bytes, then all second bytes.
        blocks.append(flat.astype(kind).view(np.uint8).reshape(-1, kind.itemsize).T.tobytes())
        return {"$array": [kind.str, array.shape, steps]}

    state = {
        "kind": model.kind.name,
        "settings": model.settings,
        "data": model.data,
        "tags": model.tagset.tags,
        "scheme": model.tagset.scheme and asdict(model.tagset.scheme),
        "conventions": featurizer.conventions.to_dict(),
        "templates": featurizer.texts,
        "functions": list(featurizer.functions),
        "feature_columns": featurizer.feature_columns,
        "gazetteers": list(featurizer.gazetteers.items()),
        "lexicon": [featurizer.lexicon.words, featurizer.lexicon.counts],
        "values": featurizer.values,
        "entries": featurizer.entries,
        "vectors": featurizer.vectors and featurizer.vectors.parts(),
        "keys": featurizer.keys,
        "weights": model.weights,
        "extras": model.extras,
    }
    text = json.dumps(state, default=store, separators=(",", ":"))
    body = zlib.compress(b"".join([text.encode("ascii"), b"\n", *blocks]), 4)
    return _HEAD.pack(MAGIC, VERSION, len(body), hashlib.sha256(body).digest()) + body


def from_bytes(data: bytes, name: str, functions: dict[str, FeatureFunction] | None) -> Pipeline:
    """The model in a file's bytes. With `functions` None it can be inspected, but cannot tag."""
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise TaggerError(f"{name} is {'not a tagger model' if data else 'empty'}")
    if len(data) < _HEAD.size:
        raise TaggerError(f"{name} is truncated: it has only {len(data)} bytes")
    _, version, length, checksum = _HEAD.unpack_from(data)
    body = memoryview(data)[_HEAD.size :]
    if version > VERSION:
        raise TaggerError(
            f"{name} is in a newer model format ({version}; this release reads {VERSION}): "
            "upgrade tagger"
        )
    if len(body) < length:
        raise TaggerError(f"{name} is truncated: {length - len(body):,} bytes are missing")
    if (version, length, checksum) != (VERSION, len(body), hashlib.sha256(body).digest()):
        raise TaggerError(f"{name} is damaged or was altered: its checksum does not match")
    try:
        state = _parse(zlib.decompressobj().decompress(body, _LARGEST_BODY))
        needed, given = list(state["functions"]), functions or {}
        model = _build(state, {function: given.get(function, _absent) for function in needed})
        _check(model)
    except _MALFORMED as error:
        raise TaggerError(f"{name} was altered, and is not a whole model: {error}") from None
    if functions is not None and (missing := [n for n in needed if n not in functions]):
        raise TaggerError(
            f"{name} needs the feature function {' and '.join(missing)}, which a model file cannot "
            f"hold: in Python, call tagger.load(path, extractors=[{', '.join(needed)}])"
        )
    return Pipeline(model)


def _absent(words: Any, position: int) -> None:
    raise TaggerError("this model was loaded without its feature functions")


def _parse(body: bytes) -> Any:
    position = body.index(b"\n") + 1
    text = body[:position]

    def restore(item: dict[str, Any]) -> Any:
        nonlocal position
        if "$array" not in item:
            return item
        name, shape, steps = item["$array"]
        kind = np.dtype(_TYPES[_TYPES.index(name)])
        planes = np.frombuffer(body, np.uint8, math.prod(shape) * kind.itemsize, position)
        position += len(planes)
        flat = np.stack(list(planes.reshape(kind.itemsize, -1)), axis=1).view(kind).ravel()
        return (flat.cumsum(dtype=kind) if steps else flat).reshape(shape)

    return json.loads(text, object_hook=restore)


def _build(state: dict[str, Any], functions: dict[str, FeatureFunction]) -> Model:
    words, counts = state["lexicon"]
    featurizer = Featurizer(
        state["templates"],
        Conventions.from_dict(state["conventions"]),
        Lexicon(words, CooMatrix(*counts)),
        state["values"],
        state["entries"],
        state["keys"],
        state["feature_columns"],
        state["vectors"] and Vectors(*state["vectors"]),
        dict(state["gazetteers"]),
        functions,
    )
    scheme = state["scheme"] and Scheme(**state["scheme"])
    tagset = TagSet(tuple(Tag(*tag) for tag in state["tags"]), scheme)
    weights = CooMatrix(*state["weights"])
    described = state["extras"], state["settings"], state["data"]
    return Model(KINDS[state["kind"]], tagset, featurizer, weights, *described)


def _check(model: Model) -> None:
    """Compiled code checks no index, so anything that it will index with is checked here."""
    featurizer, tagset, vectors = model.featurizer, model.tagset, model.featurizer.vectors
    can_go_on = tagset.legal[:, tagset.may_end].any(axis=1)  # From each tag, to one that may end.
    sound = {
        "weights": _has_sound_weights(model),
        "features": featurizer.keys.ndim == 1 and (np.diff(featurizer.keys) > 0).all(),
        "descriptions": isinstance(model.data, dict) and isinstance(model.settings, dict),
        "counts": np.shape(model.extras.get("log_counts", featurizer.keys))
        == featurizer.keys.shape,
        "templates": len(featurizer.templates) == len(featurizer.texts),
        "tags": tagset.tags[0].role == "O" and can_go_on.all(),
        "vectors": not vectors or vectors.table.shape[:-1] == (len(vectors.words),),
    }
    if faults := [part for part, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"its {' and '.join(faults)} are out of range")
    featurizer.prepare()  # Fails unless every table that a template reads is there.


def _has_sound_weights(model: Model) -> bool:
    """They are sorted, lie inside the matrix, and are far from overflow."""
    row, column, value = model.weights
    places = row.astype(np.int64) * width_for(len(model.tagset)) + column
    return bool(
        row.ndim == 1
        and row.shape == column.shape == value.shape
        and (np.diff(places) > 0).all()
        and ((row > 0) & (row < len(model.featurizer.keys))).all()
        and ((column >= 0) & (column < len(model.tagset))).all()
        and (np.abs(value) < _LARGEST_WEIGHT).all()
        and (np.abs(model.extras.get("ending", 0)) < _LARGEST_WEIGHT).all()
    )
