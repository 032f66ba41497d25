"""Pruning that is exact: it drops only the histories that can never catch up with the best one.

Let b be the leading history, p another, T the transition weights, and k the tag with the top
token score, shifted to 0. Whatever tags come next, p gains on b at most

    max_j (T[p, j] - T[b, j])  +  log Z(b) - T[p, k]

because Z(p) >= exp T[p, k]. Where steps are not normalised, only the first term remains. A pair
row or a joined row moves a history's gain by no more than that row's range; at order 2, the pair
rows of the step after count too, since it takes two steps for the paths to merge.
"""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.lattice import Lattice, Transitions, masked_step, start_tag
from tagger.inference.trellis import Trellis, keep_leader, keep_marked
from tagger.kernels.jit import inline
from tagger.kernels.matrix import HybridMatrix
from tagger.kernels.simd import (
    IMPOSSIBLE,
    SIMD_WIDTH,
    aligned_zeros,
    at_least,
    broadcast,
    load,
    position_of,
    row_max,
)

_UNBOUNDED = 1e20
"""The gain where p allows a tag that b does not. Added to IMPOSSIBLE, it stays impossible."""


class Pruning(NamedTuple):
    """The terms of the bound above. Each row has a column for each last tag of p."""

    gap: Floats  # [b's tag, width]: max_j (T[p, j] - T[b, j])
    into: Floats  # [k, width]: T[p, k]
    pair_range: Floats  # [groups, width]
    joined_range: Floats  # [contexts, width]


@inline
def prune(
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    token: int,
    trellis: Trellis,
    t: int,
    groups: int,
    margin: float,
) -> Any:
    """Make nodes of the leader and of each history that could come within `margin` of it.

    The bound needs the leader's step, so this leaves it in `trellis.row` and returns its log Z.
    """
    top = keep_leader(trellis, t, groups)
    leader, context = trellis.nodes[trellis.first[t]], lattice.context[token]
    group, tag = np.int64(leader.group), np.int64(leader.tag)
    log_z = masked_step(transitions, lattice, token, group, tag, trellis.row)
    needed = top - np.float32(margin)
    needed -= pruning.pair_range[group, tag] + pruning.joined_range[context, tag]
    best_tag = start_tag(transitions)  # Its row of `into` is zeros.
    if transitions.local:
        best_score = row_max(lattice.emission[token])
        best_tag = position_of(lattice.emission[token], best_score)
        needed -= log_z - best_score
    for slot in range(groups):
        for j in range(0, len(trellis.row), SIMD_WIDTH):
            gain = load(pruning.gap[tag], j) - load(pruning.into[best_tag], j)
            gain = gain + load(pruning.pair_range[trellis.groups[slot]], j)
            gain = gain + load(pruning.joined_range[context], j)
            survivors = at_least(load(trellis.frontier[slot], j) + gain, broadcast(needed))
            keep_marked(trellis, t, slot, j, survivors, top)
    return log_z


def beam_pruning(transitions: Transitions) -> Pruning:
    """Bounds of zero, which make a plain beam. Training uses it, as its weights keep changing."""
    histories, width = transitions.legal.shape
    heights = histories, histories, len(transitions.pair), len(transitions.joined)
    return Pruning(*(aligned_zeros(height, width) for height in heights))


def exact_pruning(transitions: Transitions) -> Pruning:
    """The bounds for a trained model."""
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
    pruning.joined_range[:, :histories] = _ranges(transitions.weights, transitions.joined)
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
