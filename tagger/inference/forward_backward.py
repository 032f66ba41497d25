"""Forward-backward: the probabilities of tags and of spans, summed over all paths.

forward[t + 1, q] = logsumexp over histories h of  forward[t, h] + score(q | h, o_t)
backward[t, h]    = logsumexp over tags q of       score(q | h, o_t) + backward[t + 1, q]
"""

import math
from typing import Any

import numpy as np

from tagger.core.arrays import Floats, Index, Ints
from tagger.inference.lattice import (
    Lattice,
    Transitions,
    add_step_gradient,
    masked_step,
    next_group,
)
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import Trellis
from tagger.inference.viterbi import sweep
from tagger.kernels.jit import inline, kernel, routine
from tagger.kernels.matrix import Gradient
from tagger.kernels.simd import IMPOSSIBLE, add, fill, log_add_exp, row_max, scaled_exp

NEGLIGIBLE = 16.0
"""The margin for pruning. A history with under e^-16 of the probability is lost in float32."""


@kernel
def posteriors(
    trellis: Trellis,
    first_sentence: int,
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    path: Ints,
    span_end: Ints,
    marginals: Floats,
    span_probability: Floats,
) -> int:
    """Write P(tag at token) into `marginals`. To be called through `Workspace.run`.

    Where `span_end[token]` is not 0, `span_probability[token]` becomes the probability that all the
    tags from there up to `span_end[token]` are those of `path`.
    """
    for sentence in range(first_sentence, len(lattice.bounds) - 1):
        if math.isnan(forward(transitions, pruning, lattice, sentence, trellis, NEGLIGIBLE)):
            return sentence
        start, end = lattice.bounds[sentence], lattice.bounds[sentence + 1]
        for token in range(start, end):
            fill(marginals[token], 0.0)
        backward(transitions, lattice, sentence, trellis, 1.0, marginals, None)
        for token in range(start, end):
            if span_end[token]:
                span_probability[token] = _span_probability(
                    transitions, lattice, trellis, start, path, token, span_end[token]
                )
    return len(lattice.bounds) - 1


@inline
def forward(
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    sentence: int,
    trellis: Trellis,
    margin: float,
) -> float:
    """Fill the trellis, and return the log-partition, or NaN if the trellis is too small."""
    score = sweep(_add_up, transitions, pruning, lattice, sentence, trellis, margin)
    length = lattice.bounds[sentence + 1] - lattice.bounds[sentence]
    return score if math.isnan(score) else score + _log_total(trellis, length)


@routine
def backward(
    transitions: Transitions,
    lattice: Lattice,
    sentence: int,
    trellis: Trellis,
    scale: float,
    marginals: Floats,
    gradient: Gradient | None,
) -> None:
    """After `forward`, add `scale` times each tag's probability to `marginals`.

    The expected counts of the transitions, also scaled, are added to `gradient`. Afterwards,
    exp(forward + backward) is each node's probability.
    """
    start = lattice.bounds[sentence]
    length = lattice.bounds[sentence + 1] - start
    nodes, first, row = trellis.nodes, trellis.first, trellis.row
    ahead = trellis.frontier  # [group, tag]: the backward scores after the token
    log_total = _log_total(trellis, length)
    for here in range(first[length], first[length + 1]):
        ending = transitions.final[nodes[here].group, nodes[here].tag]
        nodes[here].forward -= ending
        nodes[here].backward = ending - log_total

    for t in range(length - 1, -1, -1):
        token = start + t
        for here in range(first[t], first[t + 1]):
            fill(ahead[next_group(transitions, np.int64(nodes[here].tag))], IMPOSSIBLE)
        for there in range(first[t + 1], first[t + 2]):
            node = nodes[there]
            ahead[node.group, node.tag] = node.backward - trellis.shift[t + 1]
        for here in range(first[t], first[t + 1]):
            node = nodes[here]
            group, tag = np.int64(node.group), np.int64(node.tag)
            log_z = masked_step(transitions, lattice, token, group, tag, row)
            add(row, ahead[next_group(transitions, tag)])
            top = row_max(row)
            # This turns the row into scale * P(this history, then each tag).
            total = scaled_exp(row, top, scale * math.exp(node.forward + top - log_z))
            node.backward = top - log_z + math.log(total)
            add(marginals[token], row)
            if gradient is not None:
                add_step_gradient(gradient, transitions, lattice.context[token], group, tag, row)


@inline
def _add_up(total: Any, back: Any, more: Any, history: Any) -> tuple[Any, Any]:
    """For each tag, the logsumexp of two scores. A sum has no use for back pointers."""
    return log_add_exp(total, more), back


@inline
def _log_total(trellis: Trellis, t: int) -> float:
    """logsumexp of the forward scores before token t."""
    total = 0.0
    for here in range(trellis.first[t], trellis.first[t + 1]):
        total += math.exp(trellis.nodes[here].forward)
    return math.log(total)


@inline
def _span_probability(
    transitions: Transitions,
    lattice: Lattice,
    trellis: Trellis,
    start: int,
    path: Ints,
    begin: int,
    end: int,
) -> float:
    """Sum, over the histories before the span, of exp(forward + the span's scores + backward)."""
    nodes, first, probability = trellis.nodes, trellis.first, 0.0
    for here in range(first[begin - start], first[begin - start + 1]):
        group: Index = np.int64(nodes[here].group)
        tag, log_p = np.int64(nodes[here].tag), np.float64(nodes[here].forward)
        for token in range(begin, end):
            log_p -= masked_step(transitions, lattice, token, group, tag, trellis.row)
            group, tag = next_group(transitions, tag), np.int64(path[token])
            log_p += trellis.row[tag] - trellis.shift[token - start + 1]
        for there in range(first[end - start], first[end - start + 1]):
            if nodes[there].group == group and nodes[there].tag == tag:
                probability += math.exp(log_p + nodes[there].backward)
    return probability
