"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise, repeat
from operator import add, itemgetter
from typing import NamedTuple

from tagger.core.corpus import SentenceText
from tagger.core.spans import marks_spans
from tagger.errors import TaggerError
from tagger.io.formats.base import (
    Choice,
    LabelledSentence,
    Report,
    UnlabelledError,
    check_distinct,
    find_column,
    split_fields,
    split_names,
)
from tagger.io.formats.headers import names_columns
from tagger.io.sources import Lines

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # the ID of a multiword range or of an empty node
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")
_RANGE = re.compile(r" *(\d{1,9})-(\d{1,9})\s")
WORD_LABELS = ("upos", "xpos", "feats", "lemma")  # the columns that `label="all"` stands for
_SYNONYMS = {"pos": "upos", "upostag": "upos", "xpostag": "xpos", "word": "form"}

Getter = Callable[[list[str]], str]
"""Takes one column or MISC key from a row."""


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


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledSentence]:
    table = _Columns(lines.head)
    word, *features = map(table.resolve, (choice.word or "form", *choice.features))
    names = table.label_columns(choice.labels or split_names(choice.conllu_label))
    for name in names:
        check_distinct(lines.name, name, [word, *features])
    for name in (word, *features):
        if name not in table.names and name not in table.labelled():
            raise TaggerError(f"{lines.name} has no column {name!r}; it has {table.labelled()}")
    report.recognised(f"CoNLL-U, labels from {', '.join(names)}")
    get_word, *get_features = map(table.getter, (word, *features))
    getters = {name: table.getter(name) for name in names}
    absent = {name: table.absent_label(name) or "_" for name in names}
    required = names[0] if table.absent_label(names[0]) is None else None
    if choice.unknown_label == "_":
        required, absent[names[0]] = None, "_"
    advice = f"choose a column with `label=`: {', '.join(table.labelled()) or 'none holds labels'}"
    texts = _TextFinder(lines, table.getter("SpaceAfter"), report) if word == "form" else None
    empty = list(names)
    for block in blocks(lines):
        words = list(map(get_word, block.rows))
        word_lines = [block.line + position for position in block.positions]
        labels = {name: list(map(str.strip, map(get, block.rows))) for name, get in getters.items()}
        empty = [name for name in empty if set(labels[name]) <= {"_", ""}]
        for name, column in labels.items():
            if name == required and ("_" in column or "" in column):
                at = next(i for i, label in enumerate(column) if label in ("_", ""))
                message = f"{words[at]!r:.40} has no label in {name}; add it, or {advice}"
                raise lines.error(word_lines[at], message)
            if absent[name] != "_" or "" in column:
                labels[name] = [absent[name] if label in ("_", "") else label for label in column]
        columns = [list(map(get, block.rows)) for get in get_features]
        text = texts.of(block, words) if texts else None
        yield LabelledSentence(block.line, words, labels, columns, word_lines, text, is_gold=True)
    if empty:
        raise UnlabelledError(f"{lines.name} has no labels in {', '.join(empty)}; {advice}")


class _TextFinder:
    """Finds the raw text of each sentence of a file, in order, and the place of each word in it."""

    def __init__(self, lines: Lines, space_after: Getter, report: Report) -> None:
        self._name, self._space_after, self._report = lines.name, space_after, report
        self._width = len(column_names(lines.head))
        self._uses_space_after = any("SpaceAfter=No" in line for line in lines.head)
        self._gap = "\n\n"

    def of(self, block: Block, words: list[str]) -> SentenceText | None:
        """The `# text` comment, or else the tokens joined as SpaceAfter says."""
        above = block.lines[: block.positions[0]] if words else block.lines
        gap = "\n\n" if any(map(_NEW_PARAGRAPH.match, above)) else self._gap
        if not words:
            self._gap = gap
            return None
        tokens, rows, sizes = self._tokens(block, words)
        self._gap = "" if self._space_after(rows[-1]) == "No" else " "
        if comment := next(filter(None, map(_TEXT.match, above)), None):
            text = comment[1].strip()
        elif self._uses_space_after:
            spaces = ("" if self._space_after(row) == "No" else " " for row in rows)
            text = "".join(map(add, tokens, spaces)).rstrip(" ")
        else:
            return None
        starts, ends, end = [], [], 0
        for token in tokens:
            starts.append(start := text.find(token, end))
            ends.append(end := start + len(token))
        if -1 in starts or "".join(text.split()) != "".join("".join(tokens).split()):
            what = "sentences whose `# text` does not fit their tokens, and was not used"
            self._report.note(what, self._name, block.line)
            return None
        if sizes:
            starts, ends = (list(chain(*map(repeat, places, sizes))) for places in (starts, ends))
        return SentenceText(text, starts, ends, gap)

    def _tokens(
        self, block: Block, words: list[str]
    ) -> tuple[list[str], list[list[str]], list[int]]:
        """Each token, its row and its number of words. With no multiword token, no numbers."""
        others = set(range(len(block.lines))).difference(block.positions)
        ranges = {at + 1: match for at in others if (match := _RANGE.match(block.lines[at]))}
        if not ranges:
            return words, block.rows, []
        tokens, rows, sizes, i = [], [], [], 0
        while i < len(words):
            token, row, size = words[i], block.rows[i], 1
            if match := ranges.get(block.positions[i]):
                row = (_fields(match.string, self._width) + ["_"] * self._width)[: self._width]
                token, size = row[1], min(max(int(match[2]) - int(match[1]) + 1, 1), len(words) - i)
            tokens.append(token)
            rows.append(row)
            sizes.append(size)
            i += size
        return tokens, rows, sizes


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

    def label_columns(self, names: Sequence[str]) -> list[str]:
        """The columns that `upos`, `upos,lemma` or `all` names. By default, UPOS or the last."""
        if [name.lower() for name in names] == ["all"]:
            names = [name for name in WORD_LABELS if name in self.names and self.values(name)]
        default = ["upos"] if "upos" in self.names or not self.names else self.names[-1:]
        return list(dict.fromkeys(map(self.resolve, names))) or default

    def getter(self, name: str) -> Getter:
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
