"""Bounds on how much one history can gain on another, which make pruning exact.

Let b be the leading history, p another, T the transition weights, and k the tag with the top
token score, shifted to 0. Whatever tags come next, p gains on b at most

    max_j (T[p, j] - T[b, j])  +  log Z(b) - T[p, k]

because Z(p) >= exp T[p, k]. Where steps are not normalised, only the first term remains. A pair
row or a correction moves a history's gain by no more than that row's range; at order 2, the pair
rows of the step after count too, since it takes two steps for the paths to merge.
"""

from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.lattice import Transitions
from tagger.kernels.matrix import HybridMatrix
from tagger.kernels.simd import IMPOSSIBLE, aligned_zeros

_UNBOUNDED = 1e20  # p allows a tag that b does not. Smaller than -IMPOSSIBLE, which must still win.


class Pruning(NamedTuple):
    """Each row runs over p's last tag."""

    gap: Floats  # [b's tag, width]: max_j (T[p, j] - T[b, j])
    into: Floats  # [k, width]: T[p, k]
    pair_range: Floats  # [groups, width]
    correction_range: Floats  # [contexts, width]


def beam_pruning(transitions: Transitions) -> Pruning:
    """All zeros: a plain beam, for training, where the weights change after every sentence."""
    heights = (
        len(transitions.previous),
        len(transitions.previous),
        len(transitions.pair),
        len(transitions.correction),
    )
    return Pruning(*(aligned_zeros(height, transitions.legal.shape[1]) for height in heights))


def exact_pruning(transitions: Transitions) -> Pruning:
    pruning = beam_pruning(transitions)
    histories, width = transitions.legal.shape
    tags = histories - 1
    transition = transitions.weights.take(transitions.previous, width)[:, :tags]
    legal = transitions.legal[:, :tags] == 0
    best_case = np.where(legal, transition, IMPOSSIBLE)
    worst_case = np.where(legal, transition, -_UNBOUNDED)
    for leader in range(histories):
        pruning.gap[leader, :histories] = (best_case - worst_case[leader]).max(axis=1)
    pruning.into[:tags, :histories] = transition.T
    pruning.correction_range[:, :histories] = _ranges(transitions.weights, transitions.correction)
    if len(transitions.pair) > 1:
        now = _ranges(transitions.weights, transitions.pair)
        ending = np.ptp(transitions.final[:, :tags], axis=0).max()
        pruning.pair_range[:, :histories] = now + np.maximum(now.max(axis=1), ending)
    return pruning


def _ranges(weights: HybridMatrix, rows: Ints) -> Floats:
    """max - min of each row, with 0 counted among its values."""
    ranges = np.zeros(rows.shape, np.float32)
    used = weights.extent[rows, 1] > 0
    if used.any():
        matrix = weights.entries_of(rows[used])
        first = np.flatnonzero(np.diff(matrix.row, prepend=-1))
        high, low = (end.reduceat(matrix.value, first) for end in (np.maximum, np.minimum))
        ranges[used] = np.maximum(high, 0) - np.minimum(low, 0)
    return ranges
