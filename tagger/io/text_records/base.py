"""What the readers of tables and of JSON share."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from tagger.errors import TaggerError

HEAD_LINES = 200
"""So many lines, or records, decide how a file is read."""


class Record(NamedTuple):
    """A text to tag, and the line of its file on which it starts."""

    id: Any
    """A string from a table, any value from JSON, or else the record's number from 0."""
    text: str
    line: int


def listing(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:30].strip()) for name in islice(names, 20))


def no_such_field(name: str, wanted: str, option: str, names: Iterable[str]) -> TaggerError:
    return TaggerError(
        f"{name} has no field named {wanted!r}; give `{option}=` one of {listing(names)}"
    )
