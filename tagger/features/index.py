"""A hash table from non-negative integer keys to numbers, for compiled code."""

from typing import Any

import numpy as np

from tagger.arrays import Ints
from tagger.compiled import inline, kernel, routine
from tagger.lanes import prefetch

_EMPTY = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 24  # A look-up is a cache miss, so this many are started before the first is needed.


def build_index(keys: Ints, numbers: Ints | None = None) -> Ints:
    """A table that gives each key its number: by default, its position. Others get 0."""
    index = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
    index[:, 0] = _EMPTY
    numbers = np.arange(len(keys)) if numbers is None else numbers
    _access(index, keys.flatten(), numbers.astype(np.int32), True)
    return index


def numbers_of(index: Ints, keys: Ints) -> Ints:
    numbers = np.empty(keys.shape, np.int32)
    _access(index, keys.flatten(), numbers.reshape(-1), False)
    return numbers


@routine
def look_up(index: Ints, keys: Ints, numbers: Ints) -> None:
    """`numbers_of`, for compiled code. No negative key is in any table."""
    for i in range(len(keys) + _AHEAD):
        if i < len(keys):
            prefetch(index[_home(index, keys[i])], 0)
        if i >= _AHEAD:
            numbers[i - _AHEAD] = index[_place(index, max(keys[i - _AHEAD], _EMPTY)), 1]


@inline
def _home(index: Ints, key: Any) -> Any:
    """Fibonacci hashing."""
    return np.int64(np.uint64(key ^ key >> 29) * _GOLDEN_RATIO >> np.uint64(32)) & len(index) - 1


@inline
def _place(index: Ints, key: Any) -> Any:
    """Where the key is, or where it would go, by linear probing."""
    place = _home(index, key)
    while (index[place, 0] != key) & (index[place, 0] != _EMPTY):
        place = place + 1 & len(index) - 1
    return place


@kernel
def _access(index: Ints, keys: Ints, numbers: Ints, entering: bool) -> None:
    """Enter the keys with their numbers, or else look their numbers up."""
    if not entering:
        look_up(index, keys, numbers)
        return
    for i in range(len(keys)):
        if keys[i] >= 0:
            place = _place(index, keys[i])
            index[place, 0], index[place, 1] = keys[i], numbers[i]
