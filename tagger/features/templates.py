"""Templates, such as `lower[-1] lower[0]`, and the integer keys of the features that they yield.

A key holds the template's number in its top bits and the number of each part's value below.
Value 0 is the edge of the sentence. Value -1 is one that training never saw, and makes the key
negative.
"""

import re
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Ints
from tagger.errors import TaggerError
from tagger.features.attributes import attribute_named
from tagger.limits import MAX_WINDOW

VALUE_BITS = 54
MAX_TEMPLATES = 512
MAX_PARTS = 3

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
