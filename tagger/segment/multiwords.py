"""Tokens that are several words: the French `au` is `à le`, and the Turkish `evdir` is `ev dir`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import Batch, look_up
from tagger.models.decoder import Allowed, Decoder
from tagger.models.segmentation import MultiwordModel, Pattern
from tagger.segment.chunks import is_indivisible, word_key
from tagger.segment.memo import Memo
from tagger.segment.tokens import Pieces, Tokens

WHOLE, LISTED = "whole", "listed"
"""The model's labels, besides the numbers of the patterns."""
COLUMNS = ("shortest", "longest")
REACH = 2
SHORTEST_STEM = 2


class Readings:
    """A reading is a token's words, in lower case and parted by tabs."""

    def __init__(self, patterns: Sequence[Pattern], listed: Mapping[str, str]) -> None:
        self._listed, self._by_edges = listed, defaultdict(list)
        for number, pattern in enumerate(patterns):
            self._by_edges[pattern.prefix[:1], pattern.suffix[-1:]].append((str(number), *pattern))

    def of(self, token: str) -> dict[str, str]:
        """The token's possible readings, by their labels."""
        key, found = word_key(token), {}
        for edges in (key[:1], ""), ("", key[-1:]), (key[:1], key[-1:]):
            for label, prefix, suffix, before, after in self._by_edges.get(edges, ()):
                stem = key[len(prefix) : max(len(key) - len(suffix), 0)]
                if len(stem) >= SHORTEST_STEM and key == prefix + stem + suffix:
                    found[label] = before + stem + after
        if key in self._listed:
            found[LISTED] = self._listed[key]
        return {} if found and is_indivisible(token) else found

    def observed(self, token: str, is_known: Callable[[str], bool]) -> tuple[str, ...]:
        """The token, and the labels of its shortest and longest readings that are known words."""
        readings = sorted(self.of(token).items(), key=lambda item: len(item[1]))
        known = [label for label, words in readings if all(map(is_known, words.split("\t")))]
        return (token, known[0], known[-1]) if known else (token, "", "")


class MultiwordSplitter:
    def __init__(self, learned: MultiwordModel) -> None:
        self._learned, self._decoder = learned, Decoder(learned.model)
        self._labels = learned.model.tagset.labels
        self._whole = self._labels.index(WHOLE)
        self._readings = Readings(learned.patterns, learned.listed)
        self._choices = Memo(self._choices_for)
        is_known = learned.known_words.__contains__
        self._observed = Memo(lambda token: self._readings.observed(token, is_known))

    def revise(self, tokens: Tokens) -> Tokens:
        choices = list(map(self._choices.__getitem__, tokens.types))
        at = np.fromiter(map(bool, choices), bool).take(tokens.type_ids).nonzero()[0]
        if not len(at):
            return tokens
        near, bounds = tokens.around(at, REACH)
        used, type_ids = np.unique(tokens.type_ids[near], return_inverse=True)
        allowed = np.zeros((len(used), len(self._labels)), bool)
        for row, i in zip(allowed, used.tolist(), strict=True):
            row[choices[i] or self._whole] = True
        seen = list(map(self._observed.__getitem__, look_up(tokens.types, used)))
        batch = Batch(seen, type_ids.astype(np.int32), bounds)
        label_ids = self._decoder.predict(batch, allowed=Allowed(allowed, type_ids)).label_ids
        return self._divide(
            tokens, near[label_ids != self._whole], label_ids[label_ids != self._whole]
        )

    def _choices_for(self, token: str) -> list[int]:
        """The labels that a token may take, or none if it can only be whole."""
        labels = list(self._readings.of(token))
        if labels and word_key(token) not in self._learned.never_whole:
            labels.append(WHOLE)
        return list(map(self._labels.index, labels))

    def _divide(self, tokens: Tokens, at: Ints, label_ids: Ints) -> Tokens:
        sizes = len(tokens.types), len(self._labels)
        cases = np.ravel_multi_index((tokens.type_ids[at], label_ids), sizes)
        cases, which = np.unique(cases, return_inverse=True)
        words, shared = [], []
        for type_id, label_id in zip(*np.unravel_index(cases, sizes), strict=True):
            token = tokens.types[type_id]
            words.append(_spelled(token, self._readings.of(token)[self._labels[label_id]]))
            shared.append(self._learned.shares_offsets or "".join(words[-1]) != token)
        return tokens.divide(at, words, which, np.array(shared, bool)[which])


def _spelled(token: str, reading: str) -> Pieces:
    """The words of a reading, with the token's own characters or at least its capitals."""
    words = reading.split("\t")
    # The cuts are measured from the end, because a capital may be longer in lower case.
    cuts = [len(token) - len("".join(words[i:])) for i in range(1, len(words))]
    if "".join(words) == word_key(token) and cuts[0] > 0:
        return tuple(token[start:end] for start, end in pairwise([0, *cuts, len(token)]))
    if token.isupper():
        return tuple(map(str.upper, words))
    return (words[0].capitalize() if token[0].isupper() else words[0], *words[1:])
