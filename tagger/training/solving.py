"""Fitting weights by solving linear equations: least squares and linear discriminant analysis."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from tagger.core.arrays import Floats
from tagger.features.templates import BIAS
from tagger.kernels.matrix import CooMatrix
from tagger.training.design import TrainingSet
from tagger.training.optimizers.linear import Scatter, one_hot, ridge

_TAGS_AT_ONCE = 16
_TOLERANCE, _ITERATIONS = 3e-3, 100
_NEVER_SEEN = -100.0


def solve(design: TrainingSet, loss: str, l2: float) -> Iterator[CooMatrix]:
    """The weights, a few tags at a time, so that features × tags is never held in full."""
    gold, tags = design.gold, len(design.tagset)
    matrix = _matrix(design)
    scatter = Scatter(matrix, gold if loss == "lda" else np.zeros_like(gold), max(l2, 1e-3))
    sums = one_hot(gold, tags, np.float32).T @ matrix
    sizes = np.bincount(gold, minlength=tags)
    overall = sums.sum(axis=0) / len(gold)
    for first in range(0, tags, _TAGS_AT_ONCE):
        some = slice(first, first + _TAGS_AT_ONCE)
        products, prior = sums[some].toarray().T, sizes[some] / len(gold)
        if loss == "lda":
            means = products / np.maximum(sizes[some], 1)
            weights, bias = _discriminants(scatter, means, overall[:, None], prior)
        else:
            weights, bias = ridge(scatter, products, prior, _TOLERANCE, _ITERATIONS)
        weights[design.featurizer.rows(BIAS)] += bias
        row, column, value = CooMatrix.of(weights)
        yield CooMatrix(row, column + first, value)


def _matrix(design: TrainingSet) -> Any:
    """[tokens, features]"""
    blocks = []
    for _, (start, feature, value) in design.batches():
        shape = len(start) - 1, len(design.featurizer.keys)
        blocks.append(sparse.csr_array((value, feature, start.astype(np.int32)), shape, copy=True))
    return sparse.vstack(blocks, format="csr")


def _discriminants(
    scatter: Scatter, means: Floats, overall: Floats, prior: Floats
) -> tuple[Floats, Floats]:
    """w = Σ⁻¹(μ - m) and b = log P(tag) - w·(μ + m) / 2, for the covariance Σ within tags."""
    targets = (means - overall) * (prior > 0)
    weights = scatter.solve(targets, _TOLERANCE, _ITERATIONS) * scatter.sizes.sum()
    log_prior = np.log(prior, out=np.full(len(prior), _NEVER_SEEN), where=prior > 0)
    return weights, log_prior - (weights * (means + overall)).sum(axis=0) / 2
