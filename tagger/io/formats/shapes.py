"""The shapes in which data sets and annotation tools write one sentence as one record."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tagger.errors import TaggerError
from tagger.io.formats import roles
from tagger.io.formats.base import find_column, split_fields

_TOKEN_NAMES = ("tokens", "words", "token", "word", "forms", "text", "data", "content", "sentence")
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# A list as Python or numpy prints it into a cell: ['a', "it's"] or [0 3 4].
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED}|\d++)[,\s]*+)++\]")


@dataclass(frozen=True)
class Record:
    text: str | None
    tokens: list[str] | None
    fields: dict[str, Any]
    """The other keys. Where the tokens are objects, each of their keys gives a list."""

    @classmethod
    def of(cls, value: Any, word_key: str | None) -> "Record":
        fields = dict(_as_object(value))
        key = find_key(fields, word_key, _TOKEN_NAMES)
        if key is None:
            raise TaggerError(
                f"expected the key {word_key or 'tokens or text'}; "
                f"choose one with --word-column: {', '.join(fields):.200}"
            )
        tokens = fields.pop(key)
        if isinstance(tokens, str) and not _PRINTED_LIST.fullmatch(tokens):
            return cls(tokens, None, fields)
        text, tokens = fields.pop("text", None), items(tokens)
        if tokens and all(isinstance(token, dict) for token in tokens):
            columns = {name: [token.get(name) for token in tokens] for name in tokens[0]}
            tokens = columns.pop(find_key(columns, None, (*roles.WORD_NAMES, "orth")), tokens)
            fields |= columns
        return cls(text if isinstance(text, str) else None, strings(tokens, key), fields)

    @property
    def words(self) -> list[str]:
        """The tokens that a list of tags goes with."""
        return split_fields(self.text or "") if self.tokens is None else self.tokens


def _as_object(value: Any) -> Mapping[str, Any]:
    match value:
        case {"data": dict(data), "annotations": [{"result": list(results)}, *_]}:  # Label Studio
            spans = [x for x in results if isinstance(x, dict) and x.get("type") == "labels"]
            return data | {"spans": [span.get("value") for span in spans]}
        case dict():
            return value
        case [str(text), dict(annotations)]:  # spaCy's training examples
            return {"text": text} | annotations
        case list() if all(isinstance(pair, list) and len(pair) > 1 for pair in value):
            return {"tokens": [pair[0] for pair in value], "tags": [pair[-1] for pair in value]}
    raise TaggerError(f"expected an object with tokens and tags, not {value!r:.60}")


def find_key(fields: Mapping[str, Any], wanted: str | None, usual: Sequence[str]) -> str | None:
    """The key that the user asked for, or else the first of the usual ones."""
    if wanted in fields:
        return wanted
    keys = [key for key, value in fields.items() if value is not None]
    column = roles.find_named(keys, usual) if wanted is None else find_column(wanted, keys)
    return None if column is None else keys[column]


def items(value: Any) -> list[Any]:
    """A list, which may have been printed into a string or joined by spaces."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if not _PRINTED_LIST.fullmatch(value):
        return split_fields(value)
    try:
        return [
            x if x.isdigit() else ast.literal_eval(x) for x in re.findall(rf"{_QUOTED}|\d+", value)
        ]
    except (SyntaxError, ValueError):
        raise TaggerError(f"cannot read the list {value:.60}") from None


def strings(values: list[Any], key: str) -> list[str]:
    if not set(map(type, values)) <= {str, int}:
        wrong = next(value for value in values if type(value) not in (str, int))
        raise TaggerError(f"expected strings in {key!r}, not {wrong!r:.40}")
    return list(map(str, values))
