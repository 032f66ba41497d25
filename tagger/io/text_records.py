"""Reading records to tag: CSV, TSV or JSON with one text, and perhaps an id, in each record."""

import csv
import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TextIO

from tagger.errors import TaggerError
from tagger.io.formats import column_values, headers
from tagger.io.formats.base import find_column, key_of
from tagger.io.formats.jsonl import decode_values
from tagger.limits import MAX_LINE_CHARACTERS

_HEAD_LINES = 200
_TITLE_ROWS = 20
_ONE_COLUMN = "\x1f"  # The delimiter of a table that has none, so that its commas are text.
_DELIMITERS = ("\t", ",", ";", "|", _ONE_COLUMN)
_JSON = re.compile(r'[\s\[]*\{\s*["}]|\s*\[\s*\]\s*$|(.*\n){1,2}\{".*\}\s')
_JSON_OF_SEVERAL_LINES = re.compile(r'\s*(\[|\{\s*\n|\{.*,\s*\n\s+")')
_COLUMN_NAME = re.compile(r"|[^\W\d][\w-]*( [\w#]+)?")
# Two words, or a long run of Thai, Lao, Burmese, Khmer, Japanese or Chinese.
_SEVERAL_WORDS = re.compile(r"\S\s+\S|[\u0e00-\u109f\u1780-\u17ff]{15}|[\u3000-\u9fff]{6}")
_MARKUP = re.compile(r"# |#\w+ ?=|<.*>\s*$|-DOCSTART-")

Row = list[str]


class Record(NamedTuple):
    """A text to tag, and the line of its file on which it starts."""

    id: Any
    """A string from a table, any value from JSON, or else the record's number from 0."""
    text: str
    line: int


class _Table(NamedTuple):
    delimiter: str
    width: int
    spaced: bool = False
    """A space follows each delimiter, as in `id, text`."""


def read_text_records(
    stream: TextIO, name: str, text_column: str | None = None, id_column: str | None = None
) -> Iterator[Record | TaggerError]:
    """Each record of a stream from `open_text`, or in its place the error that says why it is bad.

    An error is raised only when the whole file is at fault, as when it lacks the text's field.
    The fields default to those named `text` and `id`, in any letter case.
    """
    lines = _lines(stream, name)
    head = list(islice(lines, _HEAD_LINES))
    if not any(map(str.strip, head)):
        return iter(())
    read = _json_records if _JSON.match("".join(head)) else _table_records
    return read(head, lines, name, text_column, id_column)


def holds_records(head: Sequence[str], name: str) -> bool:
    """Whether a file that starts with these lines holds a text in each row, rather than a token.

    Where that is unclear, the error names the options that settle it.
    """
    head = [line.rstrip("\r\n") + "\n" for line in head[:_HEAD_LINES] if not _MARKUP.match(line)]
    if _JSON.match("".join(head)):
        return True
    found = _find_header(head, "text")
    table, start = found or (_commonest_shape(head), 0)
    numbered = [(n, row) for n, row in _rows(head[start:], table) if row and any(row)]
    rows = [row for _, row in numbered if len(row) == table.width]
    if not rows:
        return False
    words = headers.find_named(rows[0], [x for x in headers.WORD_NAMES if not x.startswith("text")])
    named = bool(found) or words is not None
    if table.width == 1 and not named and len(widths := {len(row[0].split()) for row in rows}) == 1:
        rows = [row[0].split() for row in rows] if min(widths) else rows  # columns parted by spaces
    columns = list(zip(*rows[named:], strict=True))
    if not columns:
        return bool(found)
    prose = [
        column_values.share([x for x in cells if x], _SEVERAL_WORDS.search) for cells in columns
    ]
    gaps = sum(not head[start + n - 2].strip() for n, _ in numbered[1:])
    has_sentence_breaks = 0 < gaps < len(numbered) / 2
    has_tags = any(map(_holds_tags, columns[1:]))
    has_stops = any({".", "。"}.intersection(cells) for cells in columns)
    if words is not None and prose[words] < 0.5:
        return False
    if found:
        text = find_column("text", rows[0]) or 0
        if (has_tags or has_stops or has_sentence_breaks) and prose[text] < 0.4:
            if has_tags or not prose[text]:
                return False
        elif headers.names_columns(rows[0]) and not prose[text]:
            return False
        if prose[text] or not any(columns[text]):
            return True
    elif max(prose) < 0.4 and (has_tags or has_stops or has_sentence_breaks or len(columns) == 1):
        return False
    raise TaggerError(
        f"{name} may hold a text or a token in each row; it starts {_listing(rows[0])}. "
        "Name the column of texts with `text_column=`, or pass --input columns for tokens"
        + ", or --input lines for sentences"
        * (table.width == 1)
    )


