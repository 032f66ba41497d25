"""The forward sweep that Viterbi, forward-backward and n-best all start with."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.lattice import Lattice, Transitions, masked_step, next_group, start_tag
from tagger.inference.pruning import Pruning
from tagger.kernels.jit import inline, routine
from tagger.kernels.simd import (
    IMPOSSIBLE,
    LANES,
    add,
    aligned_zeros,
    at_least,
    broadcast,
    fill,
    load,
    log_add_exp,
    lowest_bit,
    maximum,
    position_of,
    row_max,
    store,
    where_greater,
)

# The columns of Trellis.node and Trellis.score.
GROUP, TAG, BACK = 0, 1, 2
FORWARD, BACKWARD, SHIFT = 0, 1, 2


class Trellis(NamedTuple):
    """Working memory: the histories of one sentence that survive pruning, each as a node.

    The nodes before token t are `first[t] : first[t + 1]`, with the leader first. Their forward
    scores are relative to the leader's, which SHIFT gives relative to the leader before it, so
    float32 stays precise however long the sentence is.
    """

    node: Ints  # [room, 3]
    score: Floats  # [room, 3]
    first: Ints  # [room]
    groups: Ints  # [groups]: the live ones
    scratch: Floats  # [2 * groups + 1, width]

    @classmethod
    def for_transitions(cls, transitions: Transitions, room: int = 1 << 12) -> "Trellis":
        groups, width = transitions.final.shape
        nodes = np.empty((room, 3), np.int32), np.empty((room, 3), np.float32)
        indices = np.empty(room, np.int32), np.empty(groups, np.int32)
        return cls(*nodes, *indices, aligned_zeros(2 * groups + 1, width))


class Workspace:
    """A trellis that grows on demand. One thread uses it at a time."""

    def __init__(self, transitions: Transitions) -> None:
        self._transitions = transitions
        self.trellis = Trellis.for_transitions(transitions)

    def run(self, kernel: Callable[..., int], sentences: int, *arguments: Any) -> None:
        """Call `kernel(trellis, first sentence, ...)`, which returns where it ran out of room."""
        done = 0
        while (done := kernel(self.trellis, done, *arguments)) < sentences:
            self.trellis = Trellis.for_transitions(self._transitions, 4 * len(self.trellis.first))


@routine
def sweep(
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    sentence: int,
    trellis: Trellis,
    summing: bool,
    margin: float,
) -> float:
    """Fill the trellis, and return the best path's score, or the log-partition if `summing`.

        forward[t + 1, (q', q)] = max or logsumexp over h ending in q' of
                                  forward[t, h] + score(q | h, o_t)

    A history is dropped when every path through it is more than `margin` below a path through
    the leader. Returns NaN if the trellis is too small. The lattice must have a legal path.
    """
    start = lattice.bounds[sentence]
    length = lattice.bounds[sentence + 1] - start
    node, score, first, groups, scratch = trellis
    frontier, back, row = scratch, scratch[len(groups) :], scratch[-1]
    fill(frontier[0], IMPOSSIBLE)
    frontier[0, start_tag(transitions)] = 0
    groups[0] = next_group(transitions, start_tag(transitions))
    live, count, path_score = 1, 0, 0.0
    # The frontier leaves out the leader's log Z, so that the next token need not wait for it.
    log_z = np.float32(0.0)

    for t in range(length + 1):
        token, ended = start + t, t == length
        if count + live * len(row) + 2 > len(first):
            return math.nan

        lead, top = 0, np.float32(-math.inf)
        for slot in range(live):
            if ended:
                add(frontier[slot], transitions.final[groups[slot]])
            best = row_max(frontier[slot])
            if best > top:
                lead, top = slot, best
        leader = position_of(frontier[lead], top)
        shift = top - log_z
        path_score += float(shift)
        first[t] = count
        count = _keep(trellis, count, t, lead, leader, top, shift)
        frontier[lead, leader] = IMPOSSIBLE

        # Keep the other histories that could still catch up: see tagger.inference.pruning.
        needed, context, favourite = top - np.float32(margin), 0, start_tag(transitions)
        if not ended:
            context = lattice.context[token]
            log_z = masked_step(transitions, lattice, token, groups[lead], leader, row)
            needed -= pruning.pair_range[groups[lead], leader]
            needed -= pruning.correction_range[context, leader]
            if transitions.local:
                peak = row_max(lattice.emission[token])
                favourite = position_of(lattice.emission[token], peak)
                needed -= log_z - peak
        for slot in range(live):
            for j in range(0, len(row), LANES):
                hope = load(frontier[slot], j)
                if not ended:
                    gain = load(pruning.gap[leader], j) - load(pruning.into[favourite], j)
                    gain = gain + load(pruning.pair_range[groups[slot]], j)
                    hope = hope + gain + load(pruning.correction_range[context], j)
                survivors = at_least(hope, broadcast(needed))
                while survivors:
                    count = _keep(trellis, count, t, slot, j + lowest_bit(survivors), top, shift)
                    survivors &= survivors - 1
        if ended:
            break

        live = 0
        for here in range(first[t], count):
            tag, behind = node[here, TAG], np.float32(0.0)
            if here > first[t]:
                own_log_z = masked_step(transitions, lattice, token, node[here, GROUP], tag, row)
                behind = score[here, FORWARD] - (own_log_z - log_z)
            slot = 0
            while slot < live and groups[slot] != next_group(transitions, tag):
                slot += 1
            fresh = slot == live
            groups[slot] = next_group(transitions, tag)
            live += fresh
            so_far, rank = broadcast(behind), broadcast(here - first[t])
            for j in range(0, len(row), LANES):
                new, old = so_far + load(row, j), load(frontier[slot], j)
                if fresh:
                    store(frontier[slot], j, new)
                    store(back[slot], j, rank)
                elif summing:
                    store(frontier[slot], j, log_add_exp(old, new))
                else:
                    store(frontier[slot], j, maximum(new, old))
                    store(back[slot], j, where_greater(new, old, rank, load(back[slot], j)))

    first[length + 1] = count
    return path_score + (log_total(trellis, length) if summing else 0.0)


@inline
def _keep(trellis: Trellis, count: int, t: int, slot: int, tag: int, top: Any, shift: Any) -> int:
    """Make a node of a history on the frontier."""
    trellis.node[count, GROUP] = trellis.groups[slot]
    trellis.node[count, TAG] = tag
    rank = np.int32(trellis.scratch[len(trellis.groups) + slot, tag])
    trellis.node[count, BACK] = trellis.first[max(t - 1, 0)] + rank
    trellis.score[count, FORWARD] = trellis.scratch[slot, tag] - top
    trellis.score[count, SHIFT] = shift
    return count + 1


@inline
def log_total(trellis: Trellis, t: int) -> float:
    """logsumexp of the forward scores before token t."""
    mass = 0.0
    for here in range(trellis.first[t], trellis.first[t + 1]):
        mass += math.exp(trellis.score[here, FORWARD])
    return math.log(mass)
