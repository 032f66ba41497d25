"""What a tagger found in one column, laid over the gold words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagger.core.arrays import Bools, Ints, ranges
from tagger.core.batch import Column, word_of
from tagger.core.corpus import Corpus
from tagger.core.spans import Scheme, Spans, detect_scheme, find_spans, types_at
from tagger.core.tagset import respell
from tagger.core.vocabulary import Vocabulary
from tagger.evaluation.alignment import UNMATCHED, Alignment

_UNIVERSAL_FEATURES = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"),
    *("Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"),
    *("Tense", "VerbForm", "Voice"),
}


@dataclass(frozen=True, eq=False)
class Prediction:
    """What is scored are items: the spans of span labels, or else each word with its tag."""

    corpus: Corpus
    gold: Spans
    found: Spans
    """Its types are numbered as those of `gold` are."""
    fits: Bools
    """Which found items start and end where gold words do. From raw text, some may not."""
    is_word_right: Bools
    marks_spans: bool
    segmentation: dict[str, float] | None
    """How well the raw text was divided, if the tagger started from that."""

    @classmethod
    def of(
        cls, gold: Corpus, column: Column, scheme: Scheme | None, alignment: Alignment | None = None
    ) -> "Prediction":
        """Set a column, whose spans are written in `scheme`, against the first column of `gold`.

        The column labels the gold words or, with an `alignment`, the words that were found.
        """
        marks_spans = gold_scheme(gold, scheme) is not None
        gold = respell(gold, scheme)
        spelled = _universal_features if alignment and gold.column == "feats" else str
        labels = Vocabulary[str]()
        gold_ids = labels.add(map(spelled, gold.labels))[gold.label_ids]
        found_ids = labels.add(map(spelled, column.labels))[column.label_ids]
        matches = alignment.matches if alignment else np.arange(gold.token_count)
        is_matched = matches != UNMATCHED
        if alignment and gold.column == "lemma":  # Where the gold has no lemma, any is right.
            found_ids[is_matched & (gold_ids[matches] == labels["_"])] = labels["_"]
        is_word_right = np.zeros(gold.token_count, bool)
        is_word_right[matches[is_matched & (found_ids == gold_ids[matches])]] = True

        items = find_spans if marks_spans else _each_word
        found = items(list(labels), found_ids, (alignment.found if alignment else gold).bounds)
        found, fits = alignment.over_gold_words(found) if alignment else (found, found.end > 0)
        gold_items = items(list(labels), gold_ids, gold.bounds)
        fits = fits if marks_spans else is_matched
        segmentation = alignment.scores() if alignment else None
        return cls(gold, gold_items, found, fits, is_word_right, marks_spans, segmentation)

    @classmethod
    def pooled(
        cls, corpus: Corpus, parts: Sequence["Prediction"], places: Sequence[Ints]
    ) -> "Prediction":
        """One prediction from those of the folds, whose words lie at `places` in the corpus."""
        types = Vocabulary[str]()

        def joined(sides: list[Spans]) -> tuple[Spans, Ints]:
            moved = [
                [at[side.start], at[side.end - 1] + 1, types.add(side.types)[side.type_ids]]
                for side, at in zip(sides, places, strict=True)
            ]
            start, end, type_ids = np.hstack(moved)
            order = np.argsort(start, stable=True)
            return Spans(start[order], end[order], type_ids[order], list(types)), order

        gold, _ = joined([part.gold for part in parts])
        found, order = joined([part.found for part in parts])
        is_word_right = np.concatenate([part.is_word_right for part in parts])
        return replace(
            parts[0],
            corpus=corpus,
            gold=gold._replace(types=found.types),
            found=found,
            fits=np.concatenate([part.fits for part in parts])[order],
            is_word_right=is_word_right[np.argsort(np.concatenate(places))],
        )

    def fitting(self) -> Spans:
        """The found items that could be right."""
        start, end, type_ids, types = self.found
        return Spans(start[self.fits], end[self.fits], type_ids[self.fits], types)

    def answers(self) -> Ints:
        """For each gold item, the type of the item found with the same bounds, or -1."""
        return types_at(self.gold, self.fitting(), self.corpus.token_count)


def _each_word(labels: Sequence[str], label_ids: Ints, bounds: Ints) -> Spans:
    edges = np.arange(len(label_ids) + 1)
    return Spans(edges[:-1], edges[1:], label_ids, list(labels))


def _universal_features(features: str) -> str:
    """The CoNLL 2018 script scores only these features, in any order."""
    kept = (pair for pair in features.split("|") if pair.split("=")[0] in _UNIVERSAL_FEATURES)
    return "|".join(sorted(kept)) or "_"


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


def words_of(corpus: Corpus, start: int, end: int) -> list[str]:
    return [word_of(corpus.types[i]) for i in corpus.type_ids[start:end].tolist()]


def only_column(corpus: Corpus, name: str) -> Corpus:
    return replace(corpus, columns={name: corpus.columns[name]})


def scheme_of(corpus: Corpus) -> Scheme | None:
    if corpus.column == "lemma":
        return None
    return detect_scheme(corpus.labels, corpus.label_ids, corpus.bounds)


def gold_scheme(gold: Corpus, predicted: Scheme | None) -> Scheme | None:
    """The gold's own scheme; the tagger's if the gold has too few spans to show one."""
    return scheme_of(gold) or (predicted if predicted and predicted.fits(gold.labels) else None)
