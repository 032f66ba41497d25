"""Numbering the word types of running text, with no Python code for each token."""

import os
from itertools import chain
from typing import Any

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.corpus import check_strings
from tagger.errors import TaggerError
from tagger.kernels.hash_table import Table, empty_index, enter, look_up
from tagger.kernels.hashing import hash_text, mix, packed
from tagger.kernels.jit import hot_kernel, unsigned
from tagger.limits import MAX_TOKEN_CHARACTERS

_END_OF_TEXT = 0x110000  # No character has this code.


class WordTypes:
    """Numbers up to `capacity` types from 1. It keeps their hashes, and no strings."""

    def __init__(self, capacity: int, feature_columns: int) -> None:
        self._capacity, self.count, self._columns = capacity, 0, feature_columns
        self._index = empty_index(capacity)
        # The seed is random, so that nobody can craft a word with the hash of another.
        self._seed = int.from_bytes(os.urandom(7), "little")

    def number(self, observations: list[Any]) -> tuple[Ints, list[Any]] | None:
        """Each token's type, and the types that are new. None if they do not fit."""
        texts = self._texts(observations) if self._columns else observations
        try:
            characters, ends = packed(texts)
        except TypeError:
            check_strings(texts)
            raise
        if len(characters) > MAX_TOKEN_CHARACTERS:
            check_strings(texts)
        if not (numbered := self.number_packed(characters, ends, len(observations))):
            return None
        return numbered[0], [observations[token] for token in numbered[1].tolist()]

    def number_packed(self, characters: Ints, ends: Ints, tokens: int) -> tuple[Ints, Ints] | None:
        """As `number`, for texts that are `packed`. A new type is given as its first token."""
        keys, types = np.empty(tokens, np.int64), np.empty(tokens, np.int32)
        state = self._index, self._seed, self.count, self._capacity
        new = _number(*state, characters, ends, keys, types)
        if new < 0:
            return None
        self.count += new
        return types, keys[:new]

    def _texts(self, observations: list[Any]) -> list[Any]:
        size = self._columns + 1
        if set(map(type, observations)) != {tuple} or set(map(len, observations)) != {size}:
            for seen in observations:
                if not isinstance(seen, tuple) or len(seen) != size:
                    raise TaggerError(
                        f"this model needs {self._columns} feature column(s) with each word, as "
                        f"in ('pound', 'NN'), but was given {seen!r:.60}"
                    )
        return list(chain.from_iterable(observations))


@hot_kernel
def _number(
    index: Table,
    seed: int,
    count: int,
    capacity: int,
    characters: Ints,
    ends: Ints,
    keys: Ints,
    types: Ints,
) -> int:
    """Fill in `types`. Returns how many types are new, or -1 if they do not fit.

    Afterwards, `keys` starts with the position of each new type's first token.
    """
    parts = len(ends) // max(len(types), 1)
    for token in range(len(types)):
        key = seed
        for text in range(token * parts, (token + 1) * parts):
            key = mix(hash_text(key, characters, ends, text, slice(None)), _END_OF_TEXT)
        keys[token] = key
    look_up(index, keys, types)
    new = 0
    for token in range(len(types)):
        if types[token] == 0:
            types[token] = enter(index, keys[token], count + new + 1)
            if types[token] > capacity:
                return -1
            keys[unsigned(new)] = token
            new += types[token] > count + new
    return new
