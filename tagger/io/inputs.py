"""Reading text to tag, a piece at a time. Pieces end between sentences and are tagged apart."""

import codecs
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TextIO, TypeVar, cast

import numpy as np

from tagger.core.batch import Observation
from tagger.core.corpus import check_sentence_length
from tagger.errors import TaggerError
from tagger.features.conventions import Conventions
from tagger.io.files import PathLike
from tagger.io.formats import columns, conllu
from tagger.io.formats.layout import FeatureValues
from tagger.io.passage import Passage, from_lines, from_rows, from_text
from tagger.io.sources import Lines, name_of, open_text
from tagger.limits import MAX_LINE_CHARACTERS
from tagger.segment.splitter import sentence_starts
from tagger.segment.tokenizer import tokenize

T = TypeVar("T")

_CHARACTERS_PER_ROW = 25
_TAIL_CHARACTERS = 6_000
_LINE_END = re.compile(r"\r\n?|\n")


class Piece(NamedTuple):
    """A part of a file. Most of the work is left to `passage`, which a worker may call."""

    passage: Callable[[], Passage]
    characters: int


def read_pieces(
    path: PathLike,
    format: str,
    conventions: Conventions,
    size: int,
    *,
    encoding: str = "utf-8",
    features: FeatureValues = (),
    locate: bool = False,
) -> Iterator[Piece]:
    """Pieces of about `size` characters. `locate` finds the words of a table in its file."""
    name = name_of(path)
    with open_text(path, encoding) as stream:
        if format in ("conllu", "columns"):
            record = _Record(stream, locate)
            lines = Lines(cast(TextIO, record), name)
            _check_is_text("".join(lines.head[:100]), name)
            rows = size // _CHARACTERS_PER_ROW
            passages = (
                _conllu(lines, rows) if format == "conllu" else _columns(lines, rows, features)
            )
            for passage in passages:
                yield record.piece(passage)
            return
        if format == "text" and not (path == "-" and sys.stdin.isatty()):
            parts = _running_text(stream, size, conventions, name)
        else:
            parts = _whole_lines(stream, size, name)
        origin, line = 0, 1
        for text, after in parts:
            _check_is_text(text[:1000], name)
            if format == "text":
                make = partial(from_text, text, conventions, origin, after)
            else:
                make = partial(from_lines, text, conventions if format == "lines" else None, origin)
            end = line + text.count("\n")
            yield Piece(partial(_placing_errors, make, name, line, end), len(text))
            origin, line = origin + len(text), end


def _check_is_text(start: str, name: str) -> None:
    if start.count("\0") > len(start) // 4:
        raise TaggerError(f"{name} is not text, or it is UTF-16: try --encoding utf-16-le")


def _placing_errors(work: Callable[[], T], name: str, first: int, last: int) -> T:
    try:
        return work()
    except TaggerError as error:
        lines = f"line {first}" if last <= first + 1 else f"between lines {first} and {last}"
        raise TaggerError(f"{name}, {lines}: {error}") from None


def _running_text(
    stream: TextIO, size: int, conventions: Conventions, name: str
) -> Iterator[tuple[str, str]]:
    """Whole sentences, and the character that follows them."""
    text = ""
    while len(more := stream.read(size)) == size:
        text += more
        try:
            cut = _last_safe_cut(text, conventions)
        except TaggerError as error:
            raise TaggerError(f"{name}: {error}") from None
        yield text[:cut], text[cut : cut + 1]
        text = text[cut:]
    if text + more:
        yield text + more, ""


