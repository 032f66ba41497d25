"""Matching the words that a tagger found in raw text with the gold words.

The rules are those of the CoNLL 2018 shared task, whose script scores Universal Dependencies.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product, zip_longest
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.batch import Batch, Text
from tagger.core.corpus import Corpus
from tagger.core.spans import Spans, f1_score
from tagger.errors import TaggerError

UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Alignment:
    """Two divisions of one text into sentences and words."""

    gold: Batch
    found: Batch
    matches: Ints
    """For each word that was found, the gold word that it is, or UNMATCHED."""

    @classmethod
    def of(cls, gold: Batch, found: Batch) -> "Alignment":
        matches = np.full(found.token_count, UNMATCHED)
        for gold_word, found_word in _matching_words(_words(gold), _words(found)):
            matches[found_word] = gold_word
        return cls(gold, found, matches)

    def scores(self) -> dict[str, float]:
        """The F1 of the tokens, of the words that they stand for, and of the sentences."""
        if not text_of(self.gold).is_gold:
            return {}
        matched = int(np.sum(self.matches != UNMATCHED))
        return {
            "token_f1": _overlap(_token_places(self.gold), _token_places(self.found)),
            "word_f1": f1_score(matched, self.gold.token_count, self.found.token_count),
            "sentence_f1": _overlap(_sentence_places(self.gold), _sentence_places(self.found)),
        }

    def over_gold_words(self, spans: Spans) -> tuple[Spans, Bools]:
        """Spans of the found words as spans of the gold words, and which fit those exactly."""
        gold, found = text_of(self.gold), text_of(self.found)
        start, end = found.start[spans.start], found.end[spans.end - 1]
        first = gold.end.searchsorted(start, "right").clip(max=len(gold.end) - 1)
        last = (gold.start.searchsorted(end) - 1).clip(min=first)
        # Offsets cannot tell the words of a multiword token apart, but their matches can.
        matches = self.matches[[spans.start, spans.end - 1]]
        first, last = np.where(matches == UNMATCHED, [first, last], matches)
        fits = (gold.start[first] == start) & (gold.end[last] == end)
        fits |= (matches != UNMATCHED).all(axis=0)
        return spans._replace(start=first, end=last + 1), fits


def text_of(batch: Batch) -> Text:
    assert batch.text is not None
    return batch.text


def with_own_text(corpus: Corpus) -> Corpus:
    """The corpus with the text of its sentences alone, in their order.

    A part of a corpus refers to the text of the whole. Here, a blank line stands for each gap.
    """
    text, parts, shifts, size, done = text_of(corpus), [], [], 0, 0
    for start, end in _sentence_places(corpus):
        gap = text.string[done:start] if 0 <= start - done < 1000 else "\n\n"
        parts += ["\n\n" if gap.strip() else gap, text.string[start:end]]
        size, done = size + len(parts[-2]) + end - start, end
        shifts.append(size - end)
    shift = np.repeat(shifts, corpus.lengths[corpus.lengths > 0])
    own = replace(text, string="".join(parts), start=text.start + shift, end=text.end + shift)
    return replace(corpus, text=own)


def moved_onto(gold: Corpus, output: Corpus) -> Corpus:
    """The output with offsets into the gold text, from which its own may differ in spacing."""
    ours, theirs = text_of(gold), text_of(output)
    expected, actual = ("".join(text.string.split()) for text in (ours, theirs))
    if expected != actual:
        at = next(i for i, (a, b) in enumerate(zip_longest(expected, actual)) if a != b)
        raise TaggerError(
            f"{output.name or 'the output'} is not of the gold text: spaces aside, it has "
            f"{actual[at : at + 30]!r} where the gold has {expected[at : at + 30]!r}"
        )
    our_letters, their_letters = (
        np.flatnonzero([not c.isspace() for c in text.string]) for text in (ours, theirs)
    )
    start = our_letters[their_letters.searchsorted(theirs.start).clip(max=len(our_letters) - 1)]
    end = our_letters[their_letters.searchsorted(theirs.end) - 1] + 1
    return replace(output, text=replace(ours, start=start, end=end))


class _Word(NamedTuple):
    form: str
    start: int
    end: int
    in_multiword: bool


def _words(batch: Batch) -> list[_Word]:
    text = text_of(batch)
    shares_token = np.diff(text.start, prepend=-1) == 0
    in_multiword = shares_token | np.roll(shares_token, -1)
    forms = ("".join(word.lower().split()) for word in batch.words())
    return list(map(_Word, forms, text.start.tolist(), text.end.tolist(), in_multiword.tolist()))


def _matching_words(gold: list[_Word], found: list[_Word]) -> Iterator[tuple[int, int]]:
    """Words match by their offsets, and within multiword tokens by their spelling."""
    g = f = 0
    while g < len(gold) and f < len(found):
        ours, theirs = gold[g], found[f]
        if ours.in_multiword or theirs.in_multiword:
            # An ordinary word that starts before the multiword token is no part of its stretch.
            g += not ours.in_multiword and ours.start < theirs.start
            f += not theirs.in_multiword and theirs.start < ours.start
            end = ours.end if ours.in_multiword else theirs.end
            gold_end, found_end = _end_of_stretch(gold, found, g, f, end)
            common = _longest_common_subsequence(gold[g:gold_end], found[f:found_end])
            yield from ((g + i, f + j) for i, j in common)
            g, f = gold_end, found_end
        elif (ours.start, ours.end) == (theirs.start, theirs.end):
            yield g, f
            g, f = g + 1, f + 1
        elif ours.start <= theirs.start:
            g += 1
        else:
            f += 1


def _end_of_stretch(
    gold: list[_Word], found: list[_Word], g: int, f: int, end: int
) -> tuple[int, int]:
    """The first word on each side past the offset `end`, which multiword tokens across it move."""

    def is_inside(words: list[_Word], i: int) -> bool:
        if i == len(words):
            return False
        return words[i].start < end if words[i].in_multiword else words[i].end <= end

    while is_inside(gold, g) or is_inside(found, f):
        if g < len(gold) and (f == len(found) or gold[g].start <= found[f].start):
            word, g = gold[g], g + 1
        else:
            word, f = found[f], f + 1
        if word.in_multiword:
            end = max(end, word.end)
    return g, f


def _longest_common_subsequence(gold: list[_Word], found: list[_Word]) -> Iterator[tuple[int, int]]:
    longest = [[0] * (len(found) + 1) for _ in range(len(gold) + 1)]  # From (g, f) onwards.
    for g, f in product(reversed(range(len(gold))), reversed(range(len(found)))):
        both = longest[g + 1][f + 1] + (gold[g].form == found[f].form)
        longest[g][f] = max(both, longest[g + 1][f], longest[g][f + 1])
    g = f = 0
    while g < len(gold) and f < len(found):
        if gold[g].form == found[f].form:
            yield g, f
            g, f = g + 1, f + 1
        elif longest[g][f] == longest[g + 1][f]:
            g += 1
        else:
            f += 1


def _token_places(batch: Batch) -> list[tuple[int, int]]:
    text = text_of(batch)
    return list(dict.fromkeys(zip(text.start.tolist(), text.end.tolist(), strict=True)))


def _sentence_places(batch: Batch) -> list[tuple[int, int]]:
    text = text_of(batch)
    return [(text.start[a], text.end[b - 1]) for a, b in pairwise(batch.bounds) if a < b]


def _overlap(gold: list[tuple[int, int]], found: list[tuple[int, int]]) -> float:
    return f1_score(len(set(gold).intersection(found)), len(gold), len(found))
