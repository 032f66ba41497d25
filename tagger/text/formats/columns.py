"""A token to a row: CoNLL column files, CSV and TSV."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from tagger.corpus import Observation, check_sentence_length
from tagger.errors import TaggerError
from tagger.limits import MAX_SENTENCE_TOKENS
from tagger.text.formats import roles
from tagger.text.formats.base import Choice, Report, Tagged, split_fields
from tagger.text.formats.conllu import NOT_A_WORD
from tagger.text.formats.layout import Layout, Sample, is_break
from tagger.text.formats.records import read_records
from tagger.text.formats.table import Dialect, QuoteError, Row, find_dialect
from tagger.text.sources import Lines

_METADATA = re.compile(r"#\s*([\w.]+( \w+)?\s*=( |$)|new(doc|par)$)")
_MARKS = frozenset("#-<Es")  # how comments and breaks start


def recognise(head: Sequence[str]) -> bool:
    return find_dialect(head) is not None


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[Tagged]:
    sample = Sample(lines.name, lines.head, find_dialect(lines.head) or Dialect(" "), choice)
    if not sample.columns:
        return
    layout = sample.layout(choice)
    assert layout.label is not None
    if _holds_sentences(sample.columns[layout.word], sample.columns[layout.label]):
        yield from _rows_as_records(lines, sample, layout, choice, report)
        return
    report.recognised(
        f"columns parted by {sample.dialect}{', with a header' * bool(sample.header)}, "
        f"words in {sample.describe(layout.word)}, labels in {sample.describe(layout.label)}"
    )
    for line, rows in _sentences(lines, sample, layout):
        columns = list(zip(*rows, strict=True))
        labels = list(map(str.strip, columns[layout.label]))
        yield Tagged(line, columns[layout.word], labels, [columns[i] for i in layout.features])


def _holds_sentences(words: roles.Column, labels: roles.Column) -> bool:
    several = re.compile(r"\S\s+\S").search
    long = roles.share(words, lambda cell: cell.count(" ") > 1) > 0.5
    return long or min(roles.share(words, several), roles.share(labels, several)) > 0.5


def _rows_as_records(
    lines: Lines, sample: Sample, layout: Layout, choice: Choice, report: Report
) -> Iterator[Tagged]:
    """A sentence to a row, with its words in one cell and its tags in another."""
    names = [sample.describe(column) for column in range(sample.width)]
    rows = (
        (n, dict(zip(names, row, strict=True))) for n, row in _tokens(lines, sample, layout) if row
    )
    features = tuple(names[column] for column in layout.features)
    choice = replace(
        choice, word=names[layout.word], label=names[layout.label or 0], features=features
    )
    return read_records(rows, "a sentence to a row", lines, choice, report)


def untagged(lines: Lines, feature_columns: int = 0) -> Iterator[list[Observation]]:
    """The sentences of a file that may have no labels: words, each with the next columns."""
    dialect = find_dialect(lines.head) or Dialect("\t")
    sample = Sample(lines.name, lines.head, dialect, Choice())
    if not sample.columns:
        return
    word = sample.guess_word([])
    if sample.width == 2 and roles.is_index(sample.columns[0]):
        word = 1
    features = sample.others(word)[:feature_columns]
    if len(features) < feature_columns:
        raise TaggerError(f"{lines.name}: the model needs {feature_columns} columns after the word")
    for _, rows in _sentences(lines, sample, Layout(word, None, features)):
        rows = [row for row in rows if row[word]]
        if features:
            yield [tuple(row[i] for i in (word, *features)) for row in rows]
        else:
            yield [row[word] for row in rows]


def _sentences(lines: Lines, sample: Sample, layout: Layout) -> Iterator[tuple[int, list[Row]]]:
    keys, index = sample.sentence_columns(layout), sample.index_column(layout)
    # Where a column names the sentences, blank rows are only decoration.
    blanks_part = not keys
    restarts = index is not None and not keys and not sample.breaks
    current = dict.fromkeys(keys, "")
    rows: list[Row] = []
    start = 0
    for number, row in _tokens(lines, sample, layout):
        ends = row is None and blanks_part
        if row is not None:
            for key in keys:
                if row[key] and row[key] != current[key]:
                    current[key], ends = row[key], True
            if index is not None and not row[index].isdecimal() and NOT_A_WORD.match(row[index]):
                continue
            if restarts and rows and row[index] == sample.columns[index][0]:  # type: ignore[index]
                ends = True
        if rows and (ends or len(rows) > MAX_SENTENCE_TOKENS):
            if not ends:
                with lines.blame(start):
                    check_sentence_length(len(rows))
            yield start, rows
            rows = []
        if row is not None:
            if not rows:
                start = number
            rows.append(row)
    if rows:
        yield start, rows


def _tokens(lines: Lines, sample: Sample, layout: Layout) -> Iterator[tuple[int, Row | None]]:
    """Each token's cells, and None for a break."""
    width, header = sample.width, sample.header
    needed = layout.word if layout.label is None else layout.label
    repair = _Repair(sample, layout)
    try:
        for number, row in sample.dialect.rows(lines):
            if number <= sample.header_line or (row == header and header):
                continue
            if len(row) == width and row[needed] and row[0][:1] not in _MARKS:
                yield number, None if row[layout.word] == "-DOCSTART-" else row
            elif repair.is_break(row):
                yield number, None
            elif not repair.is_comment(row):
                with lines.blame(number):
                    row = repair.fit(row)
                yield number, row
    except QuoteError as error:
        raise lines.error(
            error.args[0], 'a quote opens a cell and does not close it; write the word " as """"'
        ) from None


