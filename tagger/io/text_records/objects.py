"""Records in JSON: an object on each line, or an array of them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from tagger.errors import TaggerError
from tagger.io.formats.base import key_of
from tagger.io.formats.jsonl import decode_values
from tagger.io.text_records.base import HEAD_LINES, Record, no_such_field

starts_as_json = re.compile(r'[\s\[]*\{\s*["}]|\s*\[\s*\]\s*$|(.*\n){1,2}\{".*\}\s').match
_JSON_OF_SEVERAL_LINES = re.compile(r'\s*(\[|\{\s*\n|\{.*,\s*\n\s+")')


def json_records(
    head: list[str], rest: Iterator[str], name: str, text_column: str | None, id_column: str | None
) -> Iterator[Record | TaggerError]:
    values: Iterator[tuple[int, Any]]
    if _JSON_OF_SEVERAL_LINES.match("".join(head)):
        values = _until_error(decode_values("".join(chain(head, rest)), 1, name))
    else:
        values = _json_lines(chain(head, rest), name)
    first = list(islice(values, HEAD_LINES))
    keys = list({key: None for _, value in first if isinstance(value, dict) for key in value})
    text_key, id_key = _key(text_column or "text", keys), _key(id_column or "id", keys)
    if keys and text_key is None:
        raise no_such_field(name, text_column or "text", "text_column", keys)
    if keys and id_key is None and id_column:
        raise no_such_field(name, id_column, "id_column", keys)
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
        advice = '; in pandas, save with orient="records"' if isinstance(text, dict) else ""
        raise TaggerError(f"expected one text in {key!r}, not {text!r:.60}{advice}")
    if isinstance(text, str):
        return text.encode().decode()
    return "" if text is None or text != text else json.dumps(text)


def _id_in(value: dict[str, Any], wanted: str) -> Any:
    """The id of a JSON record, which is None if it has none."""
    key = value.get(_key(wanted, value) or wanted)
    json.dumps(key, ensure_ascii=False).encode()
    return key if key == key else None
