"""The gaps where a sentence could end: what a model sees there, and what the rules say."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import regex

from tagger.core.arrays import Bools, Ints
from tagger.features.conventions import plain_characters
from tagger.features.wordlists import (
    BEFORE_I,
    LETTERED,
    NUMBERED,
    SPEECH_VERBS,
    STARTERS,
    SUBJECTS,
    TITLES,
)
from tagger.segment.memo import Memo
from tagger.segment.tokens import Tokens

# A token's shape is that of its list, or else the first of these that matches all of it.
_LISTS = {"title": TITLES, "numbered": NUMBERED, "Starter": STARTERS}
_PATTERNS = {
    "edge": r"",
    "period": r"\.",
    "ellipsis": r"[.…]+",
    "wide": r"[。！？｡]+",  # No space follows these stops.
    "stop": r"[.…\p{Sentence_Terminal}]+",
    "comma": r"[,;،、，；]",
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
    "UPPER": r"\p{Lu}\P{Ll}+",
    "lower": r"[@#']?\p{Changes_When_Titlecased}.*",
    "Title": r"\W?[\p{Lu}\p{Lt}].*",
    "caseless": r".*",
}
SHAPES = [*_PATTERNS, *_LISTS]
_SHAPE = regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()), regex.DOTALL)
_OFFSETS = (-3, -2, -1, 1, 2, 3)
_DISTANCES = (1, 2, 3, 4, 6, 9, 14)  # Numbers of tokens are rounded up to these.
ATTRIBUTES = (
    *("word-2", "word-1", "word+1", "word+2", "word_first"),
    *("shape-3", "shape-2", "shape-1", "shape+1", "shape+2", "shape+3", "shape_first"),
    *("spacing", "since", "until", "bracketed"),
)
"""To the model, a gap is one token with these feature columns."""


def shaped(*names: str) -> Bools:
    """A table that tells, for a shape's number, whether it is one of these."""
    return np.array([shape in names for shape in SHAPES])


STOPS, LOWER = shaped("period", "ellipsis", "stop", "wide"), shaped("lower")
CLOSERS = shaped("quote", "closer")
_CAPITALISED = shaped("Title", "Starter", "title", "initial", "Abbreviation")
_MAY_BEGIN = _CAPITALISED | shaped("caseless")
_ABBREVIATIONS = shaped("initial", "Abbreviation", "abbreviation", "numbered")
_NUMBERS, _FULL_STOPS = shaped("digits", "number"), shaped("period", "stop", "wide")
_ENDINGS = STOPS | _ABBREVIATIONS | shaped("smiley")
_NESTING = shaped("opener").astype(np.int8) - shaped("closer")
_is = {name: shaped(name) for name in SHAPES}


def value_names(attribute: str, words: list[str]) -> list[str]:
    """What the numbers that `Gaps.attributes` gives stand for."""
    if attribute.startswith("word"):
        return words
    return SHAPES if attribute.startswith("shape") else list(map(str, range(len(_DISTANCES) + 1)))


def candidate_table(learned: list[tuple[str, str, bool]]) -> Bools:
    """[left shape, right shape, spaced]: where a sentence may end, in any corpus or in one."""
    words = shaped("lower", "Title", "Starter", "UPPER", "digits", "number", "caseless")
    runs_on = np.outer(words, shaped("lower", "caseless")) | np.outer(_is["caseless"], words)
    runs_on |= np.outer(_is["comma"], ~_CAPITALISED)
    runs_on |= shaped("title", "opener")[:, None] | STOPS | shaped("comma", "colon", "closer")
    table = np.stack([np.outer(STOPS, _MAY_BEGIN), ~runs_on], axis=-1)
    for left, right, spaced in learned:
        table[SHAPES.index(left), SHAPES.index(right), int(spaced)] = True
    return table


def shapes_of(tokens: Tokens) -> tuple[Ints, Bools]:
    """Each token's shape, and whether each gap is spaced or follows a stop that needs no space."""
    of_types = np.fromiter(map(_shapes.__getitem__, tokens.types), np.int64)
    shapes, spaced = of_types.take(tokens.type_ids), tokens.spaced
    if "«" in tokens.text or "»" in tokens.text:
        # Languages differ on which way these point, so the spacing decides where it can.
        shapes[tokens.are(("«", "»")) & ~(spaced[:-1] & spaced[1:])] = SHAPES.index("quote")
    if _is["wide"][of_types].any():
        closes, ended = _is["closer"][shapes] | tokens.are(("”", "’")), _is["wide"][shapes]
        ended[1:] |= ended[:-1] & closes[1:]
        spaced = spaced | np.concatenate([[True], ended[:-1] & ~closes[1:], [True]])
    return shapes, spaced


