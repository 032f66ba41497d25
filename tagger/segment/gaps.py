"""The gaps where a sentence could end, and what a model sees there."""

from collections.abc import Iterable, Mapping

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_from
from tagger.core.vocabulary import Vocabulary
from tagger.segment.chunks import word_key
from tagger.segment.shapes import (
    ABBREVIATIONS,
    CAPITALISED,
    CLOSERS,
    IS,
    MAY_BEGIN,
    SHAPES,
    STOPS,
    shaped,
)
from tagger.segment.tokens import Tokens

ATTRIBUTES = (
    *("word-2", "word-1", "word+1", "word+2", "word_first", "word_ending"),
    *("shape-3", "shape-2", "shape-1", "shape+1", "shape+2", "shape+3", "shape_first"),
    *("spacing", "since", "until", "bracketed", "tag-1", "tag+1", "tag+2"),
    *("tag-2", "word_suffix-2", "word_suffix-1", "word_suffix+1"),
)
"""To the model, a gap is one token with these feature columns."""

MOST_TAGS = 20
LONGEST_SUFFIX = 2

_OFFSETS = (-3, -2, -1, 1, 2, 3)
_STEPS = np.arange(-3, 3)[:, None]
_DISTANCES = np.array([1, 2, 3, 4, 6, 9, 14])  # Numbers of tokens are rounded up to these.
_ENDINGS = STOPS | ABBREVIATIONS | IS["smiley"]
_NESTING = IS["opener"].astype(np.int8) - IS["closer"]


def candidate_table(learned: list[tuple[str, str, bool]]) -> Bools:
    """[left shape, right shape, spaced]: where a sentence may end, in any corpus or in one."""
    words = shaped("lower", "Title", "Starter", "UPPER", "digits", "number", "caseless")
    runs_on = np.outer(words, shaped("lower", "caseless")) | np.outer(IS["caseless"], words)
    runs_on |= np.outer(IS["comma"], ~CAPITALISED) | np.outer(IS["semicolon"], IS["lower"])
    runs_on |= (
        shaped("title", "opener")[:, None] | STOPS | shaped("comma", "semicolon", "colon", "closer")
    )
    table = np.stack([np.outer(STOPS, MAY_BEGIN), ~runs_on], axis=-1)
    for left, right, spaced in learned:
        table[SHAPES.index(left), SHAPES.index(right), int(spaced)] = True
    return table


def gap_kinds(shapes: Ints, spaced: Bools) -> Ints:
    """The place in a `candidate_table` of each gap but the two at the ends."""
    kinds: Ints = (shapes[:-1] * len(SHAPES) + shapes[1:]) * 2 + spaced[1:-1]
    return kinds


def ending_key(word: str, letters: int = 1) -> str:
    """A word's last letters, which mark the end of a sentence in languages that put verbs last."""
    return f" {word[-letters:]}"


class GapWords:
    """The words and endings that a model knows. Every other has the number 0."""

    def __init__(self, known: Iterable[str], tags: Mapping[str, int]) -> None:
        self._tags = tags
        self.names = list(dict.fromkeys(["", *known]))
        self._numbers = Vocabulary.of(self.names)
        self.ending_of_suffix = self._numbers.find((x and ending_key(x) for x in self.names), 0)

    def of_word(self, word: str) -> int:
        return self._numbers.get(word_key(word), 0)

    def tag_of(self, word: str) -> int:
        """Only a word that the corpus has in lower case has a tag, which tells it from a name."""
        return self._tags.get(word.lower(), 0)

    def of_suffix(self, word: str) -> int:
        """The longest of the word's endings that the model knows."""
        for letters in range(LONGEST_SUFFIX, 0, -1):
            if number := self._numbers.get(ending_key(word, letters)):
                return number
        return 0

    def value_names(self, attribute: str) -> list[str]:
        """What the numbers that `Gaps.attributes` gives stand for."""
        if attribute.startswith("word"):
            return self.names
        return SHAPES if attribute.startswith("shape") else list(map(str, range(MOST_TAGS + 1)))


class Gaps:
    """The candidates for a sentence boundary. Offset -1 is the token before, and 1 the one after.

    A stretch runs from one stop to the next. Nothing here looks beyond the gap's paragraph, nor
    more than three tokens beyond the stretches on either side of it.
    """

    def __init__(self, tokens: Tokens, shapes: Ints, spaced: Bools, candidates: Bools) -> None:
        edges: Bools = tokens.line_breaks > 1
        at = (candidates.take(gap_kinds(shapes, spaced)) & ~edges[1:-1]).nonzero()[0] + 1
        self.at, self.tokens = at, tokens
        if not len(at):
            return
        low, high = _around(edges.nonzero()[0], at)
        self._places = places = at + _STEPS
        self._inside = (low <= places) & (places < high)
        self.shape = dict(
            zip(_OFFSETS, shapes.take(places, mode="clip") * self._inside, strict=True)
        )
        self.spaced = spaced[places[2:5]]
        """Whether the gap before this one is spaced, this one, and the one after."""
        self.closed = CLOSERS[self.shape[-1]] & STOPS[self.shape[-2]]
        """Whether the gap follows a stop and then a closing quote or bracket."""
        edges[1:] |= STOPS.take(shapes)
        firsts, lasts = _around(edges.nonzero()[0], np.array([at - 1, at - 1 - self.closed, at]))
        self.first, self._last = firsts[0], lasts[2]
        self.opening = firsts[1]
        """The first token of the stretch that the gap's stop ends."""
        self.opening_shape = shapes[self.opening]
        self._depth = bounds_from(_NESTING.take(shapes))

    @property
    def punctuated(self) -> Bools:
        """Whether a stop, or something else that may close a sentence, stands before the gap."""
        found: Bools = _ENDINGS[self.shape[-1]] | self.closed
        return found

    def attributes(self, known: GapWords) -> Ints:
        """[ATTRIBUTES, gaps]: what a model sees."""
        types, type_ids, at = self.tokens.types, self.tokens.type_ids, self.at
        near = type_ids.take([*self._places[1:-1], self.first], mode="clip")
        words = types.values(known.of_word, near.ravel()).reshape(near.shape)
        words[:-1] *= self._inside[1:-1]
        tags = types.values(known.tag_of, near[:4].ravel()).reshape(4, -1) * self._inside[1:5]
        suffixes = types.values(known.of_suffix, near[:3].ravel()).reshape(3, -1)
        suffixes *= self._inside[1:4]
        depth, (before, spaced, after) = self._depth[at], self.spaced
        found = (
            *words,
            known.ending_of_suffix.take(suffixes[1]),
            *self.shape.values(),
            self.opening_shape,
            before + 2 * spaced + 4 * after,
            _DISTANCES.searchsorted(at - self.first),
            _DISTANCES.searchsorted(self._last - at),
            (depth > self._depth[self.first]) + 2 * (self._depth[self._last] < depth),
            *tags[1:],
            tags[0],
            *suffixes,
        )
        return np.array(found)


def _around(marks: Ints, positions: Ints) -> tuple[Ints, Ints]:
    """The last mark at or before each position, and the first after it."""
    after = marks.searchsorted(positions, "right")
    return marks[after - 1], marks[after]
