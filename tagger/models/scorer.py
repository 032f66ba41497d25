"""w·f, for training and tagging: pick rows of weights, then add them up.

`add_picked` sums the many rows of one token, and `add_to_each` the few rows of each of many.
"""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.features.featurizer import Featurizer, Slots
from tagger.features.sparse import SparseFeatures
from tagger.kernels.jit import inline, routine, unsigned
from tagger.kernels.matrix import HybridMatrix, add_row, prefetch_extent, prefetch_row
from tagger.kernels.simd import LANES, broadcast, load, store

_AHEAD = 12


class ActiveFeatures(NamedTuple):
    """Room for the features of one token: each a row of weights and the feature's value."""

    row: Ints
    value: Floats

    @classmethod
    def for_featurizer(cls, featurizer: Featurizer, listed: SparseFeatures) -> "ActiveFeatures":
        room = len(featurizer.texts) + featurizer.slots.vector_rows.size
        room += int(np.diff(listed.start).max(initial=0))
        return cls(np.empty(room + 1, np.int32), np.empty(room + 1, np.float32))


@inline
def pick(picked: ActiveFeatures, count: int, row: int, value: float) -> int:
    picked.row[unsigned(count)], picked.value[unsigned(count)] = row, value
    return count + (row != 0)


@inline
def pick_word(
    picked: ActiveFeatures, count: int, slots: Slots, slot: int, rows: Ints, vector: Floats
) -> int:
    """The features that a word gives the token for which it fills this slot of the window."""
    for template in range(slots.first[slot], slots.first[slot + 1]):
        count = pick(picked, count, rows[unsigned(template)], 1.0)
    return pick_vector(picked, count, slots, slot, vector)


@inline
def pick_vector(picked: ActiveFeatures, count: int, slots: Slots, slot: int, vector: Floats) -> int:
    if len(vector) and slots.vector_rows[slot, 0]:
        for d in range(len(vector)):
            pick(picked, count + d, slots.vector_rows[slot, d], vector[d])
        count += len(vector)
    return count


@inline
def pick_token(
    picked: ActiveFeatures, count: int, rows: Ints, listed: SparseFeatures, token: int
) -> int:
    """The features that no single word decides."""
    for template in range(len(rows)):
        count = pick(picked, count, rows[unsigned(template)], 1.0)
    return pick_listed(picked, count, listed, token)


@inline
def pick_listed(picked: ActiveFeatures, count: int, listed: SparseFeatures, token: int) -> int:
    if len(listed.start):
        for i in range(listed.start[token], listed.start[token + 1]):
            count = pick(picked, count, listed.feature[i], listed.value[i])
    return count


@routine
def add_to_each(
    out: Floats, step: int, weights: HybridMatrix, rows: Ints, count: int, targets: Ints
) -> None:
    """out[i * step] += the row that each template gave word i of `count`. `targets` is scratch."""
    found = 0
    for first in range(0, len(rows), count):
        for i in range(count):
            row = rows[unsigned(first + i)]
            prefetch_extent(weights, row)
            rows[unsigned(found)], targets[unsigned(found)] = row, i * step
            found += row != 0
    for i in range(found):
        prefetch_row(weights, rows[unsigned(min(i + _AHEAD, found - 1))], weights.value)
        add_row(out[unsigned(targets[i])], weights, rows[i], 1.0)


@inline
def add_picked(out: Floats, weights: HybridMatrix, picked: ActiveFeatures, count: int) -> None:
    """out += w·f. This uses up `picked`."""
    # Dense rows are set aside, and then summed in a register rather than in memory.
    dense = 0
    for i in range(count):
        row, value = unsigned(picked.row[i]), picked.value[i]
        if weights.extent[row, 1] == len(out):
            picked.row[unsigned(dense)] = weights.extent[row, 0] // LANES
            picked.value[unsigned(dense)] = value
            dense += 1
        else:
            add_row(out, weights, row, value)
    picked.row[dense], picked.value[dense] = 0, 0  # Makes an odd number of them even.
    for j in range(0, len(out), LANES):
        even, odd = load(out, j), broadcast(0.0)  # Two sums, so that neither waits for the other.
        for i in range(0, dense, 2):
            even = even + _term(weights, picked, unsigned(i), j)
            odd = odd + _term(weights, picked, unsigned(i + 1), j)
        store(out, j, even + odd)


@inline
def _term(weights: HybridMatrix, picked: ActiveFeatures, i: int, j: int) -> Any:
    return broadcast(picked.value[i]) * load(weights.value, picked.row[i] * LANES + j)
