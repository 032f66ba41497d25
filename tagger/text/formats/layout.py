"""Finding the header, the words, the labels and the sentence breaks of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tagger.errors import TaggerError
from tagger.text.formats import roles
from tagger.text.formats.base import (
    Choice,
    UnclearError,
    check_distinct,
    find_column,
    key_of,
    marks_spans,
)
from tagger.text.formats.conllu import NOT_A_WORD
from tagger.text.formats.table import Dialect, QuoteError, Row

_SAMPLE_ROWS = 3_000
_NUMBERED_NAME = re.compile(r"[a-z]+[-_:# ]{0,3}\d+", re.IGNORECASE)  # Sentence: 12
_BREAK = re.compile(r"</?(s|p|doc|text|corpus)( .*)?>|EOS|sep=.?", re.IGNORECASE)


def is_break(row: Row) -> bool:
    """A blank row, a document break, or a mark such as `<s>` that stands alone."""
    text = " ".join(row).strip()
    return not text or "-DOCSTART-" in text.split() or bool(_BREAK.fullmatch(text))


@dataclass(frozen=True)
class Layout:
    word: int
    label: int | None
    features: list[int]


class Sample:
    """The first rows of a table, as columns."""

    def __init__(self, name: str, head: Sequence[str], dialect: Dialect, choice: Choice) -> None:
        self.name, self.dialect = name, dialect
        numbered: list[tuple[int, Row]] = []
        with suppress(QuoteError):  # it is raised again when the rows are read
            numbered.extend(islice(dialect.rows(head), _SAMPLE_ROWS))
        filled = [(number, row) for number, row in numbered if not is_break(row)]
        self.header_line, self.header = _find_header(filled, choice)
        filled = [(number, row) for number, row in filled if number > self.header_line]
        filled = [(n, row) for n, row in filled if not row[0].startswith("#")] or filled
        widths = Counter(len(row) for _, row in filled)
        self.width = max(widths, key=lambda n: (n > 1, widths[n], -n), default=len(self.header))
        rows = [row for _, row in filled if len(row) == self.width and row != self.header]
        if self.header and dialect.delimiter != " ":
            self.width = len(self.header)
            rows = [(row + [""] * self.width)[: self.width] for _, row in filled]
        rows = [row for row in rows if not NOT_A_WORD.fullmatch(row[0])] or rows
        self.names = self.header if len(self.header) == self.width else [""] * self.width
        self.columns: list[roles.Column] = list(zip(*rows, strict=True))
        inside = range(filled[0][0], filled[-1][0]) if filled else range(0)
        self.breaks = sum(n in inside and is_break(row) for n, row in numbered)

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({self.names[column]})" if self.names[column] else "")

    def layout(self, choice: Choice) -> Layout:
        """The columns that the user chose, and for the others the likeliest."""
        features = [self.find(wanted) for wanted in choice.features]
        label = self.find(choice.label) if choice.label else None
        word = self.find(choice.word) if choice.word else self.guess_word([label, *features])
        if label is None:
            label = self._guess_label(word, features)
        check_distinct(self.name, label, [word, *features])
        return Layout(word, label, features)

    def find(self, wanted: str) -> int:
        """A column by its name, its number, or its kind: `pos`, `chunk` or `ner`."""
        if (column := find_column(wanted, self.names)) is not None:
            return column
        kind = key_of(wanted).removesuffix("s").removesuffix("tag")
        for column in self.others(self.guess_word([])):
            values = self.columns[column]
            kinds = ("po", "pos", "upo", "xpo")
            if roles.holds_spans(values):
                kinds = ("chunk",) if "NP" in roles.span_types(values) else ("ner", "ne")  # type: ignore[assignment]
            if kind in kinds:
                return column
        raise TaggerError(f"{self.name} has no column {wanted!r}; it has {self._listing()}")

    def guess_word(self, taken: Sequence[int | None]) -> int:
        named = roles.find_named(self.names, roles.WORD_NAMES)
        if named is not None and named not in taken:
            return named
        free = [i for i, values in enumerate(self.columns) if any(values) and i not in taken]
        if len(free) > 2 or (len(free) == 2 and any(column is not None for column in taken)):
            free = [i for i in free if not self._counts(i)] or free
        wordy = [i for i in free if not roles.holds_labels(self.columns[i])]
        if wordy and wordy[0] != free[0]:
            wordy = [i for i in wordy if roles.holds_words(self.columns[i])]
        # Words come first, unless that column is plainly one of labels and a later one is not.
        if wordy and len(set(self.columns[wordy[0]])) >= len(set(self.columns[free[0]])):
            return wordy[0]
        return free[0] if free else 0

    def others(self, word: int) -> list[int]:
        """The columns that say something about each word, those after it first."""
        after = [i for i in range(word + 1, self.width) if not roles.is_empty(self.columns[i])]
        return after + [i for i in range(word) if any(self.columns[i]) and not self._counts(i)]

    def sentence_columns(self, layout: Layout) -> list[int]:
        """The columns in which a new value starts a sentence."""
        free = [i for i in range(self.width) if i not in (layout.word, layout.label)]
        named = [i for i in free if roles.SENTENCE_NAME.fullmatch(key_of(self.names[i]))]
        if named:
            return named + [i for i in free if roles.DOCUMENT_NAME.fullmatch(key_of(self.names[i]))]
        runs = [i for i in free if self._counts(i) and roles.in_runs(self.columns[i])]
        return [i for i in runs if len(set(self.columns[i]) - {""}) > self.breaks + 1]

    def index_column(self, layout: Layout) -> int | None:
        """The column that numbers the tokens."""
        indices = [i for i in range(layout.word) if roles.is_index(self.columns[i])]
        return indices[-1] if indices and indices[-1] != layout.label else None

    def _counts(self, column: int) -> bool:
        """Whether the column numbers or names the tokens, sentences or documents."""
        values = self.columns[column]
        if roles.is_numeric(values) or roles.share(values, _NUMBERED_NAME.fullmatch) == 1:
            return True
        is_name = len(values) > 20 or "" in values or any(map(str.isdigit, values[0]))
        return is_name and roles.in_runs(values) and not roles.holds_spans(values)

    def _guess_label(self, word: int, features: Sequence[int]) -> int:
        columns = self.columns
        free = [i for i in self.others(word) if i not in features]
        named = roles.find_named(self.names, roles.LABEL_NAMES)
        if named is not None and named != word and named not in features:
            return named
        if spans := [i for i in free if roles.holds_spans(columns[i])]:
            # Chunks come before entities; nested entities and predictions come after them.
            return next((i for i in spans if "NP" not in roles.span_types(columns[i])), spans[0])
        tags = [i for i in free if self._may_be_tags(i, word)]
        if len(free) == 1 and not roles.echoes(columns[free[0]], columns[word]):
            tags = free
        if roles.is_index(columns[word]):  # numbered words, unless the numbers are tagged
            tags = [i for i in tags if roles.share(columns[i], roles.looks_like_label) > 0.5]
        if 1 <= len(tags) <= 2 and not self._is_prose(tags[-1]):
            return tags[-1]
        if known := [i for i in tags if roles.holds_parts_of_speech(columns[i])]:
            return known[0]
        raise UnclearError(
            f"cannot tell which column of {self.name} holds the labels; "
            f"if it is tagged, choose one with --label: {self._listing()}"
        )

    def _may_be_tags(self, column: int, word: int) -> bool:
        values = self.columns[column]
        is_relation = roles.is_numeric(self.columns[column - 1]) and {"root", "ROOT"} & {*values}
        return not (
            is_relation
            or roles.is_numeric(values)
            or roles.echoes(values, self.columns[word])
            or roles.share(values, lambda cell: not cell or "=" in cell) > 0.5
        )

    def _is_prose(self, column: int) -> bool:
        """Whether these are just the last words of lines that happen to be equally long."""
        values = self.columns[column]
        if self.width > 2 and self.dialect.delimiter == " " and set(values) <= set(".!?"):
            return True
        enough = len(values) >= 20 or (self.width > 2 and self.dialect.delimiter == " ")
        is_word = re.compile(r"[^\W\d_A-Z]+[.!?]?").fullmatch
        varied = len(set(values)) > 0.8 * len(values)
        return enough and varied and roles.share(values, is_word) > 0.5

    def _listing(self) -> str:
        return ", ".join(
            f"{i + 1} ({self.names[i] or next(filter(None, values), '')!r:.30})"
            for i, values in enumerate(self.columns[:20])
        )


def _find_header(rows: Sequence[tuple[int, Row]], choice: Choice) -> tuple[int, Row]:
    """The header's line and its cells. What stands above it is a title."""
    wanted = {key_of(x) for x in (choice.word, choice.label, *choice.features) if x}
    for number, row in rows[:20]:
        if roles.names_columns(row) and len(row) >= len(rows[min(20, len(rows) - 1)][1]) - 2:
            return number, row
    rows = [(number, row) for number, row in rows if not row[0].startswith("#")]
    for start, (number, row) in enumerate(rows[:5]):
        below = [other for _, other in rows[start + 1 :] if len(other) == len(row)]
        if len(row) > 1 and 2 * len(below) >= len(rows) and sum(map(bool, row)) > 1:
            return (number, row) if _stands_out(row, below, wanted) else (0, [])
    return 0, []


def _stands_out(row: Row, below: Sequence[Row], wanted: set[str]) -> bool:
    """Whether a row of unfamiliar names, such as `Wort;Wortart`, differs from all that follow."""
    if any(map(marks_spans, row)):
        return False
    for cell, values in zip(row, zip(*below, strict=True), strict=True):
        if cell in values or not any(map(str.isalpha, cell)):
            continue
        if cell in wanted or (key_of(cell) in wanted and not roles.looks_like_label(cell)):
            return True
        if all(map(marks_spans, values)) or (all(map(str.isdigit, values)) and len(row) > 2):
            return True
        is_tags = all(map(roles.looks_like_label, values)) and any(map(str.isupper, values))
        if is_tags and not roles.looks_like_label(cell) and cell == row[-1] and len(values) > 2:
            return True
    return False
