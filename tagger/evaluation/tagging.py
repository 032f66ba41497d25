"""A tagger's answers, lined up token by token with the gold labels."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagger.core.arrays import Bools, Ints, ranges
from tagger.core.batch import word_of
from tagger.core.corpus import Corpus
from tagger.core.spans import Scheme, Spans, detect_scheme, find_spans
from tagger.core.tagset import respell
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.evaluation.tables import clip, counted


@dataclass(frozen=True, eq=False)
class Tagging:
    """What is scored are items: the spans of span labels, or else each tag as a span of one."""

    gold: Corpus
    labels: Sequence[str]
    """The gold labels under their own numbers, then those that only the tagger used."""
    label_ids: Ints
    marks_spans: bool

    @classmethod
    def of(
        cls, gold: Corpus, labels: Sequence[str], label_ids: Ints, scheme: Scheme | None
    ) -> "Tagging":
        """Line up answers written in `scheme`. Gold labels in another are respelled in it."""
        marks_spans = gold_scheme(gold, scheme) is not None
        gold = respell(gold, scheme)
        numbers = Vocabulary.of(gold.labels)
        label_ids = numbers.add(labels)[label_ids]
        return cls(gold, list(numbers), label_ids, marks_spans)

    def gold_items(self) -> Spans:
        return self._items(self.gold.label_ids)

    def found_items(self) -> Spans:
        return self._items(self.label_ids)

    def _items(self, label_ids: Ints) -> Spans:
        if self.marks_spans:
            return find_spans(self.labels, label_ids, self.gold.bounds)
        edges = np.arange(len(label_ids) + 1)
        return Spans(edges[:-1], edges[1:], label_ids, list(self.labels))


def covered(items: Spans, tokens: int) -> Bools:
    """Which tokens lie inside an item."""
    inside = np.zeros(tokens, bool)
    inside[ranges(items.start, items.end - items.start)] = True
    return inside


def touches(items: Spans, marked: Bools) -> Bools:
    """Which items hold a marked token."""
    before = np.concatenate([[0], np.cumsum(marked)])
    holds: Bools = before[items.end] > before[items.start]
    return holds


def sentence_of(corpus: Corpus, tokens: Ints) -> Ints:
    return np.searchsorted(corpus.bounds, tokens, "right") - 1


def words_of(corpus: Corpus, start: int, end: int) -> list[str]:
    return [word_of(corpus.types[i]) for i in corpus.type_ids[start:end].tolist()]


def scheme_of(corpus: Corpus) -> Scheme | None:
    return detect_scheme(corpus.labels, corpus.label_ids, corpus.bounds)


def gold_scheme(gold: Corpus, predicted: Scheme | None) -> Scheme | None:
    """The gold's own scheme; the tagger's if the gold has too few spans to show one."""
    return scheme_of(gold) or (predicted if predicted and predicted.fits(gold.labels) else None)


def check_same_words(gold: Corpus, other: Corpus, name: str) -> None:
    """Refuse answers for other tokens than the gold's. Sentence breaks may differ."""
    numbers = Vocabulary[str]()
    ours, theirs = (
        numbers.add(unicodedata.normalize("NFC", word_of(seen)) for seen in c.types)[c.type_ids]
        for c in (gold, other)
    )
    common = min(len(ours), len(theirs))
    differing = np.flatnonzero(ours[:common] != theirs[:common])
    if len(differing) or len(ours) != len(theirs):
        token = int(differing[0]) if len(differing) else common
        raise TaggerError(
            f"{name} does not have the same tokens as the gold data:\n"
            f"  gold:      {_place(gold, token)}\n"
            f"  predicted: {_place(other, token)}\n"
            "Give the other tool the gold tokens, so that it does not tokenize for itself."
        )


def _place(corpus: Corpus, token: int) -> str:
    if token == corpus.token_count:
        return f"ends after {counted(len(corpus), 'sentence')}, {counted(token, 'token')}"
    sentence = int(sentence_of(corpus, np.array(token)))
    start = int(corpus.bounds[sentence])
    *before, word = map(clip, words_of(corpus, max(start, token - 4), token + 1))
    after = f", after {' '.join(before)!r}" if before else ""
    return f"sentence {sentence + 1}, token {token - start + 1} is {word!r}{after}"
