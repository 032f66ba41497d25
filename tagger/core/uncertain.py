"""Uncertain labels: a token's tag is not known at all, or is known to be one of several.

Users write these as None and as a set. A corpus holds them as strings like its other labels, with
a NUL character, which no real label has, before each choice.
"""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from tagger.core.arrays import Bools
from tagger.errors import TaggerError

UNKNOWN = "\0"


def as_string(tag: Any) -> Any:
    """The string that stands for None or for a set. Any other tag stays as it is."""
    if tag is None:
        return UNKNOWN
    if not isinstance(tag, Set):
        return tag
    if not tag or not all(isinstance(choice, str) and choice for choice in tag):
        raise TaggerError(f"a set of tags must hold one or more strings, not {tag!r:.60}")
    return min(tag) if len(tag) == 1 else "".join(UNKNOWN + choice for choice in sorted(tag))


def as_given(label: str) -> Any:
    """The inverse of `as_string`."""
    return (frozenset(choices(label)) or None) if label.startswith(UNKNOWN) else label


def choices(label: str) -> list[str]:
    """The labels that this one may be. The list is empty if it may be any."""
    return list(filter(None, label.split(UNKNOWN))) if label.startswith(UNKNOWN) else [label]


def all_choices(labels: Sequence[str]) -> list[str]:
    """Each real label among these, whether it stands alone or in a set."""
    return list(dict.fromkeys(choice for label in labels for choice in choices(label)))


def is_uncertain(labels: Sequence[str]) -> Bools:
    return np.array([label.startswith(UNKNOWN) for label in labels], bool)
