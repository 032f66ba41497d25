"""One pass over training sentences: score, take the loss, and carry its gradient to the weights."""

import math
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.features.design import ActiveFeatures, DesignMatrix, active_features
from tagger.inference.lattice import Lattice, Transitions, zero_scores
from tagger.inference.pruning import Pruning, beam_pruning
from tagger.inference.trellis import Trellis, Workspace
from tagger.kernels.jit import inline, kernel, unsigned
from tagger.kernels.matrix import (
    Gradient,
    HybridMatrix,
    add_gradient,
    add_row,
    prefetch_extent,
    prefetch_row,
)
from tagger.kernels.simd import (
    IMPOSSIBLE,
    SIMD_WIDTH,
    aligned_zeros,
    broadcast,
    copy,
    fill,
    load,
    position_of,
    prefetch,
    row_max,
    row_min,
    store,
    where_greater,
)
from tagger.models.model import build_transitions, transition_rows
from tagger.training.losses import (
    Example,
    Loss,
    Objective,
    crf_loss,
    hinge_loss,
    local_loss,
    partial_loss,
)
from tagger.training.optimizers.online import SUM, Optimizer, take_step
from tagger.training.targets import Masks
from tagger.training.training_set import TrainingSet


class _State(NamedTuple):
    """What stays the same from pass to pass. Emissions and transitions share one set of weights."""

    matrix: DesignMatrix
    gold: Ints
    masks: Masks  # With no rows if every tag is known.
    transitions: Transitions
    pruning: Pruning
    zero_scores: Floats
    gradient: Gradient  # This and the rest are buffers for one sentence.
    active: ActiveFeatures
    lattice: Lattice
    score_gradient: Floats
    path: Ints
    loss: Floats


class Learner:
    """Runs passes over a training set, and updates `weights` in place."""

    def __init__(
        self, data: TrainingSet, weights: HybridMatrix, local: bool, hinge: bool = False
    ) -> None:
        """The loss is the hinge, or else the likelihood, which may be normalized locally."""
        self.data, self.weights = data, weights
        (tagset, gold, masks), bounds = data.targets, data.matrix.tokens.bounds
        self.sentences = np.arange(len(bounds) - 1)
        self._kernel = _learn_hinge if hinge else _learn_local if local else _learn_crf
        self._kernel = _learn_partial if masks else self._kernel
        rows = transition_rows(data.featurizer, len(tagset))
        transitions = build_transitions(weights, rows, tagset, local)
        self._workspace = Workspace(transitions)
        longest, zeros = int(np.diff(bounds).max()), zero_scores(len(tagset))
        scores, allowed, score_gradient = aligned_zeros(3, longest, len(zeros))
        context, path = np.zeros((2, longest), np.int32)
        self._state = _State(
            data.matrix,
            gold,
            masks or Masks(allowed[:0], gold[:0]),
            transitions,
            beam_pruning(transitions),
            zeros,
            Gradient.like(weights),
            ActiveFeatures.empty(data.matrix.most_features),
            Lattice(scores, context, allowed, np.zeros(2, np.int64)),
            score_gradient,
            path,
            np.zeros(1),
        )

    def run(
        self, sentences: Ints, objective: Objective, optimizer: Optimizer, seed: int = 0
    ) -> float:
        """The summed loss of these sentences. The optimizer takes a step after each."""
        self._state.loss[0] = 0
        arguments = sentences, self._state, objective, optimizer, seed
        self._workspace.run(self._kernel, len(sentences), *arguments)
        return float(self._state.loss[0])

    def loss_and_gradient(self, sentences: Ints, objective: Objective) -> tuple[float, Floats]:
        """The summed loss, and its gradient in `weights.value`. The weights stay as they are."""
        summing = Optimizer.start(SUM, self.weights)
        return self.run(sentences, objective, summing), summing.memory


# Each loss has a kernel of its own, so that only the one in use is compiled.


@kernel
def _learn_local(*arguments: Any) -> int:
    return _learn(local_loss, *arguments)


@kernel
def _learn_crf(*arguments: Any) -> int:
    return _learn(crf_loss, *arguments)


@kernel
def _learn_hinge(*arguments: Any) -> int:
    return _learn(hinge_loss, *arguments)


@kernel
def _learn_partial(*arguments: Any) -> int:
    return _learn(partial_loss, *arguments)


