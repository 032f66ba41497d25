"""Array types, and sequences of sentences held as one flat array with bounds."""

from collections.abc import Collection, Iterable, Sized
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Index = int | np.integer[Any]

T = TypeVar("T")


def bounds_of(lengths: Iterable[int]) -> Ints:
    """Sentence `s` is `flat[bounds[s] : bounds[s + 1]]`."""
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


def bounds_from(lengths: Ints) -> Ints:
    """`bounds_of` for an array."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def lengths_of(items: Collection[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def split(flat: list[T], bounds: Ints) -> list[list[T]]:
    """One list for each sentence."""
    return [flat[start:end] for start, end in pairwise(bounds.tolist())]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The indices `start .. start + length` of each pair, end to end."""
    bounds = bounds_from(lengths)
    indices: Ints = (starts - bounds[:-1]).repeat(lengths) + np.arange(bounds[-1])
    return indices


def distinct(keys: Ints) -> Ints:
    """The keys in ascending order, each once."""
    ascending = np.sort(keys)
    first = np.ones(len(keys), bool)
    first[1:] = ascending[1:] != ascending[:-1]
    return ascending[first]


def examples(ids: Ints, count: int) -> Ints:
    """For each id below `count`, one position at which it stands, if there is one."""
    positions = np.empty(count, np.int32)
    positions.put(ids, np.arange(len(ids), dtype=np.int32))
    return positions


def renumbered(ids: Ints, limit: int) -> tuple[Ints, Ints]:
    """As `np.unique(ids, return_inverse=True)`, but unsorted. Every id must be below `limit`."""
    ids, positions = ids.astype(np.intp), np.arange(len(ids), dtype=np.int32)
    place = examples(ids, limit)
    used = ids.compress(place.take(ids) == positions)
    place.put(used, positions[: len(used)])
    return used, place.take(ids)


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
