"""The n best paths of one sentence.

Every path is a better one with a detour: read from the end, it follows its parent up to some node,
takes another way in than the best, and follows the back pointers from there.
"""

import heapq
import math

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.forward_backward import NEGLIGIBLE
from tagger.inference.lattice import Lattice, Transitions, masked_step, next_group
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import BACK, FORWARD, GROUP, SHIFT, TAG, Trellis, Workspace, sweep
from tagger.kernels.jit import kernel
from tagger.kernels.simd import IMPOSSIBLE

_WIDEST_MARGIN = 1e6


def nbest(
    transitions: Transitions, pruning: Pruning, lattice: Lattice, workspace: Workspace, n: int
) -> list[tuple[Ints, float]]:
    """Up to n pairs of (tags, log-probability), best first."""

    def total(summing: bool, margin: float) -> float:
        result = np.empty(1)
        workspace.run(_sweep, 1, transitions, pruning, lattice, summing, margin, result)
        return float(result[0])

    log_partition = total(True, NEGLIGIBLE)
    # Pruning keeps every path within the margin of the best, so widen it until n paths are.
    margin = 8.0
    while True:
        best = total(False, margin)
        paths = _cheapest(transitions, lattice, workspace.trellis, n, margin)
        if len(paths) == n or margin > _WIDEST_MARGIN:
            return [(tags, min(best - cost - log_partition, 0.0)) for tags, cost in paths]
        margin *= 3


def _cheapest(
    transitions: Transitions, lattice: Lattice, trellis: Trellis, n: int, margin: float
) -> list[tuple[Ints, float]]:
    """The n paths that fall least short of the best, each with how far it does."""
    length = int(lattice.bounds[1])
    found: list[tuple[Ints, float]] = []
    routes = [np.zeros(length + 1, np.int32)]
    # (cost, parent, node of the detour); the first candidates are the ways to end.
    endings = range(trellis.first[length], trellis.first[length + 1])
    queue = sorted((-float(trellis.score[node, FORWARD]), 0, node) for node in endings)
    while queue and len(found) < n and queue[0][0] <= margin:
        cost, parent, detour = heapq.heappop(queue)
        position = int(np.searchsorted(trellis.first[: length + 1], detour, "right")) - 1
        route, extra = routes[parent].copy(), np.empty(trellis.first[position], np.float32)
        route[position] = detour
        _complete(trellis, transitions, lattice, route, position, extra)
        routes.append(route)
        found.append((trellis.node[route[1:], TAG], cost))
        near = np.flatnonzero(extra <= margin - cost)
        for node in near[np.argsort(extra[near], kind="stable")[: n - len(found)]].tolist():
            heapq.heappush(queue, (cost + float(extra[node]), len(routes) - 1, node))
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
    result: Floats,
) -> int:
    result[0] = sweep(transitions, pruning, lattice, sentence, trellis, summing, margin)
    return 0 if math.isnan(result[0]) else 1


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
    node, score, first, _, scratch = trellis
    for t in range(position - 1, -1, -1):
        there = route[t + 1]
        route[t] = node[there, BACK]
        best = score[there, FORWARD] + score[there, SHIFT]
        if t + 1 == len(route) - 1:
            best -= transitions.final[node[there, GROUP], node[there, TAG]]
        for here in range(first[t], first[t + 1]):
            extra[here] = -IMPOSSIBLE
            group, tag = node[here, GROUP], node[here, TAG]
            if here != route[t] and next_group(transitions, tag) == node[there, GROUP]:
                log_z = masked_step(transitions, lattice, t, group, tag, scratch[-1])
                through = score[here, FORWARD] - log_z + scratch[-1, node[there, TAG]]
                extra[here] = max(best - through, 0.0)
