"""Regularized normal equations, solved without a features × features matrix."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from tagger.core.arrays import Floats, Ints


class Scatter:
    """S = Σ (x - m)(x - m)' + l2 I over a matrix's rows x, where m is the mean of x's group."""

    def __init__(self, matrix: Any, groups: Ints, l2: float) -> None:
        self.matrix, self._l2 = matrix, l2
        self.sizes = np.bincount(groups)
        self.sums = one_hot(groups, len(self.sizes), matrix.dtype).T @ matrix
        weights = 1 / np.maximum(self.sizes, 1).astype(matrix.dtype)
        self.means = sparse.diags_array(weights) @ self.sums
        squares = (matrix * matrix).sum(axis=0)
        spread = squares - (self.sums * self.means).sum(axis=0)
        # The floor covers a constant column, whose spread is nothing but rounding.
        self._diagonal = np.maximum(spread, squares * np.finfo(matrix.dtype).eps * 64) + l2
        self._diagonal[self._diagonal == 0] = 1

    def gram_product(self, weights: Floats) -> Any:
        """X'X weights"""
        return self.matrix.T @ (self.matrix @ weights)

    def solve(self, targets: Floats, tolerance: float, iterations: int) -> Floats:
        """S⁻¹ targets, by conjugate gradients with a diagonal preconditioner."""
        matrix, shape = self.matrix, targets.shape
        root = np.sqrt(self._diagonal)[:, None]
        norms = np.linalg.norm(targets / root, axis=0) + 1e-30

        def product(flat: Any) -> Any:
            w = flat.reshape(shape) / root
            scattered = self.gram_product(w) - self.sums.T @ (self.means @ w)
            return ((scattered + self._l2 * w) / root).ravel()

        system = LinearOperator((targets.size, targets.size), product, dtype=matrix.dtype)
        scaled = (targets / root / norms).astype(matrix.dtype).ravel()
        solution, _ = cg(system, scaled, rtol=tolerance, maxiter=iterations)
        weights: Floats = solution.reshape(shape) / root * norms
        return weights


def one_hot(groups: Ints, count: int, dtype: Any) -> Any:
    rows = np.arange(len(groups) + 1)
    return sparse.csr_array((np.ones(len(groups), dtype), groups, rows), (len(groups), count))


def ridge(
    scatter: Scatter, products: Floats, mean_target: Floats, tolerance: float, iterations: int
) -> tuple[Floats, Floats]:
    """The w and b that minimise |Xw + b - y|² + l2 |w|², from X'y and a scatter of one group."""
    mean = scatter.means.toarray()[0]
    centred = products - np.outer(scatter.sums.toarray()[0], mean_target)
    weights = scatter.solve(centred, tolerance, iterations)
    return weights, mean_target - mean @ weights
