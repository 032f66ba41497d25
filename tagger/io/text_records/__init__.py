"""Reading records to tag: CSV, TSV or JSON with one text, and perhaps an id, in each record."""

from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from tagger.errors import TaggerError
from tagger.io.text_records.base import HEAD_LINES, Record
from tagger.io.text_records.objects import json_records, starts_as_json
from tagger.io.text_records.tables import table_records
from tagger.limits import MAX_LINE_CHARACTERS


def read_text_records(
    stream: TextIO, name: str, text_column: str | None = None, id_column: str | None = None
) -> Iterator[Record | TaggerError]:
    """Each record of a stream from `open_text`, or in its place the error that says why it is bad.

    An error is raised only when the whole file is at fault, as when it lacks the text's field.
    The fields default to those named `text` and `id`, in any letter case.
    """
    lines = _lines(stream, name)
    head = list(islice(lines, HEAD_LINES))
    if not any(map(str.strip, head)):
        return iter(())
    read = json_records if starts_as_json("".join(head)) else table_records
    return read(head, lines, name, text_column, id_column)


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
