"""Tokens that are several words: the French `au` is `à le`, and the Turkish `evdir` is `ev dir`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tagger.core.batch import Batch
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import plain_characters
from tagger.models.decoder import Allowed, Decoder
from tagger.models.segmentation import MultiwordModel, Pattern
from tagger.segment.chunks import is_indivisible, word_key
from tagger.segment.tokens import Tokens
from tagger.segment.types import Pieces

CONTEXT, WHOLE, LISTED = LABELS = "context", "whole", "listed"
"""The model's labels, besides the numbers of the patterns.

A token that has no reading is only context. If it counted as whole, it would tip the doubtful ones.
"""
COLUMNS = ("shortest", "longest")
REACH = 2
SHORTEST_STEM = 2
_REMEMBERED_TOKENS = 1 << 16


class Readings:
    """A reading is a token's words, in lower case and parted by tabs."""

    def __init__(self, patterns: Sequence[Pattern], listed: Mapping[str, str]) -> None:
        self.of = lru_cache(_REMEMBERED_TOKENS)(self._of)
        self._listed, self._by_edges = listed, defaultdict(list)
        self._prefixes = tuple({pattern.prefix for pattern in patterns})
        self._suffixes = tuple({pattern.suffix for pattern in patterns})
        for number, pattern in enumerate(patterns):
            self._by_edges[pattern.prefix[:1], pattern.suffix[-1:]].append((str(number), *pattern))

    def _of(self, token: str) -> dict[str, str]:
        """The token's possible readings, by their labels."""
        key = word_key(token)
        may_fit = key.endswith(self._suffixes) and key.startswith(self._prefixes)
        found = dict(self._by_patterns(key)) if may_fit else {}
        if key in self._listed:
            found[LISTED] = self._listed[key]
        return {} if found and is_indivisible(token) else found

    def _by_patterns(self, key: str) -> Iterator[tuple[str, str]]:
        for edges in (key[:1], ""), ("", key[-1:]), (key[:1], key[-1:]):
            for label, prefix, suffix, before, after in self._by_edges.get(edges, ()):
                if key.endswith(suffix) and key.startswith(prefix):
                    stem = key[len(prefix) : len(key) - len(suffix)]
                    if len(stem) >= SHORTEST_STEM:
                        yield label, before + stem + after

    def observed(self, token: str, is_known: Callable[[str], bool]) -> tuple[str, ...]:
        """The token, and the labels of its shortest and longest readings that are known words."""
        if not (found := self.of(token)):
            return token, CONTEXT, CONTEXT
        readings = sorted(found.items(), key=lambda item: len(item[1]))
        known = [label for label, words in readings if all(map(is_known, words.split("\t")))]
        known = known or [WHOLE]
        return token, known[0], known[-1]


class MultiwordSplitter:
    def __init__(self, learned: MultiwordModel) -> None:
        self._learned, self._decoder = learned, Decoder(learned.model)
        self._labels = learned.model.tagset.labels
        self._whole = self._labels.index(WHOLE)
        self._readings = Readings(learned.patterns, learned.listed)
        self._view = lru_cache(_REMEMBERED_TOKENS)(self._view_of)

    def revise(self, tokens: Tokens) -> Tokens:
        at = tokens.values(self._is_divisible).nonzero()[0]
        if not len(at):
            return tokens
        near, bounds = tokens.around(at, REACH)
        types, type_ids = tokens.types.distinct(tokens.type_ids[near])
        seen, choices = zip(*map(self._view, types), strict=True)
        set_ids = (sets := Vocabulary[tuple[str, ...]]()).add(choices)[type_ids]
        allowed = Allowed(np.array([[x in own for x in self._labels] for own in sets]), set_ids)
        label_ids = self._decoder.predict(Batch(seen, type_ids, bounds), allowed=allowed).label_ids
        chosen = (label_ids != self._whole).nonzero()[0]
        cases = Vocabulary[tuple[int, int]]()
        which = cases.add(zip(type_ids[chosen].tolist(), label_ids[chosen].tolist(), strict=True))
        words, shared = [], []
        for type_id, label_id in cases:
            token = types[type_id]
            words.append(_spelled(token, self._readings.of(token)[self._labels[label_id]]))
            shared.append(self._learned.shares_offsets or "".join(words[-1]) != token)
        divisions = tokens.types.number(words)[which]
        return tokens.apply(divisions, near[chosen], np.array(shared, bool)[which])

    def _is_divisible(self, token: str) -> bool:
        return bool(self._readings.of(token))

    def _view_of(self, token: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What the model sees of a token, and which labels it may take."""
        labels = tuple(self._readings.of(token))
        if not labels or word_key(token) not in self._learned.never_whole:
            labels += (WHOLE,)
        return self._readings.observed(token, self._learned.known_words.__contains__), labels


def _spelled(token: str, reading: str) -> Pieces:
    """The words of a reading, with the token's own characters or at least its capitals."""
    words = reading.split("\t")
    # The cuts are measured from the end, because a capital may be longer in lower case.
    cuts = [len(token) - len("".join(words[i:])) for i in range(1, len(words))]
    if "".join(words) == word_key(token) and cuts[0] > 0:
        return tuple(token[start:end] for start, end in pairwise([0, *cuts, len(token)]))
    if token[0].isupper():
        words = (
            list(map(str.upper, words)) if token.isupper() else [words[0].capitalize(), *words[1:]]
        )
    return tuple(map(plain_characters, words))
