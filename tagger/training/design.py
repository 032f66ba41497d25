"""The design matrix, never built in full: the features of each training token, by word type."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints, distinct
from tagger.core.tagset import TagSet
from tagger.errors import TaggerError
from tagger.features.featurizer import Featurizer, Slots
from tagger.features.sparse import SparseFeatures
from tagger.features.templates import (
    JOINED,
    LISTED,
    PAIR,
    PREVIOUS,
    feature_keys,
    room_for_neighbours,
    type_at,
)
from tagger.kernels.hash_table import build_index, numbers_of
from tagger.kernels.jit import inline, kernel
from tagger.models.scorer import ActiveFeatures, pick_token, pick_word
from tagger.training.attributes import Description

_ENTRIES_AT_ONCE = 1 << 20

_LARGE_CORPUS = 400_000  # Tokens.


class DesignMatrix(NamedTuple):
    """All that a compiled pass reads of the training sentences, besides their tags."""

    types: Ints  # [tokens]
    bounds: Ints  # [sentences + 1]
    slots: Slots
    word_rows: Ints  # [types, templates of one word]
    vectors: Floats  # [types, dimensions]
    context: Ints  # [types]
    token_rows: Ints  # [tokens, templates of several words]
    listed: SparseFeatures


@dataclass(frozen=True)
class TrainingSet:
    featurizer: Featurizer
    tagset: TagSet
    evidence: DesignMatrix
    gold: Ints
    counts: Floats
    """How often each feature occurs."""

    def batches(self) -> Iterator[tuple[slice, SparseFeatures]]:
        """The matrix in full, a stretch of tokens at a time. It leaves out previous tags."""
        bounds = self.evidence.bounds
        most = len(
            ActiveFeatures.for_featurizer(self.featurizer, self.evidence.listed).row
        )  # For one token.
        cuts = np.searchsorted(bounds, np.arange(0, bounds[-1], _ENTRIES_AT_ONCE // most + 1))
        for first, last in pairwise(np.unique([*cuts, len(bounds) - 1])):
            tokens = slice(bounds[first], bounds[last])
            room = (tokens.stop - tokens.start + 1) * most
            out = ActiveFeatures(np.empty(room, np.int32), np.empty(room, np.float32))
            start = np.zeros(tokens.stop - tokens.start + 1, np.int64)
            _pick_sentences(self.evidence, first, last, out, start)
            yield tokens, SparseFeatures(start, out.row[: start[-1]], out.value[: start[-1]])


def build_design(
    described: Description, tagset: TagSet, gold: Ints, bounds: Ints, least_count: int
) -> TrainingSet:
    """Choose the features, which join any that the featurizer has already, and find their rows."""
    featurizer, types, values, vectors, listed = described
    _check_room(featurizer)
    context = (
        values[:, featurizer.context_attribute].copy() if JOINED in featurizer.templates else None
    )
    type_counts = np.bincount(types, minlength=len(values)).astype(np.float64)
    type_counts[0] = len(bounds)

    found = _Found(featurizer.reach)
    each_type = np.arange(len(values), dtype=np.int32), np.array([0, len(values)])
    word_rows = found.add_templates(featurizer.code("word"), values, *each_type, type_counts, False)
    # A word seen once is in the lexicon anyway, but a pair of words seen once is still news.
    rare_pairs = len(gold) < _LARGE_CORPUS
    token_rows = found.add_templates(
        featurizer.code("words"), values, types, bounds, None, rare_pairs
    )
    last, before = history(gold, bounds)
    joined = context[types] if context is not None else last
    for text, parts in ((PREVIOUS, [last]), (PAIR, [before, last]), (JOINED, [last, joined])):
        if text in featurizer.templates:
            keys = featurizer.templates[text].key(*parts)
            found.add(keys[joined > 0] if text == JOINED else keys, always=text == PREVIOUS)
    for template in featurizer.having("vector"):
        dimensions = np.arange(vectors.shape[1])
        found.add(template.key(dimensions), np.full(len(dimensions), len(gold)), always=True)
    listed_rows = listed.feature
    if LISTED in featurizer.templates:
        listed_rows = found.add(featurizer.templates[LISTED].key(listed.feature), always=True)

    keys, counts, always = map(np.concatenate, (found.keys, found.counts, found.always))
    chosen = np.concatenate([featurizer.keys, keys[always | (counts >= least_count)]])
    featurizer = replace(featurizer, keys=distinct(chosen))
    final_row = numbers_of(featurizer.index, keys)
    evidence = DesignMatrix(
        types,
        bounds,
        featurizer.slots,
        final_row[word_rows],
        vectors,
        context if context is not None else np.zeros(len(values), np.int32),
        final_row[token_rows],
        listed._replace(feature=final_row[listed_rows]),
    )
    counts = np.bincount(final_row, counts, len(featurizer.keys)).astype(np.float64)
    counts[0] = 0
    return TrainingSet(featurizer, tagset, evidence, gold, counts)


def history(tags: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each token's previous tag and the one before, as a feature's values: tag + 1, or 0."""
    first = bounds[:-1][bounds[:-1] < len(tags)]
    last = np.roll(tags + 1, 1)
    last[first] = 0
    before = np.roll(last, 1)
    before[first] = 0
    return last, before


