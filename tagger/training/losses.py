"""The losses. Each takes one sentence, and returns its loss or NaN if the trellis is too small.

Each adds its gradient in the emission scores to `example.gradient`, and its gradient in the weights
of the transitions to `gradient`. With a margin, the true tags' scores have been lowered by it.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.forward_backward import backward, forward
from tagger.inference.lattice import (
    Lattice,
    Transitions,
    add_step_gradient,
    next_group,
    start_tag,
    step,
)
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import Trellis
from tagger.inference.viterbi import keep_best, sweep, trace_back
from tagger.kernels.jit import inline, routine
from tagger.kernels.matrix import Gradient
from tagger.kernels.simd import add, copy, fill, scaled_exp

NO_BEAM = 1e6
_ROUNDING = 1e-4  # The error in a path's score, for each token.


class Objective(NamedTuple):
    """How training departs from the plain loss. The defaults leave it as it is."""

    margin: float = 0.0
    """The true tag should win by this much."""
    dropout: float = 0.0
    tolerance: float = 0.0
    """A loss or a gradient under this is not worth a step."""
    beam: float = NO_BEAM
    """Histories that are further than this behind the leader are dropped."""
    candidates: int = 0
    """If not 0, a path may have only the true tag or one of this many with the best emissions."""


class Example(NamedTuple):
    """One training sentence, with all that a loss needs besides the weights."""

    lattice: Lattice
    gold: Ints
    objective: Objective
    pruning: Pruning
    trellis: Trellis
    path: Ints  # Scratch.
    gradient: Floats  # [tokens, width], all zeros at first


Loss = Callable[[Transitions, Example, Gradient], float]


@routine
def local_loss(transitions: Transitions, example: Example, gradient: Gradient) -> float:
    """MaxEnt's and the MEMM's loss: -Σ log P(q | q', o), with the true history q'.

    P(q | q', o) = exp(w·f(o, q', q)) / Z(o, q'). The gradient in the score of tag q is that
    probability, less 1 for the true tag.
    """
    lattice, row = example.lattice, example.trellis.row
    loss, tag = 0.0, start_tag(transitions)
    group = next_group(transitions, tag)
    for token, gold in enumerate(example.gold):
        log_z = step(transitions, lattice, token, group, tag, row)
        loss += log_z - row[gold]
        if log_z - row[gold] >= example.objective.tolerance:
            scaled_exp(row, log_z, 1.0)
            row[gold] -= 1
            copy(example.gradient[token], row)
            add_step_gradient(gradient, transitions, lattice.context[token], group, tag, row)
        group, tag = next_group(transitions, tag), np.int64(gold)
    return loss


@routine
def crf_loss(transitions: Transitions, example: Example, gradient: Gradient) -> float:
    """log Z - score(true path). Its gradient is the expected counts less the true path's."""
    lattice, truth = example.lattice, _true_score(transitions, example)
    loss = _excess(forward, transitions, lattice, example, truth)
    if abs(loss) >= example.objective.tolerance:
        backward(transitions, lattice, 0, example.trellis, 1.0, example.gradient, gradient)
        _count_path(transitions, example, example.gold, -1.0, gradient)
    return loss


@routine
def hinge_loss(transitions: Transitions, example: Example, gradient: Gradient) -> float:
    """score(best path) - score(true path): the perceptron's loss, and with a margin the SVM's."""
    truth, path = _true_score(transitions, example), example.path[: len(example.gold)]
    loss = _excess(_best_score, transitions, example.lattice, example, truth)
    if not math.isnan(loss):
        trace_back(example.trellis, 0, len(path), path)
        _count_path(transitions, example, path, 1.0, gradient)
        _count_path(transitions, example, example.gold, -1.0, gradient)
    return loss


@routine
def partial_loss(transitions: Transitions, example: Example, gradient: Gradient) -> float:
    """-log Σ P(path), over the paths that the lattice's masks allow.

    For a CRF that is log Z less the log-partition of the allowed paths. A MEMM has log Z = 0, and
    its normalizers are inside each step instead.
    """
    allowed, _, objective, pruning, trellis, _, out = example
    free = Lattice(allowed.emission, allowed.context, allowed.allowed[:0], allowed.bounds)
    loss = -forward(transitions, pruning, allowed, 0, trellis, objective.beam)
    if not transitions.local and not math.isnan(loss):
        loss = _excess(forward, transitions, free, example, -loss)
    if abs(loss) >= objective.tolerance:
        if not transitions.local:
            backward(transitions, free, 0, trellis, 1.0, out, gradient)
            forward(transitions, pruning, allowed, 0, trellis, objective.beam)
        backward(transitions, allowed, 0, trellis, -1.0, out, gradient)
        if transitions.local:
            _count_normalizers(transitions, example, gradient)
    return loss


@inline
def _excess(
    total: Callable[..., float],
    transitions: Transitions,
    lattice: Lattice,
    example: Example,
    truth: float,
) -> float:
    """total(all paths) - `truth`, where `total` is their log-partition or their best score."""
    beam = example.objective.beam
    while True:
        loss = total(transitions, example.pruning, lattice, 0, example.trellis, beam) - truth
        if math.isnan(loss) or loss > -_ROUNDING * len(example.gold) or beam >= NO_BEAM:
            return loss
        # The loss is negative only if the beam has dropped the true path, so try a wider one.
        beam *= 4


@inline
def _best_score(
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    sentence: int,
    trellis: Trellis,
    beam: float,
) -> float:
    return sweep(keep_best, transitions, pruning, lattice, sentence, trellis, beam)


@inline
def _true_score(transitions: Transitions, example: Example) -> float:
    score, tag = 0.0, start_tag(transitions)
    group = next_group(transitions, tag)
    for token, gold in enumerate(example.gold):
        step(transitions, example.lattice, token, group, tag, example.trellis.row)
        score += example.trellis.row[gold]
        group, tag = next_group(transitions, tag), np.int64(gold)
    return score


@routine
def _count_path(
    transitions: Transitions, example: Example, path: Ints, count: float, gradient: Gradient
) -> None:
    """Add `count` to the gradient in each score along a path."""
    row, tag = example.trellis.row, start_tag(transitions)
    group = next_group(transitions, tag)
    for token in range(len(path)):
        fill(row, 0.0)
        row[path[token]] = count
        example.gradient[token, path[token]] += count
        add_step_gradient(gradient, transitions, example.lattice.context[token], group, tag, row)
        group, tag = next_group(transitions, tag), np.int64(path[token])


@inline
def _count_normalizers(transitions: Transitions, example: Example, gradient: Gradient) -> None:
    """After `backward`, add the gradient of each history's log Z, times its probability."""
    lattice, trellis, row = example.lattice, example.trellis, example.trellis.row
    for token in range(len(example.gold)):
        for here in range(trellis.first[token], trellis.first[token + 1]):
            node: Any = trellis.nodes[here]
            group, tag = np.int64(node.group), np.int64(node.tag)
            log_z = step(transitions, lattice, token, group, tag, row)
            scaled_exp(row, log_z, math.exp(node.forward + node.backward))
            add(example.gradient[token], row)
            add_step_gradient(gradient, transitions, lattice.context[token], group, tag, row)
