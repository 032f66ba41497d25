"""Letting the matches of rules win over a model.

The model tags each sentence with the matched words pinned to `O`, so that none of its own spans
reaches into a match. The matches are then written over those words.
"""

import numpy as np

from tagger.core.arrays import Floats, Ints, bounds_from, ranges
from tagger.core.batch import Column
from tagger.core.spans import Scheme, Spans, follows_same_type
from tagger.core.tagset import TagSet
from tagger.core.vocabulary import Vocabulary
from tagger.models.decoder import Allowed
from tagger.models.rules import Rules

_PLAIN = Scheme("BIIB")


class Overruler:
    """Writes matches in the model's own scheme, or in IOB2 if the model has plain tags."""

    def __init__(self, rules: Rules, tagset: TagSet) -> None:
        self.rules = rules
        scheme = self._scheme = tagset.scheme or _PLAIN
        labels = Vocabulary.of(tagset.labels if tagset.scheme else [scheme.outside])
        self._outside = np.array([[label == scheme.outside for label in labels]])
        types = Vocabulary.of(rules.types)
        types.add(tag.type for tag in tagset.tags if tag.role != "O")
        self._types = list(types)
        # [types, 5]: the label of a first, inner, last and only word, and of IOB1's touching one.
        letters = [*scheme.letters, scheme.touching or scheme.letters[0]]
        spelled = [[scheme.label(letter, name) for letter in letters] for name in rules.types]
        self._spelling = np.array([labels.add(row) for row in spelled])
        self.labels = list(labels)
        """The model's labels, and then those that only the rules give."""
        own = {tag.label: types[tag.type] for tag in tagset.tags if tag.role != "O"}
        self._type_of_label = np.array([own.get(label, -1) for label in labels])

    def matches(self, words: list[str], fixed: Allowed | None) -> Spans:
        """The matches in one sentence, but for those in which the user has pinned a word."""
        found = self.rules.find(words, np.array([0, len(words)]))
        if fixed is None:
            return found
        pinned = bounds_from(np.sum(~fixed.sets, axis=1)[fixed.set_ids])
        free = pinned[found.start] == pinned[found.end]
        return Spans(found.start[free], found.end[free], found.type_ids[free], found.types)

    def pins(self, matches: Spans, words: int, fixed: Allowed | None = None) -> Allowed | None:
        """The user's pins, if any, with each matched word pinned to `O`."""
        if not len(matches.start):
            return fixed
        sets, set_ids = fixed or (np.ones_like(self._outside), np.zeros(words, np.int32))
        set_ids = set_ids.copy()
        set_ids[_matched_words(matches)] = len(sets)
        return Allowed(np.vstack([sets, self._outside]), set_ids)

    def label_ids(self, label_ids: Ints, matches: Spans, bounds: Ints) -> Ints:
        """The model's label ids with the matches written in, as indices into `labels`."""
        start, end, type_ids, _ = matches
        first, inner, last, only, touching = self._spelling[type_ids].T
        written = label_ids.copy()
        written[_matched_words(matches)] = np.repeat(inner, end - start)
        written[end - 1] = last
        written[start] = np.where(end - start > 1, first, only)
        if self._scheme.touching:
            types = np.append(self._type_of_label[label_ids], -1)
            after_model = (types[start - 1] == type_ids) & ~np.isin(start, bounds)
            follows = after_model | follows_same_type(matches, bounds)
            before_model = (types[end] == type_ids) & ~np.isin(end, bounds)
            written[start[follows]] = touching[follows]
            written[end[before_model]] = touching[before_model]
        return written

    def marginals(self, table: Floats, matches: Spans) -> Floats:
        """The model's table with a column for each of `labels`, in which matches are certain."""
        label_ids = self.label_ids(table.argmax(axis=1), matches, np.array([0, len(table)]))
        words = _matched_words(matches)
        table = np.pad(table, [(0, 0), (0, len(self.labels) - table.shape[1])])
        table[words] = np.eye(len(self.labels))[label_ids[words]]
        return table

    def column(self, own: Column, matches: Spans, bounds: Ints) -> Column:
        """A column of the model's, decoded under `pins`, with the matches added to it."""
        assert own.spans is not None
        type_ids = Vocabulary.of(self._types).add(own.spans.types)[own.spans.type_ids]
        start, end, type_ids = np.hstack([[own.spans.start, own.spans.end, type_ids], matches[:3]])
        order, confidence = np.argsort(start), own.span_confidence
        if confidence is not None:
            confidence = np.append(confidence, np.ones(len(matches.start)))[order]
        spans = Spans(start[order], end[order], type_ids[order], self._types)
        label_ids = self.label_ids(own.label_ids, matches, bounds)
        return Column(self.labels, label_ids, own.confidence, spans, confidence)

    def column_alone(self, matches: Spans, bounds: Ints) -> Column:
        """The matches as a column of their own, to stand beside a model's plain tags."""
        label_ids = self.label_ids(np.zeros(bounds[-1], np.int32), matches, bounds)
        return Column(self.labels, label_ids, None, matches, np.ones(len(matches.start)))


def _matched_words(matches: Spans) -> Ints:
    return ranges(matches.start, matches.end - matches.start)
