"""The lines of a CoNLL-U file, sorted into sentences and columns many thousands at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from tagger.core.arrays import Bools, Ints, ranges
from tagger.io.formats.base import split_fields
from tagger.io.sources import Lines

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # the ID of a multiword range or of an empty node
DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")

BLANK, COMMENT, WORD, RANGE, EMPTY_NODE = range(5)
"""The kinds of line."""

_BLOCK_LINES = 1 << 13
_TAB, _LINE_END = b"\t\n"


def column_names(head: Sequence[str]) -> list[str]:
    """The ten standard columns, or those that a CoNLL-U Plus file declares, in lower case."""
    declared = next(filter(None, map(DECLARATION.match, head[:20])), None)
    return declared[1].lower().split() if declared else list(COLUMNS)


def fields_of(line: str, width: int) -> list[str]:
    """The fields of a row that an editor has padded, or whose tabs have become spaces."""
    row = line.strip(" ").split("\t") if "\t" in line else split_fields(line)
    return row if any(row[width:]) else row[:width]


class Grid:
    """Lines that tabs divide. A field becomes a string only if its column is asked for."""

    def __init__(self, lines: list[str]) -> None:
        text = "\n".join([*lines, ""])
        self._bytes = data = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
        ends = np.flatnonzero((data == _TAB) | (data == _LINE_END))
        self._starts = np.append(0, ends + 1)
        self._first_fields = np.append(0, np.flatnonzero(data[ends] == _LINE_END) + 1)
        self.widths = np.diff(self._first_fields)
        self.first_bytes = data[self._starts[self._first_fields[:-1]]]

    def column(self, number: int, rows: Ints) -> list[str]:
        text = self._fields(number, rows)[0].tobytes().decode(errors="surrogatepass")
        return text.replace("\n", "\t").split("\t")[:-1]

    def leading_numbers(self, rows: Ints) -> Ints:
        """The digit that is each row's first field; 10 for several digits; and else -1."""
        data, sizes = self._fields(0, rows)
        numbers = np.where(sizes == 2, self.first_bytes[rows].astype(int) - ord("0"), 10)
        others = np.flatnonzero(~_is_digit(data) & (data != _TAB) & (data != _LINE_END))
        numbers[sizes.cumsum().searchsorted(others, "right")] = numbers[sizes == 1] = -1
        return numbers

    def _fields(self, number: int, rows: Ints) -> tuple[Ints, Ints]:
        """A column's bytes end to end, and each field's size, with the separator after it."""
        fields = self._first_fields[rows] + number
        starts = self._starts[fields]
        sizes = self._starts[fields + 1] - starts
        return self._bytes[ranges(starts, sizes)], sizes


@dataclass(frozen=True)
class Block:
    """Some whole sentences, tagged or not. Comments alone count as a sentence with no words."""

    names: list[str]
    line: int
    """The number in the file of the first of the `lines`."""
    lines: list[str]
    kinds: Ints
    grid: Grid
    firsts: Ints
    """Where in `lines` each sentence starts."""

    @cached_property
    def words(self) -> Ints:
        """Where in `lines` each word stands."""
        return np.flatnonzero(self.kinds == WORD)

    @cached_property
    def bounds(self) -> Ints:
        """Sentence s holds the words `bounds[s] : bounds[s + 1]`."""
        return np.append(self.words.searchsorted(self.firsts), len(self.words))

    def column(self, name: str, rows: Ints | None = None) -> list[str]:
        """A column, or else a key of MISC, for each word or for these of the `lines`."""
        rows = self.words if rows is None else rows
        if name in self.names:
            return self.grid.column(self.names.index(name), rows)
        misc = self.column("misc", rows) if "misc" in self.names else [""] * len(rows)
        return misc_values(name, misc)


def misc_values(key: str, fields: list[str]) -> list[str]:
    """The key's value in each of these MISC fields, or `_`."""
    search = re.compile(rf"(?:^|\|){re.escape(key)}=([^|]*)", re.IGNORECASE).search
    values = {field: match[1] if (match := search(field)) else "_" for field in set(fields)}
    return list(map(values.__getitem__, fields))


def blocks(file: Lines, size: int = _BLOCK_LINES) -> Iterator[Block]:
    """The file in blocks of about `size` lines."""
    names, rest, line = column_names(file.head), iter(file), 1
    lines = list(islice(rest, size))
    while more := list(islice(rest, max(size, len(lines) // 2))):
        # The last sentence may go on, so it waits for the next block, with any comments above it.
        block = _parsed(file, names, line, lines)
        if len(filled := np.flatnonzero(np.diff(block.bounds))) > 1:
            count = filled[-2] + 1
            end = int(block.firsts[count])
            kinds, firsts = block.kinds[:end], block.firsts[:count]
            yield replace(block, lines=lines[:end], kinds=kinds, firsts=firsts)
            line, lines = line + end, lines[end:]
        lines += more
    if len((block := _parsed(file, names, line, lines)).firsts):
        yield block


def _parsed(file: Lines, names: list[str], line: int, lines: list[str]) -> Block:
    kinds, grid = _kinds_of_lines(file, names, line, lines)
    is_blank = kinds == BLANK
    opens = ~is_blank & np.append(True, is_blank)[:-1]
    if names[:1] == ["id"]:
        rows = np.flatnonzero(kinds == WORD)
        numbers = grid.leading_numbers(rows)
        others = rows[numbers < 0]
        for i, text in zip(others.tolist(), grid.column(0, others), strict=True):
            if NOT_A_WORD.fullmatch(text):
                kinds[i] = RANGE if "-" in text else EMPTY_NODE
            elif not text.isdigit():
                raise file.error(line + i, f"expected a word's number, not {text!r:.40}")
        # Where a blank line is missing, word 1 and the comments above it open a sentence.
        words, numbers = rows[kinds[rows] == WORD], numbers[kinds[rows] == WORD]
        is_joined = np.diff(opens.cumsum()[words]) == 0
        opens[words[:-1][is_joined & (numbers[1:] == 1) & (numbers[:-1] != 0)] + 1] = True
    return Block(names, line, lines, kinds, grid, np.flatnonzero(opens))


def _kinds_of_lines(
    file: Lines, names: list[str], line: int, lines: list[str]
) -> tuple[Ints, Grid]:
    """Which lines are blank, comments or rows; and a grid in which every row has all its fields."""
    grid, width, has_ids = Grid(lines), len(names), names[:1] == ["id"]
    first, kinds = grid.first_bytes, np.full(len(lines), WORD)
    kinds[first == _LINE_END], kinds[(first == ord("#")) & has_ids] = BLANK, COMMENT
    is_plain = (grid.widths == width) & _is_digit(first)
    mended = list(lines)
    for i in np.flatnonzero((kinds == WORD) & ~is_plain).tolist():
        row = fields_of(text := lines[i], width)
        if not text.strip():
            kinds[i] = BLANK
        elif text.lstrip()[0] == "#" and (has_ids or len(row) != width):
            kinds[i] = COMMENT
        elif len(row) == width or (has_ids and NOT_A_WORD.fullmatch(row[0])):
            mended[i] = "\t".join((row + ["_"] * width)[:width])
        else:
            message = f"expected {width} columns parted by tabs, not {len(row)}: {text!r:.60}"
            raise file.error(line + i, message)
    return kinds, grid if mended == lines else Grid(mended)


def _is_digit(characters: Ints) -> Bools:
    return (ord("0") <= characters) & (characters <= ord("9"))
