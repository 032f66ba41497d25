"""Storing a pipeline field by field, and restoring it as its fields' type annotations say.

A field may hold a string, number, array, dataclass or named tuple, or a list, tuple, set or
dictionary of those, or None. The annotations alone decide what is built, so a file cannot name a
class. A dataclass whose fields must agree raises `ValueError` in `__post_init__` when they do not.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from tagger.errors import TaggerError
from tagger.features.extractors import FeatureFunction
from tagger.features.featurizer import Featurizer
from tagger.features.vectors import Vectors
from tagger.kinds import KINDS, Kind
from tagger.models.checks import check_model
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline

_PARTS = (Model, Vectors)
"""Each of these is stored once, under a digest of its content, however many fields hold it."""

_STORED_AS: dict[tuple[type, str], str] = {(Featurizer, "texts"): "templates"}
"""The key of each field whose name differs from it. Keys stay when fields are renamed."""

_FUNCTIONS = dict[str, FeatureFunction]
_SCALARS: dict[type, set[type]] = {str: {str}, int: {int}, float: {float, int}, bool: {bool}}


def store(pipeline: Pipeline) -> dict[str, Any]:
    """The pipeline as JSON's values and arrays, with a table of the parts that it refers to."""
    parts: dict[str, Any] = {}

    def stored(value: Any, annotation: Any) -> Any:
        if value is None:
            return None
        origin, inner = _analysed(annotation)
        if origin is Kind:
            return value.name
        if annotation == _FUNCTIONS:
            return list(value)
        if origin is dict:
            return [each(value.keys(), inner[0]), each(value.values(), inner[1])]
        if origin is tuple and ... not in inner:
            return list(map(stored, value, inner))
        if origin in (list, tuple, set, frozenset):
            return each(value if origin in (list, tuple) else sorted(value), inner[0])
        if not (keys := _fields_of(origin)):
            return value.item() if isinstance(value, np.generic) else value
        state = {key: stored(getattr(value, name), hint) for key, (name, hint) in keys.items()}
        if origin not in _PARTS:
            return state
        parts[digest := _digest(state)] = state
        return digest

    def each(values: Any, annotation: Any) -> list[Any]:
        return list(values) if annotation is str else [stored(v, annotation) for v in values]

    return {"pipeline": stored(pipeline, type(pipeline)), "parts": parts}


class Restorer:
    """Undoes `store`, and raises `TypeError` or `ValueError` for a value that does not fit."""

    def __init__(
        self, read_part: Callable[[str], Any], functions: Mapping[str, FeatureFunction]
    ) -> None:
        self._functions = functions
        self._part = cache(lambda digest, cls: self._instance(read_part(digest), cls))
        self.function_names: list[str] = []
        """The feature functions that the restored models call."""

    def restore(self, value: Any, annotation: Any) -> Any:
        if annotation is Any or (value is None and NoneType in get_args(annotation)):
            return value
        origin, inner = _analysed(annotation)
        if origin is Kind:
            return KINDS[value]
        if annotation == _FUNCTIONS:
            names = self._each(value, str)
            self.function_names += [name for name in names if name not in self.function_names]
            return {name: self._functions.get(name, _absent_function) for name in names}
        if origin is dict:
            return dict(zip(*map(self._each, _list(value, 2), inner), strict=True))
        if origin is tuple and ... not in inner:
            return tuple(map(self.restore, _list(value, len(inner)), inner))
        if origin in (list, tuple, set, frozenset):
            return origin(self._each(value, inner[0]))
        if origin is np.ndarray:
            (element,) = get_args(inner[1])  # `Ints` is `ndarray[shape, dtype[integer[Any]]]`.
            if not issubclass(value.dtype.type, get_origin(element) or element):
                raise TypeError(f"an array of {value.dtype} stands for one of another type")
            return value
        if origin in _SCALARS:
            return self._each([value], origin)[0]
        return self._part(value, origin) if origin in _PARTS else self._instance(value, origin)

    def _each(self, values: Any, annotation: Any) -> list[Any]:
        if annotation not in _SCALARS:
            return [self.restore(value, annotation) for value in _list(values)]
        if not set(map(type, values)) <= _SCALARS[annotation]:
            raise TypeError(f"expected {annotation.__name__} in {values!r:.60}")
        return _list(values)

    def _instance(self, state: Any, cls: Any) -> Any:
        """A field that the file lacks takes its default, so a release may add fields."""
        known, arguments = _fields_of(cls), {}
        for key, value in state.items():
            if key not in known:
                raise ValueError(f"{cls.__name__} has no field {key!r} in this release")
            name, annotation = known[key]
            arguments[name] = self.restore(value, annotation)
        instance = cls(**arguments)
        if cls is Model:
            check_model(instance)
        return instance


@cache
def _analysed(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """`(dict, (str, int))` for `dict[str, int]`, and for `dict[str, int] | None`."""
    if get_origin(annotation) in (UnionType, Union):
        (annotation,) = set(get_args(annotation)) - {NoneType}
    return get_origin(annotation) or annotation, get_args(annotation)


@cache
def _fields_of(cls: Any) -> dict[str, tuple[str, Any]]:
    """For each key of a stored dataclass or named tuple, its field's name and annotation."""
    names = [f.name for f in fields(cls)] if is_dataclass(cls) else getattr(cls, "_fields", [])
    annotations = get_type_hints(cls) if names else {}
    return {_STORED_AS.get((cls, name), name): (name, annotations[name]) for name in names}


def _list(value: Any, length: int | None = None) -> list[Any]:
    if not isinstance(value, list) or length not in (None, len(value)):
        raise TypeError(f"{value!r:.60} is not the list that was expected")
    return value


def _digest(state: Any) -> str:
    def summary(array: Any) -> tuple[Any, ...]:
        return array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest()

    return hashlib.sha256(json.dumps(state, default=summary).encode()).hexdigest()[:24]


def _absent_function(words: Any, position: int) -> None:
    raise TaggerError("this model was loaded without its feature functions")
