"""A hash table from a feature's key to its row of weights."""

from typing import Any

import numpy as np

from tagger.arrays import Ints
from tagger.compiled import inline, kernel

_EMPTY = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def build_index(keys: Ints) -> Ints:
    """A table of (key, row) pairs in which `keys[r]` has row r. Row 0 stands for no feature."""
    index = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
    index[:, 0] = _EMPTY
    _transfer(index, keys, np.empty(0, np.int32))
    return index


def rows_of(index: Ints, keys: Ints) -> Ints:
    rows = np.empty(keys.shape, np.int32)
    if keys.size:
        _transfer(index, keys.flatten(), rows.reshape(-1))
    return rows


@inline
def row_of(index: Ints, key: Any) -> Any:
    return index[_place(index, key), 1] if key >= 0 else 0


@inline
def _place(index: Ints, key: Any) -> Any:
    """Where the key is, or where it would go: Fibonacci hashing with linear probing."""
    mixed = np.uint64(key ^ key >> 29) * _GOLDEN_RATIO >> np.uint64(32)
    place = np.int64(mixed) & len(index) - 1
    while index[place, 0] != key and index[place, 0] != _EMPTY:
        place = place + 1 & len(index) - 1
    return place


@kernel
def _transfer(index: Ints, keys: Ints, rows: Ints) -> None:
    """Look the keys up into `rows`, or, if that is empty, enter them."""
    for i in range(len(keys)):
        if len(rows):
            rows[i] = row_of(index, keys[i])
        elif i:
            place = _place(index, keys[i])
            index[place, 0], index[place, 1] = keys[i], i
