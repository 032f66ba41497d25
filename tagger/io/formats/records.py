"""A text to a record: tokens with their tags, or text with spans of characters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, chain, islice
from typing import Any

from tagger.core.corpus import UNNAMED
from tagger.errors import TaggerError
from tagger.io.formats import headers
from tagger.io.formats.annotations import SpanRecord, label_tokens, placed, sentence_text
from tagger.io.formats.base import Choice, LabelledWords, Report, UnlabelledError
from tagger.io.formats.offsets import in_characters
from tagger.io.formats.shapes import Record, find_key, is_record, items, parse_span, strings
from tagger.io.sources import Lines

_SPAN_NAMES = ("spans", "entities", "ents", "label", "labels", "annotations", "ner")
_NOT_TAGS = ("start", "end", "id", "ws", "spaces", "lemmas")
_NOT_SPANS = ("sents", "relations", "nbest")
_SAMPLE = 500

Records = Iterator[tuple[int, Record]]


class RecordsInMemory(Lines):
    """Stands for a file, so that its errors name a record's number in place of a line."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.name, self.head, self.values = "the data", [], values

    def error(self, line: int, message: object) -> TaggerError:
        advice = (
            " (an option of tagger.read_corpus, which takes records)" if "`" in str(message) else ""
        )
        return TaggerError(f"record {line}: {message}{advice}")


def read_records(
    values: Iterable[tuple[int, Any]], kind: str, lines: Lines, choice: Choice, report: Report
) -> Iterator[LabelledWords]:
    """The first records decide which key holds the labels, and whether as tags or as spans."""
    records = _records(values, lines, choice, report)
    if not (sample := list(islice(records, _SAMPLE))):
        return
    records = chain(sample, records)
    if key := _tag_key([record for _, record in sample], choice):
        report.recognised(f"{kind}, tags in {key!r}")
        sentences = _with_tags(records, [key, *choice.features], lines)
        numbered = all(str(tag).isdigit() for tag in items(sample[0][1].fields.get(key)))
        if numbered and not choice.names_given:
            report.note("files whose labels are numbers (`label_names=` names them)", lines.name)
    elif choice.features:
        raise TaggerError(f"{lines.name} has no tag for each token, and so no feature columns")
    else:
        spans, keys = _span_records(records, choice.label, lines)
        spans, unit = in_characters(spans, choice.offsets, lines, report)
        report.recognised(f"{kind}, spans in {' and '.join(map(repr, keys))}, counted in {unit}")
        sentences = label_tokens(spans, lines, report)
    for sentence in sentences:
        try:
            "".join(chain(sentence.words, *sentence.labels.values(), *sentence.features)).encode()
        except UnicodeEncodeError:
            raise lines.error(sentence.line, r"half of a pair of \u escapes stands alone") from None
        yield sentence


def _records(
    values: Iterable[tuple[int, Any]], lines: Lines, choice: Choice, report: Report
) -> Records:
    for line, whole in values:
        for value in _unwrapped(whole):
            with lines.blame(line):
                note = partial(report.note, name=lines.name, line=line)
                record = Record.of(value, choice.word, note)
            if record and (record.words or any(map(_is_list_of_tags, record.fields.values()))):
                yield line, record


def _unwrapped(value: Any) -> list[Any]:
    """The records of an object that only wraps them, as `{"classes": ..., "annotations": ...}`."""
    if isinstance(value, dict) and "text" not in value and "tokens" not in value:
        for inner in value.values():
            if isinstance(inner, list) and inner and _is_example(inner[0]):
                return list(filter(None, inner))
    return [value]


def _is_example(value: Any) -> bool:
    if isinstance(value, dict):
        return "text" in value and find_key(value, None, _SPAN_NAMES[:3]) is not None
    return is_record(value)


def _tag_key(sample: Sequence[Record], choice: Choice) -> str | None:
    """The key that has a tag for each token, or None if the labels are spans."""
    fields: dict[str, Any] = {}
    for record in reversed(sample):
        fields |= {key: value for key, value in record.fields.items() if value}
    features = [find_key(fields, wanted, ()) for wanted in choice.features]
    fields = {key: value for key, value in fields.items() if key not in (*_NOT_TAGS, *features)}
    lists = {key: value for key, value in fields.items() if _is_list_of_tags(value)}
    joined = {key: value for key, value in fields.items() if isinstance(value, str)}
    key = find_key(lists, choice.label, headers.LABEL_NAMES)
    if key is None and choice.label is None and len(lists) == 1:
        key = next(iter(lists))
    key = key or find_key(joined, choice.label, headers.LABEL_NAMES)
    if key is None or choice.label is not None:
        return key
    # Beside spans, a key such as `tags` may describe the whole record.
    span_keys = {_span_key(record, None) for record in sample} - {None, key}
    fitting = sum(len(items(x.fields.get(key))) == len(x.words) for x in sample)
    if span_keys and 2 * fitting <= len(sample):
        return None
    filled = span_keys.intersection(fields)
    return None if "ents" in filled or (filled and sample[0].tokens is None) else key