class _Found:
    """Every feature that occurs, numbered from 1 in the order of its template."""

    def __init__(self, reach: int) -> None:
        self._near = room_for_neighbours(reach)
        self.keys, self.counts = [np.full(1, -1)], [np.zeros(1)]
        self.always = [np.zeros(1, bool)]

    def add(self, keys: Ints, counts: Any = None, always: bool = False) -> Ints:
        """The number of each occurrence's feature. `always` keeps even the rare ones."""
        features = distinct(keys)
        local = numbers_of(build_index(np.append(-1, features)), keys) - 1
        numbers = local + sum(map(len, self.keys))
        self.keys.append(features)
        self.counts.append(np.bincount(local, counts, len(features)).astype(np.float64))
        self.always.append(np.full(len(features), always))
        return numbers

    def add_templates(
        self,
        code: Ints,
        values: Ints,
        types: Ints,
        bounds: Ints,
        counts: Floats | None,
        always: bool,
    ) -> Ints:
        numbers, keys = np.empty((len(types), len(code)), np.int32), np.empty(len(types), np.int64)
        for template in range(len(code)):
            feature_keys(code, template, values, types, bounds, self._near, keys)
            numbers[:, template] = self.add(keys, counts, always)
        return numbers


def _check_room(featurizer: Featurizer) -> None:
    for template in featurizer.having("word") + featurizer.having("words"):
        for name in template.attributes:
            if len(featurizer.values_of(name)) > 1 << template.bits:
                raise TaggerError(
                    f"the template {template.text!r} has room for {1 << template.bits:,} values "
                    f"of {name}, and this corpus has more: give it fewer parts"
                )


@inline
def pick_all(
    picked: ActiveFeatures, evidence: DesignMatrix, token: int, start: int, end: int
) -> int:
    """Every feature of one token of the sentence `start : end`."""
    count = pick_token(picked, 0, evidence.token_rows[token], evidence.listed, token)
    for slot in range(len(evidence.slots.offset)):
        word = type_at(evidence.types, token + evidence.slots.offset[slot], start, end)
        rows, vector = evidence.word_rows[word], evidence.vectors[word]
        count = pick_word(picked, count, evidence.slots, slot, rows, vector)
    return count


@kernel
def _pick_sentences(
    evidence: DesignMatrix, first: int, last: int, out: ActiveFeatures, ends: Ints
) -> None:
    for sentence in range(first, last):
        start, end = evidence.bounds[sentence], evidence.bounds[sentence + 1]
        for token in range(start, end):
            t = token - evidence.bounds[first]
            rest = ActiveFeatures(out.row[ends[t] :], out.value[ends[t] :])
            ends[t + 1] = ends[t] + pick_all(rest, evidence, token, start, end)