def _holds_tags(cells: Sequence[str]) -> bool:
    capitals = column_values.share(cells, lambda cell: cell.isupper() and " " not in cell)
    return column_values.holds_known_labels(cells) or (capitals > 0.5 and len(set(cells)) > 1)


def _lines(stream: TextIO, name: str) -> Iterator[str]:
    """The lines with their own ends, so that a cell of several lines keeps its offsets."""
    held = ""
    while line := stream.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise TaggerError(f"{name} has a line over the limit of {len(line):,} characters")
        if held:  # `csv.writer` on Windows ends a line with \r\r\n, which is read as two.
            if line == "\r\n":
                line = held + line
            else:
                yield held
        held = line if line[-1] == "\r" else ""
        if not held:
            yield line
    if held:
        yield held


def _listing(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:30].strip()) for name in islice(names, 20))


def _no_such_field(name: str, wanted: str, option: str, names: Iterable[str]) -> TaggerError:
    return TaggerError(
        f"{name} has no field named {wanted!r}; give `{option}=` one of {_listing(names)}"
    )


def _table_records(
    head: list[str], rest: Iterator[str], name: str, text_column: str | None, id_column: str | None
) -> Iterator[Record | TaggerError]:
    wanted = text_column or "text"
    table, start = _find_header(head, wanted) or _first_full_row(head)
    header = next(_rows(head[start:], table))[1] or []
    if (text := find_column(wanted, header)) is None:
        raise _no_such_field(name, wanted, "text_column", header)
    key = find_column(id_column or "id", header)
    if key is None and id_column:
        raise _no_such_field(name, id_column, "id_column", header)
    rows = _rows(chain(head[start:], rest), table, start + 1)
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


def _find_header(head: Sequence[str], wanted: str) -> tuple[_Table, int] | None:
    """The table's shape and the index of the line that names this column. Above it is a title."""
    found = []
    for index, line in enumerate(head[:_TITLE_ROWS]):
        for delimiter in (x for x in _DELIMITERS if x in line or x == _ONE_COLUMN):
            table = _Table(delimiter, 0, spaced=delimiter + " " in line)
            row = next(_rows(head[index:], table))[1] or []
            if key_of(wanted) in map(key_of, row) and not wanted.isdigit():
                table = table._replace(width=len(row))
                fitting = sum(len(x or ()) == len(row) for _, x in _rows(head[index:], table))
                # A word `text` among tokens, or in a title, is no header.
                above = [x for _, x in _rows(head[:index], table) if x and all(x)]
                if len(row) == 1 and above and _commonest_shape(head).width == 1:
                    continue
                if (
                    len(row) == 1
                    or all(len(x) != len(row) for x in above)
                    or "id" in map(key_of, row)
                ):
                    found.append((len(row) > 1, fitting, -index, table))
    return (max(found)[3], -max(found)[2]) if found else None


