"""Spans as OntoNotes' columns write them: `(PERSON*`, `*`, `*)`, or `(GPE)` for one token."""

import re
from collections.abc import Iterator, Sequence

from tagger.errors import TaggerError

_BRACKETED = re.compile(r"(?:\(([^()*]+))?\*?(\)?)")


def holds_brackets(labels: Sequence[str]) -> bool:
    return all(map(_BRACKETED.fullmatch, labels)) and any("*" in label for label in labels)


def as_iob2(labels: Sequence[str]) -> Iterator[str]:
    """One sentence's labels."""
    inside = ""
    for label in labels:
        if not (match := _BRACKETED.fullmatch(label)) or (inside and match[1]):
            raise TaggerError(f"{label!r:.40} opens a span inside another, as a parse tree does")
        yield f"B-{match[1]}" if match[1] else f"I-{inside}" if inside else "O"
        inside = "" if match[2] else match[1] or inside
    if inside:
        raise TaggerError(f"a span of {inside} in this sentence lacks its closing bracket")
