"""JSON Lines, and JSON arrays of the same records."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from tagger.errors import TaggerError
from tagger.io.formats.base import Choice, LabelledWords, Report
from tagger.io.formats.records import read_records
from tagger.io.sources import Lines

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(rf"[\s\[]*+\{{\s*+{_STRING}\s*:|\s*+(\[\s*+)++({_STRING}\s*,|\]\s*$)")
_OBJECT = re.compile(rf"\{{{_STRING}: ?[\[\"\d]")
# An array of records, as opposed to a record that is a list: [[word, tag], ...] or [text, {...}].
_ARRAY = re.compile(rf"\s*\[(?=\s*(\{{|\]|\[\s*(\[|\]|{_STRING}\s*,\s*\{{)))")
_GAP = re.compile(r"[\s,]*")


def recognise(head: Sequence[str]) -> bool:
    # A first line that is no JSON is then reported as such, and not as a faulty column.
    return bool(_START.match("\n".join(head[:50])) or any(map(_OBJECT.match, head[1:3])))


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    return read_records(values(lines), "JSON", lines, choice, report)


def values(lines: Lines) -> Iterator[tuple[int, Any]]:
    first = next(filter(str.strip, lines.head), "").rstrip()
    if _ARRAY.match("\n".join(lines.head[:50])) or not first.endswith(("}", "]")):
        yield from decode_values("\n".join(lines), 1, lines.name)
    else:
        for number, line in enumerate(lines, 1):
            yield from decode_values(line, number, lines.name)


def decode_values(text: str, first_line: int, name: str) -> Iterator[tuple[int, Any]]:
    """Each value of the text, or of the array that it is, with the line on which it starts."""
    decode = json.JSONDecoder().raw_decode
    array = _ARRAY.match(text)
    line, counted, position = first_line, 0, array.end() if array else 0
    end = len(text.rstrip())
    while (position := _GAP.match(text, position).end()) < end:  # type: ignore[union-attr]
        if array and position == end - 1 and text[position] == "]":
            return
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decode(text, position)
        except json.JSONDecodeError as error:
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            line = first_line + error.lineno - 1
            raise TaggerError(f"{name}, line {line}: not valid JSON: {reason}") from None
        except (RecursionError, ValueError):
            raise TaggerError(
                f"{name}, line {line}: the JSON is nested too deeply, or a number is huge"
            ) from None
        yield line, value
    if array:
        raise TaggerError(f"{name}, line {line}: the JSON array is not closed: is it cut short?")
