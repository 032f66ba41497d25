"""The trainers that solve linear equations: least squares and linear discriminant analysis."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from tagger.core.arrays import Floats, Ints
from tagger.features.templates import BIAS
from tagger.inference.lattice import width_for
from tagger.kernels.jit import kernel, unsigned
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kernels.simd import SIMD_WIDTH, aligned_zeros, broadcast, load, prefetch, store
from tagger.models.model import Model
from tagger.training.calibration import best_scale, held_out
from tagger.training.fit import Task
from tagger.training.learner import Learner
from tagger.training.optimizers.linear import Scatter, one_hot, ridge
from tagger.training.settings import SMALL_CORPUS
from tagger.training.training_set import TrainingSet
from tagger.training.weights import build_model, kept_exact

_TOLERANCE, _ITERATIONS = 3e-3, 100
_LEAST_RIDGE_WEIGHT, _LEAST_LDA_WEIGHT = 0.002, 0.02
_AHEAD = 48  # How many features ahead memory is prefetched.
_NEVER_SEEN = -100.0  # log P(tag)

Solver = Callable[[Scatter, Floats, Floats, float, int], tuple[Floats, Floats]]


def least_squares(task: Task) -> Model:
    """Ridge regression on one-hot tags."""
    data = TrainingSet.of(task, single_pairs_below=SMALL_CORPUS)
    one_group = np.zeros_like(data.targets.gold)
    weights = _solve(data, ridge, one_group, task.settings.l2, _LEAST_RIDGE_WEIGHT)
    return build_model(task.kind, data, data.counts, weights, 1.0, _LEAST_RIDGE_WEIGHT)


def lda(task: Task) -> Model:
    """Linear discriminant analysis, with its probabilities calibrated on training sentences."""
    data = TrainingSet.of(task)
    weights = _solve(data, _discriminants, data.targets.gold, task.settings.l2, _LEAST_LDA_WEIGHT)
    all_sparse, width = np.zeros(len(data.counts), bool), width_for(len(data.tagset))
    learner = Learner(data, HybridMatrix.lay_out(weights, all_sparse, width), local=True)
    sample = held_out(data, np.random.default_rng(task.settings.seed))
    scale = best_scale(learner, sample if len(sample) else learner.sentences)
    # Calibration often shrinks the weights twentyfold, which leaves most too small to matter.
    least = _LEAST_LDA_WEIGHT / scale
    weights = weights.where((np.abs(weights.value) > least) | kept_exact(data)[weights.row])
    return build_model(task.kind, data, data.counts, weights, scale, least)


def _solve(data: TrainingSet, solver: Solver, groups: Ints, l2: float, least: float) -> CooMatrix:
    """The weights over `least`, a few tags at a time, so that features × tags is never held."""
    gold, tags, matrix = data.targets.gold, len(data.tagset), _sparse_matrix(data)
    scatter = _CompiledScatter(matrix, groups, max(l2, 1e-3))
    sums = one_hot(gold, tags, np.float32).T @ matrix
    prior, exact, parts = np.bincount(gold, minlength=tags) / len(gold), kept_exact(data), []
    for first in range(0, tags, SIMD_WIDTH):
        some = slice(first, first + SIMD_WIDTH)
        weights, bias = solver(
            scatter, sums[some].toarray().T, prior[some], _TOLERANCE, _ITERATIONS
        )
        weights[data.featurizer.rows(BIAS)] += bias
        parts.append(sparse.csr_array(weights * ((np.abs(weights) > least) | exact[:, None])))
    entries = sparse.hstack(parts, format="csr").tocoo()
    return CooMatrix(entries.row, entries.col.astype(np.int16), entries.data.astype(np.float32))


def _sparse_matrix(data: TrainingSet) -> Any:
    """The design matrix in scipy's form."""
    blocks = []
    for _, (start, feature, value) in data.matrix.chunks():
        shape = len(start) - 1, len(data.featurizer.keys)
        blocks.append(sparse.csr_array((value, feature, start.astype(np.int32)), shape, copy=True))
    return sparse.vstack(blocks, format="csr")


class _CompiledScatter(Scatter):
    """Nearly all of the time goes into this product, which is several times as fast as scipy's."""

    def gram_product(self, weights: Floats) -> Any:
        features, tags = weights.shape
        block, out = aligned_zeros(2, features, SIMD_WIDTH)
        block[:, :tags] = weights
        x = self.matrix
        _add_gram_product(out.ravel(), x.indptr, x.indices, x.data, block.ravel())
        return out[:, :tags]


@kernel
def _add_gram_product(out: Floats, start: Ints, feature: Ints, value: Floats, w: Floats) -> None:
    """out += Σ x (x·w) over the tokens x, for one block of tags."""
    for token in range(len(start) - 1):
        scores, first, last = broadcast(0.0), unsigned(start[token]), unsigned(start[token + 1])
        for i in range(first, last):
            soon = feature[min(i + unsigned(_AHEAD), unsigned(len(feature) - 1))]
            prefetch(w, soon * SIMD_WIDTH)
            prefetch(out, soon * SIMD_WIDTH)
            scores = scores + broadcast(value[i]) * load(w, feature[i] * SIMD_WIDTH)
        for i in range(first, last):
            j = feature[i] * SIMD_WIDTH
            store(out, j, load(out, j) + broadcast(value[i]) * scores)


def _discriminants(
    scatter: Scatter, sums: Floats, prior: Floats, tolerance: float, iterations: int
) -> tuple[Floats, Floats]:
    """w = Σ⁻¹(μ - m) and b = log P(tag) - w·(μ + m) / 2.

    Σ is the covariance within tags, μ the mean of a tag's tokens, and m the mean of all tokens.
    """
    tokens = scatter.sizes.sum()
    means = sums / np.maximum(prior * tokens, 1)
    overall = scatter.sums.sum(axis=0)[:, None] / tokens
    weights = scatter.solve((means - overall) * (prior > 0), tolerance, iterations) * tokens
    log_prior = np.log(prior, out=np.full(len(prior), _NEVER_SEEN), where=prior > 0)
    return weights, log_prior - (weights * (means + overall)).sum(axis=0) / 2
