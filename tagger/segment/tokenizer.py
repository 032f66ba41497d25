"""Dividing running text into tokens, with their character offsets."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain

import numpy as np

from tagger.core.arrays import Bools, Ints, code_points, ranges
from tagger.core.corpus import check_strings
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import Conventions
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.segment.memo import Memo
from tagger.segment.words import WordSplitter

_LAST_SPACE = ord("\N{IDEOGRAPHIC SPACE}")
_BLANKS = " \t\r\n"
_CR, _LF = ord("\r"), ord("\n")


@dataclass(frozen=True)
class Tokens:
    """Token `i` is `text[starts[i] : ends[i]]`, which equals `types[type_ids[i]]`."""

    text: str
    types: list[str]
    type_ids: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.type_ids)

    @cached_property
    def spaced(self) -> Bools:
        """Whether white space, or an end of the text, lies before each token and after the last."""
        spaced = np.ones(len(self) + 1, bool)
        spaced[1:-1] = self.starts[1:] > self.ends[:-1]
        return spaced

    @cached_property
    def line_breaks(self) -> Ints:
        """How many line ends lie before each token, and after the last."""
        codes = code_points(self.text + " ")
        ends = np.flatnonzero((codes == _LF) | (codes == _CR))
        ends = ends[(codes[ends] == _LF) | (codes[ends + 1] != _LF)]
        return np.bincount(np.searchsorted(self.starts, ends), minlength=len(self) + 1)

    def words(self) -> list[str]:
        words: list[str] = np.array(self.types, object)[self.type_ids].tolist()
        return words


def tokenize(text: str, conventions: Conventions | None) -> Tokens:
    """Divide text as a corpus with these conventions would; with None, at spaces and tabs only."""
    chunks = Vocabulary[str]()
    if conventions is None:
        chunk_ids = chunks.add(re.findall(f"[^{_BLANKS}]+", text))
        pieces: list[tuple[str, ...]] = [(chunk,) for chunk in chunks]
    else:
        chunk_ids = chunks.add(text.split())
        pieces = list(map(_splitter(conventions).__getitem__, chunks))
    types = Vocabulary[str]()
    piece_ids = types.add(chain.from_iterable(pieces))
    sizes = np.fromiter(map(len, types), np.int64)
    if sizes.max(initial=0) > MAX_TOKEN_CHARACTERS:
        check_strings(types, "token")

    counts = np.fromiter(map(len, pieces), np.int64)
    type_ids = piece_ids[ranges((counts.cumsum() - counts)[chunk_ids], counts[chunk_ids])]
    # The tokens, end to end, are exactly the characters that are not white space.
    is_visible = _visibility(conventions is None)
    visible = np.flatnonzero(is_visible.take(code_points(text), mode="clip"))
    lengths = sizes[type_ids]
    starts = visible[lengths.cumsum() - lengths]
    return Tokens(text, list(types), type_ids, starts, starts + lengths)


def token_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each token, by the default conventions."""
    tokens = tokenize(text, Conventions())
    return list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))


@lru_cache(maxsize=4)
def _splitter(conventions: Conventions) -> Memo[tuple[str, ...]]:
    return Memo(WordSplitter(conventions).split)


@cache
def _visibility(blanks_only: bool) -> Bools:
    characters = map(chr, range(_LAST_SPACE + 2))
    return ~np.fromiter(map(_BLANKS.__contains__ if blanks_only else str.isspace, characters), bool)