class _Repair:
    """Judges the rows that are not plainly tokens."""

    def __init__(self, sample: Sample, layout: Layout) -> None:
        self.sample, self.layout = sample, layout
        self.labels = set(() if layout.label is None else sample.columns[layout.label])
        filled = [i for i, values in enumerate(sample.columns) if all(values) and not sample.header]
        self.least = 1 + max(*filled, *layout.features, layout.word, layout.label or 0)

    def is_break(self, row: Row) -> bool:
        # `,,,` in two columns is the word `,` with the tag `,`, unquoted.
        unquoted = self.sample.dialect.delimiter in ",;" and len(row) > self.sample.width + 1
        return is_break(row) and (any(row) or not unquoted)

    def is_comment(self, row: Row) -> bool:
        text = " ".join(row).strip()
        if not row[0].startswith("#"):
            return False
        if _METADATA.match(text) or (self.layout.word > 0 and self.layout.label != 0):
            return True
        if len(row) != self.sample.width or not all(row[: self.least]):
            return " " in text and not self._fits(split_fields(text))
        if self.sample.dialect.delimiter == " ":
            return row[0] == "#" and not self._fits(row)
        return row[0].startswith("# ") and (self.layout.label is None or not self._fits(row))

    def fit(self, row: Row) -> Row:
        width, label = self.sample.width, self.layout.label
        cells = list(chain.from_iterable(map(split_fields, row)))
        if len(row) < width and self._fits(cells):
            return cells  # spaces in place of a tab
        if any(row[width:]) or (len(row) > width and not any(row)):
            raise TaggerError(
                f"expected {width} columns parted by {self.sample.dialect}, not {len(row)}: "
                f"{self._shown(row)}; "
                + ("put such a word in quotes" if self.sample.dialect.quoted else "check the row")
            )
        padded = (row + [""] * width)[:width]
        if len(row) < self.least or (label is not None and not padded[label]):
            raise TaggerError(f"the row {self._shown(row)} lacks its label or another column")
        return padded

    def _fits(self, row: Row) -> bool:
        if len(row) != self.sample.width or self.layout.label is None:
            return False
        label = row[self.layout.label]
        return label in self.labels or roles.looks_like_label(label)

    def _shown(self, row: Row) -> str:
        return f"{self.sample.dialect.delimiter[0].join(row)!r:.60}"