def _commonest_shape(head: Sequence[str]) -> _Table:
    """The delimiter that cuts most of the rows into the same number of cells."""
    best, most = _Table(_ONE_COLUMN, 1), 0.5
    for delimiter in _DELIMITERS:
        rows = [row for _, row in _rows(head, _Table(delimiter, 0)) if row != []]
        for width, count in Counter(len(row) for row in rows if row and row[1:]).most_common(1):
            if count / len(rows) > most:
                best, most = _Table(delimiter, width), count / len(rows)
    return best


def _first_full_row(head: Sequence[str]) -> tuple[_Table, int]:
    table = _commonest_shape(head)
    rows = [(n, row) for n, row in _rows(head, table) if row and len(row) == table.width]
    full = (n for n, row in rows[:_TITLE_ROWS] if any(row[1:] or row) and row[0] != "sep=")
    return table, next(full, 1) - 1


def _rows(lines: Iterable[str], table: _Table, line: int = 1) -> Iterator[tuple[int, Row | None]]:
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


def _json_records(
    head: list[str], rest: Iterator[str], name: str, text_column: str | None, id_column: str | None
) -> Iterator[Record | TaggerError]:
    values: Iterator[tuple[int, Any]]
    if _JSON_OF_SEVERAL_LINES.match("".join(head)):
        values = _until_error(decode_values("".join(chain(head, rest)), 1, name))
    else:
        values = _json_lines(chain(head, rest), name)
    first = list(islice(values, _HEAD_LINES))
    keys = list({key: None for _, value in first if isinstance(value, dict) for key in value})
    text_key, id_key = _key(text_column or "text", keys), _key(id_column or "id", keys)
    if keys and text_key is None:
        raise _no_such_field(name, text_column or "text", "text_column", keys)
    if keys and id_key is None and id_column:
        raise _no_such_field(name, id_column, "id_column", keys)
    for number, (line, value) in enumerate(chain(first, values)):
        if isinstance(value, TaggerError):
            yield value
            continue
        try:
            text = value.get(text_key) if isinstance(value, dict) else None
            if not (isinstance(text, str) and text.isascii()):
                text = _text_in(value, text_key or "text")
            key = number if id_key is None else value.get(id_key)
            if not (isinstance(key, int) or (isinstance(key, str) and key.isascii())):
                key = _id_in(value, id_key or "id")
            yield Record(key, text, line)
        except TaggerError as error:
            yield TaggerError(f"{name}, line {line}: {error}")
        except UnicodeEncodeError:
            yield TaggerError(rf"{name}, line {line}: half of a pair of \u escapes stands alone")


def _json_lines(lines: Iterable[str], name: str) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().raw_decode
    for number, line in enumerate(lines, 1):
        try:
            value, end = decode(line)
        except (ValueError, RecursionError):
            end = 0
        if end and not line[end:].strip():
            yield number, value
        else:
            yield from _until_error(decode_values(line.lstrip("\ufeff").rstrip(), number, name))


def _until_error(values: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    try:
        yield from values
    except TaggerError as error:
        yield 0, error


def _key(wanted: str, keys: Iterable[str]) -> str | None:
    spellings = [key for key in keys if key_of(key) == key_of(wanted)]
    return wanted if wanted in spellings else next(iter(spellings), None)


def _text_in(value: Any, wanted: str) -> str:
    """The text of a JSON record. Null and NaN are empty, and a number is its digits."""
    if not isinstance(value, dict) or (key := _key(wanted, value)) is None:
        raise TaggerError(f"expected an object with the field {wanted!r}, not {value!r:.60}")
    text = value[key]
    if isinstance(text, list | dict):
        advice = '; in pandas, save with orient="records"' * isinstance(text, dict)
        raise TaggerError(f"expected one text in {key!r}, not {text!r:.60}{advice}")
    if isinstance(text, str):
        return text.encode().decode()
    return "" if text is None or text != text else json.dumps(text)


def _id_in(value: dict[str, Any], wanted: str) -> Any:
    """The id of a JSON record, which is None if it has none."""
    key = value.get(_key(wanted, value) or wanted)
    json.dumps(key, ensure_ascii=False).encode()
    return key if key == key else None
