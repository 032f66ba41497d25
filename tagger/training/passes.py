"""One pass over training sentences: score, take the loss, and carry its gradient to the weights."""

import math
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.inference.lattice import Lattice, Transitions
from tagger.inference.pruning import Pruning, beam_pruning
from tagger.inference.trellis import Trellis, Workspace
from tagger.kernels.jit import inline, kernel, unsigned
from tagger.kernels.matrix import Gradient, HybridMatrix, prefetch_extent, prefetch_row, tally_row
from tagger.kernels.simd import LANES, aligned_zeros, copy, prefetch
from tagger.models.model import blank_scores, build_transitions
from tagger.models.scorer import ActiveFeatures, add_picked
from tagger.training.design import DesignMatrix, TrainingSet, pick_all
from tagger.training.losses import NO_BEAM, global_loss, local_softmax
from tagger.training.optimizers.online import Online, take_step


class Objective(NamedTuple):
    summing: bool = True
    """Sum over all paths, as a softmax does, rather than take the best."""
    cost: float = 0.0
    """The margin by which the true tag should win."""
    dropout: float = 0.0
    enough: float = 0.0
    """A loss or a gradient under this is not worth a step."""
    beam: float = NO_BEAM


class _Scratch(NamedTuple):
    picked: ActiveFeatures
    blank: Floats
    lattice: Lattice
    gradient: Floats
    path: Ints
    loss: Floats


class Learner:
    """Runs passes over a design, and updates `weights` in place."""

    def __init__(self, design: TrainingSet, weights: HybridMatrix, local: bool) -> None:
        self.design = design
        self.transitions = transitions = build_transitions(
            design.featurizer, design.tagset, weights, local
        )
        self.sentences = np.arange(len(design.evidence.bounds) - 1)
        self.tally = Gradient.like(transitions.weights)
        # Without bounds, the code for global losses is not even compiled.
        self._pruning = None if transitions.local else beam_pruning(transitions)
        self._workspace = Workspace(transitions)
        longest, width = int(np.diff(design.evidence.bounds).max()), transitions.legal.shape[1]
        scores = aligned_zeros(longest, width)
        self._scratch = _Scratch(
            ActiveFeatures.for_featurizer(design.featurizer, design.evidence.listed),
            blank_scores(design.tagset),
            Lattice(scores, np.zeros(longest, np.int32), scores[:0], np.zeros(2, np.int64)),
            aligned_zeros(longest, width),
            np.zeros(longest, np.int32),
            np.zeros(1),
        )

    def run(self, sentences: Ints, objective: Objective, optimizer: Online, seed: int = 0) -> float:
        """The summed loss of these sentences. The optimiser steps after each."""
        self._scratch.loss[0] = 0
        data = sentences, self.design.evidence, self.design.gold, seed
        model = self.transitions, self._pruning, objective, optimizer, self.tally
        self._workspace.run(_learn, len(sentences), *data, *model, self._scratch)
        return float(self._scratch.loss[0])


@kernel
def _learn(
    trellis: Trellis,
    first: int,
    sentences: Ints,
    evidence: DesignMatrix,
    tags: Ints,
    seed: int,
    transitions: Transitions,
    pruning: Pruning | None,
    objective: Objective,
    optimizer: Online,
    tally: Gradient,
    scratch: _Scratch,
) -> int:
    picked, blank, lattice, gradient, path, total = scratch
    summing, cost, dropout, enough, beam = objective
    for i in range(first, len(sentences)):
        start, end = evidence.bounds[sentences[i]], evidence.bounds[sentences[i] + 1]
        gold = tags[start:end]
        lattice.bounds[1] = len(gold)
        _look_ahead(evidence, transitions.weights, sentences[i : i + 3])
        for t in range(len(gold)):
            count = pick_all(picked, evidence, start + t, start, end)
            count = _drop(picked, count, dropout, seed + start + t)
            copy(lattice.emission[t], blank)
            add_picked(lattice.emission[t], transitions.weights, picked, count)
            lattice.emission[t, gold[t]] -= cost
            lattice.context[t] = evidence.context[evidence.types[start + t]]

        # Two tests rather than an else: numba prunes only the branch that tests for None.
        if pruning is None:
            loss = local_softmax(transitions, lattice, gold, enough, gradient, tally)
        if pruning is not None:
            loss = global_loss(
                transitions,
                pruning,
                lattice,
                trellis,
                gold,
                summing,
                beam,
                enough,
                path,
                gradient,
                tally,
            )
        if math.isnan(loss):
            return i
        total[0] += loss

        for t in range(len(gold)):
            if -gradient[t, gold[t]] > enough or not enough:
                count = pick_all(picked, evidence, start + t, start, end)
                count = _drop(picked, count, dropout, seed + start + t)
                for f in range(count):
                    prefetch_row(transitions.weights, picked.row[f], tally.value)
                    prefetch_row(transitions.weights, picked.row[f], optimizer.memory)
                for f in range(count):
                    tally_row(
                        tally, transitions.weights, picked.row[f], gradient[t], picked.value[f]
                    )
        take_step(optimizer, transitions.weights, tally)
    return len(sentences)


@inline
def _look_ahead(evidence: DesignMatrix, weights: HybridMatrix, sentences: Ints) -> None:
    """A weight is three cache misses away: its row's number, the row's extent, and the row.

    Each is started one sentence before the next is needed.
    """
    for ahead, sentence in enumerate(sentences):
        for token in range(evidence.bounds[sentence], evidence.bounds[sentence + 1]):
            for rows in evidence.word_rows[evidence.types[token]], evidence.token_rows[token]:
                if ahead == 0:
                    for row in rows:
                        prefetch_row(weights, row, weights.value)
                elif ahead == 1:
                    for row in rows:
                        prefetch_extent(weights, row)
                else:
                    for j in range(0, len(rows) + LANES - 1, LANES):
                        prefetch(rows, j)


@inline
def _drop(picked: ActiveFeatures, count: int, dropout: float, seed: int) -> int:
    """Drop each feature with this probability, and scale up the rest. One seed, one outcome."""
    multiplier = np.uint64(0xD1342543DE82EF95)
    state = np.uint64(seed) * multiplier
    state ^= state >> np.uint64(29)
    limit, scale, kept = np.uint64(dropout * 2.0**64), np.float32(1 / (1 - dropout)), 0
    for i in range(count):
        state = state * multiplier + np.uint64(1)
        picked.row[unsigned(kept)] = picked.row[i]
        picked.value[unsigned(kept)] = scale * picked.value[i]
        kept += int(state >= limit)
    return kept
