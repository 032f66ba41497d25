"""A token to a row: CoNLL column files, CSV and TSV."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from tagger.core.batch import Observation
from tagger.core.corpus import UNNAMED, check_sentence_length
from tagger.io.formats import roles
from tagger.io.formats.base import Choice, LabelledSentence, Report
from tagger.io.formats.conllu import NOT_A_WORD
from tagger.io.formats.layout import (
    FeatureValues,
    Layout,
    index_column,
    labelled_layout,
    sentence_columns,
    unlabelled_layout,
)
from tagger.io.formats.records import read_records
from tagger.io.formats.rows import check_empty, token_rows
from tagger.io.formats.sample import Sample
from tagger.io.formats.table import Dialect, Row, find_dialect
from tagger.io.sources import Lines
from tagger.limits import MAX_SENTENCE_TOKENS


def recognise(head: Sequence[str]) -> bool:
    return find_dialect(head) is not None


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledSentence]:
    sample = Sample(lines, find_dialect(lines.head) or Dialect(" "), choice)
    if not sample.columns:
        check_empty(lines, sample)
        return
    layout = labelled_layout(sample, choice)
    assert layout.label is not None
    names = [sample.describe(column) for column in range(sample.width)]
    word, label, *features = (names[i] for i in (layout.word, layout.label, *layout.features))
    if roles.hold_sentences(sample.columns[layout.word], sample.columns[layout.label]):
        rows = token_rows(lines, sample, layout)
        records = ((line, dict(zip(names, row, strict=True))) for line, row in rows if row)
        choice = replace(choice, word=word, label=label, features=tuple(features))
        yield from read_records(records, "a sentence to a row", lines, choice, report)
        return
    header = ", with a header" * bool(sample.header)
    report.recognised(
        f"columns parted by {sample.dialect}{header}, words in {word}, labels in {label}"
    )
    for line, sentence in _sentences(lines, sample, layout):
        columns = list(zip(*sentence, strict=True))
        labels = list(map(str.strip, columns[layout.label]))
        yield LabelledSentence(
            line, columns[layout.word], {UNNAMED: labels}, [columns[i] for i in layout.features]
        )


def untagged(
    lines: Lines, features: FeatureValues = ()
) -> Iterator[tuple[list[Observation], list[int]]]:
    """The sentences of a file that need have no labels: words, each with its features."""
    sample = Sample(lines, find_dialect(lines.head) or Dialect("\t"), Choice())
    if not sample.columns:
        check_empty(lines, sample)
        return
    layout = unlabelled_layout(sample, features)
    observe = itemgetter(layout.word, *layout.features)
    for line, sentence in _sentences(lines, sample, layout):
        words = [observe(row) for row in sentence if row[layout.word]]
        yield words, list(range(line, line + len(words)))


def _sentences(lines: Lines, sample: Sample, layout: Layout) -> Iterator[tuple[int, list[Row]]]:
    names = dict.fromkeys(sentence_columns(sample, layout), "")
    index = index_column(sample, layout)
    first = None if index is None else sample.columns[index][0]
    sentence: list[Row] = []
    start = 0
    for line, row in token_rows(lines, sample, layout):
        # Where a column names the sentences, blank rows are only decoration.
        ends = row is None and not names
        if row is not None:
            if index is not None:
                if NOT_A_WORD.fullmatch(row[index]):
                    continue
                ends = row[index] == first and first in ("0", "1") and not names
            for column, name in names.items():
                if row[column] and row[column] != name:
                    names[column], ends = row[column], True
        if ends and sentence:
            yield start, sentence
            sentence = []
        if row is not None:
            start = start if sentence else line
            sentence.append(row)
            if len(sentence) > MAX_SENTENCE_TOKENS:
                with lines.blame(start):
                    check_sentence_length(len(sentence))
    if sentence:
        yield start, sentence
