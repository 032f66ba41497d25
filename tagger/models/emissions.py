"""From sentences to a lattice, with the work done once for each word type.

All the features of one word fold into one row of scores for each slot of the window. A token's
scores are then a few row additions, and a look-up for each template that spans several words.
"""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import Observation
from tagger.features.conventions import DOUBLE_QUOTES, opening
from tagger.features.featurizer import Slots
from tagger.features.sparse import NO_FEATURES, SparseFeatures
from tagger.features.templates import LISTED, STRETCH, room_for_neighbours, type_at, write_keys
from tagger.inference.lattice import Lattice
from tagger.kernels.hash_table import Table, look_up
from tagger.kernels.jit import hot_kernel, inline, unsigned
from tagger.kernels.matrix import HybridMatrix
from tagger.kernels.simd import LANES, aligned_zeros, broadcast, copy, fill, load, prefetch, store
from tagger.models.model import Model, blank_scores
from tagger.models.scorer import ActiveFeatures, add_picked, add_to_each, pick_listed, pick_vector
from tagger.models.word_types import WordTypes

BATCH_TOKENS = 4096
"""The scores of this many tokens stay in the processor's cache."""

_AHEAD = 12
_CACHE_BYTES = 56 << 20
_CACHE_WORDS = 1 << 14, 1 << 16  # At least, at most.
_STRAIGHT, _OPENING, _CLOSING = 1, 2, 3  # Where quotes are directed, they are the first types.


class _Cache(NamedTuple):
    values: Ints  # [types, attributes]
    folded: Floats  # [types * slots, width]


class EmissionScorer:
    """One thread's cache of word types. When it is full, it starts again."""

    def __init__(self, model: Model) -> None:
        self._featurizer = featurizer = model.featurizer
        self._weights = model.transitions.weights
        self._blank = blank_scores(model.tagset)
        self._word_code, self._token_code = featurizer.code("word"), featurizer.code("words")
        room = STRETCH * max(len(self._word_code), len(self._token_code))
        near = room_for_neighbours(featurizer.reach)
        # Once keys are looked up, `add_to_each` has their room.
        self._scratch = near, np.empty(room, np.int64), np.empty(room, np.int32)
        self._quotes = list(DOUBLE_QUOTES) if featurizer.directs_quotes else []
        self._picked = ActiveFeatures.for_featurizer(featurizer, NO_FEATURES)
        self._unpinned = aligned_zeros(0, len(self._blank))
        words = _CACHE_BYTES // (self._blank.nbytes * len(featurizer.slots.offset))
        self._capacity = int(np.clip(words, *_CACHE_WORDS))
        self._allocate(self._capacity)

    def lattice(
        self, observations: list[Observation], bounds: Ints, listed: SparseFeatures | None = None
    ) -> Lattice:
        """The lattice of these sentences. `listed` stands in for the model's own functions."""
        featurizer, tokens = self._featurizer, len(observations)
        types = self._look_up(observations)
        if self._quotes and len(quotes := (types == _STRAIGHT).nonzero()[0]):
            types[quotes] = np.where(opening(observations, bounds, quotes), _OPENING, _CLOSING)
        emission = np.empty((tokens, len(self._blank)), np.float32)
        context = np.empty(tokens, np.int32)
        _emit(
            *self._cache,
            featurizer.slots.offset,
            self._token_code,
            featurizer.index,
            featurizer.context_attribute,
            self._weights,
            types,
            bounds,
            *self._scratch,
            emission,
            context,
        )
        if listed is None and LISTED in featurizer.templates:
            words = featurizer.spelled(observations, bounds)
            listed = featurizer.listed_rows(featurizer.extract(words, bounds))
        if listed is not None and len(listed.start):
            _add_listed(
                emission, self._weights, ActiveFeatures.for_featurizer(featurizer, listed), listed
            )
        return Lattice(emission, context, self._unpinned, bounds)

    def _allocate(self, words: int) -> None:
        featurizer = self._featurizer
        values = np.zeros((words + 1, len(featurizer.attributes)), np.int32)
        folded = aligned_zeros((words + 1) * len(featurizer.slots.offset), len(self._blank))
        self._cache = _Cache(values, folded)
        self._fold(0, np.zeros_like(featurizer.vectors_of([""])))
        self._start_again(words)

    def _start_again(self, words: int) -> None:
        self._types = WordTypes(words, self._featurizer.feature_columns)
        self._look_up(self._quotes)

    def _look_up(self, observations: list[Any]) -> Ints:
        while not (numbered := self._types.number(observations)):
            if self._types.count > len(self._quotes):
                self._start_again(self._capacity)
            else:  # One sentence holds that many words.
                self._allocate(2 * len(self._cache.values))
        types, new = numbered
        if new:
            first, forms = self._types.count + 1 - len(new), self._featurizer.forms(new)
            self._cache.values[first : first + len(new)] = self._featurizer.describe(forms)
            self._fold(first, self._featurizer.vectors_of(forms["word"]))
        return types

    def _fold(self, first: int, vectors: Floats) -> None:
        featurizer, count = self._featurizer, len(vectors)
        _fold_types(
            *self._cache,
            featurizer.slots,
            self._word_code,
            featurizer.index,
            self._weights,
            self._blank,
            self._picked,
            np.arange(first, first + count, dtype=np.int32),
            np.array((0, count)),
            *self._scratch,
            vectors,
        )


