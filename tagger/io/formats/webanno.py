"""WebAnno TSV 3, as INCEpTION exports it: a token to a row, and a column for each feature."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tagger.core.corpus import UNNAMED
from tagger.errors import TaggerError
from tagger.io.formats.annotations import Extent, Span, SpanRecord, label_tokens, placed
from tagger.io.formats.base import Choice, LabelledWords, Report, UnlabelledError, key_of
from tagger.io.sources import Lines

_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
# Annotations on one token are parted by bars. `[1]` joins the tokens of one annotation.
_ANNOTATION = re.compile(r"((?:\\.|[^|\[\\])+)(?:\[(\d+)\])?")
_FIRST_COLUMN = 4
_TOKEN_LAYERS = ("POS", "Lemma", "Stem", "MorphologicalFeatures")
_OTHER_NAMES = {"ner": "NamedEntity", "upos": "coarseValue", "xpos": "PosValue"}
_SECONDARY = ("identifier", "coarseValue")


class _Row(NamedTuple):
    line: int
    sentence: str
    is_token: bool
    """Otherwise it is a part of the token above it."""
    extent: Extent
    word: str
    cells: list[str]


class _Feature(NamedTuple):
    column: int
    layer: str
    name: str

    def __str__(self) -> str:
        return ".".join(filter(None, (self.layer, self.name))) or str(self.column + _FIRST_COLUMN)


def recognise(head: Sequence[str]) -> bool:
    first = next((line for line in head if line.strip() and line[0] != "#"), "")
    return any(x.startswith("#FORMAT=WebAnno TSV 3") for x in head[:5]) or bool(_ROW.match(first))


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    if choice.features:
        raise TaggerError(f"{lines.name} is WebAnno TSV, from which no feature columns are read")
    rows = list(_rows(lines))
    feature = _chosen(_features(lines.head, rows), rows, choice.label, lines.name)
    if feature is None:
        report.note("skipped files with no annotations", lines.name)
        raise UnlabelledError(f"{lines.name} has no annotations")
    tokens = [row for row in rows if row.is_token]
    if feature.layer in _TOKEN_LAYERS:
        report.recognised(f"WebAnno TSV, tags in {feature}")
        return _tagged(tokens, feature)
    report.recognised(f"WebAnno TSV, spans in {feature}")
    record = placed(_record(tokens, _spans(rows, feature)), [row.extent for row in tokens])
    return label_tokens([record], lines, report)


def _rows(lines: Lines) -> Iterator[_Row]:
    for number, line in enumerate(lines, 1):
        if match := _ROW.fullmatch(line):
            sentence, part, start, end, word, cells = match.groups()
            extent, row = (int(start), int(end)), cells.rstrip().split("\t")
            yield _Row(number, sentence, not part, extent, _unescaped(word), row)
        elif line.startswith("#FORMAT") and number > 5:
            raise lines.error(number, "a second document starts: keep each in a file of its own")
        elif line.strip() and line[0] != "#":
            raise lines.error(number, f"expected a row such as '1-1 0-3 Ada', not {line!r:.60}")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda x: {"t": "\t", "n": "\n", "r": "\r"}.get(x[1], x[1]), text)


def _features(head: Sequence[str], rows: Sequence[_Row]) -> list[_Feature]:
    """The features of the span layers, whose columns come before those of all other layers."""
    layers = [line[6:].strip().split("|") for line in head if line.startswith("#T_SP=")]
    if not any(line.startswith("#T_") for line in head):
        return [_Feature(i, "", "") for i in range(len(rows[0].cells) if rows else 0)]
    names = [(layer.split(".")[-1], name) for layer, *own in layers for name in own or [""]]
    # The columns of a link to another span have dots in their names.
    return [_Feature(i, layer, name) for i, (layer, name) in enumerate(names) if "." not in name]


def _annotations(row: _Row, feature: _Feature) -> list[tuple[str, str]]:
    """The value and the id of each annotation. `*` is one with no value, and `_` is none."""
    cell = "".join(row.cells[feature.column : feature.column + 1]).strip()
    found = [] if cell == "_" else _ANNOTATION.findall(cell)
    unnamed = "" if feature.name else feature.layer
    return [(unnamed if value == "*" else _unescaped(value), key) for value, key in found]


def _chosen(
    features: Sequence[_Feature], rows: Sequence[_Row], wanted: str | None, name: str
) -> _Feature | None:
    """The feature that was asked for; else the only one with spans; else the part of speech."""
    filled = [x for x in features if any(y for row in rows for y, _ in _annotations(row, x))]
    if not filled:
        return None
    if wanted is None:
        fitting = [x for x in filled if x.layer not in _TOKEN_LAYERS]
        fitting = fitting or [x for x in filled if x.layer == "POS"]
    else:
        key = key_of(_OTHER_NAMES.get(wanted, wanted))
        names = {x: (str(x), x.layer, x.name, str(x.column + _FIRST_COLUMN)) for x in filled}
        fitting = [x for x in filled if key in map(key_of, names[x])]
    fitting = [x for x in fitting if x.name not in _SECONDARY] or fitting
    if len(fitting) != 1:
        listing = ", ".join(map(str, filled))
        raise TaggerError(f"{name}: choose one of its annotations with `label=`: {listing}")
    return fitting[0]


def _tagged(tokens: Sequence[_Row], feature: _Feature) -> Iterator[LabelledWords]:
    for _, group in groupby(tokens, lambda row: row.sentence):
        rows = list(group)
        tags = [next((value for value, _ in _annotations(row, feature)), "") for row in rows]
        words, word_lines = [row.word for row in rows], [row.line for row in rows]
        yield LabelledWords(rows[0].line, words, {UNNAMED: tags}, word_lines=word_lines)


def _spans(rows: Sequence[_Row], feature: _Feature) -> list[Span]:
    spans: dict[object, Span] = {}
    for row in rows:
        for value, number in _annotations(row, feature):
            key = number or (row.line, value)
            start, end = spans[key][:2] if key in spans else row.extent
            spans[key] = Span(start, max(end, row.extent[1]), [value] if value else [])
    return list(spans.values())


def _record(tokens: Sequence[_Row], spans: Sequence[Span]) -> SpanRecord:
    """The whole document, with a space wherever the tokens' offsets leave a gap."""
    parts, extents, starts, size = [], [], [], 0
    for before, row in zip([None, *tokens], tokens, strict=False):
        gap = " " if before and before.extent[1] != row.extent[0] else ""
        parts += [gap, row.word]
        size += len(gap) + len(row.word)
        extents.append((size - len(row.word), size))
        if before and before.sentence != row.sentence:
            starts.append(row.extent[0])
    token_lines = [row.line for row in tokens]
    return SpanRecord(token_lines[0], "".join(parts), spans, extents, starts, token_lines)
