"""The n best paths of one sentence.

Every path but the best is a better one with a detour: read from the end, it follows that parent up
to some node, enters the node by another way than the best, and follows back pointers from there.
A path's cost is how far its score is below the best path's.
"""

import heapq
import math

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.errors import TaggerError
from tagger.inference.forward_backward import NEGLIGIBLE, forward
from tagger.inference.lattice import Lattice, Transitions, masked_step, next_group
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import Trellis, Workspace
from tagger.inference.viterbi import keep_best, sweep
from tagger.kernels.jit import kernel
from tagger.kernels.simd import IMPOSSIBLE
from tagger.limits import MAX_NBEST_TAGS

_WIDEST_MARGIN = 1e6


def nbest(
    transitions: Transitions, pruning: Pruning, lattice: Lattice, workspace: Workspace, n: int
) -> list[tuple[Ints, float]]:
    """Up to n pairs of (tags, log-probability), best first."""
    if n * (length := len(lattice.emission)) > MAX_NBEST_TAGS:
        raise TaggerError(
            f"{n:,} taggings of {length:,} words are over the limit of {MAX_NBEST_TAGS:,} tags "
            f"in all: ask for at most {MAX_NBEST_TAGS // length:,}"
        )

    def fill_trellis(summing: bool, margin: float) -> float:
        score = np.empty(1)
        workspace.run(_sweep, 1, transitions, pruning, lattice, summing, margin, score)
        return float(score[0])

    log_partition = fill_trellis(True, NEGLIGIBLE)
    # Pruning keeps every path within the margin of the best, so widen it until n paths are.
    margin = 8.0
    while True:
        best = fill_trellis(False, margin)
        paths = _cheapest(transitions, lattice, workspace.trellis, n, margin)
        if len(paths) == n or margin > _WIDEST_MARGIN:
            return [(tags, min(best - cost - log_partition, 0.0)) for tags, cost in paths]
        margin *= 3


def _cheapest(
    transitions: Transitions, lattice: Lattice, trellis: Trellis, n: int, highest_cost: float
) -> list[tuple[Ints, float]]:
    """The tags and costs of the n cheapest paths, or of all those up to the highest cost."""
    length, tags = int(lattice.bounds[1]), trellis.nodes["tag"]
    first = trellis.first[: length + 2]
    found: list[tuple[Ints, float]] = []
    routes = [np.zeros(length + 1, np.int32)]  # Each path's nodes.
    # A candidate is (cost, parent's route, node of the detour). The first are the ways to end.
    endings = range(first[length], first[length + 1])
    queue = sorted((-float(trellis.nodes["forward"][node]), 0, node) for node in endings)
    while queue and len(found) < n and queue[0][0] <= highest_cost:
        cost, parent, detour = heapq.heappop(queue)
        position = int(first.searchsorted(detour, "right")) - 1
        route, extra = routes[parent].copy(), np.empty(first[position], np.float32)
        route[position] = detour
        _complete(trellis, transitions, lattice, route, position, extra)
        routes.append(route)
        found.append((tags[route[1:]], cost))
        wanted, near = n - len(found), (extra <= highest_cost - cost).nonzero()[0]
        for node in near[extra[near].argsort(kind="stable")[:wanted]].tolist():
            heapq.heappush(queue, (cost + float(extra[node]), len(routes) - 1, node))
        if len(queue) > 2 * wanted > 0:  # Only the cheapest candidates can still be needed.
            queue = sorted(queue)[:wanted]
            highest_cost = min(highest_cost, queue[-1][0])
    return found


@kernel
def _sweep(
    trellis: Trellis,
    sentence: int,
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    summing: bool,
    margin: float,
    score: Floats,
) -> int:
    if summing:
        score[0] = forward(transitions, pruning, lattice, sentence, trellis, margin)
    else:
        score[0] = sweep(keep_best, transitions, pruning, lattice, sentence, trellis, margin)
    return 0 if math.isnan(score[0]) else 1


@kernel
def _complete(
    trellis: Trellis,
    transitions: Transitions,
    lattice: Lattice,
    route: Ints,
    position: int,
    extra: Floats,
) -> None:
    """Follow the back pointers from `position`, noting what a detour to each node would cost."""
    for t in range(position - 1, -1, -1):
        there = trellis.nodes[route[t + 1]]
        route[t] = there.back
        best = there.forward + trellis.shift[t + 1]
        if t + 1 == len(route) - 1:
            best -= transitions.final[there.group, there.tag]
        for here in range(trellis.first[t], trellis.first[t + 1]):
            extra[here], node = -IMPOSSIBLE, trellis.nodes[here]
            group, tag = np.int64(node.group), np.int64(node.tag)
            if here != route[t] and next_group(transitions, tag) == there.group:
                log_z = masked_step(transitions, lattice, t, group, tag, trellis.row)
                extra[here] = max(best - (node.forward - log_z + trellis.row[there.tag]), 0.0)
