"""A hash table from non-negative integer keys to numbers, for compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagger.core.arrays import Ints, distinct
from tagger.kernels.jit import inline, kernel, routine, unsigned
from tagger.kernels.simd import aligned_zeros, lowest_bit, prefetch

Table = NDArray[np.void]

_SLOTS = 5
_BUCKET = np.dtype([("keys", np.int64, _SLOTS), ("numbers", np.int32, _SLOTS + 1)])
"""A bucket fills one cache line. Its extra number is returned for a key that it does not hold:
0, or _OVERFLOWED if the key may be in the next bucket."""

_EMPTY = _OVERFLOWED = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 32  # A look-up is a cache miss, so this many are started before the first is needed.


def empty_index(capacity: int) -> Table:
    """A table for up to `capacity` keys."""
    buckets = 1 << (capacity // 2).bit_length()
    index: Table = aligned_zeros(buckets * _BUCKET.itemsize // 4).view(_BUCKET)
    index["keys"] = _EMPTY
    return index


def build_index(keys: Ints, numbers: Ints | None = None) -> Table:
    """A table that maps each key to its number (by default its position), and other keys to 0."""
    index = empty_index(len(keys))
    numbers = np.arange(len(keys)) if numbers is None else numbers
    _access(index, keys.flatten(), numbers.astype(np.int32), True)
    return index


def numbers_of(index: Table, keys: Ints) -> Ints:
    """Look up an array of keys of any shape."""
    numbers = np.empty(keys.shape, np.int32)
    _access(index, keys.flatten(), numbers.reshape(-1), False)
    return numbers


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """`np.unique(keys, return_inverse=True)`, but two to four times as fast."""
    ascending = distinct(keys := keys.astype(np.int64, copy=False))
    return ascending, numbers_of(build_index(ascending), keys)


@routine
def look_up(index: Table, keys: Ints, numbers: Ints) -> None:
    """`numbers_of`, for compiled code. No negative key is in any table."""
    for i in range(len(keys)):
        numbers[i] = _home(index, keys[i])
        if i < _AHEAD:
            prefetch(index, numbers[i])
    for i in range(len(keys)):
        if i + _AHEAD < len(keys):
            prefetch(index, numbers[unsigned(i + _AHEAD)])
        numbers[i] = _search(index, numbers[i], keys[i])


@inline
def number_of(index: Table, key: Any) -> Any:
    return _search(index, _home(index, key), key)


@inline
def enter(index: Table, key: Any, number: Any) -> Any:
    """The key's number, which becomes `number` if it has none yet."""
    home = _home(index, key)
    while True:
        bucket = index[unsigned(home)]
        for j in range(_SLOTS):
            if bucket["keys"][j] == _EMPTY:
                bucket["keys"][j], bucket["numbers"][j] = key, number
            if bucket["keys"][j] == key:
                return bucket["numbers"][j]
        bucket["numbers"][_SLOTS] = _OVERFLOWED
        home = home + 1 & len(index) - 1


@inline
def _home(index: Table, key: Any) -> Any:
    """The first bucket to try, by Fibonacci hashing."""
    return np.int64(unsigned(key ^ key >> 29) * _GOLDEN_RATIO >> unsigned(32)) & len(index) - 1


@inline
def _search(index: Table, home: Any, key: Any) -> Any:
    """Compare a bucket's keys without branching, since a hit or a miss cannot be predicted."""
    while True:
        bucket, equal = index[unsigned(home)], 1 << _SLOTS
        for j in range(_SLOTS):
            equal |= (bucket["keys"][j] == key) << j
        number = bucket["numbers"][unsigned(lowest_bit(equal))]
        if number != _OVERFLOWED:
            return number
        home = home + 1 & len(index) - 1


@kernel
def _access(index: Table, keys: Ints, numbers: Ints, entering: bool) -> None:
    """Enter the keys with their numbers, or else look their numbers up."""
    if not entering:
        look_up(index, keys, numbers)
        return
    for i in range(len(keys)):
        if keys[i] >= 0:
            enter(index, keys[i], numbers[i])
