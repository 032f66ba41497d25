"""The best path."""

import math

from tagger.core.arrays import Ints
from tagger.inference.lattice import Lattice, Transitions
from tagger.inference.pruning import Pruning
from tagger.inference.trellis import BACK, TAG, Trellis, sweep
from tagger.kernels.jit import hot_kernel, inline

# Margins for pruning.
EXACT = 1e-3  # Room for rounding only: the best path is never lost.
GREEDY = -math.inf  # Only the leader goes on, so each decision is final.


@hot_kernel
def viterbi(
    trellis: Trellis,
    first_sentence: int,
    transitions: Transitions,
    pruning: Pruning,
    lattice: Lattice,
    margin: float,
    path: Ints,
) -> int:
    """Write each sentence's best tags into `path`. To be called through `Workspace.run`."""
    for sentence in range(first_sentence, len(lattice.bounds) - 1):
        if math.isnan(sweep(transitions, pruning, lattice, sentence, trellis, False, margin)):
            return sentence
        trace_back(trellis, lattice.bounds[sentence], lattice.bounds[sentence + 1], path)
    return len(lattice.bounds) - 1


@inline
def trace_back(trellis: Trellis, start: int, end: int, path: Ints) -> None:
    here = trellis.first[end - start]
    for token in range(end - 1, start - 1, -1):
        path[token] = trellis.node[here, TAG]
        here = trellis.node[here, BACK]
