"""Choosing a model's features, and finding them in the training corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tagger.core.arrays import Floats, Ints, distinct
from tagger.core.tagset import TagSet
from tagger.errors import TaggerError
from tagger.features.design import DesignMatrix, Tokens
from tagger.features.featurizer import Featurizer, history
from tagger.features.templates import CUSTOM, DENSE, JOINED, PAIR, PREVIOUS
from tagger.training.fit import Task
from tagger.training.settings import SMALL_CORPUS
from tagger.training.standardizer import Standardizer
from tagger.training.targets import Targets
from tagger.training.vocabularies import read_corpus_attributes

_LARGE_CORPUS = 400_000  # Tokens.


@dataclass(frozen=True)
class TrainingSet:
    featurizer: Featurizer
    matrix: DesignMatrix
    """Its custom features are in the standardizer's units."""
    targets: Targets
    standardizer: Standardizer
    counts: Floats
    """How often each feature occurs in the corpus."""

    @classmethod
    def of(cls, task: Task, single_pairs_below: int = _LARGE_CORPUS) -> "TrainingSet":
        """Add the corpus's features to any that the task's featurizer has already.

        Word pairs are kept even if seen once, because most pairs are rare; but only if the corpus
        has fewer tokens than `single_pairs_below`.
        """
        featurizer, tokens = read_corpus_attributes(task)
        _check_value_counts(featurizer)
        chosen = _chosen_keys(featurizer, tokens, task.targets, single_pairs_below)
        featurizer = replace(featurizer, keys=distinct(np.concatenate([featurizer.keys, *chosen])))
        row_of_name = featurizer.rows(CUSTOM, np.arange(len(featurizer.values.get("listed", ()))))
        custom = tokens.custom._replace(feature=row_of_name[tokens.custom.feature])
        standardizer = Standardizer.of(custom, len(featurizer.keys))
        tokens = tokens._replace(custom=standardizer.standardize(custom))
        matrix = DesignMatrix.of(featurizer, tokens)
        del featurizer.index  # It is large, and training has no more keys to look up.
        counts = _count_features(featurizer, matrix, task.targets.gold)
        return cls(featurizer, matrix, task.targets, standardizer, counts)

    @property
    def tagset(self) -> TagSet:
        return self.targets.tagset


def _chosen_keys(
    featurizer: Featurizer, tokens: Tokens, targets: Targets, single_pairs_below: int
) -> Iterator[Ints]:
    """The keys of the features that get weights. Their custom features are numbered by name."""
    templates, size = featurizer.templates, len(tokens.types)
    # A word that is seen once needs no features of its own, since the lexicon describes it.
    keep_single = size < SMALL_CORPUS
    repeated_types = np.flatnonzero(_type_counts(tokens) > 1)
    for keys in tokens.keys(featurizer, featurizer.having("word")):
        # There is a key for each type, so a repeated type's is listed again, to count as repeated.
        yield _seen(np.append(keys, keys[repeated_types]), keep_single)
    for keys in tokens.keys(featurizer, featurizer.having("words")):
        yield _seen(keys, size < single_pairs_below)

    last, before = history(targets.gold, tokens.bounds)
    if PREVIOUS in templates:
        yield templates[PREVIOUS].key(np.arange(len(targets.tagset) + 1))
    if PAIR in templates:
        yield _seen(templates[PAIR].key(before, last), keep_single)
    if JOINED in templates:
        context = featurizer.context_of(tokens.values)[tokens.types]
        yield _seen(templates[JOINED].key(last, context)[context > 0], keep_single)
    for template in featurizer.having("vector"):
        yield template.key(np.arange(tokens.vectors.shape[1]))
    if DENSE in templates:
        yield templates[DENSE].key(np.arange(tokens.dense.shape[1]))
    if CUSTOM in templates:
        yield templates[CUSTOM].key(np.flatnonzero(np.bincount(tokens.custom.feature)))


def _seen(keys: Ints, keep_single: bool) -> Ints:
    """The distinct keys, or only the repeated ones. Keys that hold an unknown tag are dropped."""
    if not keep_single:
        keys = np.sort(keys)
        keys = keys[1:][keys[1:] == keys[:-1]]
    keys = distinct(keys)
    return keys[keys >= 0]


def _type_counts(tokens: Tokens) -> Ints:
    counts = np.bincount(tokens.types, minlength=len(tokens.values))
    counts[0] = len(tokens.bounds)
    return counts


def _count_features(featurizer: Featurizer, matrix: DesignMatrix, gold: Ints) -> Floats:
    tokens, counts = matrix.tokens, np.zeros(len(featurizer.keys))
    type_counts = _type_counts(tokens).astype(np.float64)
    for rows in matrix.word_rows.T:
        np.add.at(counts, rows, type_counts)
    last, before = history(gold, tokens.bounds)
    from_tags = featurizer.history_rows(before, last, matrix.context[tokens.types])
    for rows in *matrix.token_rows.T, *from_tags, tokens.custom.feature:
        np.add.at(counts, rows, 1.0)
    counts[matrix.window.vector_rows] = counts[matrix.dense_rows] = len(gold)
    counts[0] = 0
    return counts


def _check_value_counts(featurizer: Featurizer) -> None:
    for template in featurizer.having("word") + featurizer.having("words"):
        for name in template.attributes:
            if len(featurizer.values_of(name)) > 1 << template.bits:
                raise TaggerError(
                    f"the template {template.text!r} has room for {1 << template.bits:,} values "
                    f"of {name}, and this corpus has more: give it fewer parts"
                )
