"""Online optimisers: each step takes the gradient that a `Gradient` holds, and empties it."""

from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.kernels.jit import kernel, routine
from tagger.kernels.matrix import Gradient, HybridMatrix
from tagger.kernels.simd import (
    LANES,
    aligned_zeros,
    broadcast,
    load,
    maximum,
    sqrt,
    store,
    where_greater,
)

NO_STEP, ADAGRAD, AVERAGED = range(3)


class Online(NamedTuple):
    rule: int
    rate: float
    memory: Floats
    """AdaGrad's sums of squared gradients; or each change times its step, for averaging."""
    steps: Ints

    @classmethod
    def start(
        cls, rule: int, weights: HybridMatrix, rate: float = 0.0, damping: float = 0.0
    ) -> "Online":
        """`damping` keeps AdaGrad from taking a full step on a first gradient that is tiny."""
        memory = aligned_zeros(len(weights.value) if rule != NO_STEP else 0)
        memory[:] = damping if rule == ADAGRAD else 0
        return cls(rule, rate, memory, np.zeros(1, np.int64))

    def result(self, weights: HybridMatrix) -> Floats:
        """The weights to use: their mean over all steps, where the rule averages."""
        if self.rule == AVERAGED:
            return weights.value - self.memory / np.float32(max(self.steps[0], 1))
        return weights.value


@routine
def take_step(optimizer: Online, weights: HybridMatrix, gradient: Gradient) -> None:
    """AdaGrad: w -= rate g / sqrt(Σ g²). Averaged: w -= rate g."""
    if optimizer.rule == NO_STEP:
        return
    value, memory = weights.value, optimizer.memory
    rate, step = broadcast(optimizer.rate), broadcast(optimizer.steps[0])
    for i in range(gradient.used[0]):
        row = gradient.rows[i]
        gradient.listed[row] = False
        # A sparse row's lanes run into the rows after it, which only takes their step early.
        start = weights.extent[row, 0]
        for j in range(start // LANES * LANES, start + weights.extent[row, 1], LANES):
            g = load(gradient.value, j)
            if optimizer.rule == ADAGRAD:
                store(memory, j, load(memory, j) + g * g)
                store(value, j, load(value, j) - rate * g / sqrt(load(memory, j)))
            else:
                store(memory, j, load(memory, j) - step * rate * g)
                store(value, j, load(value, j) - rate * g)
            store(gradient.value, j, broadcast(0.0))
    gradient.used[0] = 0
    optimizer.steps[0] += 1


@kernel
def shrink(optimizer: Online, value: Floats, l1: float, l2: float) -> None:
    """AdaGrad's proximal step on l1 |w| + l2 w² / 2, taken once in each pass over the data."""
    zero = broadcast(0.0)
    for j in range(0, len(value), LANES):
        rate, w = broadcast(optimizer.rate) / sqrt(load(optimizer.memory, j)), load(value, j)
        size = maximum(maximum(w, zero - w) - rate * broadcast(l1), zero)
        size = size / (broadcast(1.0) + rate * broadcast(l2))
        store(value, j, where_greater(zero, w, zero - size, size))
