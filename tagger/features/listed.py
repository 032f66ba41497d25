"""Features that are listed token by token: by a user's function, a gazetteer or a feature dict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from tagger.arrays import Floats, Ints, offsets_of
from tagger.errors import TaggerError
from tagger.vocabulary import Vocabulary


class Listed(NamedTuple):
    """Token t has `feature[start[t] : start[t + 1]]`, with those values. May be wholly empty."""

    start: Ints
    feature: Ints
    value: Floats


NOTHING_LISTED = Listed(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))

Items = Iterable[tuple[str, Any]]


def list_features(tokens: Sequence[Any], number_of: Callable[[str], int]) -> Listed:
    """Number each token's features, with the meaning that CRFsuite gives them.

    A string is a feature of value 1, and a list holds several. In a dict, {"k": "v"} is the
    feature `k:v`, {"k": 0.5} or {"k": True} gives `k` that value, and lists and dicts nest.
    """
    items = Vocabulary[tuple[str, Any]]()
    try:
        # Flat dicts are the common case, and need no Python code for each feature.
        which = items.add(chain.from_iterable(map(dict.items, tokens)))
        named = [_name_and_value(*item) for item in items]
    except (TypeError, TaggerError):
        tokens = [list(_flatten(token)) for token in tokens]
        items.clear()
        which = items.add(chain.from_iterable(tokens))
        named = [_name_and_value(*item) for item in items]
    feature = np.array([number_of(name) for name, _ in named], np.int32)
    value = np.array([value for _, value in named], np.float64)
    if not (np.abs(value) < 1e15).all():
        raise TaggerError(f"the feature {named[np.argmin(np.abs(value) < 1e15)][0]} is not finite")
    return Listed(offsets_of(map(len, tokens)), feature[which], value.astype(np.float32)[which])


def _name_and_value(key: str, value: Any) -> tuple[str, float]:
    if isinstance(value, str):
        return f"{key}:{value}", 1.0
    if isinstance(value, Real | np.bool_):
        return str(key), float(value)
    raise TaggerError(f"the feature {key} must be a string, a number or a list, not {value!r:.60}")


def _flatten(features: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(features, str):
        yield prefix + features, 1.0
    elif isinstance(features, Mapping):
        for key, value in features.items():
            yield from _flatten(value, f"{prefix}{key}:")
    elif isinstance(features, Iterable) and not isinstance(features, bytes):
        # Sets are sorted, because their order differs from one process to the next.
        for feature in sorted(features) if isinstance(features, set) else features:
            yield from _flatten(feature, prefix)
    elif isinstance(features, Real | np.bool_):
        yield prefix.removesuffix(":"), float(features)
    elif features is not None:
        raise TaggerError(f"a feature must be a string, a list or a dict, not {features!r:.60}")
