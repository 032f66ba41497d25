"""Probabilities of tags and of runs of tags, summed over all paths."""

import math

import numpy as np

from tagger.core.arrays import Floats, Index, Ints
from tagger.inference.lattice import Lattice, Transitions, masked_step, next_group, tally_step
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import (
    BACKWARD,
    FORWARD,
    GROUP,
    SHIFT,
    TAG,
    Trellis,
    log_total,
    sweep,
)
from tagger.kernels.jit import inline, kernel, routine
from tagger.kernels.matrix import Gradient
from tagger.kernels.simd import (
    IMPOSSIBLE,
    LANES,
    add,
    broadcast,
    exp,
    fill,
    load,
    row_max,
    store,
    total,
)

# A history is dropped only if it provably holds under e^-16 of the mass: float32's precision.
NEGLIGIBLE = 16.0


@kernel
def posteriors(
    trellis: Trellis,
    first_sentence: int,
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    path: Ints,
    run_end: Ints,
    marginal: Floats,
    run_probability: Floats,
) -> int:
    """Write P(tag at token) into `marginal`. To be called through `Workspace.run`.

    Where `run_end[token]` is not 0, `run_probability[token]` becomes the probability that all the
    tags from there up to `run_end[token]` are those of `path`.
    """
    for sentence in range(first_sentence, len(lattice.bounds) - 1):
        if math.isnan(sweep(transitions, pruning, lattice, sentence, trellis, True, NEGLIGIBLE)):
            return sentence
        backward(transitions, lattice, sentence, trellis, marginal, None)
        start = lattice.bounds[sentence]
        for token in range(start, lattice.bounds[sentence + 1]):
            if run_end[token]:
                run = _run_probability(
                    transitions, lattice, trellis, start, path, token, run_end[token]
                )
                run_probability[token] = run
    return len(lattice.bounds) - 1


@routine
def backward(
    transitions: Transitions,
    lattice: Lattice,
    sentence: int,
    trellis: Trellis,
    marginal: Floats,
    tally: Gradient | None,
) -> None:
    """After a summing sweep: tag marginals, and the transitions' expected counts into `tally`.

        backward[t, h] = logsumexp over q of score(q | h, o_t) + backward[t + 1, (h, q)]

    Scores are scaled so that exp(forward + backward) is a node's probability.
    """
    start = lattice.bounds[sentence]
    length = lattice.bounds[sentence + 1] - start
    node, score, first, _, ahead = trellis
    row = ahead[-1]
    log_mass = log_total(trellis, length)
    for here in range(first[length], first[length + 1]):
        ending = transitions.final[node[here, GROUP], node[here, TAG]]
        score[here, FORWARD] -= ending
        score[here, BACKWARD] = ending - log_mass

    for t in range(length - 1, -1, -1):
        token = start + t
        for here in range(first[t], first[t + 1]):
            fill(ahead[next_group(transitions, node[here, TAG])], IMPOSSIBLE)
        for there in range(first[t + 1], first[t + 2]):
            future = score[there, BACKWARD] - score[there, SHIFT]
            ahead[node[there, GROUP], node[there, TAG]] = future
        fill(marginal[token], 0.0)
        for here in range(first[t], first[t + 1]):
            group, tag = node[here, GROUP], node[here, TAG]
            log_z = masked_step(transitions, lattice, token, group, tag, row)
            add(row, ahead[next_group(transitions, tag)])
            top, mass = row_max(row), broadcast(0.0)
            weight = broadcast(math.exp(score[here, FORWARD] + top - log_z))
            for j in range(0, len(row), LANES):
                share = exp(load(row, j) - broadcast(top))
                mass = mass + share
                store(row, j, weight * share)  # P(this history, then tag j)
            score[here, BACKWARD] = top - log_z + math.log(total(mass))
            add(marginal[token], row)
            if tally is not None:
                tally_step(transitions, lattice.context[token], group, tag, row, tally)


@inline
def _run_probability(
    transitions: Transitions,
    lattice: Lattice,
    trellis: Trellis,
    start: int,
    path: Ints,
    begin: int,
    end: int,
) -> float:
    """Sum, over the histories before the run, of forward + the run's own scores + backward."""
    node, score, first, _, scratch = trellis
    probability = 0.0
    for here in range(first[begin - start], first[begin - start + 1]):
        group: Index = np.int64(node[here, GROUP])
        tag = np.int64(node[here, TAG])
        log_p = np.float64(score[here, FORWARD])
        for token in range(begin, end):
            log_p -= masked_step(transitions, lattice, token, group, tag, scratch[-1])
            group, tag = next_group(transitions, tag), np.int64(path[token])
            log_p += scratch[-1, tag] - score[first[token - start + 1], SHIFT]
        for there in range(first[end - start], first[end - start + 1]):
            if node[there, GROUP] == group and node[there, TAG] == tag:
                probability += math.exp(log_p + score[there, BACKWARD])
    return probability
