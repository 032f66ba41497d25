"""A linear model of where sentences end, which `scripts/train_sentences` trains.

The weights of the features of a gap between two tokens sum to its log-odds of being a boundary.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import regex

from tagger.core.arrays import Bools, Floats, Ints
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import plain_characters
from tagger.features.wordlists import NUMBERED, STARTERS, TITLES
from tagger.segment.memo import Memo
from tagger.segment.tokenizer import Tokens

WEIGHTS = Path(__file__).parents[1] / "data" / "sentences.json"

# A token's shape is the first of these that matches all of it.
_SHAPE_PATTERNS = {
    "edge": r"",
    "period": r"\.",
    "ellipsis": r"[.…]+",
    "stop": r"[.…\p{Sentence_Terminal}]+",
    "comma": r"[,;،、，]",
    "colon": r":",
    "opener": r"[(\[{«¿¡「]|``?|-L.B-",
    "closer": r"[)\]}»」]|-R.B-",
    "quote": r"[\"']+",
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
    "lower": r"[@#']?\p{Ll}.*",
    "Title": r".*",
}
SHAPES = [*_SHAPE_PATTERNS, "title", "numbered", "Starter"]
_LISTED = {"title": TITLES, "numbered": NUMBERED, "Starter": STARTERS}
_SHAPE = regex.compile("|".join(f"({pattern})" for pattern in _SHAPE_PATTERNS.values()))
_DISTANCES = (1, 2, 3, 4, 6, 9, 14)

# Web text often leaves out its stops and edited text does not, so such a break needs more evidence.
_UNPUNCTUATED_MARGIN = 1.0

# A feature joins these attributes. -1 is the token before the gap and +1 the token after it.
TEMPLATES = (
    "shape-1 shape+1 spacing",
    "shape-2 shape-1 spacing",
    "shape-2 shape-1 shape+1",
    "shape-1 shape+1 shape+2",
    "shape-3 shape-2 shape-1",
    "shape+1 shape+2 shape+3",
    "shape-1 since",
    "shape-1 until",
    "shape-1 opening shape+1",
    "shape-1 shape+1 bracketed",
    "word-1",
    "word-2",
    "word+1",
    "word+2",
    "word-1 shape+1",
    "word-2 shape-1",
    "word+1 shape-1",
    "word+1 shape+1",
    "word+2 shape+1",
    "first since",
)


def shaped(*names: str) -> Bools:
    """A table that tells, for a shape's number, whether it is one of these."""
    return np.array([shape in names for shape in SHAPES])


STOPS = shaped("period", "ellipsis", "stop")
LOWER = shaped("lower")
_CAPITALISED = shaped("Title", "Starter", "title", "initial", "Abbreviation")
_DIGITS = shaped("digits")
_WORDS = shaped("lower", "Title", "Starter", "UPPER", "digits", "number")
_CONTINUES = STOPS | shaped("comma", "colon", "closer")
_ABBREVIATIONS = shaped("initial", "Abbreviation", "abbreviation", "numbered")
CLOSERS = shaped("quote", "closer")
_LEADS_ON = shaped("title", "opener")
_STARTER, _NUMBERED, _PERIOD = shaped("Starter"), shaped("numbered"), shaped("period")
_FULL_STOPS, _COMMA, _SMILEY = shaped("period", "stop"), shaped("comma"), shaped("smiley")
_NESTING = shaped("opener").astype(int) - shaped("closer")


class BoundaryModel:
    def __init__(
        self, words: list[str], weights: dict[str, dict[str, float]], bias: float = 0
    ) -> None:
        """`weights[template]` is keyed by the values of the template's attributes."""
        self._words = Vocabulary.of(["", *words])
        self._bias = bias
        self._codes = Memo(self._code)
        self._tables = [self._table(template, weights.get(template, {})) for template in TEMPLATES]

    def values(self, attribute: str) -> list[str]:
        """The names of the numbers that an attribute takes."""
        if attribute.startswith(("word", "first")):
            return list(self._words)
        if attribute.startswith(("shape", "opening")):
            return SHAPES
        return [str(n) for n in range(len(_DISTANCES) + 1)]

    def describe(self, tokens: Tokens) -> tuple[Ints, Ints]:
        """The number of each token's word, and of its shape."""
        codes = np.fromiter(map(self._codes.__getitem__, tokens.types), np.int64)
        words, shapes = np.divmod(codes, len(SHAPES))
        words, shapes = words[tokens.type_ids], shapes[tokens.type_ids]
        if "«" in tokens.text:
            # Languages differ on which way these point, so go by the spacing where it tells.
            guillemets = np.array([word in "«»" for word in tokens.types])[tokens.type_ids]
            shapes[guillemets & ~(tokens.spaced[:-1] & tokens.spaced[1:])] = SHAPES.index("quote")
        return words, shapes

    def boundaries(self, tokens: Tokens, words: Ints, shapes: Ints) -> Ints:
        """The tokens that begin a sentence inside a paragraph."""
        gaps = candidates(tokens, shapes)
        seen = attributes(tokens, words, shapes, gaps)
        score = np.full(len(gaps), self._bias, np.float32)
        for template, table in zip(TEMPLATES, self._tables, strict=True):
            score += table[tuple(seen[name] for name in template.split())]

        left = seen["shape-1"]
        closed = CLOSERS[left] & STOPS[seen["shape-2"]]
        punctuated = STOPS[left] | _ABBREVIATIONS[left] | _SMILEY[left] | closed
        likely = score > np.where(punctuated, 0, _UNPUNCTUATED_MARGIN)
        chosen: Ints = gaps[likely | _certain(seen, closed & ~tokens.spaced[gaps - 1])]
        return chosen

    def _code(self, word: str) -> int:
        word = plain_characters(word[:80])
        return self._words.get(word.lower(), 0) * len(SHAPES) + _shape(word)

    def _table(self, template: str, weights: dict[str, float]) -> Floats:
        axes = [Vocabulary.of(self.values(name)) for name in template.split()]
        table = np.zeros([len(axis) for axis in axes], np.float32)
        for key, weight in weights.items():
            table[tuple(map(dict.__getitem__, axes, key.split(" ")))] = weight
        return table


