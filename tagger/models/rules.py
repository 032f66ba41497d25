"""Rules: phrases and patterns whose matches are entities, with no training."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_from, code_points, lengths_of
from tagger.core.batch import NO_OFFSET, Text, look_up
from tagger.core.spans import Spans
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import plain_characters
from tagger.features.phrases import Matches, PhraseMatcher
from tagger.kernels.jit import kernel

PHRASE = -1
"""Stands in the place of a pattern's flags, for a rule that is a phrase."""

_ENDS_TRIED = 10


@dataclass(frozen=True, eq=False)
class Rules:
    """Rule i gives `labels[i]` to `texts[i]`, a phrase or a regular expression with `flags[i]`."""

    labels: list[str]
    texts: list[str]
    flags: list[int]

    def __post_init__(self) -> None:
        if not len(self.labels) == len(self.texts) == len(self.flags):
            raise ValueError("the rules' labels, texts and flags differ in number")
        try:
            self._patterns  # noqa: B018
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"a rule's pattern is faulty: {error}") from None

    def __add__(self, other: "Rules") -> "Rules":
        return Rules(self.labels + other.labels, self.texts + other.texts, self.flags + other.flags)

    @cached_property
    def types(self) -> list[str]:
        return list(dict.fromkeys(self.labels))

    def find(self, words: list[str], bounds: Ints, text: Text | None = None) -> Spans:
        """The matches, in order. Of two that overlap, the longer wins, and then the earlier rule.

        Rules read the raw `text`, or else the words with a space between each two.
        """
        if not (text and words and text.start.min() > NO_OFFSET):
            return self._find(words, bounds, None)
        tokens, text, first_words = _as_typed(words, bounds, text)
        start, end, type_ids, types = self._find(tokens, first_words.searchsorted(bounds), text)
        return Spans(first_words[start], first_words[end], type_ids, types)

    def _find(self, words: list[str], bounds: Ints, text: Text | None) -> Spans:
        found = [Matches(*np.zeros((3, 0), np.int64))]
        for matcher, numbers in self._matchers:
            matches = matcher.find(words, bounds)
            found.append(matches._replace(phrase=numbers[matches.phrase]))
        if self._patterns and words:
            triples = list(_pattern_matches(self._patterns, text or _joined(words), bounds))
            found.append(Matches(*np.array(triples, np.int64).reshape(-1, 3).T))
        start, end, rule = map(np.concatenate, zip(*found, strict=True))
        winner = np.full(len(words), -1)
        if len(start):
            _claim_words(np.lexsort((rule, start - end)), start, end, winner)
        kept = winner[winner >= 0]
        kept = kept[start[kept] == np.flatnonzero(winner >= 0)]
        return Spans(start[kept], end[kept], self._type_ids[rule[kept]], self.types)

    @cached_property
    def _type_ids(self) -> Ints:
        return Vocabulary.of(self.types).add(self.labels)

    @cached_property
    def _patterns(self) -> dict[int, re.Pattern[str]]:
        rules = enumerate(zip(self.texts, self.flags, strict=True))
        return {i: re.compile(text, flags) for i, (text, flags) in rules if flags != PHRASE}

    @cached_property
    def _matchers(self) -> list[tuple[PhraseMatcher, Ints]]:
        """A matcher for the phrases with capitals, which keep their case, and one for the rest."""
        is_phrase = np.array(self.flags) == PHRASE
        has_capitals: Bools = np.array([text != text.lower() for text in self.texts], bool)
        groups: list[tuple[Bools, Callable[[str], str]]] = [
            (has_capitals, _plain),
            (~has_capitals, lambda text: _plain(text.casefold())),
        ]
        return [
            (PhraseMatcher([self.texts[i] for i in numbers.tolist()], normalize, True), numbers)
            for chosen, normalize in groups
            if len(numbers := np.flatnonzero(chosen & is_phrase))
        ]


def _plain(text: str) -> str:
    """`don't` may be divided as `do n't`, and must not then count as two words."""
    return plain_characters(text).replace("n't", "'nt")


def _as_typed(words: list[str], bounds: Ints, text: Text) -> tuple[list[str], Text, Ints]:
    """The tokens as people see them, their places, and the first word of each and of one more.

    One such token may be several words, as `au` is `à le` and `cannot` is `can not`.
    """
    codes = code_points(text.string)
    before, after = (codes[x] | 0x20 for x in (text.end[:-1] - 1, text.start[1:]))  # Lower case.
    letters = (np.minimum(before, after) >= ord("a")) & (np.maximum(before, after) <= ord("z"))
    is_first = np.ones(len(words) + 1, bool)
    is_first[1:-1] = text.start[1:] >= text.end[:-1] + letters
    is_first[bounds] = True
    first_words = is_first.nonzero()[0]
    start, end = text.start[first_words[:-1]], text.end[first_words[1:] - 1]
    tokens = look_up(words, first_words[:-1])
    for i in (np.diff(first_words) > 1).nonzero()[0].tolist():
        tokens[i] = text.string[start[i] : end[i]]
    return tokens, Text(text.string, start, end), first_words


def _joined(words: Sequence[str]) -> Text:
    places = bounds_from(lengths_of(words) + 1)
    return Text(" ".join(words), places[:-1], places[1:] - 1)


def _pattern_matches(
    patterns: dict[int, re.Pattern[str]], text: Text, bounds: Ints
) -> Iterator[tuple[int, int, int]]:
    """The first word, the word after the last, and the rule of each match."""
    ranges = [(first, after) for first, after in pairwise(bounds.tolist()) if first < after]
    starts, ends = text.start.tolist(), text.end.tolist()
    sentences = [text.string[starts[first] : ends[after - 1]] for first, after in ranges]
    for rule, pattern in patterns.items():
        if pattern.pattern.startswith("^") and pattern.pattern.endswith("$"):
            # Whoever writes both anchors is describing one token.
            tokens = map(text.string.__getitem__, map(slice, starts, ends))
            yield from ((i, i + 1, rule) for i, x in enumerate(map(pattern.fullmatch, tokens)) if x)
            continue
        for number, hit in enumerate(map(pattern.search, sentences)):
            if hit:
                first, after = ranges[number]
                own = ([x - starts[first] for x in edges[first:after]] for edges in (starts, ends))
                for start, end in _whole_words(pattern, sentences[number], *own):
                    yield first + start, first + end, rule


def _whole_words(
    pattern: re.Pattern[str], sentence: str, starts: list[int], ends: list[int]
) -> Iterator[tuple[int, int]]:
    """The matches that start where a word starts, and end where one ends."""
    word = 0
    while word < len(starts) and (match := pattern.search(sentence, starts[word])):
        start, end = match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip())
        first, last = bisect_left(starts, start), bisect_left(ends, end)
        if start >= end or first == len(starts) or starts[first] != start:
            word = max(first, word + 1)
            continue
        if ends[last] != end:  # `mg|mgs` finds `mg` in `mgs`, and `.+` may run into a word.
            others = [last, *range(last - 1, first - 1, -1)[:_ENDS_TRIED]]
            last = next((i for i in others if pattern.fullmatch(sentence, start, ends[i])), -1)
        if last >= 0:
            yield first, last + 1
        word = max(first, last) + 1


@kernel
def _claim_words(order: Ints, start: Ints, end: Ints, winner: Ints) -> None:
    """Give each match, in this order, its words if they are all still free."""
    for match in order:
        word = start[match]
        while word < end[match] and winner[word] < 0:
            word += 1
        if word == end[match]:
            for word in range(start[match], end[match]):
                winner[word] = match