@inline
def _learn(
    loss_of: Loss,
    trellis: Trellis,
    first: int,
    sentences: Ints,
    state: _State,
    objective: Objective,
    optimizer: Optimizer,
    seed: int,
) -> int:
    """Learn from `sentences[first:]`. To be called through `Workspace.run`."""
    matrix, lattice, weights = state.matrix, state.lattice, state.transitions.weights
    active, score_gradient = state.active, state.score_gradient
    if not (len(state.masks.rows) or objective.candidates):
        lattice = Lattice(lattice.emission, lattice.context, lattice.allowed[:0], lattice.bounds)
    for i in range(first, len(sentences)):
        sentence = sentences[i]
        start, end = matrix.tokens.bounds[sentence], matrix.tokens.bounds[sentence + 1]
        _prefetch(matrix, weights, sentences[i : i + 3])

        lattice.bounds[1] = end - start
        for t in range(end - start):
            count = _features(matrix, sentence, start + t, objective.dropout, seed, active)
            copy(lattice.emission[t], state.zero_scores)
            _add_weights(lattice.emission[t], weights, active, count)
            _apply_target(state, start + t, t, objective)
            lattice.context[t] = matrix.context[matrix.tokens.types[start + t]]
            fill(score_gradient[t], 0.0)

        gold = state.gold[start:end]
        example = Example(
            lattice, gold, objective, state.pruning, trellis, state.path, score_gradient
        )
        loss = loss_of(state.transitions, example, state.gradient)
        if math.isnan(loss):
            return i
        state.loss[0] += loss

        # By the chain rule, a feature's gradient is its value times the gradient in the scores.
        for t in range(end - start):
            if -row_min(score_gradient[t]) > objective.tolerance:
                count = _features(matrix, sentence, start + t, objective.dropout, seed, active)
                for f in range(count):
                    prefetch(state.gradient.start, active.row[f])
                    prefetch_row(weights, active.row[f], optimizer.memory)
                for f in range(count):
                    row, value = active.row[f], active.value[f]
                    add_gradient(state.gradient, weights, row, score_gradient[t], value)
        take_step(optimizer, weights, state.gradient)
    return len(sentences)


@inline
def _features(
    matrix: DesignMatrix, sentence: int, token: int, dropout: float, seed: int, out: ActiveFeatures
) -> int:
    """List the token's features that survive dropout, with values scaled up to make up for it."""
    multiplier = np.uint64(0xD1342543DE82EF95)  # Of a linear congruential generator.
    random = np.uint64(seed + token) * multiplier
    random ^= random >> np.uint64(29)
    limit, scale, kept = np.uint64(dropout * 2.0**64), np.float32(1 / (1 - dropout)), 0
    for i in range(active_features(matrix, sentence, token, out, 0)):
        random = random * multiplier + np.uint64(1)
        out.row[unsigned(kept)], out.value[unsigned(kept)] = out.row[i], scale * out.value[i]
        kept += int(random >= limit)
    return kept


@inline
def _add_weights(out: Floats, weights: HybridMatrix, active: ActiveFeatures, count: int) -> None:
    """out += w·f. This overwrites `active`."""
    # Sparse rows are added at once. Dense ones are collected, and then summed in registers.
    start, value, dense = active.row, active.value, 0
    for i in range(count):
        row = unsigned(active.row[i])
        if weights.extent[row, 1] == len(out):
            start[unsigned(dense)], value[unsigned(dense)] = weights.extent[row, 0], value[i]
            dense += 1
        else:
            add_row(out, weights, row, value[i])
    start[dense], value[dense] = 0, 0  # The loop takes rows in pairs, so pad with a row of zeros.
    for j in range(0, len(out), SIMD_WIDTH):
        even, odd = load(out, j), broadcast(0.0)  # Two sums, so that neither waits for the other.
        for i in range(0, dense, 2):
            a, b = unsigned(i), unsigned(i + 1)
            even = even + broadcast(value[a]) * load(weights.value, start[a] + j)
            odd = odd + broadcast(value[b]) * load(weights.value, start[b] + j)
        store(out, j, even + odd)


@inline
def _apply_target(state: _State, token: int, t: int, objective: Objective) -> None:
    """Lower the score of each tag that may be true by the margin, and set the token's mask."""
    scores, margin = state.lattice.emission[t], objective.margin
    if not len(state.masks.rows):
        scores[state.gold[token]] -= margin
        if objective.candidates:
            _allow_best(state.lattice.allowed[t], scores, objective.candidates)
            state.lattice.allowed[t, state.gold[token]] = 0
        return
    allowed = state.masks.rows[state.masks.row_of[token]]
    copy(state.lattice.allowed[t], allowed)
    for j in range(0, len(scores), SIMD_WIDTH):
        cost = where_greater(broadcast(0.0), load(allowed, j), broadcast(0.0), broadcast(margin))
        store(scores, j, load(scores, j) - cost)


@inline
def _allow_best(allowed: Floats, scores: Floats, count: int) -> None:
    """Make `allowed` a mask of the tags with the highest scores."""
    copy(allowed, scores)
    for _ in range(count):
        allowed[position_of(allowed, row_max(allowed))] = -math.inf
    for tag in range(len(allowed)):
        allowed[tag] = 0 if allowed[tag] == -math.inf else IMPOSSIBLE


@inline
def _prefetch(matrix: DesignMatrix, weights: HybridMatrix, sentences: Ints) -> None:
    """A weight is three cache misses away: its row's number, the row's extent, and the row.

    So this prefetches the rows of the first sentence, the extents of the second, and the numbers
    of the third.
    """
    types, bounds = matrix.tokens.types, matrix.tokens.bounds
    for ahead, sentence in enumerate(sentences):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            for rows in matrix.word_rows[types[token]], matrix.token_rows[token]:
                if ahead == 0:
                    for row in rows:
                        prefetch_row(weights, row, weights.value)
                elif ahead == 1:
                    for row in rows:
                        prefetch_extent(weights, row)
                else:
                    for j in range(0, len(rows) + SIMD_WIDTH - 1, SIMD_WIDTH):
                        prefetch(rows, j)
