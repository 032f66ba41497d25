"""Templates, such as `lower[-1] lower[0]`, and the integer keys of the features that they yield.

A key holds the template's number in its top bits and the number of each part's value below.
Value 0 is the edge of the sentence. Value -1 is one that training never saw, and makes the key
negative.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Ints
from tagger.errors import TaggerError
from tagger.features.attributes import attribute_named
from tagger.kernels.jit import inline, kernel, routine, unsigned
from tagger.limits import MAX_WINDOW

VALUE_BITS = 54
MAX_TEMPLATES = 512
MAX_PARTS = 3
CHUNK = 128
"""The keys of this many tokens are made, and looked up, together."""

BIAS = "bias"
CUSTOM = "listed[0]"  # The features that a function, a gazetteer or a dict lists for each token.
DENSE = "encoder[0]"  # A vector for each token, which may depend on its whole sentence.
EMITTED = "emitted[0]"  # What an HMM emits: the word, or the class of an unknown word.
PREVIOUS = "tag[-1]"
PAIR = "tag[-2] tag[-1]"
JOINED = "tag[-1] frequent[0]"  # The previous tag joined with the word, if that is frequent.

SPECIAL = ("tag", "listed", "vector", "encoder")
"""The names in templates that are not attributes of a word."""


class Template(NamedTuple):
    text: str
    number: int
    attributes: tuple[str, ...]
    offsets: tuple[int, ...]

    @classmethod
    def parse(cls, text: str, number: int = 0) -> "Template":
        if text == BIAS:
            return cls(text, number, (), ())
        parts = [re.fullmatch(r"(\w+)\[([-+]?\d{1,9})\]", part) for part in text.split()]
        pairs = [(part[1], int(part[2])) for part in parts if part]
        if not 0 < len(pairs) == len(parts) <= MAX_PARTS:
            raise TaggerError(
                f"{text!r} is not a template: write up to {MAX_PARTS} attributes, each with its "
                "offset, as in 'suffix3[-1] lower[0]'"
            )
        attributes, offsets = zip(*pairs, strict=True)
        if max(map(abs, offsets)) > MAX_WINDOW:
            raise TaggerError(f"{text!r} looks further than the limit of {MAX_WINDOW} words")
        text = " ".join(f"{name}[{offset}]" for name, offset in pairs)
        if text not in (CUSTOM, DENSE, PREVIOUS, PAIR, JOINED) and attributes != ("vector",):
            for name in attributes:
                attribute_named(name)
        return cls(text, number, attributes, offsets)

    @property
    def role(self) -> str:
        """`word` if one word decides it and `words` if several do; or one of SPECIAL."""
        if self.attributes and self.attributes[0] in SPECIAL:
            return self.attributes[0]
        return "words" if len(set(self.offsets)) > 1 else "word"

    @property
    def offset(self) -> int:
        return self.offsets[0] if self.offsets else 0

    @property
    def bits(self) -> int:
        """How many bits of the key each part has."""
        return VALUE_BITS // max(len(self.attributes), 1)

    def key(self, *values: Any) -> Ints:
        """The keys of the features with these values, an array for each part."""
        key = np.array(self.number << VALUE_BITS)
        for part, value in enumerate(values):
            key = key | np.asarray(value, np.int64) << part * self.bits
        return key

    def values(self, key: Any) -> list[Any]:
        """The inverse of `key`."""
        mask = (1 << self.bits) - 1
        return [key >> part * self.bits & mask for part in range(len(self.attributes))]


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
