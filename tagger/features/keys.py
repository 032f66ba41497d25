"""Compiled code that makes the key of each template at each token."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tagger.core.arrays import Ints
from tagger.features.templates import MAX_PARTS, Template
from tagger.kernels.jit import inline, kernel, routine, unsigned

CHUNK = 128
"""The keys of this many tokens are made, and looked up, together."""


def compile_templates(templates: Sequence[Template], attributes: Sequence[str]) -> Ints:
    """A row for each template: key, parts, bits, then each part's attribute and offset.

    A template of one word gets offset 0, because it is read once for each word type.
    """
    code = np.zeros((len(templates), 3 + 2 * MAX_PARTS), np.int64)
    for row, template in zip(code, templates, strict=True):
        row[:3] = template.key(), len(template.attributes), template.bits
        for part, name in enumerate(template.attributes):
            offset = template.offsets[part] if template.role == "words" else 0
            row[3 + 2 * part : 5 + 2 * part] = attributes.index(name), offset
    return code


@inline
def type_at(types: Ints, token: int, start: int, end: int) -> Any:
    """The token's type, or 0 if it lies outside the sentence `start : end`."""
    return np.uint32(types[unsigned(token)] if start <= token < end else 0)


def neighbour_table(reach: int) -> Ints:
    """`near[reach + offset, i]` will be the type at that offset from token i of a chunk."""
    return np.empty((2 * reach + 1, CHUNK), np.int32)


@routine
def write_keys(
    code: Ints, values: Ints, types: Ints, bounds: Ints, first: int, near: Ints, keys: Ints
) -> int:
    """Fill `near` and `keys` for the chunk of tokens from `first`, and return its length.

    `values` is [types, attributes], and `keys` is filled template by template.
    """
    count, reach = CHUNK if first + CHUNK < len(types) else len(types) - first, len(near) // 2
    sentence = _sentence_of(bounds, first)
    for i in range(count):
        while bounds[sentence + 1] <= first + i:
            sentence += 1
        start, end = bounds[sentence], bounds[sentence + 1]
        for row in range(len(near)):
            near[row, i] = type_at(types, first + i + row - reach, start, end)
    for template in range(len(code)):
        own, key = keys[template * count :], code[template, 0]
        for i in range(count):
            own[i] = key
        for part in range(code[template, 1]):
            attribute, shift = unsigned(code[template, 3 + 2 * part]), part * code[template, 2]
            words = near[reach + code[template, 4 + 2 * part]]
            for i in range(count):
                own[i] |= np.int64(values[unsigned(words[i]), attribute]) << shift
    return count


@kernel
def feature_keys(
    code: Ints, values: Ints, types: Ints, bounds: Ints, near: Ints, keys: Ints
) -> None:
    """The key of one compiled template at every token."""
    for first in range(0, len(types), CHUNK):
        write_keys(code, values, types, bounds, first, near, keys[first:])


@inline
def _sentence_of(bounds: Ints, token: int) -> int:
    """A binary search. With numba's `searchsorted`, every process starts 0.2 s later."""
    low, high = 0, len(bounds) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if bounds[middle] <= token else (low, middle)
    return low
