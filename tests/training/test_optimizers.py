"""The optimisers and solvers against their equations in numpy."""

import numba
import numpy as np
import pytest
from scipy import sparse

from tagger.kernels.matrix import CooMatrix, Gradient, HybridMatrix, add_gradient
from tagger.training.optimizers import lbfgs
from tagger.training.optimizers.linear import Scatter
from tagger.training.optimizers.online import (
    ADAGRAD,
    AVERAGED,
    DAMPING,
    Optimizer,
    shrink,
    take_step,
)

WIDTH, RATE = 16, 0.1


@numba.njit
def step(optimizer, weights, sums, rows, gradient):
    for row in rows:
        add_gradient(sums, weights, row, gradient[row], 1.0)
    take_step(optimizer, weights, sums)


def stepped(rule):
    """Weights in dense and sparse rows after some steps, with the start and the gradients."""
    random = np.random.default_rng(0)
    dense = np.arange(9) % 3 == 1
    has_weight = (random.random((9, WIDTH)) < 0.3) | dense[:, None]
    has_weight[0] = False
    start = random.normal(size=has_weight.shape) * has_weight
    start[[1, 7]] = 0  # These dense rows share their zeros until the first step.
    weights = HybridMatrix.lay_out(CooMatrix.of(start), dense, WIDTH, share_zeros=True)
    optimizer, sums = Optimizer.start(rule, weights, RATE), Gradient.like(weights)
    gradients = random.normal(size=(6, 9, WIDTH)).astype(np.float32)
    touched = random.random((6, 9)) < 0.5
    for gradient, rows in zip(gradients, touched, strict=True):
        step(optimizer, weights, sums, np.flatnonzero(rows), gradient)
    assert not sums.value.any()
    return optimizer, weights, start, gradients * touched[:, :, None] * has_weight


def as_matrix(weights, value):
    return weights._replace(value=value).take(np.arange(9), WIDTH)


def test_adagrad_and_its_penalties():
    optimizer, weights, start, gradients = stepped(ADAGRAD)
    rates = RATE / np.sqrt(DAMPING + np.cumsum(gradients**2, axis=0))
    expected = start - (rates * gradients).sum(axis=0)
    np.testing.assert_allclose(as_matrix(weights, weights.value), expected, atol=1e-5)

    shrink(optimizer, weights.used, 5.0, 2.0)
    shrunk = (
        np.sign(expected) * np.maximum(np.abs(expected) - 5 * rates[-1], 0) / (1 + 2 * rates[-1])
    )
    np.testing.assert_allclose(as_matrix(weights, weights.value), shrunk, atol=1e-5)


def test_averaging_gives_the_mean_of_the_weights_after_each_step():
    optimizer, weights, start, gradients = stepped(AVERAGED)
    expected = (start - RATE * np.cumsum(gradients, axis=0)).mean(axis=0)
    np.testing.assert_allclose(
        as_matrix(weights, optimizer.result(weights).value), expected, atol=1e-5
    )


@pytest.mark.parametrize("patience", [2, 100])
def test_lbfgs_finds_the_penalised_minimum_unless_it_is_stopped(patience):
    curvature, target, seen = np.arange(1.0, 9), np.linspace(-2, 2, 8), []

    def loss(w):
        return curvature @ (w - target) ** 2 / 2, curvature * (w - target)

    lbfgs.minimize(loss, 8, 3.0, 100, lambda w: seen.append(w.copy()) or len(seen) < patience)
    assert len(seen) <= patience
    minimum = target * curvature / (curvature + 3)
    assert np.allclose(seen[-1], minimum, atol=1e-3) == (patience == 100)


def test_scatter_solves_the_covariance_within_groups():
    random = np.random.default_rng(0)
    x = random.normal(2, 1, (50, 6)) * (random.random((50, 6)) < 0.5)
    groups, targets = random.choice([0, 1, 3], 50), random.normal(size=(6, 2))
    within = x - np.array([x[groups == group].mean(axis=0) for group in groups])
    expected = np.linalg.solve(within.T @ within + 0.5 * np.eye(6), targets)
    found = Scatter(sparse.csr_array(x), groups, 0.5).solve(targets, 1e-12, 100)
    np.testing.assert_allclose(found, expected, atol=1e-9)
