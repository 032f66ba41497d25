"""Reading a corpus's attributes, while building the vocabularies and the lexicon for them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.corpus import Corpus
from tagger.core.tagset import TagSet
from tagger.core.vocabulary import Vocabulary
from tagger.features.featurizer import CLASSES, EDGE, Featurizer
from tagger.features.lexicon import FOLDS, UNLISTED, Lexicon, tag_classes
from tagger.features.sparse import NO_FEATURES, SparseFeatures, list_features
from tagger.features.templates import LISTED
from tagger.kernels.matrix import CooMatrix

_CORRECTIONS = 1 << 21  # The most (word, previous tag) pairs that the decoder keeps a table of.


class Description(NamedTuple):
    """A word has more than one type here if the folds of the lexicon disagree about it."""

    featurizer: Featurizer
    types: Ints  # [tokens]; type 0 is the edge of the sentence
    values: Ints  # [types, attributes]
    vectors: Floats  # [types, dimensions]
    listed: SparseFeatures


def count_words(old: Lexicon, words: Sequence[str], type_ids: Ints, gold: Ints) -> Lexicon:
    """The old lexicon with a corpus's counts added."""
    vocabulary = Vocabulary.of(old.words)
    tokens = CooMatrix(vocabulary.add(words)[type_ids], gold, np.ones(len(gold), np.float32))
    return Lexicon(list(vocabulary), CooMatrix.join([old.counts, tokens]))


def describe(
    featurizer: Featurizer,
    corpus: Corpus,
    tagset: TagSet,
    gold: Ints,
    features: Sequence[Any] | None,
) -> Description:
    """Extend the featurizer's tables with a corpus. `features` stands in for its functions."""
    forms = featurizer.forms(corpus.types)
    lexicon = count_words(featurizer.lexicon, forms["word"], corpus.type_ids, gold)
    tables = {CLASSES: Vocabulary.of([EDGE, ""])}
    tables |= {name: Vocabulary.of(names) for name, names in featurizer.values.items()}

    # Folds are stretches of text, so that a word of only one document is unknown in it.
    folds = np.repeat(np.arange(len(corpus)) * FOLDS // len(corpus), corpus.lengths)
    present = np.bincount(corpus.type_ids.astype(np.int64) * FOLDS + folds) > 0
    word, fold = np.divmod(np.flatnonzero(present), FOLDS)
    variants = (np.cumsum(present) - 1)[corpus.type_ids.astype(np.int64) * FOLDS + folds]
    jackknife = _Jackknife(featurizer.lexicon, lexicon, forms["word"], word, fold, variants, gold)

    values = np.zeros((len(word) + 1, len(featurizer.attributes)), np.int32)
    for column, (name, attribute) in enumerate(featurizer.attributes.items()):
        form, part, table = attribute
        texts = [text[part] for text in forms[form]]
        if attribute.reads_lexicon:
            values[1:, column] = jackknife.classes(table, texts, tagset, tables[CLASSES])
            continue
        vocabulary = tables.setdefault(table, Vocabulary.of([EDGE]))
        if name == "frequent":
            _admit_frequent(vocabulary, texts, corpus.type_ids, _CORRECTIONS // len(tagset))
            values[1:, column] = np.array([vocabulary.get(text, 0) for text in texts])[word]
        else:
            values[1:, column] = vocabulary.add(texts)[word]

    listed = NO_FEATURES
    if LISTED in featurizer.templates:
        if features is None:
            features = featurizer.extract(corpus.observations(), corpus.bounds)
        listed = list_features(features, tables.setdefault("listed", Vocabulary()))

    # Most variants of a word turn out the same, and are merged with the one before.
    differs = (np.diff(word, prepend=-1) != 0) | (values[1:] != values[:-1]).any(axis=1)
    vectors = featurizer.vectors_of([*forms["word"], ""])[np.append(-1, word[differs])]
    return Description(
        replace(
            featurizer,
            lexicon=lexicon,
            values={name: list(table) for name, table in tables.items()},
            entries={name: table[:-1, FOLDS].copy() for name, table in jackknife.tables.items()},
        ),
        np.cumsum(differs, dtype=np.int32)[variants],
        values[np.append(True, differs)],
        vectors,
        listed,
    )


class _Jackknife:
    """The lexicon as each fold sees it, for each (word, fold) that occurs."""

    def __init__(
        self,
        old: Lexicon,
        lexicon: Lexicon,
        words: list[str],
        word: Ints,
        fold: Ints,
        variants: Ints,
        gold: Ints,
    ) -> None:
        self._lexicon, self._word, self._fold = lexicon, word, fold
        self.tables: dict[str, Ints] = {}
        self._numbers = {form: Vocabulary.of(texts) for form, (texts, _) in lexicon.forms.items()}
        new = CooMatrix.join([CooMatrix(variants, gold, np.ones(len(gold), np.float32))])
        entry = self._numbers["word"].add(words)[word]
        self._words = np.concatenate([old.counts.row, entry[new.row]])
        self._tags = np.concatenate([old.counts.column, new.column])
        self._folds = np.concatenate([np.full(len(old.counts.row), FOLDS), fold[new.row]])
        self._counts = np.concatenate([old.counts.value, new.value])

    def classes(self, table: str, texts: list[str], tagset: TagSet, names: Vocabulary[str]) -> Ints:
        form, view = table.split(":")
        forms, form_of = self._numbers[form], self._lexicon.forms[form][1]
        if table not in self.tables:
            seen = form_of[self._words], self._tags, self._folds, self._counts
            classes = tag_classes(*seen, tagset.names, view == "usual", names)
            self.tables[table] = np.vstack([classes, np.full((1, FOLDS + 1), UNLISTED, np.int32)])
        rows = np.array([forms.get(text, -1) for text in texts])
        seen_by_fold: Ints = self.tables[table][rows[self._word], self._fold]
        return seen_by_fold


def _admit_frequent(vocabulary: Vocabulary[str], texts: list[str], types: Ints, room: int) -> None:
    candidates = Vocabulary[str]()
    counts = np.bincount(candidates.add(texts)[types])
    best = np.argsort(-counts, kind="stable")[: max(room - len(vocabulary), 0)]
    names = list(candidates)
    vocabulary.add(names[i] for i in best.tolist() if counts[i] > 1)
