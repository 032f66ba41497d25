"""The losses. Each takes one sentence's scores, and gives its value and its gradient in them.

The gradient in the token scores goes to `gradient`, and the one in the transitions to `tally`.
"""

import math

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.forward_backward import backward
from tagger.inference.lattice import Lattice, Transitions, next_group, start_tag, step, tally_step
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import Trellis, sweep
from tagger.inference.viterbi import trace_back
from tagger.kernels.jit import routine
from tagger.kernels.matrix import Gradient
from tagger.kernels.simd import LANES, broadcast, exp, fill, load, store

NO_BEAM = 1e6
_ROUNDING = 1e-4  # For each token.


@routine
def local_softmax(
    transitions: Transitions,
    lattice: Lattice,
    gold: Ints,
    enough: float,
    gradient: Floats,
    tally: Gradient,
) -> float:
    """-Σ log P(q | q', o) with the true history q', where P = exp(w·f(o, q', q)) / Z(o, q').

    Its gradient in the score of tag q is P(q | q', o), less 1 for the true tag. A token whose loss
    is under `enough` has none.
    """
    loss, tag = 0.0, start_tag(transitions)
    group = next_group(transitions, tag)
    for token in range(len(gold)):
        row = gradient[token]
        log_z = step(transitions, lattice, token, group, tag, row)
        surprise = log_z - row[gold[token]]
        loss += surprise
        if surprise < enough:
            fill(row, 0.0)
        else:
            for j in range(0, len(row), LANES):
                store(row, j, exp(load(row, j) - broadcast(log_z)))
            row[gold[token]] -= 1
            tally_step(transitions, lattice.context[token], group, tag, row, tally)
        group, tag = next_group(transitions, tag), np.int64(gold[token])
    return loss


@routine
def global_loss(
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    trellis: Trellis,
    gold: Ints,
    summing: bool,
    beam: float,
    enough: float,
    path: Ints,
    gradient: Floats,
    tally: Gradient,
) -> float:
    """The CRF's log Z - score(gold) if `summing`; else the perceptron's max - score(gold).

    The gradient is the expected counts, or the best path's, less the true path's. With costs added
    to the scores, these are the softmax-margin and the hinge loss. NaN if the trellis is too small.
    """
    row = trellis.scratch[-1]
    truth = _path_score(transitions, lattice, gold, row)
    while True:
        loss = sweep(transitions, pruning, lattice, 0, trellis, summing, beam) - truth
        if math.isnan(loss):
            return loss
        if loss > -_ROUNDING * len(gold) or beam >= NO_BEAM:
            break
        # The beam lost the true path. Steps towards a path that already wins would never end.
        beam = 4 * max(beam, 1.0)
    if summing and abs(loss) >= enough:
        backward(transitions, lattice, 0, trellis, gradient, tally)
    else:
        for token in range(len(gold)):
            fill(gradient[token], 0.0)
        if summing:
            return loss
        trace_back(trellis, 0, len(gold), path)
        _count_path(transitions, lattice, path[: len(gold)], 1.0, row, gradient, tally)
    _count_path(transitions, lattice, gold, -1.0, row, gradient, tally)
    return loss


@routine
def _path_score(transitions: Transitions, lattice: Lattice, path: Ints, row: Floats) -> float:
    score, tag = 0.0, start_tag(transitions)
    group = next_group(transitions, tag)
    for token in range(len(path)):
        step(transitions, lattice, token, group, tag, row)
        score += row[path[token]]
        group, tag = next_group(transitions, tag), np.int64(path[token])
    return score


@routine
def _count_path(
    transitions: Transitions,
    lattice: Lattice,
    path: Ints,
    count: float,
    row: Floats,
    gradient: Floats,
    tally: Gradient,
) -> None:
    """Add `count` to the gradient in each score along a path."""
    tag = start_tag(transitions)
    group = next_group(transitions, tag)
    for token in range(len(path)):
        fill(row, 0.0)
        row[path[token]] = count
        gradient[token, path[token]] += count
        tally_step(transitions, lattice.context[token], group, tag, row, tally)
        group, tag = next_group(transitions, tag), np.int64(path[token])
