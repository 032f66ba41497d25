"""Building the lexicon and the tables of attribute values from a corpus, and reading it by them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from operator import itemgetter

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.tagset import TagSet
from tagger.core.vocabulary import Vocabulary
from tagger.features.design import Tokens
from tagger.features.featurizer import CLASSES, EDGE, Featurizer
from tagger.features.lexicon import FOLDS, UNLISTED, Lexicon, tag_classes
from tagger.features.sparse import NO_FEATURES, number_features
from tagger.kernels.matrix import CooMatrix
from tagger.training.fit import Task

_MOST_JOINED = 1 << 21  # The most (word, previous tag) pairs that the decoder keeps a table of.


def count_words(old: Lexicon, words: Sequence[str], type_ids: Ints, gold: Ints) -> Lexicon:
    """The old lexicon, with the counts of the tokens whose tag is known added."""
    vocabulary, known = Vocabulary.of(old.words), gold >= 0
    seen = np.bincount(type_ids[known], minlength=len(words)) > 0
    rows = np.zeros(len(words), np.int32)
    rows[seen] = vocabulary.add(compress(words, seen.tolist()))
    tokens = CooMatrix(rows[type_ids[known]], gold[known], np.ones(known.sum(), np.float32))
    return Lexicon(list(vocabulary), CooMatrix.join([old.counts, tokens]))


def read_corpus_attributes(task: Task) -> tuple[Featurizer, Tokens]:
    """The featurizer with the corpus's values added to its tables, and the corpus's tokens.

    The lexicon is jack-knifed: each fold of the corpus sees the tags that the other folds give its
    words. So a word may have other attributes in each fold, and is then several types. The custom
    features are numbered by their names, as they have no rows of weights yet.
    """
    featurizer, corpus, (tagset, gold, _) = task.featurizer, task.corpus, task.targets
    forms = featurizer.forms(corpus.types)
    lexicon = count_words(featurizer.lexicon, forms["word"], corpus.type_ids, gold)
    tables = {CLASSES: Vocabulary.of([EDGE, ""])}
    tables |= {name: Vocabulary.of(names) for name, names in featurizer.values.items()}

    # Each fold is an unbroken stretch, so that a name of one document is unknown in it.
    # A variant is a pair of a word and a fold that it occurs in.
    folds = np.repeat(np.arange(len(corpus)) * FOLDS // len(corpus), corpus.lengths)
    word_and_fold = corpus.type_ids.astype(np.int64) * FOLDS + folds
    present = np.bincount(word_and_fold) > 0
    word, fold = np.divmod(np.flatnonzero(present), FOLDS)
    variants = (np.cumsum(present) - 1)[word_and_fold]
    jackknife = _Jackknife(featurizer.lexicon, lexicon, forms["word"], word, fold, variants, gold)

    values = np.zeros((len(word) + 1, len(featurizer.attributes)), np.int32)
    for column, (name, attribute) in enumerate(featurizer.attributes.items()):
        form, part, table = attribute
        texts = forms[form] if part == slice(None) else list(map(itemgetter(part), forms[form]))
        if attribute.reads_lexicon:
            values[1:, column] = jackknife.classes(table, texts, tagset, tables[CLASSES])
            continue
        vocabulary = tables.setdefault(table, Vocabulary.of([EDGE]))
        if name == "frequent":
            _add_frequent(vocabulary, texts, corpus.type_ids, _MOST_JOINED // len(tagset))
            values[1:, column] = vocabulary.find(texts, 0)[word]
        else:
            values[1:, column] = vocabulary.add(texts)[word]

    observations, custom = corpus.observations(), NO_FEATURES
    if featurizer.has_custom_features:
        given = task.features or featurizer.extract(observations, corpus.bounds)
        custom = number_features(given, tables.setdefault("listed", Vocabulary()))

    # Most variants of a word turn out the same, and are merged with the one before.
    differs = (np.diff(word, prepend=-1) != 0) | (values[1:] != values[:-1]).any(axis=1)
    tokens = Tokens(
        np.cumsum(differs, dtype=np.int32)[variants],
        corpus.bounds,
        values[np.append(True, differs)],
        featurizer.vectors_of([*forms["word"], ""])[np.append(-1, word[differs])],
        custom,
        featurizer.dense_features(observations, corpus.bounds),
    )
    names = {name: list(table) for name, table in tables.items()}
    entries = {name: table[:-1, FOLDS].copy() for name, table in jackknife.tables.items()}
    return replace(featurizer, lexicon=lexicon, values=names, entries=entries), tokens


class _Jackknife:
    """Gives each variant the lexicon's classes as they would be without the variant's fold."""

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
        new = CooMatrix.join([CooMatrix(variants, gold, np.ones(len(gold), "f4")).where(gold >= 0)])
        entry = self._numbers["word"].find(words, -1)[word]
        self._words = np.concatenate([old.counts.row, entry[new.row]])
        self._tags = np.concatenate([old.counts.column, new.column])
        self._folds = np.concatenate([np.full(len(old.counts.row), FOLDS), fold[new.row]])
        self._counts = np.concatenate([old.counts.value, new.value])

    def classes(self, table: str, texts: list[str], tagset: TagSet, names: Vocabulary[str]) -> Ints:
        """Each variant's class in one of the lexicon's tables. `texts` has each word's form."""
        form, view = table.split(":")
        forms, form_of = self._numbers[form], self._lexicon.forms[form][1]
        if table not in self.tables:
            seen = form_of[self._words], self._tags, self._folds, self._counts
            classes = tag_classes(*seen, tagset.names, view == "usual", names)
            self.tables[table] = np.vstack([classes, np.full((1, FOLDS + 1), UNLISTED, np.int32)])
        seen_by_fold: Ints = self.tables[table][forms.find(texts, -1)[self._word], self._fold]
        return seen_by_fold


def _add_frequent(vocabulary: Vocabulary[str], texts: list[str], types: Ints, most: int) -> None:
    """Add the commonest texts that occur twice, until the vocabulary has `most`."""
    candidates = Vocabulary[str]()
    counts = np.bincount(candidates.add(texts)[types])
    best = np.argsort(-counts, kind="stable")[: max(most - len(vocabulary), 0)]
    names = list(candidates)
    vocabulary.add(names[i] for i in best.tolist() if counts[i] > 1)
