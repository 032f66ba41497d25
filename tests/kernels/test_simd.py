"""The vector arithmetic against numpy."""

import numba
import numpy as np
import pytest
from scipy.special import logsumexp

from tagger.kernels import simd
from tagger.kernels.simd import IMPOSSIBLE, SIMD_WIDTH, load, store


@numba.njit
def elementwise(a, b, out):
    for j in range(0, len(a), SIMD_WIDTH):
        x, y = load(a, j), load(b, j)
        store(out[0], j, simd.exp(x))
        store(out[1], j, simd.log_add_exp(x, y))
        store(out[2], j, simd.maximum(x, y))
        store(out[3], j, simd.where_greater(x, y, x - y, x + y))
        store(out[4], j, simd.sqrt(x * x) / simd.broadcast(4.0))


@numba.njit
def reductions(row):
    top = simd.row_max(row)
    bits = simd.at_least(load(row, 0), simd.broadcast(0.0))
    return top, simd.position_of(row, top), simd.log_sum_exp(row), bits, simd.total(load(row, 0))


def computed(a, b):
    out = np.empty((5, len(a)), np.float32)
    elementwise(np.float32(a), np.float32(b), out)
    return out


def test_elementwise_functions():
    a = np.linspace(-59, 80, 256 * SIMD_WIDTH, dtype=np.float32)
    b = a + np.random.default_rng(0).normal(0, 5, len(a)).astype(np.float32)
    exp, log_add_exp, maximum, chosen, quarter = computed(a, b)
    np.testing.assert_allclose(exp, np.exp(np.float64(a)), rtol=1e-5)
    np.testing.assert_allclose(log_add_exp, np.logaddexp(a, np.float64(b)), rtol=1e-6, atol=1e-6)
    np.testing.assert_array_equal(maximum, np.maximum(a, b))
    np.testing.assert_array_equal(chosen, np.where(a > b, a - b, a + b))
    np.testing.assert_allclose(quarter, np.abs(a) / 4, rtol=1e-6)


def test_impossible_is_the_logarithm_of_zero():
    others = np.array([IMPOSSIBLE, *range(1, SIMD_WIDTH)], np.float32)
    exp, log_add_exp, *_ = computed(np.full(SIMD_WIDTH, IMPOSSIBLE), others)
    assert not exp.any()
    np.testing.assert_array_equal(log_add_exp, others)


@pytest.mark.parametrize("tags", [1, 15, 16, 17, 45, 472])
def test_reductions_of_a_padded_row(tags):
    row = np.full(simd.padded(tags), IMPOSSIBLE)
    row[:tags] = np.random.default_rng(tags).integers(-3, 4, tags)  # Many ties.
    top, position, log_total, bits, total = reductions(row)
    assert (top, position) == (row.max(), row.argmax())
    assert log_total == pytest.approx(logsumexp(row[:tags]), abs=1e-5)
    assert bits == sum(1 << i for i in range(SIMD_WIDTH) if row[i] >= 0)
    assert total == pytest.approx(row[:SIMD_WIDTH].sum())


def test_aligned_zeros_start_on_a_cache_line():
    for height in range(1, 20):
        array = simd.aligned_zeros(height, SIMD_WIDTH)
        assert (array.ctypes.data % 64, array.shape, array.any()) == (
            0,
            (height, SIMD_WIDTH),
            False,
        )
