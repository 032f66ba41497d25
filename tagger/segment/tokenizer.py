"""Dividing text into tokens by rule: at white space into chunks, and then each distinct chunk."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter

import numpy as np

from tagger.core.arrays import Bools, code_points, distinct
from tagger.core.corpus import check_strings
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import Conventions
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.segment.chunks import ChunkSplitter
from tagger.segment.memo import Memo
from tagger.segment.tokens import Pieces, Tokens

_BLANKS = " \t\r\n"
_LAST_SPACE = ord("\N{IDEOGRAPHIC SPACE}")
# Zero-width spaces part words. Joiners and direction marks belong to a word, if there is one.
_INVISIBLE = re.compile(r"[\u200b\ufeff]|(?<!\S)[\u200c-\u200f\u2060](?!\S)")
_APOSTROPHES, _HYPHENS = frozenset("'’‘"), frozenset("-‐")
_QUOTATION_TOKENS = 100  # How far to look for the mark that opened a quotation.


def tokenize(text: str, conventions: Conventions | None) -> Tokens:
    """Divide text as a corpus with these conventions would; with None, at spaces and tabs only."""
    chunks, shown = Vocabulary[str](), text
    if conventions and any(map(text.__contains__, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")):
        shown = _INVISIBLE.sub(" ", text)
    chunk_ids = chunks.add(shown.split() if conventions else re.findall(f"[^{_BLANKS}]+", text))
    is_space = _spaces(conventions is None).take(code_points(f" {shown} "), mode="clip")
    edges = (is_space[1:] != is_space[:-1]).nonzero()[0]
    places = edges[0::2], edges[1::2], np.array([0, len(chunk_ids)])
    if conventions is None:
        tokens = Tokens(text, list(chunks), chunk_ids, *places)
    else:
        pieces = list(map(_splitter(conventions).__getitem__, chunks))
        types = Vocabulary[str]()  # A chunk such as `word,` is no type: its first piece stands in.
        type_ids = types.add(map(itemgetter(0), pieces)).take(chunk_ids)
        tokens = Tokens(text, list(types), type_ids, *places).divide_all(pieces, chunk_ids)
        tokens = tokens.join(np.array(_dropped_letters(tokens), np.int64))
    if (
        len(text) > MAX_TOKEN_CHARACTERS
        and max(map(len, tokens.types), default=0) > MAX_TOKEN_CHARACTERS
    ):
        check_strings(tokens.types, "token")
    return tokens


def mend_wrapped_words(tokens: Tokens, is_known: Callable[[str], bool]) -> Tokens:
    """Join a word that a hyphen divides at the end of a line, unless it is two known words."""
    gaps: list[int] = []
    for gap in (tokens.line_breaks == 1).nonzero()[0].tolist():
        if tokens.text[tokens.ends[gap - 1] - 1] in "-‐\N{SOFT HYPHEN}":
            first = gap - 1 - (tokens.word(gap - 1) in _HYPHENS and not tokens.spaced[gap - 1])
            head, tail = (
                tokens.text[tokens.starts[first] : tokens.ends[gap - 1] - 1],
                tokens.word(gap),
            )
            if head.isalpha() and tail.isalpha() and tail.islower():
                apart = tail in ("and", "or", "to") or (is_known(head) and is_known(tail))
                if is_known(head + tail) or not apart:
                    gaps += range(first + 1, gap + 1)
    return tokens.join(np.array(gaps, np.int64))


def detach_periods(tokens: Tokens, conventions: Conventions) -> Tokens:
    """Give a sentence that ends in an abbreviation its period; in some corpora, give each one."""
    at = np.arange(len(tokens)) if conventions.splits_periods else distinct(tokens.bounds)[1:] - 1
    at = at[code_points(tokens.text)[tokens.ends[at] - 1] == ord(".")]
    at = at[tokens.ends[at] - tokens.starts[at] > 1]
    dotted = {i: word for i in at.tolist() if (word := tokens.word(i)).strip(".!?…")}
    pieces = [(word[:-1], ".") for word in dotted.values()]
    return tokens.divide(np.fromiter(dotted, np.int64), pieces, np.arange(len(pieces)))


def _dropped_letters(tokens: Tokens) -> list[int]:
    """The gaps before an apostrophe that ends a word such as `runnin'`, and no quotation."""
    if "in'" not in tokens.text and "in’" not in tokens.text:
        return []
    marks, gaps = tokens.are(_APOSTROPHES).nonzero()[0].tolist(), []
    paragraphs, opened = (tokens.line_breaks > 1).cumsum(), None
    for mark in marks:
        if tokens.spaced[mark] and not tokens.spaced[mark + 1]:
            opened = mark
        elif not tokens.spaced[mark]:
            near = opened is not None and mark - opened < _QUOTATION_TOKENS
            if near and paragraphs[mark] == paragraphs[opened]:
                opened = None
            elif tokens.word(mark - 1).endswith("in"):
                gaps.append(mark)
    return gaps


@lru_cache(maxsize=4)
def _splitter(conventions: Conventions) -> Memo[Pieces]:
    return Memo(ChunkSplitter(conventions).split)


@cache
def _spaces(blanks_only: bool) -> Bools:
    """Which code points are white space. The last entry stands for all those above it."""
    characters = map(chr, range(_LAST_SPACE + 2))
    return np.fromiter(map(_BLANKS.__contains__ if blanks_only else str.isspace, characters), bool)
