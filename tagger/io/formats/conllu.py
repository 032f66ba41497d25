"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from tagger.core.spans import marks_spans
from tagger.errors import TaggerError
from tagger.io.formats.base import (
    Choice,
    LabelledWords,
    Report,
    UnlabelledError,
    check_distinct,
    find_column,
    split_names,
)
from tagger.io.formats.conllu_blocks import (
    DECLARATION,
    blocks,
    column_names,
    fields_of,
    misc_values,
)
from tagger.io.formats.conllu_text import TextFinder
from tagger.io.formats.headers import names_columns
from tagger.io.sources import Lines

WORD_LABELS = ("upos", "xpos", "feats", "lemma")  # the columns that `label="all"` stands for
_SYNONYMS = {"pos": "upos", "upostag": "upos", "xpostag": "xpos", "word": "form"}


def recognise(head: Sequence[str]) -> bool:
    if any(map(DECLARATION.match, head[:20])):
        return True
    rows = [fields_of(line, 10) for line in head[:200] if line[:1] != "#"]
    filled = [row for row in rows if any(row)]
    fitting = sum(len(row) == 10 and row[0][:1].isdigit() for row in filled)
    # A table of ten columns may start with the number of the sentence, or with a header.
    repeats = sum(any(a) and a[:1] == b[:1] for a, b in pairwise(rows))
    return 2 * (fitting - repeats) >= len(filled) > 0 and not names_columns(filled[0])


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    table = _Columns(lines.head)
    word, *features = map(table.resolve, (choice.word or "form", *choice.features))
    names = table.label_columns(choice.labels or split_names(choice.conllu_label))
    for name in names:
        check_distinct(lines.name, name, [word, *features])
    for name in (word, *features):
        if name not in table.names and name not in table.labelled():
            raise TaggerError(f"{lines.name} has no column {name!r}; it has {table.labelled()}")
    report.recognised(f"CoNLL-U, labels from {', '.join(names)}")
    absent = {name: table.absent_label(name) or "_" for name in names}
    required = names[0] if table.absent_label(names[0]) is None else None
    if choice.unknown_label == "_":
        required, absent[names[0]] = None, "_"
    texts = TextFinder(lines, report) if word == "form" else None
    empty = list(names)
    for block in blocks(lines):
        if not (words := block.column(word)):
            continue
        word_lines = block.line + block.words
        labels = {name: list(map(str.strip, block.column(name))) for name in names}
        empty = [name for name in empty if set(labels[name]) <= {"_", ""}]
        for name, column in labels.items():
            if name == required and ("_" in column or "" in column):
                at = next(i for i, label in enumerate(column) if label in ("_", ""))
                message = f"{words[at]!r:.40} has no label in {name}; add it, or {table.advice()}"
                raise lines.error(word_lines[at], message)
            if absent[name] != "_" or "" in column:
                labels[name] = [absent[name] if label in ("_", "") else label for label in column]
        yield LabelledWords(
            block.line,
            words,
            labels,
            list(map(block.column, features)),
            word_lines,
            texts.of(block, words) if texts else None,
            is_gold=True,
            lengths=np.diff(block.bounds).tolist(),
        )
    if empty:
        raise UnlabelledError(f"{lines.name} has no labels in {', '.join(empty)}; {table.advice()}")


class _Columns:
    """The columns and MISC keys of one file, as its first lines show them."""

    def __init__(self, head: Sequence[str]) -> None:
        self.names, self._head = column_names(head), head

    @cached_property
    def _rows(self) -> list[list[str]]:
        rows = (fields_of(line, len(self.names)) for line in self._head if line[:1] != "#")
        return [row for row in rows if row and len(row) == len(self.names)]

    @cached_property
    def _misc(self) -> list[str]:
        return list(self.values("misc")) if "misc" in self.names else []

    @cached_property
    def keys(self) -> list[str]:
        pairs = (pair for field in self._misc for pair in field.split("|") if "=" in pair)
        return sorted({pair.partition("=")[0] for pair in pairs})

    def resolve(self, wanted: str) -> str:
        """A column's own name, else a MISC key."""
        for name in (wanted, _SYNONYMS.get(wanted.lower(), wanted)):
            if (column := find_column(name, self.names)) is not None:
                return self.names[column]
        if wanted in self.keys:
            return wanted
        return next((key for key in self.keys if key.lower() == wanted.lower()), wanted)

    def label_columns(self, names: Sequence[str]) -> list[str]:
        """The columns that `upos`, `upos,lemma` or `all` names. By default, UPOS or the last."""
        if [name.lower() for name in names] == ["all"]:
            names = [name for name in WORD_LABELS if name in self.names and self.values(name)]
        default = ["upos"] if "upos" in self.names or not self.names else self.names[-1:]
        return list(dict.fromkeys(map(self.resolve, names))) or default

    def values(self, name: str) -> set[str]:
        if name in self.names:
            values = [row[self.names.index(name)] for row in self._rows]
        else:
            values = misc_values(name, self._misc)
        return set(values) - {"_", ""}

    def absent_label(self, name: str) -> str | None:
        """What `_` means in this column, or None if it means that the label is missing."""
        if name in ("upos", "xpos", "deprel"):
            return None
        values = self.values(name)
        return "O" if name != "feats" and (not values or any(map(marks_spans, values))) else "_"

    def labelled(self) -> list[str]:
        structure = ("id", "form", "lemma", "head", "deps", "misc")
        names = [name for name in self.names if name not in structure and self.values(name)]
        return names + [key for key in self.keys if key not in ("SpaceAfter", "TokenRange")][:20]

    def advice(self) -> str:
        return f"choose a column with `label=`: {', '.join(self.labelled()) or 'none holds labels'}"
