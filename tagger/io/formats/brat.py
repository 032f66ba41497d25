"""brat's standoff files: `a.txt` holds a text, and `a.ann` its spans."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from tagger.errors import TaggerError
from tagger.io.formats.annotations import Span, SpanRecord, label_tokens
from tagger.io.formats.base import Choice, LabelledWords, Report
from tagger.io.formats.offsets import in_characters
from tagger.io.sources import Input, Lines, open_text

P = TypeVar("P")

_SPAN = re.compile(r"T\S*\s+(\S+) +(\d{1,12} +\d{1,12}(?: *; *\d{1,12} +\d{1,12})*)(?:\s(.*))?")
_OTHER = re.compile(r"([REAMN#]\d\S*|\*)\s")  # Relations, events, attributes and notes.


def without_companions(paths: Sequence[P]) -> list[P]:
    """The paths without the text of each `.ann` file among them, and without brat's settings."""
    texts = {str(path)[:-4] + ".txt" for path in paths if str(path).endswith(".ann")}
    return [x for x in paths if not texts or not (str(x) in texts or str(x).endswith(".conf"))]


def annotation_files(paths: Sequence[Input], report: Report) -> Sequence[Input]:
    """The files of one source, with an `.ann` file standing for each pair of brat's files."""
    if len(paths) == 1 and str(paths[0]).endswith(".txt"):
        spans = Path(str(paths[0])).with_suffix(".ann")
        return [spans] if spans.is_file() else paths
    folders = {Path(str(path)).parent for path in paths if str(path).endswith(".ann")}
    kept = []
    for path in without_companions(paths):
        if str(path).endswith(".txt") and Path(str(path)).parent in folders:
            report.note("skipped texts with no .ann file", str(path))
        else:
            kept.append(path)
    return kept


def recognise(head: Sequence[str]) -> bool:
    return any(re.match(r"T\d+\s+\S+ \d+ \d+([;\s]|$)", line) for line in head[:20])


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    path = Path(lines.name).with_suffix(".txt")
    if not path.is_file():
        raise TaggerError(f"{lines.name} holds brat's spans, but their text, {path}, is missing")
    with open_text(path, choice.encoding) as stream:
        text = stream.read()
    spans = list(_spans(lines, report))
    if not spans:
        report.note("texts with no spans, read as holding no entities", lines.name)
    # brat shows each line as a sentence.
    record = SpanRecord(1, text, spans, sentence_starts=[x.end() for x in re.finditer("\n", text)])
    records, unit = in_characters([record], choice.offsets, lines, report)
    report.recognised(f"brat, spans counted in {unit}")
    return label_tokens(records, lines, report, find_sentences=True)


def _spans(lines: Lines, report: Report) -> Iterator[Span]:
    for number, line in enumerate(lines, 1):
        if match := _SPAN.fullmatch(line.strip()):
            label, offsets, quote = match.groups()
            pieces = [tuple(map(int, piece.split())) for piece in offsets.split(";")]
            spans = _joined_pieces(label, pieces, quote or "")
            yield from spans
            if len(spans) > 1:
                report.note("spans in several pieces, read as a span each", lines.name, number)
        elif line.strip() and not _OTHER.match(line):
            raise lines.error(number, f"expected a span such as 'T1 PER 0 3 Ada', not {line!r:.60}")


def _joined_pieces(label: str, pieces: Sequence[Sequence[int]], quote: str) -> list[Span]:
    """brat parts a span at each line end, and its quote joins the pieces with a space."""
    if len(pieces) == 1:
        return [Span(pieces[0][0], pieces[0][1], [label], quote)]
    spans: list[Span] = []
    for start, end in pieces:
        own, quote = quote[: end - start], quote[end - start + 1 :]
        if spans and 0 <= start - spans[-1].end <= len("\r\n"):
            before = spans.pop()
            start, own = before.start, f"{before.quote} {own}".strip()
        spans.append(Span(start, end, [label], own))
    return spans
