"""The trellis: the working memory of Viterbi, forward-backward and n-best for one sentence."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.lattice import Transitions
from tagger.kernels.jit import inline, unsigned
from tagger.kernels.simd import IMPOSSIBLE, aligned_zeros, lowest_bit, position_of, row_max

_NODE = np.dtype(
    [("group", "i4"), ("tag", "i4"), ("back", "i4"), ("forward", "f4"), ("backward", "f4")],
    align=True,
)


class Trellis(NamedTuple):
    """A node is a history that survived pruning, with its scores and the node that it came from.

    The nodes before token t are `nodes[first[t] : first[t + 1]]`. The first of them is the leader:
    the one with the best score. Forward scores are relative to the leader's, and `shift[t]` is the
    leader's relative to the leader before it. So float32 stays precise in a sentence of any length.

    The frontier holds the scores of all the histories before the next token, not yet pruned. It
    has a row, or slot, for each group that is in use, and a column for each last tag.
    """

    nodes: Any  # [capacity] of _NODE
    first: Ints  # [capacity]
    shift: Floats  # [capacity]
    groups: Ints  # [slots]: the group in each slot
    frontier: Floats  # [slots, width]
    back: Floats  # [slots, width]: which of the last token's nodes each score came from
    row: Floats  # [width]: the scores of one step

    @classmethod
    def for_transitions(cls, transitions: Transitions, capacity: int = 1 << 13) -> "Trellis":
        slots, width = transitions.final.shape
        return cls(
            np.empty(capacity, _NODE),
            np.empty(capacity, np.int32),
            np.empty(capacity, np.float32),
            np.empty(slots, np.int32),
            aligned_zeros(slots, width),
            aligned_zeros(slots, width),
            aligned_zeros(width),
        )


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


@inline
def is_full(trellis: Trellis, t: int, groups: int) -> bool:
    """Whether the frontier's histories might not all fit as nodes."""
    return bool(trellis.first[t] + groups * len(trellis.row) + 2 > len(trellis.first))


@inline
def keep_leader(trellis: Trellis, t: int, groups: int) -> Any:
    """Make the frontier's best history the first node before token t, and return its score."""
    best_slot, top = 0, np.float32(-math.inf)
    for slot in range(groups):
        best = row_max(trellis.frontier[slot])
        if best > top:
            best_slot, top = slot, best
    tag = position_of(trellis.frontier[best_slot], top)
    trellis.shift[t] += top
    trellis.first[t + 1] = trellis.first[t]
    _keep(trellis, t, best_slot, tag, top)
    trellis.frontier[best_slot, tag] = IMPOSSIBLE  # So that it is not kept twice.
    return top


@inline
def keep_marked(trellis: Trellis, t: int, slot: int, first_tag: int, bits: int, top: Any) -> None:
    """Make a node of the history with the last tag `first_tag + i`, for each bit i that is set."""
    while bits:
        _keep(trellis, t, slot, first_tag + lowest_bit(bits), top)
        bits &= bits - 1


@inline
def _keep(trellis: Trellis, t: int, slot: int, tag: int, top: Any) -> None:
    node = trellis.nodes[unsigned(trellis.first[t + 1])]
    trellis.first[t + 1] += 1
    node.group, node.tag = trellis.groups[slot], tag
    node.back = trellis.first[t - (t > 0)] + np.int32(trellis.back[slot, unsigned(tag)])
    node.forward = trellis.frontier[slot, unsigned(tag)] - top
