"""From sentences to emission scores: w·f over the features that read no tag.

The scores are a sum of terms, one for each sort of feature in `tagger.features.design`. What a word
adds to the token at each offset from it depends on that word alone, so it is summed once for each
word type and cached. Most of a token's score is then a few row additions.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import Observation, look_up
from tagger.features.conventions import DOUBLE_QUOTES, opening
from tagger.features.encoder import DENSE_STEP
from tagger.features.keys import CHUNK, neighbour_table, type_at, write_keys
from tagger.features.sparse import SparseFeatures
from tagger.features.templates import DENSE
from tagger.inference.lattice import Lattice, mask, zero_scores
from tagger.kernels.hash_table import Table
from tagger.kernels.hash_table import look_up as look_up_keys
from tagger.kernels.jit import hot_kernel, unsigned
from tagger.kernels.matrix import HybridMatrix, add_row, prefetch_extent, prefetch_row
from tagger.kernels.simd import (
    SIMD_WIDTH,
    add,
    aligned_zeros,
    broadcast,
    copy,
    load,
    prefetch,
    store,
)
from tagger.models.model import Model
from tagger.models.word_types import WordTypes

_AHEAD = 12  # How many rows or tokens ahead memory is prefetched.
_CACHE_BYTES = 80 << 20
_FEWEST_WORDS, _MOST_WORDS = 1 << 14, (1 << 16) - 1  # One word more would double the hash table.
_STRAIGHT, _OPENING, _CLOSING = 1, 2, 3  # The types of DOUBLE_QUOTES, in a model that directs them.


class _Templates(NamedTuple):
    """Some templates, with all that is needed to add up their weights."""

    code: Ints
    slot: Ints  # [templates]: which of an item's rows of scores the template adds to
    slots: int  # How many rows of scores each item has.
    row_of_key: Table
    weights: HybridMatrix
    near: Ints  # This and the next two are buffers for one chunk of tokens.
    keys: Ints
    rows: Ints


class EmissionScorer:
    """Holds a cache of word types, and so serves one thread. A full cache is emptied."""

    def __init__(self, model: Model) -> None:
        self._featurizer = featurizer = model.featurizer
        self._weights = weights = model.emission_weights
        window, zeros = featurizer.window, zero_scores(len(model.tagset))
        slots, width = len(window.offset), len(zeros)
        slot_of_template = np.repeat(np.arange(slots), np.diff(window.first))
        self._word_templates = self._templates("word", slot_of_template, slots)
        self._token_templates = self._templates("words", np.zeros(len(featurizer.texts), int), 1)
        by_dimension = weights.take(window.vector_rows.T.ravel(), width)
        self._vector_weights = by_dimension.reshape(-1, slots * width)
        dense_rows = featurizer.rows(DENSE, np.arange(featurizer.dense_size))
        self._dense_weights = weights.take(dense_rows, width) * DENSE_STEP
        self._featureless_word = np.pad(zeros, (0, (slots - 1) * width))
        self._all_allowed = aligned_zeros(0, width)
        self._dictionary_tags = model.dictionary_tags if featurizer.dictionary else None
        self._quotes = list(DOUBLE_QUOTES) if featurizer.directs_quotes else []
        self._capacity = int(
            np.clip(_CACHE_BYTES // self._featureless_word.nbytes, _FEWEST_WORDS, _MOST_WORDS)
        )
        self._allocate(self._capacity)

    def lattice(
        self,
        observations: list[Observation],
        bounds: Ints,
        features: Sequence[Any] | None = None,
        ids: Ints | None = None,
    ) -> Lattice:
        """The lattice of these sentences. `features` stands in for the model's own functions.

        With `ids`, word i is `observations[ids[i]]`, so that each type is looked up only once.
        """
        featurizer, types = self._featurizer, self._cached_types(observations)
        if ids is not None:
            types, observations = types.take(ids), look_up(observations, ids)
        if self._quotes and len(quotes := (types == _STRAIGHT).nonzero()[0]):
            types[quotes] = np.where(opening(observations, bounds, quotes), _OPENING, _CLOSING)
        scores = np.empty((len(types), self._all_allowed.shape[1]), np.float32)
        _sum_window(scores, self._word_scores, featurizer.window.offset, types, bounds)
        _add_templates(scores, self._token_templates, self._values, types, bounds)
        if featurizer.has_custom_features:
            custom = featurizer.custom_features(observations, bounds, features)
            _add_sparse(scores, custom, self._weights)
        if len(self._dense_weights):
            dense = featurizer.dense_features(observations, bounds).astype(np.float32)
            _add_dense(scores, dense, self._dense_weights)
        allowed = self._all_allowed
        if self._dictionary_tags is not None:
            allowed = mask(self._dictionary_tags[self._dictionary_numbers[types]])
        return Lattice(scores, self._context.take(types), allowed, bounds)

    def _cached_types(self, observations: list[Any]) -> Ints:
        """Each observation's number in the cache, to which the new ones are added first."""
        while not (numbered := self._types.number(observations)):
            if self._types.count > len(self._quotes):
                self._empty(self._capacity)
            else:  # These sentences alone have more words than the cache holds.
                self._allocate(2 * len(self._values))
        types, new = numbered
        if new:
            first = self._types.count + 1 - len(new)
            self._store(first, *self._featurizer.read_types(new))
            if self._dictionary_tags is not None:
                numbers = self._featurizer.dictionary_numbers(new)
                self._dictionary_numbers[first : first + len(new)] = numbers
        return types

    def _store(self, first: int, values: Ints, vectors: Floats) -> None:
        """Cache some types' values, and the scores that they add from each slot of the window."""
        types = slice(first, first + len(values))
        self._values[types], self._context[types] = values, self._featurizer.context_of(values)
        scores = self._word_scores[types]
        scores[:] = self._featureless_word
        each_type = np.arange(len(values), dtype=np.int32), np.array((0, len(values)))
        by_slot = scores.reshape(-1, self._all_allowed.shape[1])
        _add_templates(by_slot, self._word_templates, values, *each_type)
        if vectors.size:
            _add_dense(scores, vectors, self._vector_weights)

    def _allocate(self, words: int) -> None:
        self._values = np.zeros((words + 1, len(self._featurizer.attributes)), np.int32)
        self._context, self._dictionary_numbers = np.zeros((2, words + 1), np.int32)
        self._word_scores = aligned_zeros(words + 1, len(self._featureless_word))
        self._store(0, self._values[:1], np.zeros(0))  # The edge of a sentence.
        self._empty(words)

    def _empty(self, words: int) -> None:
        self._types = WordTypes(words, self._featurizer.feature_columns)
        self._cached_types(self._quotes)

    def _templates(self, role: str, slot: Ints, slots: int) -> _Templates:
        featurizer = self._featurizer
        code, near = featurizer.code(featurizer.having(role)), neighbour_table(featurizer.reach)
        keys, rows = np.empty(CHUNK * len(code), np.int64), np.empty(CHUNK * len(code), np.int32)
        return _Templates(code, slot, slots, featurizer.index, self._weights, near, keys, rows)


