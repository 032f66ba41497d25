"""The hash table answers as a dict does."""

import numpy as np
import pytest

from tagger.kernels.hash_table import build_index, numbered, numbers_of


# One key short of a power of two, the table is at its fullest and many buckets overflow.
@pytest.mark.parametrize("size", [0, 1, 7, 2**16 - 1])
def test_present_and_absent_keys(size):
    random = np.random.default_rng(size)
    keys = random.choice(1 << 62, 2 * size + 1, replace=False)
    numbers = random.integers(1, 1 << 31, size)
    index = build_index(keys[:size], numbers)
    assert numbers_of(index, keys).tolist() == [*numbers, *[0] * (size + 1)]


def test_no_negative_key_is_entered_or_found():
    keys = np.array([-1, 5, -2, 0])
    assert numbers_of(build_index(keys, np.arange(1, 5)), keys).tolist() == [0, 2, 0, 4]


def test_numbering_agrees_with_numpy():
    random = np.random.default_rng(0)
    for size, limit in [(0, 1), (1, 1), (5000, 40), (5000, 1 << 62)]:
        keys = random.integers(limit, size=size)
        for ours, theirs in zip(numbered(keys), np.unique(keys, return_inverse=True), strict=True):
            assert np.array_equal(ours, theirs)
