"""Cutting lines into cells: tabs, spaces, or commas and quotes as spreadsheets write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tagger.core.spans import marks_spans
from tagger.io.formats.base import split_fields
from tagger.io.formats.roles import names_columns

Row = list[str]
_TABS = "\t+"  # tabs that align the columns, so that several count as one
_NAMES = {"\t": "tabs", _TABS: "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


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
        ended = (line + "\n" for line in lines)
        reader = csv.reader(ended, delimiter=self.delimiter, skipinitialspace=True)
        number = 1
        try:
            for cells in reader:
                if reader.line_num > number and any(map(self._swallowed_rows, cells)):
                    raise QuoteError(number)
                yield number, [cell.strip(" \t") for cell in cells]
                number = reader.line_num + 1
        except csv.Error:
            raise QuoteError(number) from None

    def _swallowed_rows(self, cell: str) -> bool:
        first, newline, _ = cell.partition("\n")
        return bool(newline) and first[:1] != "[" and (self.delimiter in first or "\t" in cell)


def _at_spaces(line: str) -> Row:
    cells: Row = split_fields(line)
    # In ` O`, the word is a space.
    return ["", *cells] if len(cells) == 1 and line[0] == " " and marks_spans(cells[0]) else cells


class QuoteError(Exception):
    """A quote opens a cell on the line `args[0]` and does not close it."""


def find_dialect(head: Sequence[str]) -> Dialect | None:
    """The delimiter that cuts the most lines into the same number of cells, if there is one."""
    lines = list(islice((line for line in head if line.strip(" \t")), 150))
    lines = [x for x in lines if not x.startswith(("#", "-DOCSTART-", "<"))] or lines
    shares = {}
    text = "\n".join(lines)
    for delimiter in (x for x in _NAMES if x[0] in text or x == " "):
        # Each line is cut apart from the others, so that a stray quote spoils only its own.
        rows = [row for line in lines if any(row := _cut(line, delimiter))]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if any(map(names_columns, rows[:20])) and delimiter != " ":
            shares[delimiter] = 2.0
        elif widths:
            shares[delimiter] = max(widths.values()) / len(rows)
            if delimiter in ",;|" and 2 * _count(r"[^ ]+ +[^\d ]", rows) > len(rows):
                shares[delimiter] -= 0.1  # `cats N;PL` is parted by its space
    # Spaces also cut at tabs, so they would win in a file of tabs that has one faulty row.
    if shares.get("\t", 0) >= 0.5 and 2 * sum("\t" in x.strip() for x in lines) >= len(lines):
        shares.pop(" ", None)
    best = max(shares, key=shares.__getitem__, default=None)
    if best is None or shares[best] < 0.5:
        return None
    return Dialect(best, best in ",;" or (best in "\t|" and _is_quoted(head, best)))


def _cut(line: str, delimiter: str) -> Row:
    try:
        return next(Dialect(delimiter, delimiter in ",;").rows([line]))[1]
    except QuoteError:
        return []


def _count(pattern: str, rows: Iterable[Row]) -> int:
    return sum(bool(re.match(pattern, row[0])) for row in rows)


def _is_quoted(head: Sequence[str], delimiter: str) -> bool:
    """Whether quotes wrap cells, as a spreadsheet's do, rather than being words themselves."""
    first = [line for line in head[:10] if line]
    if first and all(line[0] == '"' and f'"{delimiter}"' in line[1:-1] for line in first):
        return True
    lines = (line for line in head if '"' in line and not line.startswith("# "))
    cells = {cell for line in lines for cell in line.split(delimiter) if '"' in cell}
    # Only a cell that needs its quotes shows them to be no part of the word.
    needed = any(re.search('[",]', cell[1:-1]) for cell in cells)
    return needed and all(map(_QUOTED_CELL.fullmatch, cells))