@cache
def bundled_model() -> BoundaryModel:
    stored = json.loads(WEIGHTS.read_bytes())
    return BoundaryModel(stored["words"], stored["weights"], stored["bias"])


def candidates(tokens: Tokens, shapes: Ints) -> Ints:
    """The tokens, other than the first of a paragraph, that could begin a sentence."""
    left, right = shapes[:-1], shapes[1:]
    runs_on = (_WORDS[left] & LOWER[right]) | (_COMMA[left] & ~_CAPITALISED[right])
    possible = np.where(
        tokens.spaced[1:-1],
        ~(runs_on | _CONTINUES[right] | _LEADS_ON[left]),
        STOPS[left] & _CAPITALISED[right],
    )
    return np.flatnonzero(possible & (tokens.line_breaks[1:-1] < 2)) + 1


def attributes(tokens: Tokens, words: Ints, shapes: Ints, gaps: Ints) -> dict[str, Ints]:
    """What the model sees of the gap before each of these tokens. It looks within a paragraph."""
    edges = tokens.line_breaks > 1
    edges[[0, -1]] = True
    low, high = _around(np.flatnonzero(edges), gaps)
    found = {}
    for offset in (-3, -2, -1, 1, 2, 3):
        at = gaps + offset - (offset > 0)
        inside = (low <= at) & (at < high)
        found[f"word{offset:+}"] = words.take(at, mode="clip") * inside
        found[f"shape{offset:+}"] = shapes.take(at, mode="clip") * inside

    # A stretch runs from one stop to the next.
    edges[1:] |= STOPS[shapes]
    stops = np.flatnonzero(edges)
    first, last = _around(stops, gaps - 1)[0], _around(stops, gaps)[1]
    depth = np.concatenate([[0], _NESTING[shapes].cumsum()])
    spaced = tokens.spaced
    return found | {
        "spacing": spaced[gaps - 1] + 2 * spaced[gaps] + 4 * spaced[gaps + 1],
        "since": np.searchsorted(_DISTANCES, gaps - first),
        "until": np.searchsorted(_DISTANCES, last - gaps),
        "first": words[first],
        "opening": shapes[first],
        "bracketed": (depth[gaps] > depth[first]) + 2 * (depth[last] < depth[gaps]),
    }


def _certain(seen: dict[str, Ints], quoted: Bools) -> Bools:
    """The boundaries of any edited text, which are not left to a model trained on the web."""
    before, left, right = seen["shape-2"], seen["shape-1"], seen["shape+1"]
    numbers_item = (seen["since"] <= 1) & _DIGITS[before]
    stopped = (_FULL_STOPS[left] & ~numbers_item) | _NUMBERED[left] | (quoted & _PERIOD[before])
    may_stop = quoted | (_ABBREVIATIONS[left] & (seen["since"] > 1))
    certain: Bools = (stopped & _CAPITALISED[right]) | (may_stop & _STARTER[right])
    return certain


def _around(marks: Ints, positions: Ints) -> tuple[Ints, Ints]:
    """The last mark at or before each position, and the first after it."""
    after = np.searchsorted(marks, positions, side="right")
    return marks[after - 1], marks[after]


def _shape(word: str) -> int:
    if word.isalpha() and word.islower():
        return SHAPES.index("lower")
    for shape, words in _LISTED.items():
        if word in words:
            return SHAPES.index(shape)
    match = _SHAPE.fullmatch(word)
    return match.lastindex - 1 if match and match.lastindex else 0