def _last_safe_cut(text: str, conventions: Conventions) -> int:
    """The start of a sentence near the end, yet so far from it that more text cannot move it."""
    for start in (max(0, len(text) - _TAIL_CHARACTERS), 0):
        tokens = tokenize(text[start:], conventions)
        if len(tokens) > 20:
            begins = sentence_starts(tokens)
            merit = 8 * begins + 4 * (tokens.line_breaks > 1) + 2 * (tokens.line_breaks > 0)
            merit = (merit + tokens.spaced)[len(tokens) // 5 : -len(tokens) // 5]
            return start + int(tokens.starts[len(tokens) // 5 + merit.argmax()])
    return int(tokens.starts[-1]) if len(tokens) and not text[-1].isspace() else len(text)


def _whole_lines(stream: TextIO, size: int, name: str) -> Iterator[tuple[str, str]]:
    """All the lines that have arrived, without waiting for more."""
    read = partial(cast(Any, stream.buffer).read1, size)
    held: list[str] = []
    line, length, chunks = 1, 0, 0
    for text in codecs.iterdecode(iter(read, b""), stream.encoding):
        # A carriage return at the very end may be half of a line end.
        cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if cut:
            yield "".join(held) + text[:cut], ""
            held, line, length, chunks = [], line + text.count("\n"), 0, 0
        held.append(text[cut:])
        length, chunks = length + len(held[-1]), chunks + len(held[-1].split()[1:])
        _placing_errors(partial(_check_line, length, chunks), name, line, line)
    if any(held):
        yield "".join(held), ""


def _check_line(characters: int, tokens: int) -> None:
    check_sentence_length(tokens)
    if characters > MAX_LINE_CHARACTERS:
        raise TaggerError(f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters")


def _columns(lines: Lines, rows: int, features: FeatureValues) -> Iterator[Passage]:
    for sentences in _batches(columns.untagged(lines, features), len, rows):
        yield _table(sentences, lines)


def _conllu(lines: Lines, rows: int) -> Iterator[Passage]:
    names = conllu.column_names(lines.head)
    if "form" not in names:
        raise TaggerError(f"{lines.name} has no FORM column")
    form = names.index("form")
    for blocks in _batches(conllu.blocks(lines), lambda block: len(block.lines), rows):
        passage = _table([[row[form] for row in block.rows] for block in blocks], lines)
        yield replace(passage, blocks=blocks, columns=names)


def _table(sentences: list[list[Observation]], lines: Lines) -> Passage:
    try:
        check_sentence_length(max(map(len, sentences)))
        return from_rows(sentences)
    except TaggerError as error:
        raise TaggerError(f"{lines.name}: {error}") from None


def _batches(sentences: Iterable[T], size: Callable[[T], int], most: int) -> Iterator[list[T]]:
    batch, rows = [], 0
    for sentence in sentences:
        batch.append(sentence)
        rows += size(sentence) + 1
        if rows >= most:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


class _Record:
    """A stream that keeps what a table's reader has taken, until the words in it are found."""

    def __init__(self, stream: TextIO, locate: bool) -> None:
        self._stream, self._locate = stream, locate
        self._taken: list[str] = []
        self._text, self._origin = "", 0

    def read(self, size: int) -> str:
        self._taken.append(self._stream.read(size))
        return self._taken[-1]

    def readline(self, size: int) -> str:
        self._taken.append(self._stream.readline(size))
        return self._taken[-1]

    def piece(self, passage: Passage) -> Piece:
        characters = sum(map(len, self._taken))
        if self._locate:
            self._text = "".join([self._text, *self._taken])
            passage = replace(passage, places=np.fromiter(self._find(passage), np.int64))
        self._taken = []
        return Piece(partial(replace, passage), characters)

    def _find(self, passage: Passage) -> Iterator[int]:
        """Each word is a cell of a later row than the word before it."""
        text, at = self._text, 0
        for word in passage.words:
            found = text.find(word, at)
            while found >= 0 and not _is_cell(text, at, found, word, bool(passage.blocks)):
                found = text.find(word, found + 1)
            found = max(found, at)  # Quoting may have changed its spelling.
            yield self._origin + found
            end = _LINE_END.search(text, found + len(word))
            at = end.end() if end else len(text)
        self._text, self._origin = text[at:], self._origin + at


def _is_cell(text: str, floor: int, start: int, word: str, numbered: bool) -> bool:
    row = max(floor, text.rfind("\n", floor, start) + 1, text.rfind("\r", floor, start) + 1)
    before = text[row:start]
    if (numbered and not before.strip().isdigit()) or before.startswith("# "):
        return False
    return {*before[-1:], *text[start + len(word) : start + len(word) + 1]} <= {*'\t ,;|"\r\n'}
