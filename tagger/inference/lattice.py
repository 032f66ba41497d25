"""The lattice: the one thing that every kind of model hands to a decoder.

A history is a pair (group, tag): `tag` is the previous tag, and `group` the one before it at
order 2, or 0 at a lower order. The start of a sentence counts as one more tag, numbered last.
Rows of scores are padded to `width`; the start tag and the padding score IMPOSSIBLE.
"""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Index, Ints
from tagger.kernels.jit import inline
from tagger.kernels.matrix import Gradient, HybridMatrix, add_row, tally_row
from tagger.kernels.simd import add, copy, log_sum_exp, padded


class Transitions(NamedTuple):
    """What a history adds to the score of the next tag. The tables name rows of `weights`."""

    weights: HybridMatrix
    previous: Ints  # [tags + 1]
    pair: Ints  # [groups, tags + 1]; a pair that was never seen backs off to `previous` alone
    correction: Ints  # [contexts, tags + 1]: the previous tag joined with an observation
    legal: Floats  # [tags + 1, width]: 0 for the tags that may follow, else IMPOSSIBLE
    final: Floats  # [groups, width]: the score of ending in each history
    local: bool  # Each step is normalised, as in a MEMM.


class Lattice(NamedTuple):
    """The scores of some sentences' tokens, end to end."""

    emission: Floats  # [tokens, width]
    context: Ints  # [tokens]: which of the chain's corrections apply; 0 has none
    allowed: Floats  # [tokens, width]: 0 or IMPOSSIBLE; no rows at all where nothing is pinned
    bounds: Ints  # [sentences + 1]


def width_for(tags: int) -> int:
    return padded(tags + 1)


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
        add_row(out, transitions.weights, transitions.correction[lattice.context[token], tag], 1.0)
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
def tally_step(
    transitions: Transitions,
    context: int,
    group: Index,
    tag: Index,
    amounts: Floats,
    tally: Gradient,
) -> None:
    """Add `amounts` to the tally of each row of weights that `step` reads."""
    tally_row(tally, transitions.weights, transitions.previous[tag], amounts, 1.0)
    if len(transitions.pair) > 1:
        tally_row(tally, transitions.weights, transitions.pair[group, tag], amounts, 1.0)
    if context:
        tally_row(tally, transitions.weights, transitions.correction[context, tag], amounts, 1.0)
