"""Dividing text into tokens by rule: at white space into chunks, and then each distinct chunk."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from tagger.core.arrays import Bools
from tagger.core.corpus import check_strings
from tagger.features.conventions import Conventions
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.segment.chunks import LONGEST_ABBREVIATION, ChunkSplitter
from tagger.segment.tokens import Tokens
from tagger.segment.types import Pieces, TypeTable

Frequency = Callable[[str], float]
"""How often the training corpus has a word, in any case."""

_BLANKS = " \t\r\n"
_LAST_SPACE = ord("\N{IDEOGRAPHIC SPACE}")
# Zero-width spaces part words. Joiners and direction marks belong to a word, if there is one.
_INVISIBLE = r"[\u200b\ufeff]|(?<!\S)[\u200c-\u200f\u2060](?!\S)"
_APOSTROPHES, _HYPHENS, _PERIOD = frozenset("'’‘"), frozenset("-‐"), frozenset(".")
_QUOTATION_TOKENS = 100  # How far to look for the mark that opened a quotation.


def tokenize(text: str, splitter: ChunkSplitter | None, types: TypeTable) -> Tokens:
    """The tokens of a text, as one sentence. With no `splitter`, only blanks part them."""
    shown = text
    if splitter and any(map(text.__contains__, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")):
        shown = re.sub(_INVISIBLE, " ", text)
    chunk_ids, starts, ends = types.add_chunks(shown, _spaces(splitter is None))
    tokens = Tokens(text, types, chunk_ids, starts, ends, np.array([0, len(chunk_ids)]))
    if splitter:
        tokens = tokens.divide(splitter.split)
    if len(text) > MAX_TOKEN_CHARACTERS:
        too_long = (tokens.ends - tokens.starts > MAX_TOKEN_CHARACTERS).nonzero()[0]
        check_strings(list(map(tokens.word, too_long.tolist())), "token")
    return tokens


def mend_words(tokens: Tokens, count: Frequency) -> Tokens:
    """Join what the chunks alone cannot show to be one word."""
    gaps = _wrapped_words(tokens, count) + _dropped_letters(tokens, count)
    return tokens.join(np.array(gaps, np.int64))


def _wrapped_words(tokens: Tokens, count: Frequency) -> list[int]:
    """The gaps in a word that a hyphen divides at a line's end, unless it is two known words."""
    gaps: list[int] = []
    for gap in (tokens.line_breaks == 1).nonzero()[0].tolist():
        hyphen = tokens.ends[gap - 1] - 1
        if tokens.text[hyphen] in "-‐\N{SOFT HYPHEN}":
            first = gap - 1 - (tokens.word(gap - 1) in _HYPHENS and not tokens.spaced[gap - 1])
            head, tail = tokens.text[tokens.starts[first] : hyphen], tokens.word(gap)
            if head.isalpha() and tail.isalpha() and tail.islower():
                apart = tail in ("and", "or", "to") or (count(head) and count(tail))
                # A large corpus has slips, such as one `wellknown` beside many `well-known`.
                if count(head + tail) > count(f"{head}-{tail}") or not apart:
                    gaps += range(first + 1, gap + 1)
    return gaps


def settle_periods(tokens: Tokens, conventions: Conventions, count: Frequency) -> Tokens:
    """Once the sentences are known: a period that ends one is a token, and others end words."""
    if conventions.splits_periods:
        return tokens.divide(_without_period)
    lasts = tokens.bounds[1:][tokens.bounds[1:] > tokens.bounds[:-1]] - 1
    is_inner = tokens.are(_PERIOD)
    is_inner[lasts] = False
    inner = (is_inner & ~tokens.spaced[:-1] & tokens.spaced[1:]).nonzero()[0].tolist()
    if gaps := [i for i in inner if _ends_abbreviation(tokens, i, count)]:
        tokens = tokens.join(np.array(gaps))
        lasts -= np.searchsorted(gaps, lasts)
    return tokens.divide(_without_period, lasts)


def _ends_abbreviation(tokens: Tokens, period: int, count: Frequency) -> bool:
    before, after = tokens.word(period - 1), tokens.word(period + 1)[0]
    if not before.isalpha() or len(before) > LONGEST_ABBREVIATION:
        return False
    return after.isdecimal() or after in "([§" or (after.islower() and not count(before))


def _without_period(token: str) -> Pieces:
    return (token[:-1], ".") if token[-1] == "." and token.strip(".!?…") else (token,)


def _dropped_letters(tokens: Tokens, count: Frequency) -> list[int]:
    """The gaps before an apostrophe that ends a word such as `runnin'`, and no quotation."""
    if "in'" not in tokens.text and "in’" not in tokens.text:
        return []
    marks, gaps = tokens.are(_APOSTROPHES).nonzero()[0].tolist(), []
    paragraphs, opened = (tokens.line_breaks > 1).cumsum(), None
    for mark in marks:
        if tokens.spaced[mark] and not tokens.spaced[mark + 1]:
            opened = mark
        elif not tokens.spaced[mark]:
            word, near = (
                tokens.word(mark - 1),
                opened is not None and mark - opened < _QUOTATION_TOKENS,
            )
            may_close = near and paragraphs[mark] == paragraphs[opened]
            if word.endswith("in") and (not may_close or (len(word) > 4 and count(word + "g"))):
                gaps.append(mark)
            else:
                opened = None
    return gaps


@cache
def _spaces(blanks_only: bool) -> Bools:
    """Which code points are white space. The last entry stands for all those above it."""
    characters = map(chr, range(_LAST_SPACE + 2))
    return np.fromiter(map(_BLANKS.__contains__ if blanks_only else str.isspace, characters), bool)
