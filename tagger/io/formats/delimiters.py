"""Cutting a table's lines into cells, at tabs, spaces, commas, semicolons or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from tagger.core.spans import marks_spans
from tagger.io.formats.base import split_fields
from tagger.io.formats.headers import Row, names_columns
from tagger.limits import MAX_LINE_CHARACTERS

RAGGED_WIDTH = 8
"""Tables at least this wide may differ in width from sentence to sentence, as OntoNotes' do."""

_TABS = "\t+"  # tabs that align the columns, so that several count as one
_NAMES = {"\t": "tabs", _TABS: "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}


class QuoteError(Exception):
    """A quote opens a cell on the line `args[0]` and does not close it."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = False

    def __str__(self) -> str:
        return _NAMES[self.delimiter]

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """The number of each row's first line, and its cells without the spaces around them."""
        if self.quoted:
            return self._quoted_rows(lines)
        return enumerate(map(_at_spaces if self.delimiter == " " else self._split, lines), 1)

    def _split(self, line: str) -> Row:
        cells = re.split(_TABS, line) if self.delimiter == _TABS else line.split(self.delimiter)
        return [cell.strip(" ") for cell in cells] if " " in line else cells

    def _quoted_rows(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(MAX_LINE_CHARACTERS)
        reader = csv.reader(
            (x + "\n" for x in lines), delimiter=self.delimiter, skipinitialspace=True
        )
        number = 1
        try:
            for cells in reader:
                if reader.line_num > number and any(map(self._holds_rows, cells)):
                    raise QuoteError(number)
                yield number, [cell.strip(" \t") for cell in cells]
                number = reader.line_num + 1
        except csv.Error:
            raise QuoteError(number) from None

    def _holds_rows(self, cell: str) -> bool:
        """Whether a stray quote has swallowed rows. In real text, a space follows a comma."""
        cut = re.search(rf"^[{self.delimiter}]|[{self.delimiter}](?![ \n]|\d{{3}}\b)", cell)
        return "\n" in cell and cell[0] != "[" and bool(cut)


def _at_spaces(line: str) -> Row:
    cells: Row = split_fields(line)
    # In ` O`, the word is a space.
    return ["", *cells] if len(cells) == 1 and line[0] == " " and marks_spans(cells[0]) else cells


def find_dialect(head: Sequence[str]) -> Dialect | None:
    """The delimiter that cuts the most lines into the same number of cells, if there is one."""
    lines = list(islice((x for x in head if x.strip(" \t") and not x.startswith("# ")), 500))
    lines = [x for x in lines if not x.lstrip().startswith(("#", "-DOCSTART-", "<"))][:150] or lines
    text = "\n".join(lines)
    dialects = [Dialect(x, _is_quoted(head, x)) for x in _NAMES if x[0] in text]
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        # Spaces also cut at tabs, so they would win in a file of tabs that has one faulty row.
        dialects = [dialect for dialect in dialects if dialect.delimiter != " "]
    scores = {dialect: _score(dialect, lines) for dialect in dialects}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= 0.5 else None


def _score(dialect: Dialect, lines: Sequence[str]) -> float:
    """The share of the rows that have the usual width; more if a header shows the delimiter."""
    try:
        rows = [row for _, row in dialect.rows(lines) if any(row)]
    except QuoteError:  # The reader will report it.
        return _score(Dialect(dialect.delimiter), lines)
    if dialect.delimiter != " " and any(map(names_columns, rows[:20])):
        return 2
    widths = [len(row) for row in rows if len(row) > 1]
    ragged = sum(a == b >= RAGGED_WIDTH for a, b in pairwise(widths))
    share = max([ragged, *Counter(widths).values()]) / max(len(rows), 1)
    # `cats N;PL` is parted by its space.
    spaced = sum(bool(re.match(r"[^ ]+ +[^\d ]", row[0])) for row in rows)
    return share - 0.1 * (dialect.delimiter in ",;|" and 2 * spaced > len(rows))


def _is_quoted(head: Sequence[str], delimiter: str) -> bool:
    """Whether quotes wrap cells, as a spreadsheet's do, rather than being words themselves."""
    if delimiter not in ("\t", "|"):
        return delimiter in ",;"
    first = [line for line in head[:10] if line]
    if all(line[0] == '"' and f'"{delimiter}"' in line[1:-1] for line in first):
        return True
    text = "\n".join(line for line in head if '"' in line and not line.startswith(("# ", "<")))
    quoted = re.compile(rf'(?<![^\n{delimiter}])"((?:[^"{delimiter}]|"")*+)"(?![^\n{delimiter}])')
    # Only a cell that needs its quotes shows them to be no part of the word.
    needed = any(re.search(r'[",]|.\n.', cell) for cell in quoted.findall(text))
    return needed and '"' not in quoted.sub("", text)