@hot_kernel
def _fold_types(
    values: Ints,
    folded: Floats,
    slots: Slots,
    code: Ints,
    index: Table,
    weights: HybridMatrix,
    blank: Floats,
    picked: ActiveFeatures,
    types: Ints,
    bounds: Ints,
    near: Ints,
    keys: Ints,
    rows: Ints,
    vectors: Floats,
) -> None:
    """folded[type, slot] = w·f over the features that the type gives from that slot."""
    window = len(slots.offset)
    for first in range(0, len(types), STRETCH):
        count = write_keys(code, values, types, bounds, first, near, keys)
        look_up(index, keys[: len(code) * count], rows)
        for slot in range(window):
            out = folded[types[first] * window + slot :]
            for i in range(count):
                if slot == 0:
                    copy(out[i * window], blank)
                else:
                    fill(out[i * window], 0.0)
                dimensions = pick_vector(picked, 0, slots, slot, vectors[first + i])
                if dimensions:
                    add_picked(out[i * window], weights, picked, dimensions)
            own = rows[slots.first[slot] * count : slots.first[slot + 1] * count]
            add_to_each(out, window, weights, own, count, keys)


@hot_kernel
def _emit(
    values: Ints,
    folded: Floats,
    window: Ints,
    code: Ints,
    index: Table,
    context_attribute: int,
    weights: HybridMatrix,
    types: Ints,
    bounds: Ints,
    near: Ints,
    keys: Ints,
    rows: Ints,
    emission: Floats,
    context: Ints,
) -> None:
    """emission[token] = the folded rows of its window + w·f over its other features."""
    for first in range(0, len(types), STRETCH):
        count = write_keys(code, values, types, bounds, first, near, keys)
        look_up(index, keys[: len(code) * count], rows)
        for i in range(count):
            _prefetch_words(values, folded, len(window), types, first + i)
            for j in range(0, emission.shape[1], LANES):
                scores = broadcast(0.0)
                for slot in range(len(window)):
                    word = near[unsigned(len(near) // 2 + window[slot]), i]
                    scores = scores + load(folded[unsigned(word * len(window) + slot)], j)
                store(emission[first + i], j, scores)
        add_to_each(emission[first:], 1, weights, rows[: len(code) * count], count, keys)
    for token in range(len(types)):
        context[token] = values[types[token], context_attribute] if context_attribute >= 0 else 0


@hot_kernel
def _add_listed(
    emission: Floats, weights: HybridMatrix, picked: ActiveFeatures, listed: SparseFeatures
) -> None:
    for token in range(len(emission)):
        add_picked(emission[token], weights, picked, pick_listed(picked, 0, listed, token))


@inline
def _prefetch_words(values: Ints, folded: Floats, slots: int, types: Ints, token: int) -> None:
    """The folded rows of a token soon to come, and the values of one in the next stretch."""
    soon = folded[unsigned(type_at(types, token + _AHEAD, 0, len(types)) * slots)]
    for j in range(0, slots * len(soon), LANES):
        prefetch(soon, j)
    later = values[type_at(types, token + STRETCH, 0, len(types))]
    prefetch(later, 0)
    prefetch(later, len(later) - 1)
