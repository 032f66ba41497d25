"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from tagger.errors import TaggerError
from tagger.io.formats.base import (
    Choice,
    Report,
    Tagged,
    UnlabelledError,
    check_distinct,
    find_column,
    marks_spans,
    split_fields,
)
from tagger.io.formats.roles import names_columns
from tagger.io.sources import Lines

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # the ID of a multiword range or of an empty node
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_SYNONYMS = {"pos": "upos", "upostag": "upos", "xpostag": "xpos", "word": "form"}


class Block(NamedTuple):
    """A sentence as it stands in the file, from its first comment to its last row."""

    line: int
    lines: list[str]
    rows: list[list[str]]
    """The fields of each word. Multiword ranges and empty nodes are only in `lines`."""
    positions: list[int]
    """Where in `lines` each of the rows stands."""


def column_names(head: Sequence[str]) -> list[str]:
    """The ten standard columns, or those that a CoNLL-U Plus file declares, in lower case."""
    declared = next(filter(None, map(_DECLARATION.match, head[:20])), None)
    return declared[1].lower().split() if declared else list(COLUMNS)


def recognise(head: Sequence[str]) -> bool:
    if any(map(_DECLARATION.match, head[:20])):
        return True
    rows = [_fields(line, 10) for line in head[:200] if line[:1] != "#"]
    filled = [row for row in rows if any(row)]
    fitting = sum(len(row) == 10 and row[0][:1].isdigit() for row in filled)
    # A table of ten columns may start with the number of the sentence, or with a header.
    repeats = sum(any(a) and a[:1] == b[:1] for a, b in pairwise(rows))
    return 2 * (fitting - repeats) >= len(filled) > 0 and not names_columns(filled[0])


def blocks(lines: Lines) -> Iterator[Block]:
    """Every sentence, tagged or not. A block of comments alone has no rows."""
    names = column_names(lines.head)
    width, has_ids = len(names), names[:1] == ["id"]
    raw: list[str] = []
    rows: list[list[str]] = []
    positions: list[int] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        row = line.split("\t")
        if len(row) != width or not row[0].isdigit():
            if not line.strip():
                if raw:
                    yield Block(number - len(raw), raw, rows, positions)
                    raw, rows, positions = [], [], []
                continue
            if line.lstrip()[0] == "#" and (has_ids or len(_fields(line, width)) != width):
                raw.append(line)
                continue
            row = _fields(line, width)
            if has_ids and NOT_A_WORD.fullmatch(row[0]):
                raw.append(line)
                continue
            if len(row) != width:
                raise lines.error(
                    number, f"expected {width} columns parted by tabs, not {len(row)}: {line!r:.60}"
                )
            if has_ids and not row[0].isdigit():
                raise lines.error(number, f"expected a word's number, not {row[0]!r:.40}")
        if row[0] == "1" and has_ids and rows and rows[-1][0] != "0":
            # The blank line is missing, so the comments since the last word open this sentence.
            end = positions[-1] + 1
            yield Block(number - len(raw), raw[:end], rows, positions)
            raw, rows, positions = raw[end:], [], []
        positions.append(len(raw))
        raw.append(line)
        rows.append(row)


def _fields(line: str, width: int) -> list[str]:
    """The fields of a row that an editor has padded, or whose tabs have become spaces."""
    row = line.strip(" ").split("\t") if "\t" in line else split_fields(line)
    return row if any(row[width:]) else row[:width]


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[Tagged]:
    table = _Columns(lines.head)
    default = "upos" if "upos" in table.names else table.names[-1] if table.names else "upos"
    word, label, *features = (
        table.resolve(name)
        for name in (
            choice.word or "form",
            choice.label or choice.conllu_label or default,
            *choice.features,
        )
    )
    check_distinct(lines.name, label, [word, *features])
    for name in (word, *features):
        if name not in table.names and name not in table.labelled():
            raise TaggerError(f"{lines.name} has no column {name!r}; it has {table.labelled()}")
    report.recognised(f"CoNLL-U, labels from {label}")
    report.conllu_columns.add(label)
    get_word, get_label, *get_features = map(table.getter, (word, label, *features))
    absent = table.absent_label(label)
    advice = f"choose a column with --label: {', '.join(table.labelled()) or 'none holds labels'}"
    labelled = False
    for block in blocks(lines):
        labels = list(map(str.strip, map(get_label, block.rows)))
        labelled = labelled or labels.count("_") < len(labels)
        if "_" in labels or "" in labels:
            if absent is None:
                position = next(i for i, tag in enumerate(labels) if tag in ("_", ""))
                raise lines.error(
                    block.line + block.positions[position],
                    f"{get_word(block.rows[position])!r:.40} has no label in {label}; "
                    f"add it, or {advice}",
                )
            labels = [absent if tag in ("_", "") else tag for tag in labels]
        columns = [list(map(get, block.rows)) for get in get_features]
        yield Tagged(block.line, list(map(get_word, block.rows)), labels, columns)
    if not labelled:
        raise UnlabelledError(f"{lines.name} has no labels in {label}; {advice}")


class _Columns:
    """The columns and MISC keys of one file, as its first lines show them."""

    def __init__(self, head: Sequence[str]) -> None:
        self.names = column_names(head)
        rows = (_fields(line, len(self.names)) for line in head if line[:1] != "#")
        self.rows = [row for row in rows if row and len(row) == len(self.names)]
        misc = {row[self.names.index("misc")] for row in self.rows if "misc" in self.names}
        pairs = (pair for field in misc for pair in field.split("|") if "=" in pair)
        self.keys = sorted({pair.partition("=")[0] for pair in pairs})

    def resolve(self, wanted: str) -> str:
        """A column's own name, else a MISC key."""
        for name in (wanted, _SYNONYMS.get(wanted.lower(), wanted)):
            if (column := find_column(name, self.names)) is not None:
                return self.names[column]
        if wanted in self.keys:
            return wanted
        return next((key for key in self.keys if key.lower() == wanted.lower()), wanted)

    def getter(self, name: str) -> Callable[[list[str]], str]:
        if name in self.names:
            return itemgetter(self.names.index(name))
        if "misc" not in self.names:
            return lambda row: "_"
        misc = self.names.index("misc")
        search = re.compile(rf"(?:^|\|){re.escape(name)}=([^|]*)", re.IGNORECASE).search
        return lambda row: match[1] if (match := search(row[misc])) else "_"

    def values(self, name: str) -> set[str]:
        return set(map(self.getter(name), self.rows)) - {"_", ""}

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
