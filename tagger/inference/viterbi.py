"""Viterbi's algorithm: the best path through a lattice.

    best[t + 1, q] = max over histories h of  best[t, h] + score(q | h, o_t)
    back[t + 1, q] = the h that gives that maximum

`expand` does the sum and `keep_best` the maximum, for sixteen tags q at a time. `sweep` repeats
them from left to right, over only the histories that `prune` has not ruled out. With logsumexp in
the place of `keep_best`, the same sweep is the forward algorithm. docs/models.md has the plain
version in numpy.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tagger.core.arrays import Ints
from tagger.inference.lattice import Lattice, Transitions, masked_step, next_group, start_tag
from tagger.inference.pruning import Pruning, prune
from tagger.inference.trellis import Trellis, is_full, keep_leader, keep_marked
from tagger.kernels.jit import hot_kernel, inline, routine
from tagger.kernels.simd import (
    IMPOSSIBLE,
    SIMD_WIDTH,
    add,
    at_least,
    broadcast,
    fill,
    load,
    maximum,
    store,
    where_greater,
)

# Margins for pruning.
EXACT = 1e-3  # This allows for rounding only: the best path is never lost.
GREEDY = -math.inf  # Only the leader goes on, so each decision is final.

Combine = Callable[[Any, Any, Any, Any], tuple[Any, Any]]


@hot_kernel
def viterbi(
    trellis: Trellis,
    first_sentence: int,
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    margin: float,
    path: Ints,
) -> int:
    """Write each sentence's best tags into `path`. To be called through `Workspace.run`."""
    for sentence in range(first_sentence, len(lattice.bounds) - 1):
        if math.isnan(sweep(keep_best, transitions, pruning, lattice, sentence, trellis, margin)):
            return sentence
        trace_back(trellis, lattice.bounds[sentence], lattice.bounds[sentence + 1], path)
    return len(lattice.bounds) - 1


@inline
def keep_best(best: Any, back: Any, candidate: Any, history: Any) -> tuple[Any, Any]:
    """For each tag, the better of two scores and the history that it comes from."""
    return maximum(candidate, best), where_greater(candidate, best, history, back)


@routine
def sweep(
    combine: Combine,
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    sentence: int,
    trellis: Trellis,
    margin: float,
) -> float:
    """Fill the trellis, and return the score of its best last node, or NaN if it has no more room.

    A history is dropped when every path through it is more than `margin` below some path through
    the leader. The lattice must have a legal path.
    """
    start = lattice.bounds[sentence]
    length = lattice.bounds[sentence + 1] - start
    groups, score = _begin(transitions, trellis), 0.0
    for t in range(length):
        log_z = prune(transitions, pruning, lattice, start + t, trellis, t, groups, margin)
        groups = expand(combine, transitions, lattice, start + t, trellis, t, log_z)
        score += trellis.shift[t]
        if is_full(trellis, t + 1, groups):
            return math.nan
    _end(transitions, trellis, length, groups, margin)
    return score + float(trellis.shift[length])


@inline
def expand(
    combine: Combine,
    transitions: Transitions,
    lattice: Lattice,
    token: int,
    trellis: Trellis,
    t: int,
    leader_log_z: Any,
) -> int:
    """Extend each node before token t by every tag. Returns the new frontier's number of groups."""
    # The frontier leaves out the leader's log Z, so that the next token need not wait for it.
    trellis.shift[t + 1] = -leader_log_z
    groups, row = 0, trellis.row
    for history in range(trellis.first[t + 1] - trellis.first[t]):
        node, so_far = trellis.nodes[trellis.first[t] + history], np.float32(0.0)
        group, tag = np.int64(node.group), np.int64(node.tag)
        if history:  # `prune` has left the leader's step in `row`.
            log_z = masked_step(transitions, lattice, token, group, tag, row)
            so_far = node.forward - (log_z - leader_log_z)
        slot = _slot_for(trellis, groups, next_group(transitions, tag))
        best, back = trellis.frontier[slot], trellis.back[slot]
        for j in range(0, len(row), SIMD_WIDTH):
            score, source = broadcast(so_far) + load(row, j), broadcast(history)
            if slot < groups:
                score, source = combine(load(best, j), load(back, j), score, source)
            store(best, j, score)
            store(back, j, source)
        groups += slot == groups
    return groups


@inline
def trace_back(trellis: Trellis, start: int, end: int, path: Ints) -> None:
    """Follow the back pointers from the best last node, and write their tags into `path`."""
    here = trellis.first[end - start]
    for token in range(end - 1, start - 1, -1):
        path[token] = trellis.nodes[here].tag
        here = trellis.nodes[here].back


@inline
def _begin(transitions: Transitions, trellis: Trellis) -> int:
    """Put the one history of a sentence's start on the frontier, which then has one group."""
    fill(trellis.frontier[0], IMPOSSIBLE)
    trellis.frontier[0, start_tag(transitions)] = 0
    trellis.groups[0] = next_group(transitions, start_tag(transitions))
    trellis.first[0], trellis.shift[0] = 0, 0
    return 1


@inline
def _end(transitions: Transitions, trellis: Trellis, t: int, groups: int, margin: float) -> None:
    """Add the score of ending, and make nodes of the histories within `margin` of the best."""
    for slot in range(groups):
        add(trellis.frontier[slot], transitions.final[trellis.groups[slot]])
    top = keep_leader(trellis, t, groups)
    for slot in range(groups):
        for j in range(0, len(trellis.row), SIMD_WIDTH):
            close = at_least(load(trellis.frontier[slot], j), broadcast(top - margin))
            keep_marked(trellis, t, slot, j, close, top)


@inline
def _slot_for(trellis: Trellis, groups: int, group: Any) -> int:
    """The frontier's slot for a group: the next free one, unless it has one already."""
    slot = 0
    while slot < groups and trellis.groups[slot] != group:
        slot += 1
    trellis.groups[slot] = group
    return slot
