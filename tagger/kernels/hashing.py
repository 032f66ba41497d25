"""Keys for texts: 63-bit hashes, worked out for many texts at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tagger.core.arrays import Ints, code_points, lengths_of
from tagger.kernels.jit import inline, kernel, unsigned

NO_PREFIX = 0x2545F4914F6CDD1D
"""The hash of the empty text. It is no character's code, since `mix(c, c)` is 0."""

_COLON = ord(":")


def packed(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """The code points of all the texts, each followed by a 0, and the position of each end."""
    characters = code_points("\0".join(texts) + "\0")
    (ends,) = (characters == 0).nonzero()
    if len(ends) != len(texts):  # A text holds the separator.
        ends = (lengths_of(texts) + 1).cumsum() - 1
    return characters, ends


def hashed(texts: Sequence[str], prefixes: Ints | None = None) -> Ints:
    """The hash of each text and a colon. After the prefix `k`, the text `v` hashes as `k:v`."""
    hashes = np.full(len(texts), NO_PREFIX, np.int64) if prefixes is None else prefixes
    _hash_each(*packed(texts), hashes)
    return hashes


@inline
def hash_text(key: Any, characters: Ints, ends: Ints, text: int, part: Any) -> Any:
    """Extend the hash `key` by the slice `part` of one of the texts that were `packed`."""
    first = ends[unsigned(text - 1)] + 1 if text else 0
    start, stop, _ = part.indices(ends[unsigned(text)] - first)
    for place in range(first + start, first + stop):
        key = mix(key, characters[unsigned(place)])
    return key


@inline
def mix(key: Any, character: Any) -> Any:
    """One step of the hash."""
    state = (np.uint64(key) ^ np.uint64(character)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.int64((state ^ state >> np.uint64(31)) & np.uint64((1 << 63) - 1))


@kernel
def _hash_each(characters: Ints, ends: Ints, hashes: Ints) -> None:
    for text in range(len(ends)):
        hashes[text] = mix(hash_text(hashes[text], characters, ends, text, slice(None)), _COLON)
