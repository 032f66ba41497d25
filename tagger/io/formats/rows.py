"""Telling a table's tokens from its comments, its breaks and its faulty rows."""

import re
from collections.abc import Iterator
from itertools import chain

from tagger.errors import TaggerError
from tagger.io.formats import roles
from tagger.io.formats.base import split_fields
from tagger.io.formats.layout import Layout
from tagger.io.formats.sample import Sample, is_break
from tagger.io.formats.table import QuoteError, Row
from tagger.io.sources import Lines

_METADATA = re.compile(r"# +([\w.]+( \w+)? *=|newdoc$|newpar$)|#[\w.]+ = ")
_MARKS = frozenset("#-<")  # how comments and breaks that are as wide as a token start


def token_rows(lines: Lines, sample: Sample, layout: Layout) -> Iterator[tuple[int, Row | None]]:
    """Each token's line and cells, with None for a break."""
    width = sample.width
    needed = layout.word if layout.label is None else layout.label
    judge = _Judge(sample, layout)
    for number, row in _below_header(lines, sample):
        if len(row) == width and row[needed] and row[0][:1] not in _MARKS:
            yield number, None if row[layout.word] == "-DOCSTART-" else row
        elif judge.is_break(row):
            yield number, None
        elif not judge.is_comment(row):
            with lines.blame(number):
                row = judge.fit(row)
            yield number, row


def check_empty(lines: Lines, sample: Sample) -> None:
    """A table with no token in its sample must have none further down."""
    for number, row in _below_header(lines, sample):
        if not is_break(row):
            raise lines.error(number, "the first token stands too far down: delete the rows above")


def _below_header(lines: Lines, sample: Sample) -> Iterator[tuple[int, Row]]:
    header, header_line = sample.header or None, sample.header_line
    try:
        for number, row in sample.dialect.rows(lines):
            if number > header_line and row != header:
                yield number, row
    except QuoteError as error:
        raise lines.error(
            error.args[0], 'a quote opens a cell and does not close it; write the word " as """"'
        ) from None


class _Judge:
    """Decides on the rows that are not plainly tokens."""

    def __init__(self, sample: Sample, layout: Layout) -> None:
        self.sample, self.label = sample, layout.label
        self.labels = set(() if layout.label is None else sample.columns[layout.label])
        self.numbered = layout.word > 0 and roles.is_id(sample.columns[0])
        # Without a header, a short row may have lost any of its cells, the label among them.
        filled = [i for i, values in enumerate(sample.columns) if all(values) and not sample.header]
        self.needed = {*filled, *layout.features, layout.word, layout.label or layout.word}

    def is_break(self, row: Row) -> bool:
        # `,,,` in two columns is the word `,` with the tag `,`, unquoted.
        unquoted = self.sample.dialect.delimiter in ",;" and len(row) > self.sample.width + 1
        return is_break(row) and (any(row) or not unquoted)

    def is_comment(self, row: Row) -> bool:
        if not row[0].startswith("#"):
            return False
        text = " ".join(row).strip()
        if self.numbered or _METADATA.match(text):
            return True
        if len(row) != self.sample.width or not all(row[i] for i in self.needed):
            return " " in text and not self._fits(split_fields(text))
        spaced = self.sample.dialect.delimiter == " "
        return (row[0] == "#" if spaced else row[0].startswith("# ")) and not self._fits(row)

    def fit(self, row: Row) -> Row:
        width, dialect = self.sample.width, self.sample.dialect
        cells = list(chain.from_iterable(map(split_fields, row)))
        if len(row) < width and self._fits(cells):
            return cells  # spaces in place of a tab
        shown = f"{dialect.delimiter[0].join(row)!r:.60}"
        if any(row[width:]) or not any(row):
            advice = f"; put a word that holds {dialect} in quotes" * dialect.quoted
            raise TaggerError(
                f"expected {width} columns parted by {dialect}, not {len(row)}: {shown}{advice}"
            )
        if len(row) <= max(self.needed) or (self.label is not None and not row[self.label]):
            raise TaggerError(
                f"the row {shown} lacks its label or another column; "
                "if it is no token, delete it or start it with '# '"
            )
        return self.sample.pad(row)

    def _fits(self, row: Row) -> bool:
        if len(row) != self.sample.width:
            return False
        if self.label is None:
            return len(row) > 1 and roles.looks_like_label(row[-1])
        return row[self.label] in self.labels or roles.looks_like_label(row[self.label])
