"""Turning spans of characters, as annotation tools export them, into a label for each token."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from tagger.core.corpus import UNNAMED, SentenceText
from tagger.features.conventions import Conventions
from tagger.io.formats.base import LabelledWords, Report
from tagger.io.sources import Lines

Extent = tuple[int, int]
"""The offset of a token's first character, and the offset just after its last."""

_RECORDS_AT_ONCE = 1_000


class Span(NamedTuple):
    start: int
    end: int
    labels: Sequence[str]
    quote: str | None = None
    """The span's own text, which some tools save beside its offsets."""


@dataclass(frozen=True)
class SpanRecord:
    """A text and its spans, with the tokens and sentences of the tool that saved it, if any."""

    line: int
    text: str
    spans: Sequence[Span]
    tokens: Sequence[Extent] = ()
    sentence_starts: Sequence[int] = ()
    token_lines: Sequence[int] = ()


def placed(record: SpanRecord, declared: Sequence[Extent]) -> SpanRecord:
    """Move offsets that count as the tokens' `declared` ones do, so that they count in the text.

    A tool may count from the start of a larger text, or in another unit.
    """
    if not declared or list(declared) == list(record.tokens):
        return record
    starts, ends = zip(*declared, strict=True)

    def start_of(offset: int) -> int:
        i = min(bisect_right(ends, offset), len(ends) - 1)
        return record.tokens[i][0] + max(offset - starts[i], 0)

    def end_of(offset: int) -> int:
        i = max(bisect_left(starts, offset) - 1, 0)
        return record.tokens[i][1] - max(ends[i] - offset, 0)

    spans = [Span(start_of(span.start), end_of(span.end), span.labels) for span in record.spans]
    return replace(record, spans=spans, sentence_starts=list(map(start_of, record.sentence_starts)))


def label_tokens(
    records: Sequence[SpanRecord], lines: Lines, report: Report, find_sentences: bool = False
) -> Iterator[LabelledWords]:
    """The records' tokens with IOB2 labels. Their spans must count characters of their text."""
    # Some people mark each word as a span of its own, and type the prefixes into the labels.
    names = {name for record in records for span in record.spans for name in span.labels}
    prefixed = all(name == "O" or name.startswith(("B-", "I-")) for name in names)
    for first in range(0, len(records), _RECORDS_AT_ONCE):
        for record in _tokenized(records[first : first + _RECORDS_AT_ONCE], find_sentences):

            def note(what: str, line: int = record.line) -> None:
                report.note(what, lines.name, line)

            spans = _usable_spans(record, note)
            tokens = _cut(record.tokens, sorted({edge for span in spans for edge in span[:2]}))
            if len(tokens) > len(record.tokens):
                note("records in which a span cuts a token, which was split")
            yield from _sentences(record, tokens, _iob2(tokens, spans, prefixed))


def _tokenized(records: Sequence[SpanRecord], find_sentences: bool) -> Iterator[SpanRecord]:
    """Give our own tokens to the records that have none."""
    texts = ["" if record.tokens else record.text for record in records]
    if not any(texts):
        yield from records
        return
    # This is slow to import, and most corpora bring their own tokens.
    from tagger.segment.segmenter import Segmenter, text_starts

    batch = Segmenter(Conventions(splits_characters=True)).segment(texts)
    assert batch.text is not None and batch.documents is not None
    documents = pairwise(batch.documents.bounds)
    for record, origin, (first, last) in zip(records, text_starts(texts), documents, strict=False):
        if record.tokens:
            yield record
            continue
        words = slice(batch.bounds[first], batch.bounds[last])
        starts, ends = batch.text.start[words] - origin, batch.text.end[words] - origin
        tokens = list(zip(starts.tolist(), ends.tolist(), strict=True))
        found = (batch.text.start[batch.bounds[first:last]] - origin).tolist() * find_sentences
        yield replace(record, tokens=tokens, sentence_starts=[*record.sentence_starts, *found])


def _cut(tokens: Sequence[Extent], edges: Sequence[int]) -> list[Extent]:
    """The tokens, divided at each of the sorted edges that lies inside one."""
    pieces: list[Extent] = []
    for start, end in tokens:
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        pieces += pairwise([start, *dict.fromkeys(inner), end])
    return pieces


def _usable_spans(record: SpanRecord, note: Callable[[str], None]) -> list[Span]:
    """Spans that each have a label and a token, and do not overlap. The longer of two wins."""
    starts, ends = [start for start, _ in record.tokens], [end for _, end in record.tokens]
    labels: dict[Extent, dict[str, None]] = {}
    for start, end, names, _ in record.spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if not names:
            note("skipped spans with no label")
        elif first > last or start >= end:
            note("skipped spans that hold no token")
        else:
            trimmed = max(start, starts[first]), min(end, ends[last])
            labels.setdefault(trimmed, {}).update(dict.fromkeys(names))
    kept, taken = [], bytearray(len(record.text))
    for start, end in sorted(labels, key=lambda extent: (extent[0] - extent[1], extent[0])):
        if taken.find(1, start, end) >= 0:
            note("skipped spans that overlap a longer one")
            continue
        if len(labels[start, end]) > 1:
            note("spans with several labels, of which the first was kept")
        taken[start:end] = b"\1" * (end - start)
        kept.append(Span(start, end, list(labels[start, end])))
    return kept


def _iob2(tokens: Sequence[Extent], spans: Sequence[Span], prefixed: bool) -> list[str]:
    starts, labels = [start for start, _ in tokens], ["O"] * len(tokens)
    for start, end, (name, *_), _ in spans:
        if name != "O":
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            opening = name if prefixed else f"B-{name}"
            labels[first:last] = [opening] + [f"I{opening[1:]}"] * (last - first - 1)
    return labels


def _sentences(
    record: SpanRecord, tokens: Sequence[Extent], labels: Sequence[str]
) -> Iterator[LabelledWords]:
    """The record, divided at those of its sentence starts that lie inside no span."""
    starts, own_starts = [start for start, _ in tokens], [start for start, _ in record.tokens]
    firsts = {bisect_left(starts, start) for start in record.sentence_starts} - {len(tokens)}
    bounds = {0, len(tokens), *(i for i in firsts if not labels[i].startswith("I-"))}
    for first, last in pairwise(sorted(bounds)):
        text = sentence_text(record.text, tokens[first:last])
        if first:
            text = text._replace(gap=record.text[tokens[first - 1][1] : starts[first]])
        word_lines = [
            record.token_lines[bisect_right(own_starts, start) - 1]
            for start in (starts[first:last] if record.token_lines else ())
        ]
        yield LabelledWords(
            word_lines[0] if word_lines else record.line,
            [record.text[start:end] for start, end in tokens[first:last]],
            {UNNAMED: labels[first:last]},
            word_lines=word_lines,
            text=text,
        )


def sentence_text(text: str, tokens: Sequence[Extent]) -> SentenceText:
    """The part of the text from the first of these tokens to the last."""
    origin = tokens[0][0]
    starts, ends = [start - origin for start, _ in tokens], [end - origin for _, end in tokens]
    return SentenceText(text[origin : tokens[-1][1]], starts, ends)
