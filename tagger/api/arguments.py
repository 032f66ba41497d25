"""Checking the words, positions and pins that users pass to a tagger."""

from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from tagger.core.batch import Observation
from tagger.core.corpus import check_sentence_length
from tagger.errors import TaggerError
from tagger.models.decoder import Allowed

Words = Iterable[Observation]
Pins = Mapping[int, str | Collection[str]]


def as_sentence(words: Words, has_features: bool) -> list[Any]:
    """A list of words, or of (word, column, ...) tuples for a model that `has_features`."""
    if type(words) is not list:
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            raise TaggerError(
                f"expected a list of words, not {words!r:.60}; for raw text, use tag_text"
            )
        words = list(words)
    check_sentence_length(len(words))
    if has_features:
        return [tuple(seen) if isinstance(seen, list) else seen for seen in words]
    return words


def as_position(i: int, length: int) -> int:
    """A position from 0. A negative one counts from the end, as in a list."""
    if not isinstance(i, Integral) or not -length <= i < length:
        raise TaggerError(f"there is no position {i!r} in a sentence of {length} words")
    return int(i % length)


def as_allowed(fixed: Pins, known: list[str], length: int) -> Allowed:
    """Which of the `known` labels each word may take."""
    if not isinstance(fixed, Mapping):
        raise TaggerError(f"fixed must be a dict such as {{2: 'VB'}}, not {fixed!r:.60}")
    allowed = np.ones((length, len(known)), bool)
    for position, pin in fixed.items():
        labels = list(pin) if isinstance(pin, Iterable) and not isinstance(pin, str) else [pin]
        for label in labels:
            if label not in known:
                raise TaggerError(f"the model has no tag {label!r}: {' '.join(known):.400}")
        allowed[as_position(position, length)] &= [x in labels for x in known]
    return Allowed(allowed, np.arange(length))
