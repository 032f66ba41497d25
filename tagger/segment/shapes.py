"""The shapes of tokens, which say what each may mean for the end of a sentence."""

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.features.conventions import LONGEST_QUOTATION, plain_characters
from tagger.features.wordlists import NUMBERED, STARTERS, TITLES
from tagger.segment.chunks import compiled, is_simple
from tagger.segment.tokens import Tokens

_WIDE_STOPS = "。！？｡"  # No space follows these.
# A token's shape is that of its list, or else the first of these that matches all of it.
_LISTS = {"title": TITLES, "numbered": NUMBERED, "Starter": STARTERS}
_PATTERNS = {
    "edge": r"",
    "period": r"\.",
    "ellipsis": r"[.…]+",
    "wide": f"[{_WIDE_STOPS}]+",
    "stop": r"[.…\p{Sentence_Terminal}]+",
    "comma": r"[,،、，]",
    "semicolon": r"[;؛；]",
    "colon": r"[:：]",
    "opener": r"[\p{Ps}«¿¡]|``?|-L.B-",
    "closer": r"[\p{Pe}»]|-R.B-",
    "quote": r"[\"']+",
    "bullet": r"[*•‣◦▪●·]",
    "dash": r"\p{Pd}{1,3}",
    "smiley": r"[:;=].?[()DPp/]+|<3|\p{Extended_Pictographic}.*",
    "rule": r"[\W_]{3,}",
    "symbol": r"[\W_]+",
    "address": r".*(?:://|www\.|\w@|\.[a-zA-Z]{3}\b).*",
    "date": r"\d+(?:[-/]\d+)+",
    "time": r"\d+(?::\d+)+",
    "digits": r"\d\d?\.?",
    "number": r"\W?\d.*",
    "initial": r"\p{Lu}\.",
    "Abbreviation": r"\p{Lu}.*\.",
    "abbreviation": r".*\.",
    "UPPER": r"\p{Lu}(?!'$)\P{Ll}+|[B-HJ-Z]",
    "lower": r"(?!\p{Ll}\p{Lu})[@\#']?\p{Changes_When_Titlecased}.*",
    "Title": r"(?:\W|\p{Ll})?[\p{Lu}\p{Lt}].*",  # Also iPhone.
    "caseless": r".*",
}
SHAPES = [*_PATTERNS, *_LISTS]
_NUMBERS = {shape: number for number, shape in enumerate(SHAPES)}
_LISTED = {word: _NUMBERS[shape] for shape, words in _LISTS.items() for word in words}
_LISTED |= {".": _NUMBERS["period"], ",": _NUMBERS["comma"]}  # A short text then needs no pattern.
_SHAPE = "(?s)" + "|".join(f"({pattern})" for pattern in _PATTERNS.values())
_GUILLEMETS, _CURLY_CLOSERS = frozenset("«»"), frozenset("”’")
_STRAIGHT_QUOTE = frozenset('"')


def shaped(*names: str) -> Bools:
    """A table that tells, for a shape's number, whether it is one of these."""
    return np.array([shape in names for shape in SHAPES])


IS = {name: shaped(name) for name in SHAPES}
STOPS, CLOSERS = shaped("period", "ellipsis", "stop", "wide"), shaped("quote", "closer")
CAPITALISED = shaped("Title", "Starter", "title", "initial", "Abbreviation")
MAY_BEGIN = CAPITALISED | IS["caseless"]
ABBREVIATIONS = shaped("initial", "Abbreviation", "abbreviation", "numbered")


def shapes_of(tokens: Tokens) -> tuple[Ints, Bools]:
    """Each token's shape, and whether each gap is spaced or follows a stop that needs no space."""
    shapes, spaced = tokens.values(_shape), tokens.spaced
    if "«" in tokens.text or "»" in tokens.text:
        # Languages differ on which way these point, so the spacing decides where it can.
        shapes[tokens.are(_GUILLEMETS) & ~(spaced[:-1] & spaced[1:])] = _NUMBERS["quote"]
    if any(map(tokens.text.__contains__, _WIDE_STOPS)):
        closes, ended = IS["closer"][shapes] | _closing_quotes(tokens), IS["wide"][shapes]
        ended[1:] |= ended[:-1] & closes[1:]
        spaced = spaced | np.concatenate([[True], ended[:-1] & ~closes[1:], [True]])
    return shapes, spaced


def _closing_quotes(tokens: Tokens) -> Bools:
    """With no spaces to go by, a straight quote closes if one before it is still open."""
    closes, paragraphs, opened = tokens.are(_CURLY_CLOSERS), (tokens.line_breaks > 1).cumsum(), None
    for i in tokens.are(_STRAIGHT_QUOTE).nonzero()[0].tolist():
        is_near = opened is not None and i - opened < LONGEST_QUOTATION
        closes[i] = is_near and paragraphs[i] == paragraphs[opened]
        opened = None if closes[i] else i
    return closes


def _shape(word: str) -> int:
    if word in _LISTED:
        return _LISTED[word]
    if is_simple(word) and word[1:].islower():
        return _NUMBERS["lower" if word.islower() else "Title"]
    match = compiled(_SHAPE).fullmatch(plain_characters(word[:80]))
    return match.lastindex - 1 if match and match.lastindex else 0
