"""Records in CSV or TSV: a header, and then a row for each."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tagger.errors import TaggerError
from tagger.io.formats.base import find_column, key_of
from tagger.io.text_records.base import Record, no_such_field
from tagger.limits import MAX_LINE_CHARACTERS

_TITLE_ROWS = 20
_ONE_COLUMN = "\x1f"  # The delimiter of a table that has none, so that its commas are text.
_DELIMITERS = ("\t", ",", ";", "|", _ONE_COLUMN)
_COLUMN_NAME = re.compile(r"|[^\W\d][\w-]*( [\w#]+)?")

Row = list[str]


class Shape(NamedTuple):
    delimiter: str
    width: int
    spaced: bool = False
    """A space follows each delimiter, as in `id, text`."""


def table_records(
    head: list[str], rest: Iterator[str], name: str, text_column: str | None, id_column: str | None
) -> Iterator[Record | TaggerError]:
    wanted = text_column or "text"
    table, start = find_header(head, wanted) or _first_full_row(head)
    header = next(rows_of(head[start:], table))[1] or []
    if (text := find_column(wanted, header)) is None:
        raise no_such_field(name, wanted, "text_column", header)
    key = find_column(id_column or "id", header)
    if key is None and id_column:
        raise no_such_field(name, id_column, "id_column", header)
    rows = rows_of(chain(head[start:], rest), table, start + 1)
    # A column that is given by its number needs no header.
    if key_of(wanted) == key_of(header[text]) or all(map(_COLUMN_NAME.fullmatch, header)):
        next(rows)
    else:
        header = []
    needed, number = max(text, key or 0) + 1, 0
    for line, row in rows:
        if row is None:
            yield TaggerError(
                f"{name}, line {line}: a quoted cell is not closed, or text follows its last "
                'quote; inside quotes, write " as ""'
            )
        elif len(row) < 2 and not "".join(row).strip() and (table.width > 1 or not row):
            continue
        elif len(row) < needed or any(row[table.width :]):
            yield TaggerError(
                f"{name}, line {line}: expected {table.width} cells, not {len(row)}; "
                f"a text that holds {table.delimiter!r} or a line break must be in quotes"
            )
        elif (row == header and table.width > 1) or (key is not None and not any(row)):
            continue  # The header of a second file that was joined on, or an empty row.
        else:
            yield Record(number if key is None else row[key], row[text], line)
        number += 1


def find_header(head: Sequence[str], wanted: str) -> tuple[Shape, int] | None:
    """The table's shape and the index of the line that names this column. Above it is a title."""
    found = []
    for index, line in enumerate(head[:_TITLE_ROWS]):
        for delimiter in (x for x in _DELIMITERS if x in line or x == _ONE_COLUMN):
            table = Shape(delimiter, 0, spaced=delimiter + " " in line)
            row = next(rows_of(head[index:], table))[1] or []
            if key_of(wanted) in map(key_of, row) and not wanted.isdigit():
                table = table._replace(width=len(row))
                fitting = sum(len(x or ()) == len(row) for _, x in rows_of(head[index:], table))
                # A word `text` among tokens, or in a title, is no header.
                above = [x for _, x in rows_of(head[:index], table) if x and all(x)]
                if len(row) == 1 and above and commonest_shape(head).width == 1:
                    continue
                if (
                    len(row) == 1
                    or all(len(x) != len(row) for x in above)
                    or "id" in map(key_of, row)
                ):
                    found.append((len(row) > 1, fitting, -index, table))
    return (max(found)[3], -max(found)[2]) if found else None


def commonest_shape(head: Sequence[str]) -> Shape:
    """The delimiter that cuts most of the rows into the same number of cells."""
    best, most = Shape(_ONE_COLUMN, 1), 0.5
    for delimiter in _DELIMITERS:
        rows = [row for _, row in rows_of(head, Shape(delimiter, 0)) if row != []]
        for width, count in Counter(len(row) for row in rows if row and row[1:]).most_common(1):
            if count / len(rows) > most:
                best, most = Shape(delimiter, width), count / len(rows)
    return best


def _first_full_row(head: Sequence[str]) -> tuple[Shape, int]:
    table = commonest_shape(head)
    rows = [(n, row) for n, row in rows_of(head, table) if row and len(row) == table.width]
    full = (n for n, row in rows[:_TITLE_ROWS] if any(row[1:] or row) and row[0] != "sep=")
    return table, next(full, 1) - 1


def rows_of(lines: Iterable[str], table: Shape, line: int = 1) -> Iterator[tuple[int, Row | None]]:
    """The first line of each row, and its cells, or None where its quotes are faulty.

    A stray quote spoils only its own line: the lines that it swallowed are read again.
    """
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    source, delimiter = iter(lines), table.delimiter
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while text := again.popleft() if again else next(source, ""):
            taken.append(text)
            # Files that were joined by `cat` may each start with a byte-order mark.
            yield text.removeprefix("\ufeff")

    while True:
        reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=table.spaced, strict=True)
        try:
            for row in reader:
                if len(taken) > 1 and all(0 < x.count("\t") == table.width - 1 for x in taken):
                    raise csv.Error  # These are whole rows between two stray quotes.
                yield line, row
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Many programs write tabs with no quoting at all, so there a quote is only text.
            literal = delimiter in ("\t", _ONE_COLUMN)
            yield line, taken[0].rstrip("\r\n").split(delimiter) if literal else None
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            line += 1
