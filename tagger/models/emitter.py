"""From sentences to a lattice, with the work done once for each word type.

All the features of one word fold into one row of scores for each slot of the window. A token's
scores are then a few row additions, and a look-up for each template that spans several words.
"""

from typing import Any, NamedTuple

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.compiled import hot_kernel, routine
from tagger.corpus import Observation, check_strings
from tagger.errors import TaggerError
from tagger.features.encoder import Slots
from tagger.features.index import look_up
from tagger.features.listed import NOTHING_LISTED, Listed
from tagger.features.templates import LISTED, type_at, write_keys
from tagger.inference.lattice import Lattice
from tagger.lanes import LANES, add, aligned_zeros, copy, fill, prefetch
from tagger.models.model import Model, blank_scores
from tagger.models.scorer import Picked, add_picked, pick_token, pick_word, prefetch_rows
from tagger.rows import Rows

BATCH_TOKENS = 2048
"""The scores of this many tokens stay in the processor's cache."""

_STRETCH = 32  # Words or tokens whose features are looked up together.
_LOOK_AHEAD = 8
_CACHE_BYTES = 56 << 20
_CACHE_WORDS = 1 << 14, 1 << 16  # At least, at most.
_CACHE_CHARACTERS = 4 << 20


class _Types(dict[Observation, int]):
    """Numbers word types from 1, and notes the new ones."""

    def __init__(self) -> None:
        self.new: list[Observation] = []

    def __missing__(self, seen: Observation) -> int:
        self.new.append(seen)
        self[seen] = number = len(self) + 1
        return number


class _Cache(NamedTuple):
    values: Ints  # [types, attributes]
    folded: Floats  # [types, slots, width]


class Emitter:
    """One thread's cache of word types. When it is full, it starts again."""

    def __init__(self, model: Model) -> None:
        self._encoder = encoder = model.encoder
        self._weights = model.chain.weights
        self._blank = blank_scores(model.tagset)
        self._word_code, self._token_code = encoder.code("word"), encoder.code("words")
        room = _STRETCH * max(len(self._word_code), len(self._token_code))
        self._keys, self._rows = np.empty(room, np.int64), np.empty(room, np.int32)
        self._picked = Picked.for_encoder(encoder, NOTHING_LISTED)
        self._unpinned = aligned_zeros(0, len(self._blank))
        words = _CACHE_BYTES // (self._blank.nbytes * len(encoder.slots.offset))
        self._capacity = int(np.clip(words, *_CACHE_WORDS))
        self._allocate(self._capacity)

    def lattice(
        self, observations: list[Observation], offsets: Ints, listed: Listed | None = None
    ) -> Lattice:
        """The lattice of these sentences. `listed` stands in for the model's own functions."""
        encoder, picked, tokens = self._encoder, self._picked, len(observations)
        types = self._look_up(observations)
        if listed is None and LISTED in encoder.templates:
            listed = encoder.listed_rows(encoder.extract(observations, offsets))
        if listed is not None:
            picked = Picked.for_encoder(encoder, listed)
        emission = np.empty((tokens, len(self._blank)), np.float32)
        context = np.empty(tokens, np.int32)
        _emit(
            *self._cache,
            encoder.slots.offset,
            self._token_code,
            encoder.index,
            encoder.context_attribute,
            self._weights,
            picked,
            listed or NOTHING_LISTED,
            types,
            offsets,
            self._keys,
            self._rows,
            emission,
            context,
        )
        return Lattice(emission, context, self._unpinned, offsets)

    def has_met(self, word: str) -> bool:
        return word in self._types

    def _allocate(self, words: int) -> None:
        encoder = self._encoder
        values = np.zeros((words + 1, len(encoder.attributes)), np.int32)
        folded = aligned_zeros(words + 1, len(encoder.slots.offset), len(self._blank))
        self._cache, self._types, self._characters = _Cache(values, folded), _Types(), 0
        self._fold(0, np.zeros_like(encoder.vectors_of([""])))

    def _look_up(self, observations: list[Observation]) -> Ints:
        tokens = len(observations)
        try:
            types = np.fromiter(map(self._types.__getitem__, observations), np.int32, tokens)
        except TypeError:  # Only a word that is no string can be unhashable.
            self._check(observations)
            raise
        new = self._types.new
        if not new:
            return types
        self._characters += self._check(new)
        if len(new) < len(self._types) and (
            len(self._types) > self._capacity or self._characters > _CACHE_CHARACTERS
        ):
            self._types, self._characters = _Types(), 0
            return self._look_up(observations)
        if len(self._types) >= len(self._cache.values):  # One sentence holds that many words.
            self._allocate(len(self._types))
            return self._look_up(observations)
        first, forms = len(self._types) + 1 - len(new), self._encoder.forms(new)
        self._cache.values[first : first + len(new)] = self._encoder.describe(forms)
        self._fold(first, self._encoder.vectors_of(forms["word"]))
        new.clear()
        return types

    def _check(self, types: list[Any]) -> int:
        """Refuse what is not a token of this model, and count the characters."""
        if columns := self._encoder.feature_columns:
            for seen in types:
                if not isinstance(seen, tuple) or len(seen) != columns + 1:
                    raise TaggerError(
                        f"this model needs {columns} feature column(s) with each word, as in "
                        f"('pound', 'NN'), but was given {seen!r:.60}"
                    )
            types = [text for seen in types for text in seen]
        check_strings(types)
        return sum(map(len, types))

    def _fold(self, first: int, vectors: Floats) -> None:
        encoder = self._encoder
        tables = encoder.slots, self._word_code, encoder.index, self._weights, self._blank
        own = np.arange(first, first + len(vectors), dtype=np.int32)
        values, folded = self._cache
        _fold_types(values, folded, *tables, self._picked, self._keys, self._rows, own, vectors)


