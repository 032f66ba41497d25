"""Turning spans of characters, as annotation tools export them, into a label for each token."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from tagger.errors import TaggerError
from tagger.io.formats.shapes import Record
from tagger.segment.tokenizer import token_spans

Extent = tuple[int, int]

_KEYS = (
    ("start", "start_offset", "startOffset", "start_char", "begin"),
    ("end", "end_offset", "endOffset", "end_char"),
    ("label", "labels", "type", "tag", "entity", "entity_group"),
)


class Span(NamedTuple):
    start: int
    end: int
    label: str


class MisfitError(Exception):
    """The spans of a record cannot be written as one label for each token."""


def parse_span(value: Any) -> Span:
    """From `[0, 4, "LOC"]`, or from an object with a start, an end and a label."""
    parts = value
    if isinstance(value, dict):
        parts = [next((value[key] for key in keys if key in value), None) for keys in _KEYS]
    match parts:
        case [int(start), int(end), str(name) | int(name) | [str(name)], *_] if str(name).strip():
            return Span(start, end, str(name).strip())
    raise TaggerError(f"expected a span with a start, an end and a label, not {value!r:.60}")


def label(record: Record, spans: Sequence[Span]) -> tuple[list[str], list[str], bool]:
    """The words, their IOB2 labels, and whether a token had to be split to fit a span."""
    if record.tokens is not None:
        extents = _own_extents(record) if spans else [(0, 0)] * len(record.tokens)
        kept = [i for i, word in enumerate(record.tokens) if word.strip()]
        return [record.tokens[i] for i in kept], _iob2([extents[i] for i in kept], spans), False
    text = record.text or ""
    if any(span.start < 0 or span.end > len(text) for span in spans):
        raise MisfitError("a span lies outside the text")
    tokens = token_spans(text)
    # Our tokens yield to a span that ends at punctuation, as in `Oslo-based`, but not mid-word.
    edges = {edge for span in spans for edge in (span.start, span.end)}
    cuts = sorted(edge for edge in edges if any(map(_is_punctuation, text[edge - 1 : edge + 1])))
    extents = [
        piece
        for start, end in tokens
        for piece in pairwise(
            [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
        )
    ]
    words = [text[start:end] for start, end in extents]
    return words, _iob2(extents, spans), len(extents) > len(tokens)


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _own_extents(record: Record) -> list[Extent]:
    """Where each of the record's own tokens stands."""
    match record.fields:
        case {"start": list(starts), "end": list(ends)} if len(starts) == len(ends) == len(
            record.words
        ) and set(map(type, starts + ends)) == {int}:
            return list(zip(starts, ends, strict=True))
    extents, end = [], 0
    for word in record.words:
        if (start := (record.text or "").find(word, end)) < 0:
            raise TaggerError(f"spans count characters of 'text', which lacks {word!r:.40}")
        end = start + len(word)
        extents.append((start, end))
    return extents


def _iob2(tokens: Sequence[Extent], spans: Sequence[Span]) -> list[str]:
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    labels = ["O"] * len(tokens)
    for start, end, name in sorted(set(spans)):
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if first >= last or start >= end:
            raise MisfitError("a span holds no token")
        if starts[first] < start or ends[last - 1] > end:
            raise MisfitError("a span cuts a token")
        if labels[first] != "O":
            raise MisfitError("a span overlaps another")
        labels[first:last] = [f"B-{name}"] + [f"I-{name}"] * (last - first - 1)
    return labels
