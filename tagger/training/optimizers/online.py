"""Online optimizers: each step takes the gradient that a `Gradient` holds, and empties it."""

from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.kernels.jit import kernel, routine
from tagger.kernels.matrix import Gradient, HybridMatrix
from tagger.kernels.simd import (
    SIMD_WIDTH,
    aligned_zeros,
    broadcast,
    load,
    maximum,
    sqrt,
    store,
    where_greater,
)

# The rules. SUM leaves the weights alone and adds up the gradients, for a batch optimizer to use.
SUM, ADAGRAD, AVERAGED = range(3)

DAMPING = 0.1
"""Is added to AdaGrad's sums, so that a first gradient that is tiny does not take a full step."""

_STEPS, _NEXT_ROW = range(2)


class Optimizer(NamedTuple):
    rule: int
    rate: float
    memory: Floats
    """For each weight, the sum of its gradients, of their squares, or of each change times the
    number of its step, as the rule needs."""
    counters: Ints
    """The number of steps taken, and where in the weights the next dense row can go."""

    @classmethod
    def start(cls, rule: int, weights: HybridMatrix, rate: float = 0.0) -> "Optimizer":
        return cls(rule, rate, aligned_zeros(len(weights.value)), np.array([0, len(weights.used)]))

    def result(self, weights: HybridMatrix) -> HybridMatrix:
        """The weights to use: their mean over all steps, where the rule averages."""
        if self.rule != AVERAGED:
            return weights
        used, steps = weights.used, np.float32(max(self.counters[_STEPS], 1))
        return weights._replace(value=used - self.memory[: len(used)] / steps)


@routine
def take_step(optimizer: Optimizer, weights: HybridMatrix, gradient: Gradient) -> None:
    """AdaGrad: w -= rate g / sqrt(DAMPING + Σ g²). Averaged: w -= rate g."""
    value, memory, counters = weights.value, optimizer.memory, optimizer.counters
    rate, step = broadcast(optimizer.rate), broadcast(counters[_STEPS])
    for i in range(gradient.filled[0]):
        row = gradient.rows[i]
        own, size = gradient.start[row], weights.extent[row, 1]
        gradient.start[row] = 0
        if weights.extent[row, 0] == 0:  # It has shared the row of zeros, and now needs its own.
            weights.extent[row, 0] = counters[_NEXT_ROW]
            counters[_NEXT_ROW] += size
        # A sparse row's last block runs into the next row, but with a gradient of zero there.
        for offset in range(0, size, SIMD_WIDTH):
            g, j = load(gradient.value, own + offset), weights.extent[row, 0] + offset
            store(gradient.value, own + offset, broadcast(0.0))
            if optimizer.rule == ADAGRAD:
                store(memory, j, load(memory, j) + g * g)
                change = rate * g / sqrt(load(memory, j) + broadcast(DAMPING))
                store(value, j, load(value, j) - change)
            elif optimizer.rule == AVERAGED:
                store(memory, j, load(memory, j) - step * rate * g)
                store(value, j, load(value, j) - rate * g)
            else:
                store(memory, j, load(memory, j) + g)
    gradient.filled[0], gradient.filled[1] = 0, SIMD_WIDTH
    counters[_STEPS] += 1


@kernel
def shrink(optimizer: Optimizer, value: Floats, l1: float, l2: float) -> None:
    """AdaGrad's proximal step on l1 |w| + l2 w² / 2, taken once in each pass over the data."""
    zero = broadcast(0.0)
    for j in range(0, len(value), SIMD_WIDTH):
        w, squares = load(value, j), load(optimizer.memory, j)
        rate = broadcast(optimizer.rate) / sqrt(squares + broadcast(DAMPING))
        size = maximum(maximum(w, zero - w) - rate * broadcast(l1), zero)
        size = size / (broadcast(1.0) + rate * broadcast(l2))
        store(value, j, where_greater(zero, w, zero - size, size))
