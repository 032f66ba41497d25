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
from tagger.inference.lattice import Chain
from tagger.kernels.matrix import Rows
from tagger.kernels.simd import IMPOSSIBLE, aligned_zeros

_UNBOUNDED = 1e20  # p allows a tag that b does not. Smaller than -IMPOSSIBLE, which must still win.


class Bounds(NamedTuple):
    """Each row runs over p's last tag."""

    gap: Floats  # [b's tag, width]: max_j (T[p, j] - T[b, j])
    into: Floats  # [k, width]: T[p, k]
    pair_range: Floats  # [groups, width]
    correction_range: Floats  # [contexts, width]


def beam_bounds(chain: Chain) -> Bounds:
    """All zeros: a plain beam, for training, where the weights change after every sentence."""
    heights = len(chain.previous), len(chain.previous), len(chain.pair), len(chain.correction)
    return Bounds(*(aligned_zeros(height, chain.legal.shape[1]) for height in heights))


def exact_bounds(chain: Chain) -> Bounds:
    bounds = beam_bounds(chain)
    histories, width = chain.legal.shape
    tags = histories - 1
    transition = chain.weights.take(chain.previous, width)[:, :tags]
    legal = chain.legal[:, :tags] == 0
    best_case = np.where(legal, transition, IMPOSSIBLE)
    worst_case = np.where(legal, transition, -_UNBOUNDED)
    for leader in range(histories):
        bounds.gap[leader, :histories] = (best_case - worst_case[leader]).max(axis=1)
    bounds.into[:tags, :histories] = transition.T
    bounds.correction_range[:, :histories] = _ranges(chain.weights, chain.correction)
    if len(chain.pair) > 1:
        now = _ranges(chain.weights, chain.pair)
        ending = np.ptp(chain.final[:, :tags], axis=0).max()
        bounds.pair_range[:, :histories] = now + np.maximum(now.max(axis=1), ending)
    return bounds


def _ranges(weights: Rows, rows: Ints) -> Floats:
    """max - min of each row, with 0 counted among its values."""
    ranges = np.zeros(rows.shape, np.float32)
    used = weights.extent[rows, 1] > 0
    if used.any():
        matrix = weights.entries_of(rows[used])
        first = np.flatnonzero(np.diff(matrix.row, prepend=-1))
        high, low = (end.reduceat(matrix.value, first) for end in (np.maximum, np.minimum))
        ranges[used] = np.maximum(high, 0) - np.minimum(low, 0)
    return ranges
