"""Numbers for words, tags and feature values."""

from collections.abc import Hashable, Iterable
from itertools import count, repeat
from typing import TypeVar

import numpy as np

from tagger.core.arrays import Ints

T = TypeVar("T", bound=Hashable)


class Vocabulary(dict[T, int]):
    """Numbers its items in the order in which they are first looked up."""

    def __missing__(self, item: T) -> int:
        self[item] = number = len(self)
        return number

    @classmethod
    def of(cls, items: Iterable[T]) -> "Vocabulary[T]":
        """A vocabulary that starts with these distinct items."""
        return cls(zip(items, count()))

    def add(self, items: Iterable[T]) -> Ints:
        """The number of each item, which is added if it is new."""
        return np.fromiter(map(self.__getitem__, items), np.int32)

    def find(self, items: Iterable[T], missing: int) -> Ints:
        """The number of each item, or `missing` for one that the vocabulary lacks."""
        return np.fromiter(map(self.get, items, repeat(missing)), np.int32)
