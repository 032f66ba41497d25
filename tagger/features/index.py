"""A hash table from non-negative integer keys to numbers, for compiled code."""

from typing import Any

import numpy as np

from tagger.arrays import Ints
from tagger.compiled import inline, kernel, routine, unsigned
from tagger.lanes import aligned_zeros, prefetch

_EMPTY = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_BUCKET = 4  # The places in one cache line.
_AHEAD = 24  # A look-up is a cache miss, so this many are started before the first is needed.


def build_index(keys: Ints, numbers: Ints | None = None) -> Ints:
    """A table that gives each key its number: by default, its position. Others get 0."""
    buckets = 1 << (len(keys) // 2).bit_length()
    index = aligned_zeros(buckets, 2, 2 * _BUCKET).view(np.int64)  # Keys, then their numbers.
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
    for i in range(min(len(keys), _AHEAD)):
        prefetch(index[_home(index, keys[i])], 0)
    for i in range(len(keys)):
        prefetch(index[_home(index, keys[unsigned(min(i + _AHEAD, len(keys) - 1))])], 0)
        # Nearly every search ends in its first bucket, which is read without a branch.
        bucket, number = index[_home(index, keys[i])], 0
        for j in range(_BUCKET):
            number |= bucket[1, j] * (bucket[0, j] == keys[i])
        if (bucket[0, _BUCKET - 1] != _EMPTY) & (number == 0):
            home, j = _place(index, keys[i])
            number = index[home, 1, j]
        numbers[i] = number


@inline
def mix(state: Any, character: Any) -> Any:
    """One step of the hash that makes a key of a text."""
    state = (state ^ np.uint64(character)) * np.uint64(0xBF58476D1CE4E5B9)
    return state ^ state >> np.uint64(31)


@inline
def _home(index: Ints, key: Any) -> Any:
    """Fibonacci hashing."""
    return unsigned(key ^ key >> 29) * _GOLDEN_RATIO >> unsigned(32) & unsigned(len(index) - 1)


@inline
def _place(index: Ints, key: Any) -> tuple[Any, int]:
    """The bucket and the place where the key is, or where it would go."""
    home = np.int64(_home(index, key))
    while True:
        for j in range(_BUCKET):
            if index[home, 0, j] == key or index[home, 0, j] == _EMPTY:
                return home, j
        home = home + 1 & len(index) - 1


@kernel
def _access(index: Ints, keys: Ints, numbers: Ints, entering: bool) -> None:
    """Enter the keys with their numbers, or else look their numbers up."""
    if not entering:
        look_up(index, keys, numbers)
        return
    for i in range(len(keys)):
        if keys[i] >= 0:
            home, j = _place(index, keys[i])
            index[home, 0, j], index[home, 1, j] = keys[i], numbers[i]
