"""The shapes in which data sets and annotation tools write one text as one record."""

import ast
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from tagger.errors import TaggerError
from tagger.io.formats import headers
from tagger.io.formats.annotations import Extent, Span
from tagger.io.formats.base import find_column, split_fields

_TOKEN_NAMES = ("tokens", "words", "token", "word", "forms", "text", "data", "content", "sentence")
_SPAN_KEYS = (
    ("start", "start_offset", "startOffset", "start_char", "begin"),
    ("end", "end_offset", "endOffset", "end_char"),
    ("label", "labels", "type", "tag", "entity", "entity_group", "entity_type"),
)
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# A list as Python or numpy prints it into a cell: ['a', "it's"] or [0 3 4].
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED}|\d++)[,\s]*+)++\]")
_PRINTED_SPANS = re.compile(r"\[\s*(\]$|[\[({].*[\])}]\s*\]$)", re.DOTALL)


@dataclass(frozen=True)
class Record:
    text: str | None
    tokens: list[str] | None
    fields: dict[str, Any]
    """The other keys. Where the tokens are objects, each of their keys gives a list."""

    @classmethod
    def of(cls, value: Any, word_key: str | None, note: Callable[[str], None]) -> "Record | None":
        """The record, or None if the tool has marked it as one to leave out."""
        if (found := _as_object(value, word_key, note)) is None:
            return None
        fields = {str(key): _unpacked(field) for key, field in found.items()}
        texts = {key: x for key, x in fields.items() if isinstance(x, str | list | tuple)}
        if (key := find_key(texts, word_key, _TOKEN_NAMES)) is None:
            if find_key(dict.fromkeys(fields, ""), word_key, _TOKEN_NAMES):
                note("skipped records with no text")
                return None
            raise TaggerError(
                f"expected the key {word_key or 'tokens or text'}; "
                f"choose one with `word_column=`: {', '.join(fields):.200}"
            )
        tokens = fields.pop(key)
        if isinstance(tokens, str) and not _PRINTED_LIST.fullmatch(tokens):
            return cls(tokens, None, fields)
        text = fields.pop("text", None)
        text, tokens = text if isinstance(text, str) else None, items(tokens)
        if tokens and all(isinstance(token, Mapping) for token in tokens):
            columns = _columns(tokens, text)
            tokens = columns.pop(
                find_key(columns, None, (*headers.WORD_NAMES, "orth")) or "", tokens
            )
            fields |= columns
        return cls(text, strings(tokens, key) if tokens or not text else None, fields)

    @property
    def words(self) -> list[str]:
        """The tokens that a list of tags goes with."""
        return split_fields(self.text or "") if self.tokens is None else self.tokens

    def declared_extents(self) -> list[Extent]:
        """The offsets that the tokens carry, if they do."""
        starts, ends = self.fields.get("start"), self.fields.get("end")
        if not (isinstance(starts, list) and isinstance(ends, list)):
            return []
        whole = len(starts) == len(ends) == len(self.words)
        numbers = set(map(type, starts + ends)) == {int}
        return list(zip(starts, ends, strict=True)) if whole and numbers else []

    def found_extents(self) -> list[Extent]:
        """Where each token stands in the text, or nothing if one of them is not there."""
        extents, end = [], 0
        for word in self.words:
            if (start := (self.text or "").find(word, end)) < 0:
                return []
            end = start + len(word)
            extents.append((start, end))
        return extents


def is_record(value: object) -> bool:
    """Whether this is a record, rather than a sentence of (word, tag) pairs or a path."""
    match value:
        case Mapping() | [str(), Mapping()]:
            return True
    return False


def _as_object(
    value: Any, word_key: str | None, note: Callable[[str], None]
) -> Mapping[Any, Any] | None:
    match value:
        case {"data": {**data}} if "text" not in value and "tokens" not in value:
            done = items(value.get("annotations") or value.get("completions"))
            return _label_studio(data, done, word_key, note)
        case {"task": {"data": {**data}}, "result": _}:  # One annotation, as in cloud storage.
            return _label_studio(data, [value], word_key, note)
        case {"annotation_id": None | ""}:  # Label Studio's JSON-MIN and CSV.
            return _label_studio({}, [], word_key, note)
        case {"answer": "reject" | "ignore"}:  # Prodigy
            note("skipped records that were not accepted")
            return None
        case Mapping():
            return value
        case [str(text), Mapping() as annotations]:  # spaCy's training examples
            return {"text": text, **annotations}
        case list() if all(isinstance(pair, list) and len(pair) > 1 for pair in value):
            return {"tokens": [pair[0] for pair in value], "tags": [pair[-1] for pair in value]}
    raise TaggerError(f"expected an object with tokens and tags, not {value!r:.60}")


