"""Finding listed phrases among words, however the words were tokenised.

The phrases form a trie of characters. A node is found by the hash of the text that leads to it,
so a search makes one look-up for each word. A match starts and ends where words do.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Ints, code_points
from tagger.kernels.hash_table import Table, empty_index, enter, number_of
from tagger.kernels.hashing import NO_PREFIX, mix
from tagger.kernels.jit import hot_kernel, inline, kernel

_END, _GAP = ord("\n"), ord(" ")
_CACHED_WORDS = 1 << 17
_UNSPACED_FROM, _UNSPACED_TO, _LAST_SPACED = 0xE00, 0x10A0, 0x2E80  # Thai to Burmese; then CJK.


class Matches(NamedTuple):
    """Match i holds the words `start[i] : end[i]`, and is the phrase with the index `phrase[i]`."""

    start: Ints
    end: Ints
    phrase: Ints


class PhraseMatcher:
    """Compares phrases with words as `normalize` spells both, and ignores the spaces in them.

    With `keeps_words_apart`, a gap between two letters or two digits counts, so that the phrase
    `therapist` does not match `the rapist`. Of phrases that are spelled alike, the first is found.
    """

    def __init__(
        self, phrases: Sequence[str], normalize: Callable[[str], str], keeps_words_apart: bool
    ) -> None:
        self._normalize = normalize
        self._spelled = lru_cache(_CACHED_WORDS)(lambda word: " ".join(normalize(word).split()))
        self._classes = _character_classes() if keeps_words_apart else np.zeros(1, np.int8)
        codes = _codes([" ".join(normalize(phrase).split()) for phrase in phrases])
        self._trie = empty_index(len(codes) * 2 // 3)
        self._phrase_at = np.full(len(codes) + 1, -1, np.int32)
        _build(self._trie, self._phrase_at, self._classes, codes)

    def find(self, words: Sequence[str], bounds: Ints) -> Matches:
        """Every match that lies within one sentence, in order of start and then of end."""
        codes, bounds = self._spelled_codes(words), bounds.astype(np.int64)
        count = len(words)
        while True:
            found = np.empty((3, count), np.int64)
            count = _find(self._trie, self._phrase_at, self._classes, codes, bounds, found)
            if count <= found.shape[1]:
                return Matches(*found[:, :count])

    def _spelled_codes(self, words: Sequence[str]) -> Ints:
        """ASCII words are normalized as one text, unless that leaves other spaces than `_END`."""
        if (text := "\n".join([*words, ""])).isascii():
            codes = code_points(self._normalize(text))
            if np.count_nonzero(codes == _END) == np.count_nonzero(codes <= _GAP) == len(words):
                return codes
        return _codes(list(map(self._spelled, words)))


def _codes(texts: list[str]) -> Ints:
    """The characters of the texts, with `_END` after each."""
    return code_points("\n".join([*texts, ""]))


@cache
def _character_classes() -> Ints:
    """1 for a letter of a script with spaces, 2 for a digit, and 0 for the rest."""
    characters = map(chr, range(_LAST_SPACED))
    classes = np.array([c.isalpha() + 2 * c.isdecimal() for c in characters], np.int8)
    classes[_UNSPACED_FROM:_UNSPACED_TO] = 0
    return classes


@inline
def _gap_counts(classes: Ints, before: int, after: int) -> bool:
    if before >= len(classes) or after >= len(classes):
        return False
    return bool(classes[before] != 0 and classes[before] == classes[after])


@kernel
def _build(trie: Table, phrase_at: Ints, classes: Ints, codes: Ints) -> None:
    """Node 0 is the root, and node i + 1 is the one that the character at i first led to."""
    node, key, phrase = 0, NO_PREFIX, 0
    for i in range(len(codes)):
        if codes[i] == _END:
            if node and phrase_at[node] < 0:
                phrase_at[node] = phrase
            node, key, phrase = 0, NO_PREFIX, phrase + 1
        elif codes[i] != _GAP or _gap_counts(classes, codes[i - 1], codes[i + 1]):
            key = mix(key, codes[i])
            node = enter(trie, key, i + 1)


@hot_kernel
def _find(
    trie: Table, phrase_at: Ints, classes: Ints, codes: Ints, bounds: Ints, found: Ints
) -> int:
    """Write as many matches as fit into the columns of `found`, and count them all."""
    count = origin = 0
    for sentence in range(len(bounds) - 1):
        for start in range(bounds[sentence], bounds[sentence + 1]):
            key, end, i = NO_PREFIX, start, origin
            while codes[i] != _END or (i > origin and codes[i - 1] != _END):
                character = codes[i]
                if character == _END:
                    node, end = number_of(trie, key), end + 1
                    if phrase_at[node] >= 0:
                        if count < found.shape[1]:
                            found[0, count], found[1, count] = start, end
                            found[2, count] = phrase_at[node]
                        count += 1
                    if not node or end == bounds[sentence + 1]:
                        break
                    character = _GAP
                if character != _GAP or _gap_counts(classes, codes[i - 1], codes[i + 1]):
                    key = mix(key, character)
                i += 1
            while codes[origin] != _END:
                origin += 1
            origin += 1
    return count