def _is_list_of_tags(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], str | int)


def _with_tags(records: Records, keys: Sequence[str], lines: Lines) -> Iterator[LabelledWords]:
    for line, record in records:
        words, columns = record.words, []
        with lines.blame(line):
            for wanted in keys:
                key = find_key(record.fields, wanted, ())
                values = strings(items(record.fields[key]), key) if key else []
                if len(values) != len(words):
                    raise TaggerError(
                        f"each token needs one value in {wanted!r}, "
                        f"but there are {len(words)} tokens and {len(values)} values"
                        + (
                            "; a label for a whole text cannot train a tagger"
                            if len(values) == 1
                            else ""
                        )
                    )
                columns.append(values)
        extents = record.found_extents() if record.text and record.tokens else []
        text = sentence_text(record.text or "", extents) if extents else None
        labels = {UNNAMED: list(map(str.strip, columns[0]))}
        yield LabelledWords(line, words, labels, columns[1:], text=text)


def _span_key(record: Record, wanted: str | None) -> str | None:
    """The key of a record's spans. One with spans in it goes before one that is empty."""
    fields = {key: x for key, x in record.fields.items() if isinstance(x, list | tuple | Mapping)}
    lists = {key: x for key, x in fields.items() if not _is_list_of_tags(x)}
    filled = {key: spans for key, spans in lists.items() if spans}
    if key := find_key(filled, wanted, _SPAN_NAMES):
        return key
    others = [key for key, x in filled.items() if key not in _NOT_SPANS and _has_offsets(x)]
    if wanted is None and len(others) == 1:
        return others[0]
    return find_key(lists, wanted, _SPAN_NAMES)


def _has_offsets(value: Any) -> bool:
    match value:
        case [{"start": _, "end": _, "label": _} | {"start": _, "end": _, "labels": _}, *_]:
            return True
        case [[int(), int(), str()], *_]:
            return True
    return False


def _span_records(
    records: Records, wanted: str | None, lines: Lines
) -> tuple[list[SpanRecord], list[str]]:
    """The records with their spans, and the keys that held those."""
    found, keys, first_keys = [], dict[str, None](), ""
    for line, record in records:
        first_keys = first_keys or ", ".join(record.fields)
        if key := _span_key(record, wanted):
            keys[key] = None
        with lines.blame(line):
            # A key that holds spans in other records must not be passed over in this one.
            key = key or next((key for key in keys if _is_filled(record.fields.get(key))), None)
            found.append(_span_record(line, record, key))
    if not keys:
        advice = f"; choose a key with `label=`: {first_keys:.200}" if first_keys else ""
        raise UnlabelledError(f"{lines.name} has no {wanted or 'tags or spans'}{advice}")
    return found, list(keys)


def _is_filled(value: Any) -> bool:
    return bool(value) and value == value  # pandas has NaN for a missing value.


def _span_record(line: int, record: Record, key: str | None) -> SpanRecord:
    values, text = (record.fields[key] if key else None) or [], record.text or ""
    if not isinstance(values, list | tuple):
        raise TaggerError(
            f'expected a list of spans such as [[0, 3, "PER"]] in {key!r}, not {values!r:.80}'
        )
    spans = [parse_span(value, text) for value in values]
    if record.tokens is None:
        return SpanRecord(line, text, spans)
    declared, tokens = record.declared_extents(), record.found_extents()
    if not tokens:
        if spans and not declared:
            raise TaggerError(
                "spans count the characters of 'text', which must hold all the tokens; "
                "if these spans count tokens, give each token a tag in their place"
            )
        text = " ".join(record.tokens)
        ends = accumulate(len(word) + 1 for word in record.tokens)
        tokens = [(end - 1 - len(x), end - 1) for x, end in zip(record.tokens, ends, strict=True)]
    sentences = [parse_span(x, text).start for x in record.fields.get("sents") or ()]
    found = placed(SpanRecord(line, text, spans, tokens, sentences), declared)
    visible = [(start, end) for start, end in tokens if text[start:end].strip()]
    return SpanRecord(line, text, found.spans, visible, found.sentence_starts)
