"""A sentence to a record: tokens with their tags, or text with spans of characters."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from tagger.core.corpus import UNNAMED
from tagger.errors import TaggerError
from tagger.io.formats import annotations, roles
from tagger.io.formats.annotations import MisfitError
from tagger.io.formats.base import Choice, LabelledSentence, Report, UnlabelledError
from tagger.io.formats.shapes import Record, find_key, items, strings
from tagger.io.sources import Lines

_SPAN_NAMES = ("spans", "entities", "ents", "label", "labels", "annotations", "ner")
_NOT_TAGS = ("start", "end", "id", "ws", "spaces", "lemmas")

Records = Iterator[tuple[int, Record]]


def read_records(
    values: Iterable[tuple[int, Any]], kind: str, lines: Lines, choice: Choice, report: Report
) -> Iterator[LabelledSentence]:
    """The first record decides which key holds the labels, and whether as tags or as spans."""
    records = _records(values, lines, choice, report)
    if (first := next(records, None)) is None:
        return
    records = chain([first], records)
    if key := _tag_key(first[1], choice):
        report.recognised(f"{kind}, tags in {key!r}")
        sentences = _with_tags(records, [key, *choice.features], lines)
        numbered = all(str(tag).isdigit() for tag in items(first[1].fields[key]))
        if numbered and not choice.names_given:
            report.note("files whose labels are numbers (name them with --label-names)", lines.name)
    elif choice.features:
        raise TaggerError(f"{lines.name} has no tag for each token, and so no feature columns")
    else:
        report.recognised(f"{kind}, spans of characters")
        sentences = _with_spans(records, choice.label, lines, report)
    for sentence in sentences:
        try:
            "".join(chain(sentence.words, *sentence.labels.values(), *sentence.features)).encode()
        except UnicodeEncodeError:
            raise lines.error(sentence.line, r"half of a pair of \u escapes stands alone") from None
        yield sentence


def _records(
    values: Iterable[tuple[int, Any]], lines: Lines, choice: Choice, report: Report
) -> Records:
    for line, value in values:
        with lines.blame(line):
            record = Record.of(value, choice.word)
        if record.fields.get("answer") in ("reject", "ignore"):
            report.note("skipped records that were not accepted", lines.name, line)
        elif record.words or any(map(_is_list_of_tags, record.fields.values())):
            yield line, record


def _tag_key(record: Record, choice: Choice) -> str | None:
    features = [find_key(record.fields, wanted, ()) for wanted in choice.features]
    fields = {k: v for k, v in record.fields.items() if k not in (*_NOT_TAGS, *features)}
    lists = {key: value for key, value in fields.items() if _is_list_of_tags(value)}
    joined = {key: value for key, value in fields.items() if isinstance(value, str)}
    if key := find_key(lists, choice.label, roles.LABEL_NAMES):
        return key
    if choice.label is None and find_key(_span_lists(record), None, _SPAN_NAMES):
        return None
    if choice.label is None and len(lists) == 1:
        return next(iter(lists))
    return find_key(joined, choice.label, roles.LABEL_NAMES)


def _is_list_of_tags(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], str | int)


def _span_lists(record: Record) -> dict[str, list[Any]]:
    fields = record.fields.items()
    return {k: v for k, v in fields if isinstance(v, list) and not _is_list_of_tags(v)}


def _with_tags(records: Records, keys: Sequence[str], lines: Lines) -> Iterator[LabelledSentence]:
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
                    )
                columns.append(values)
        yield LabelledSentence(
            line, words, {UNNAMED: list(map(str.strip, columns[0]))}, columns[1:]
        )


def _with_spans(
    records: Records, wanted: str | None, lines: Lines, report: Report
) -> Iterator[LabelledSentence]:
    keys: dict[str, Any] = {}
    misfits: list[TaggerError] = []
    annotated, labelled = 0, False
    for line, record in records:
        lists = _span_lists(record)
        filled = {key: spans for key, spans in lists.items() if spans}
        key = find_key(filled, wanted, _SPAN_NAMES) or find_key(lists, wanted, _SPAN_NAMES)
        keys, labelled = keys or record.fields, labelled or key is not None
        try:
            with lines.blame(line):
                spans = list(map(annotations.parse_span, lists[key])) if key else []
                words, labels, split = annotations.label(record, spans)
        except MisfitError as error:
            report.note(f"skipped records in which {error}", lines.name, line)
            misfits.append(lines.error(line, error))
            continue
        if split:
            report.note("records in which a span cuts a token, which was split", lines.name, line)
        annotated += bool(spans)
        yield LabelledSentence(line, words, {UNNAMED: labels})
    if len(misfits) > 2 * annotated:
        raise TaggerError(
            f"{misfits[0]}, and most records fare no better. A span runs from its first character "
            "to just after its last, counted from 0, and no two overlap"
        )
    if not labelled:
        advice = f"; choose a key with --label: {', '.join(keys):.200}" * bool(keys)
        raise UnlabelledError(f"{lines.name} has no {wanted or 'tags or spans'}{advice}")