@hot_kernel
def _sum_window(out: Floats, word_scores: Floats, offsets: Ints, types: Ints, bounds: Ints) -> None:
    """out[token] = the sum, over the window's slots, of the cached scores of the word in each."""
    width = out.shape[1]
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for token in range(start, end):
            soon = word_scores[type_at(types, token + _AHEAD, 0, len(types))]
            for j in range(0, len(soon), SIMD_WIDTH):
                prefetch(soon, j)
            copy(out[token], word_scores[type_at(types, token + offsets[0], start, end)])
            for slot in range(1, len(offsets)):
                word = type_at(types, token + offsets[slot], start, end)
                add(out[token], word_scores[word][slot * width :])


@hot_kernel
def _add_templates(
    out: Floats, templates: _Templates, values: Ints, types: Ints, bounds: Ints
) -> None:
    """Add each template's weights to `out`, which has `slots` rows for each of `types`.

    A chunk's keys are all looked up before any row is added, so that memory can be prefetched.
    """
    code, slot, slots, row_of_key, weights, near, keys, rows = templates
    targets = keys  # The keys are not needed once they have been looked up.
    for first in range(0, len(types), CHUNK):
        count, found = write_keys(code, values, types, bounds, first, near, keys), 0
        look_up_keys(row_of_key, keys[: len(code) * count], rows)
        for template in range(len(code)):
            for i in range(count):
                row = rows[unsigned(template * count + i)]
                prefetch_extent(weights, row)
                rows[unsigned(found)] = row
                targets[unsigned(found)] = (first + i) * slots + slot[template]
                found += row != 0
        for i in range(found):
            if i + _AHEAD < found:
                prefetch_row(weights, rows[unsigned(i + _AHEAD)], weights.value)
            add_row(out[unsigned(targets[i])], weights, rows[i], 1.0)


@hot_kernel
def _add_sparse(out: Floats, features: SparseFeatures, weights: HybridMatrix) -> None:
    """out += features @ weights"""
    for token in range(len(out)):
        for i in range(features.start[token], features.start[token + 1]):
            add_row(out[token], weights, features.feature[i], features.value[i])


@hot_kernel
def _add_dense(out: Floats, features: Floats, weights: Floats) -> None:
    """out += features @ weights. Unlike BLAS, this rounds the same way in a batch of any size."""
    last = len(out) - 1
    for j in range(0, out.shape[1], SIMD_WIDTH):
        # Four items share each load of the weights. At the end, the last item fills the gaps.
        for a in range(0, len(out), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a, sum_b = load(out[a], j), load(out[b], j)
            sum_c, sum_d = load(out[c], j), load(out[d], j)
            for k in range(len(weights)):
                block = load(weights[k], j)
                sum_a = sum_a + broadcast(features[a, k]) * block
                sum_b = sum_b + broadcast(features[b, k]) * block
                sum_c = sum_c + broadcast(features[c, k]) * block
                sum_d = sum_d + broadcast(features[d, k]) * block
            store(out[a], j, sum_a)
            store(out[b], j, sum_b)
            store(out[c], j, sum_c)
            store(out[d], j, sum_d)