def _label_studio(
    data: dict[Any, Any], annotations: list[Any], word_key: str | None, note: Callable[[str], None]
) -> Mapping[str, Any] | None:
    """A task's text and the spans of one annotation: the ground truth, or else the first."""
    done = [x for x in annotations if isinstance(x, dict) and isinstance(x.get("result"), list)]
    done = [x for x in done if not (x.get("was_cancelled") or x.get("skipped"))]
    if not done:
        note("skipped tasks that were cancelled or never annotated")
        return None
    if len(done) > 1:
        note("tasks with several annotations, of which one was read")
    results = next((x for x in done if x.get("ground_truth")), done[0])["result"]
    spans = [x for x in results if isinstance(x, dict) and str(x.get("type")).endswith("labels")]
    # The project names the text's key as it likes. A result's `to_name` is often that name.
    texts = {key: text for key, text in data.items() if isinstance(text, str)}
    longest = sorted(texts, key=lambda key: -len(texts[key]))
    names = [*(str(x.get("to_name")) for x in spans[:1]), *_TOKEN_NAMES]
    key = find_key(texts, word_key, names) or (longest[0] if longest and not word_key else None)
    fields = {word_key or "text": texts[key]} if key else texts
    # Results that are no spans, such as a class for the whole text, do not make a corpus.
    return fields | ({"spans": [x.get("value") for x in spans]} if spans or not results else {})


def _unpacked(value: Any) -> Any:
    """Spans that were printed into a string or wrapped in an object, and arrays, as a list."""
    if isinstance(value, str):
        if _PRINTED_SPANS.match(value):
            for parse in (json.loads, ast.literal_eval):
                with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    return parse(value)
        return value
    match list(value.values()) if isinstance(value, dict) else None:
        case [[{"start": _}, *_] | [[int(), int(), str()], *_] | [] as spans]:
            return spans  # {"entities": [...]}, or one group of spaCy's {"sc": [...]}
    return value.tolist() if hasattr(value, "tolist") else value


def _columns(tokens: list[Any], text: str | None) -> dict[str, list[Any]]:
    """A list for each key of the tokens. spaCy's have only offsets, and include white space."""
    if text and not find_key(tokens[0], None, (*headers.WORD_NAMES, "orth")):
        with suppress(KeyError, TypeError):
            spelled = [{**token, "text": text[token["start"] : token["end"]]} for token in tokens]
            tokens = [token for token in spelled if token["text"].strip()] or spelled
    return {name: [token.get(name) for token in tokens] for name in tokens[0]}


def parse_span(value: Any, text: str) -> Span:
    """From `[0, 4, "LOC"]`, or from an object with a start, an end and a label."""
    parts, quote = value, None
    if isinstance(value, Mapping):
        parts = [next((value[key] for key in keys if key in value), None) for keys in _SPAN_KEYS]
        quote = value.get("text") if isinstance(value.get("text"), str) else None
    match parts:
        case [int(start), int(end), str(first), str(second)] if first == text[start:end]:
            return Span(start, end, [second], first)
        case [str(name), int(start), int(end)]:
            return Span(start, end, [name])
        case [start, end, *rest] if _is_offset(start) and _is_offset(end):
            names = rest[0] if rest and isinstance(rest[0], list | tuple) else rest[:1]
            if all(isinstance(name, str | int | None) for name in names):
                labels = [str(name).strip() for name in names if name is not None]
                return Span(int(start), int(end), list(filter(None, labels)), quote)
    raise TaggerError(f"expected a span with a start, an end and a label, not {value!r:.80}")


def _is_offset(value: Any) -> bool:
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 20
    return isinstance(value, Real) and value % 1 == 0


def find_key(fields: Mapping[str, Any], wanted: str | None, usual: Sequence[str]) -> str | None:
    """The key that the user asked for, or else the first of the usual ones."""
    if wanted in fields:
        return wanted
    keys = [key for key, value in fields.items() if value is not None]
    column = headers.find_named(keys, usual) if wanted is None else find_column(wanted, keys)
    return None if column is None else keys[column]


def items(value: Any) -> list[Any]:
    """A list, which may have been printed into a string or joined by spaces."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, list | tuple) else [value]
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
