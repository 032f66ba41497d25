"""The lattice: the scores that every kind of model hands to the decoder.

A history is a pair (group, tag): `tag` is the previous tag, and `group` the one before it at
order 2, or 0 at a lower order. The start of a sentence counts as one more tag, numbered last.
Rows of scores are padded to `width`; the start tag and the padding score IMPOSSIBLE.
"""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Floats, Index, Ints
from tagger.kernels.jit import inline, kernel
from tagger.kernels.matrix import Gradient, HybridMatrix, add_gradient, add_row
from tagger.kernels.simd import IMPOSSIBLE, add, aligned_zeros, copy, log_sum_exp, padded


class Transitions(NamedTuple):
    """What a history adds to the score of the next tag. Three tables index rows of `weights`."""

    weights: HybridMatrix
    previous: Ints  # [tags + 1]
    pair: Ints  # [groups, tags + 1]; a pair that was never seen backs off to `previous` alone
    joined: Ints  # [contexts, tags + 1]: the previous tag joined with the word
    legal: Floats  # [tags + 1, width]: 0 for the tags that may follow, else IMPOSSIBLE
    final: Floats  # [groups, width]: the score of ending in each history
    local: bool  # Each step is normalised, as in a MEMM.


class Lattice(NamedTuple):
    """The emission scores of some sentences' tokens, end to end, and the tags that are allowed."""

    emission: Floats  # [tokens, width]
    context: Ints  # [tokens]: the row of `Transitions.joined` that applies; row 0 is empty
    allowed: Floats  # [tokens, width]: 0 or IMPOSSIBLE; no rows at all where nothing is pinned
    bounds: Ints  # [sentences + 1]


def width_for(tags: int) -> int:
    """The length of a row of scores, which has room for the start tag."""
    return padded(tags + 1)


def mask(allowed: Bools) -> Floats:
    """Padded rows of scores: 0 where a tag is allowed, else IMPOSSIBLE."""
    height, tags = allowed.shape
    scores = aligned_zeros(height, width_for(tags))
    scores[:, :tags] = IMPOSSIBLE * ~allowed
    scores[:, tags:] = IMPOSSIBLE
    return scores


def zero_scores(tags: int) -> Floats:
    """One token's row of scores before any feature is added."""
    return mask(np.ones((1, tags), bool)).ravel()


@inline
def start_tag(transitions: Transitions) -> Index:
    return len(transitions.previous) - 1


@inline
def next_group(transitions: Transitions, tag: Index) -> Index:
    """The group of every history that follows one which ends in `tag`."""
    return tag if len(transitions.pair) > 1 else 0


@inline
def step(
    transitions: Transitions, lattice: Lattice, token: int, group: Index, tag: Index, out: Floats
) -> Any:
    """Write w·f(o, q', q) for each next tag q into `out`, and return log Z(o, q').

    In a locally normalised model, P(q | q', o) = exp(out[q] - log Z). In the others, log Z is 0.
    """
    copy(out, lattice.emission[token])
    add_row(out, transitions.weights, transitions.previous[tag], 1.0)
    if len(transitions.pair) > 1:
        add_row(out, transitions.weights, transitions.pair[group, tag], 1.0)
    if lattice.context[token]:
        add_row(out, transitions.weights, transitions.joined[lattice.context[token], tag], 1.0)
    return log_sum_exp(out) if transitions.local else np.float32(0.0)


@inline
def masked_step(
    transitions: Transitions, lattice: Lattice, token: int, group: Index, tag: Index, out: Floats
) -> Any:
    """`step` under the constraints, which come after Z so that P(q | q', o) stays as learned."""
    log_z = step(transitions, lattice, token, group, tag, out)
    add(out, transitions.legal[tag])
    if len(lattice.allowed):
        add(out, lattice.allowed[token])
    return log_z


@inline
def add_step_gradient(
    gradient: Gradient,
    transitions: Transitions,
    context: int,
    group: Index,
    tag: Index,
    amounts: Floats,
) -> None:
    """Add `amounts` to the gradient of each row of weights that `step` reads."""
    add_gradient(gradient, transitions.weights, transitions.previous[tag], amounts, 1.0)
    if len(transitions.pair) > 1:
        add_gradient(gradient, transitions.weights, transitions.pair[group, tag], amounts, 1.0)
    if context:
        row = transitions.joined[context, tag]
        add_gradient(gradient, transitions.weights, row, amounts, 1.0)


@kernel
def score_steps(
    transitions: Transitions, lattice: Lattice, path: Ints, row: Floats, out: Floats
) -> None:
    """out[t] = w·f and log Z at token t of a path through one sentence. `row` is scratch.

    The row of `out` after the last token gets the score of ending there.
    """
    tag = start_tag(transitions)
    group = next_group(transitions, tag)
    for token in range(len(path)):
        out[token, 1] = step(transitions, lattice, token, group, tag, row)
        out[token, 0] = row[path[token]]
        group, tag = next_group(transitions, tag), np.int64(path[token])
    out[len(path), 0] = transitions.final[group, tag]
