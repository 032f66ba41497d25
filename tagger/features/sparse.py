"""Custom features: those that a user's function, a gazetteer or a feature dict gives each token.

They have the meaning that CRFsuite gives them. A string is a feature of value 1, and a list holds
several. In a dict, {"k": "v"} is the feature `k:v`, {"k": 0.5} or {"k": True} gives `k` that
value, and lists and dicts nest. A feature is found by a 63-bit hash, without spelling its name.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, compress, repeat, starmap
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints, distinct, lengths_of, ranges
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.kernels.hash_table import Table, build_index, numbers_of
from tagger.kernels.hashing import NO_PREFIX, hashed

_LARGEST = 1e15
# An abstract class is slow to test for, so the usual ones come first.
_NUMBER, _MAPPING = (float, int, np.bool_, Real), (dict, Mapping)
_PLAIN = frozenset([str, bool, int, float])
_TOKENS_AT_ONCE = 1024  # Their dicts and strings stay in the processor's cache.


class SparseFeatures(NamedTuple):
    """Token t has `feature[start[t] : start[t + 1]]`, with the values in that slice."""

    start: Ints
    feature: Ints
    value: Floats


NO_FEATURES = SparseFeatures(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
"""Stands for any number of tokens, in a model that has no custom features."""


def number_features(
    tokens: Sequence[Any], names: Vocabulary[str], dtype: Any = np.float32
) -> SparseFeatures:
    """Number each token's features by `names`, which gains those that are new."""
    items, (start, hashes, value) = _read(tokens)
    features = distinct(hashes)
    which = numbers_of(build_index(features), hashes)
    # Only the first occurrence of each feature has its name spelled out.
    first, is_first = np.full(len(features), len(hashes)), np.zeros(len(hashes), bool)
    np.minimum.at(first, which, np.arange(len(hashes)))
    is_first[first] = True
    numbers = np.empty(len(features), np.int32)
    numbers[which[is_first]] = names.add(starmap(_name, compress(items, is_first.tobytes())))
    return _without_zeros(start, numbers[which], value.astype(dtype))


def index_names(names: Sequence[str], numbers: Ints) -> Table:
    """An index for `find_features`."""
    return build_index(hashed(names), numbers)


def find_features(tokens: Sequence[Any], index: Table, dtype: Any = np.float32) -> SparseFeatures:
    """Number each token's features by an index, with 0 for those that it lacks."""
    _, (start, hashes, value) = _read(tokens)
    return SparseFeatures(start, numbers_of(index, hashes), value.astype(dtype))


def _without_zeros(start: Ints, feature: Ints, value: Floats) -> SparseFeatures:
    kept = np.flatnonzero(value)
    return SparseFeatures(np.searchsorted(kept, start), feature[kept], value[kept])


def _read(tokens: Sequence[Any]) -> tuple[Iterable[tuple[Any, Any]], SparseFeatures]:
    """The tokens' flat items, each a key and a string or a number; and their hashes and values."""
    items, parts = [], []
    for first in range(0, len(tokens) or 1, _TOKENS_AT_ONCE):
        some = tokens[first : first + _TOKENS_AT_ONCE]
        try:
            # Flat dicts are the common case, and need no Python code for each feature.
            values: Iterable[Any] = chain.from_iterable(map(dict.values, some))
            parts.append(_read_items(map(tuple, some), values, alike=True))
            items.append(chain.from_iterable(map(dict.items, some)))
        except TypeError:
            values = []
            keys = [tuple(_flatten(token, None, [], values)) for token in some]
            parts.append(_read_items(keys, values, alike=False))
            items.append(chain(zip(chain.from_iterable(keys), values, strict=True)))
    sizes, hashes, value = map(np.concatenate, zip(*parts, strict=True))
    return chain.from_iterable(items), SparseFeatures(np.append(0, sizes.cumsum()), hashes, value)


def _read_items(
    token_keys: Iterable[tuple[Any, ...]], token_values: Iterable[Any], alike: bool
) -> tuple[Ints, Ints, Floats]:
    """Each token's size, and each item's hash and value.

    Tokens with the same keys share a layout, whose keys are hashed once. `alike` assumes that they
    also agree on which values are text, and raises TypeError where they do not, or are not flat.
    """
    values = np.fromiter(token_values, object)
    layouts = Vocabulary[tuple[Any, ...]]()
    layout = layouts.add(token_keys)
    keys = list(chain.from_iterable(layouts))
    sizes = lengths_of(layouts)
    key_of = ranges((sizes.cumsum() - sizes)[layout], sizes[layout])
    example = np.empty(len(keys), np.int64)
    example[key_of] = np.arange(len(values))
    checked = values[example] if alike else values
    is_text = np.fromiter(map(isinstance, checked, repeat(str)), bool)
    is_text = is_text[key_of] if alike else is_text

    is_keyed = np.array([key is not None for key in keys], bool)
    hashes = np.where(is_keyed, hashed(list(map(str, keys))), NO_PREFIX)[key_of]
    hashes[is_text] = hashed(values[is_text].tolist(), hashes[is_text])
    numbers, value = values[~is_text], np.ones(len(values))
    if not all(issubclass(kind, _NUMBER) for kind in set(map(type, numbers))):
        raise TypeError("a value is no number")
    value[~is_text] = numbers
    if len(faults := np.flatnonzero(~(np.abs(value) < _LARGEST))):
        raise TaggerError(
            f"the feature {keys[key_of[faults[0]]]} is {value[faults[0]]:g}: "
            f"a value must be a number between ±{_LARGEST:g}"
        )
    return sizes[layout], hashes, value


def _flatten(features: Any, key: Any, keys: list[Any], values: list[Any]) -> list[Any]:
    """Add the items of these features to `keys` and `values`. A bare string's key is None."""
    if type(features) is list and set(map(type, features)) <= {str}:
        keys += [key] * len(features)
        values += features
    elif isinstance(features, _MAPPING):
        for name, value in features.items():
            name = name if key is None else f"{key}:{name}"
            if type(value) in _PLAIN:
                keys.append(name)
                values.append(value)
            else:
                _flatten(value, name, keys, values)
    elif isinstance(features, (str, *_NUMBER)):
        keys.append(key)
        values.append(features)
    elif isinstance(features, bytes):
        _flatten(features.decode(errors="backslashreplace"), key, keys, values)
    elif isinstance(features, Iterable):
        # Sets are sorted, because their order differs from one process to the next.
        for feature in sorted(features, key=str) if isinstance(features, Set) else features:
            if isinstance(feature, _NUMBER):
                raise TaggerError(
                    f"{features!r:.40} holds numbers, and a list holds names of features: "
                    "give each number a key of its own, in a dict"
                )
            _flatten(feature, key, keys, values)
    elif features is not None:
        raise TaggerError(f"a feature must be a string, a list or a dict, not {features!r:.60}")
    return keys


def _name(key: Any, value: Any) -> str:
    if not isinstance(value, str):
        return str(key)
    return str(value) if key is None else f"{key}:{value}"
