"""The first rows of a table, from which the rest is judged."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from tagger.io.formats import roles
from tagger.io.formats.base import Choice
from tagger.io.formats.conllu import NOT_A_WORD
from tagger.io.formats.header import find_header
from tagger.io.formats.table import Dialect, QuoteError, Row
from tagger.io.sources import Lines
from tagger.limits import MAX_COLUMNS

_ROWS = 3_000
_BREAK = re.compile(r"</?(s|p|doc|text|corpus)( .*)?>|EOS|sep=.?", re.IGNORECASE)


def is_break(row: Row) -> bool:
    """A blank row, a document break, or a mark such as `<s>` that stands alone."""
    text = " ".join(row).strip()
    return not text or "-DOCSTART-" in text.split() or bool(_BREAK.fullmatch(text))


class Sample:
    """The header, and the first tokens as `columns`."""

    def __init__(self, lines: Lines, dialect: Dialect, choice: Choice) -> None:
        self.name, self.dialect = lines.name, dialect
        numbered: list[tuple[int, Row]] = []
        with suppress(QuoteError):  # it is raised again when the rows are read
            numbered.extend(islice(dialect.rows(lines.head), _ROWS))
        filled = [(number, row) for number, row in numbered if not is_break(row)]
        for number, row in filled:
            if len(row) > MAX_COLUMNS:
                raise lines.error(number, f"more than the limit of {MAX_COLUMNS:,} columns")
        self.header_line, self.header = find_header(filled, choice)
        filled = [(n, row) for n, row in filled if n > self.header_line and row != self.header]
        filled = [(n, row) for n, row in filled if not row[0].startswith("#")] or filled
        inside = range(filled[0][0], filled[-1][0]) if filled else range(0)
        self.breaks = sum(n in inside and is_break(row) for n, row in numbered)

        rows = [row for _, row in filled]
        if self.header and dialect.delimiter != " ":
            self.width = len(self.header)
            rows = list(map(self.pad, rows))
        else:
            widths = Counter(map(len, rows))
            self.width = max(widths, key=lambda n: (n > 1, widths[n], -n), default=0)
            rows = [row for row in rows if len(row) == self.width]
        rows = [row for row in rows if not NOT_A_WORD.fullmatch(row[0])] or rows
        self.names = self.header if len(self.header) == self.width else [""] * self.width
        self.columns: list[roles.Column] = list(zip(*rows, strict=True))

    def pad(self, row: Row) -> Row:
        return (row + [""] * self.width)[: self.width]

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({self.names[column]})" if self.names[column] else "")

    def listing(self) -> str:
        """Each column's number, with its name or else its first value."""
        return ", ".join(
            f"{i + 1} ({self.names[i] or next(filter(None, values), '')!r:.30})"
            for i, values in enumerate(self.columns[:20])
        )