class Gaps:
    """The candidates for a sentence boundary. Offset -1 is the token before, and 1 the one after.

    Nothing here looks beyond the gap's paragraph, nor beyond the stops on either side of it by
    more than three tokens.
    """

    def __init__(self, tokens: Tokens, shapes: Ints, spaced: Bools, candidates: Bools) -> None:
        edges: Bools = tokens.line_breaks > 1
        kinds = (shapes[:-1] * len(SHAPES) + shapes[1:]) * 2 + spaced[1:-1]
        at = (candidates.take(kinds) & ~edges[1:-1]).nonzero()[0] + 1
        self.at, self._tokens = at, tokens
        if not len(at):
            return
        low, high = _around(edges.nonzero()[0], at)
        places = at + np.arange(-3, 3)[:, None]
        self._inside, self._places = (
            (low <= places) & (places < high),
            places.clip(0, len(tokens) - 1),
        )
        self.shape = dict(zip(_OFFSETS, shapes[self._places] * self._inside, strict=True))
        self._spaced = spaced[at - 1], spaced[at], spaced[at + 1]
        # A stretch runs from one stop to the next.
        edges[1:] |= STOPS.take(shapes)
        stops = edges.nonzero()[0]
        self._first, self._last = _around(stops, at - 1)[0], _around(stops, at)[1]
        self._closed = CLOSERS[self.shape[-1]] & STOPS[self.shape[-2]] & self._inside[1]
        self._opening = shapes[_around(stops, np.maximum(at - 1 - self._closed, 0))[0]]
        self._depth = np.concatenate([[0], _NESTING.take(shapes).cumsum()])

    @property
    def punctuated(self) -> Bools:
        """Whether a stop, or something else that may close a sentence, stands before the gap."""
        found: Bools = _ENDINGS[self.shape[-1]] | self._closed
        return found

    def attributes(self, word_ids: Ints) -> dict[str, Ints]:
        """What a model sees of each gap. `word_ids` numbers the types, with 0 for a rare word."""
        type_ids, depth, at = self._tokens.type_ids, self._depth, self.at
        words = word_ids[type_ids[self._places[1:-1]]] * self._inside[1:-1]
        found = {f"word{offset:+}": row for offset, row in zip(_OFFSETS[1:-1], words, strict=True)}
        return (
            found
            | {f"shape{offset:+}": row for offset, row in self.shape.items()}
            | {
                "word_first": word_ids[type_ids[self._first]],
                "shape_first": self._opening,
                "spacing": self._spaced[0] + 2 * self._spaced[1] + 4 * self._spaced[2],
                "since": np.searchsorted(_DISTANCES, at - self._first),
                "until": np.searchsorted(_DISTANCES, self._last - at),
                "bracketed": (depth[at] > depth[self._first]) + 2 * (depth[self._last] < depth[at]),
            }
        )

    def rules(self, word_ids: Ints) -> dict[str, "Rule"]:
        """What holds in edited text, which is not left to a model of the web. Later rules win."""
        before, left, right = self.shape[-2], self.shape[-1], self.shape[1]
        alone = self.at - self._first <= 1
        quoted = self._closed & ~self._spaced[0]
        stopped = _FULL_STOPS[left] | _is["numbered"][left] | (quoted & _is["period"][before])
        may_stop = quoted | (_ABBREVIATIONS[left] & ~alone)
        numbered = _NUMBERS[before] & _is["period"][left] & self._spaced[1] & _NUMBERS[right]
        lettered = _is["initial"][left] & _CAPITALISED[right] & ~_is["initial"][right]
        cased = _CAPITALISED[self._opening] & LOWER[right]
        rare = word_ids[self._tokens.type_ids[self._places[1]]] == 0
        doubtful = cased & (_is["stop"][left] | (_is["period"][left] & rare))
        spoken = quoted & _is["stop"][before] & _CAPITALISED[right] & ~_is["Starter"][right]
        return {
            "stop, capital": Rule(True, stopped & _MAY_BEGIN[right]),
            "wide stop": Rule(True, _is["wide"][left] | (self._closed & _is["wide"][before])),
            "starter": Rule(True, may_stop & _is["Starter"][right]),
            "two numbers": Rule(True, numbered),
            "letter": Rule(True, self._confirmed(lettered, self._is_no_initial)),
            "reference": Rule(False, _is["numbered"][left] & ~_MAY_BEGIN[right]),
            "closed, lower case": Rule(False, self._closed & LOWER[right]),
            "ellipsis, lower case": Rule(False, cased & (_ABBREVIATIONS | _is["ellipsis"])[left]),
            "stop, lower case": Rule(False, self._confirmed(doubtful, self._goes_on)),
            "speaker": Rule(False, self._confirmed(spoken, self._names_speaker)),
        }

    def _confirmed(self, suspected: Bools, test: Callable[[int], bool]) -> Bools:
        """Look at the words themselves, at the few gaps where their shapes leave a question."""
        which = suspected.nonzero()[0]
        suspected[which] = list(map(test, self.at[which].tolist()))
        return suspected

    def _is_no_initial(self, gap: int) -> bool:
        if self._tokens.line_breaks[gap - 1] > 1:
            return False
        before, letter = self._tokens.word(gap - 2), self._tokens.word(gap - 1)
        return before in LETTERED or (letter == "I." and before in BEFORE_I)

    def _goes_on(self, gap: int) -> bool:
        """A single mark ends a name or a rare abbreviation, and not a carelessly typed sentence."""
        before, mark, after = map(self._tokens.word, range(gap - 2, gap + 1))
        if mark == ".":
            return len(before) <= 6 and before.isalpha() and after not in SUBJECTS
        return len(mark) == 1 and (after not in SUBJECTS or before.istitle())

    def _names_speaker(self, gap: int) -> bool:
        for i in range(gap + 1, min(gap + 5, len(self._tokens))):
            word = self._tokens.word(i)
            if self._tokens.line_breaks[i] > 1 or not (word[0].isupper() or word.endswith("ly")):
                return word in SPEECH_VERBS and self._tokens.line_breaks[i] < 2
        return False


class Rule(NamedTuple):
    ends_sentence: bool
    applies: Bools


def _around(marks: Ints, positions: Ints) -> tuple[Ints, Ints]:
    """The last mark at or before each position, and the first after it."""
    after = marks.searchsorted(positions, "right")
    return marks[after - 1], marks[after]


def _shape(word: str) -> int:
    if word.isascii() and word.isalpha() and word.islower():
        return SHAPES.index("lower")
    word = plain_characters(word[:80])
    for shape, words in _LISTS.items():
        if word in words:
            return SHAPES.index(shape)
    match = _SHAPE.fullmatch(word)
    return match.lastindex - 1 if match and match.lastindex else 0


_shapes = Memo(_shape)