@hot_kernel
def _fold_types(
    values: Ints,
    folded: Floats,
    slots: Slots,
    code: Ints,
    index: Ints,
    weights: Rows,
    blank: Floats,
    picked: Picked,
    keys: Ints,
    rows: Ints,
    types: Ints,
    vectors: Floats,
) -> None:
    """folded[type, slot] = w·f over the features that the type gives from that slot."""
    for i in range(len(types)):
        if i % _STRETCH == 0:
            _find_rows(code, values, types, i, 0, len(types), index, weights, keys, rows)
        own = rows[i % _STRETCH * len(code) :]
        for slot in range(len(slots.offset)):
            out = folded[types[i], slot]
            if slot == 0:
                copy(out, blank)
            else:
                fill(out, 0.0)
            add_picked(out, weights, picked, pick_word(picked, 0, slots, slot, own, vectors[i]))


@hot_kernel
def _emit(
    values: Ints,
    folded: Floats,
    window: Ints,
    code: Ints,
    index: Ints,
    context_attribute: int,
    weights: Rows,
    picked: Picked,
    listed: Listed,
    types: Ints,
    offsets: Ints,
    keys: Ints,
    rows: Ints,
    emission: Floats,
    context: Ints,
) -> None:
    """emission[token] = the folded rows of its window + w·f over its other features."""
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            place = (token - start) % _STRETCH
            if place == 0:
                _find_rows(code, values, types, token, start, end, index, weights, keys, rows)
            upcoming = folded[type_at(types, token + _LOOK_AHEAD, 0, len(types))]
            for j in range(0, upcoming.size, LANES):
                prefetch(upcoming, j)
            prefetch(values[type_at(types, token + _STRETCH, 0, len(types))], 0)
            prefetch(values[type_at(types, token + _STRETCH, 0, len(types))], LANES)
            out = emission[token]
            copy(out, folded[type_at(types, token + window[0], start, end), 0])
            for slot in range(1, len(window)):
                add(out, folded[type_at(types, token + window[slot], start, end), slot])
            own = rows[place * len(code) : (place + 1) * len(code)]
            add_picked(out, weights, picked, pick_token(picked, 0, own, listed, token))
            word = types[token]
            context[token] = values[word, context_attribute] if context_attribute >= 0 else 0


@routine
def _find_rows(
    code: Ints,
    values: Ints,
    types: Ints,
    first: int,
    start: int,
    end: int,
    index: Ints,
    weights: Rows,
    keys: Ints,
    rows: Ints,
) -> None:
    """Each template's row for a stretch of tokens from `first`, in the sentence `start : end`."""
    last = min(first + _STRETCH, end)
    count = (last - first) * len(code)
    write_keys(code, values, types, first, last, start, end, keys)
    look_up(index, keys[:count], rows)
    prefetch_rows(weights, rows[:count])
