"""CoNLL-U and other tables with a word in each row, in chunks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple, TextIO, cast

import numpy as np

from tagger.core.arrays import Ints, bounds_from, bounds_of, lengths_of
from tagger.core.batch import Batch, Observation, Text, word_of
from tagger.core.corpus import check_sentence_length, check_strings
from tagger.core.jobs import in_groups
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.io.formats import columns, conllu
from tagger.io.formats.conllu_blocks import Block, blocks, column_names
from tagger.io.formats.vertical import is_xml_tag
from tagger.io.inputs.chunk import Chunk, Part, Reading, check_is_text
from tagger.io.sources import LINE, Lines, name_of

_CHARACTERS_PER_ROW = 25


class _Rows(NamedTuple):
    """Some sentences' words, the line of each, and in CoNLL-U all the lines as they stood."""

    observations: Sequence[Observation]
    bounds: Ints
    lines: Ints
    block: Block | None = None


_END_OF_FILE = _Rows([], np.zeros(1, np.int64), np.zeros(0, np.int64))


def table_chunks(stream: TextIO, path: PathLike, format: str, reading: Reading) -> Iterator[Chunk]:
    source = _Source(stream, kept=reading.output in ("jsonl", "entities", "vertical"))
    lines = Lines(cast(TextIO, source), name_of(path))
    check_is_text("".join(lines.head[:100]), lines.name)
    # A file that is named as CoNLL-U may be another table, which `train` would read as well.
    is_conllu = format == "conllu" and (bool(reading.input) or not _is_other_table(lines.head))
    keeps_xml = reading.output == "vertical" and any(map(is_xml_tag, lines.head))
    size = reading.size // _CHARACTERS_PER_ROW
    groups = _conllu_rows(lines, size) if is_conllu else _other_rows(lines, reading, size)
    for number, rows in enumerate(chain(groups, [_END_OF_FILE])):
        batch, at_end = _batch(rows, lines.name), rows is _END_OF_FILE
        offsets, xml = source.locate(batch, rows.lines, at_end)
        assert batch.text
        markup = xml if keeps_xml else rows.block if reading.output == "conllu" else None
        batch = replace(batch, text=replace(batch.text, file_offsets=offsets), markup=markup)
        yield Chunk(partial(_ready, Part(path, number, at_end).place(batch)), source.newly_read())


def _is_other_table(head: Sequence[str]) -> bool:
    return not conllu.recognise(head) and columns.recognise([x for x in head if x[:1] != "#"])


def _conllu_rows(lines: Lines, size: int) -> Iterator[_Rows]:
    if "form" not in column_names(lines.head):
        raise TaggerError(f"{lines.name} has no FORM column")
    for block in blocks(lines, size):
        yield _Rows(block.column("form"), block.bounds, block.line + block.words, block)


def _other_rows(lines: Lines, reading: Reading, size: int) -> Iterator[_Rows]:
    for group in in_groups(columns.untagged(lines, reading.features), lambda x: len(x[0]), size):
        sentences, word_lines = zip(*group, strict=True)
        yield _Rows(
            list(chain.from_iterable(sentences)),
            bounds_of(map(len, sentences)),
            np.fromiter(chain.from_iterable(word_lines), np.int64),
        )


def _batch(rows: _Rows, name: str) -> Batch:
    """The text of a table is its words with spaces between them."""
    types = Vocabulary[Observation]()
    type_ids = types.add(rows.observations)
    batch, words = Batch(list(types), type_ids, rows.bounds), list(map(word_of, types))
    try:
        check_sentence_length(batch.lengths.max(initial=0))
        check_strings(words, "token")
    except TaggerError as error:
        raise TaggerError(f"{name}: {error}") from None
    starts = bounds_from(lengths_of(words)[type_ids] + 1)
    return replace(batch, text=Text(" ".join(batch.words()), starts[:-1], starts[1:] - 1))


def _ready(batch: Batch, segmenter: object) -> Batch:
    return batch


class _Source:
    """A stream that keeps the lines that a table's reader has taken, to find the words in them."""

    def __init__(self, stream: TextIO, kept: bool) -> None:
        self._stream, self._kept = stream, kept
        self._taken: list[str] = []
        self._lines: list[str] = []
        self._first_line, self._first_offset = 1, 0

    def read(self, size: int) -> str:
        self._taken.append(self._stream.read(size))
        return self._taken[-1]

    def readline(self, size: int) -> str:
        self._taken.append(self._stream.readline(size))
        return self._taken[-1]

    def newly_read(self) -> int:
        characters, self._taken = sum(map(len, self._taken)), []
        return characters

    def locate(self, batch: Batch, word_lines: Ints, at_end: bool) -> tuple[Ints, list[str]]:
        """Where each word starts in the file; and the XML before each word, and after the last."""
        if not self._kept:
            return np.zeros(batch.token_count, np.int64), []
        self._lines += LINE.findall("".join(self._taken))
        offsets, xml, done = [], [], 0
        rows = (word_lines - self._first_line).tolist()
        starts = bounds_of(map(len, self._lines)) + self._first_offset
        for word, row in zip(batch.words(), rows, strict=True):
            offsets.append(starts[row] + _start_of_cell(self._lines[row], word))
            xml.append(self._xml(done, row) if done < row else "")
            done = row + 1
        xml.append(self._xml(done, len(self._lines) if at_end else done))
        self._first_line, self._first_offset = self._first_line + done, starts[done]
        del self._lines[:done]
        return np.array(offsets, np.int64), xml

    def _xml(self, first: int, last: int) -> str:
        lines = (line.rstrip("\r\n") for line in self._lines[first:last])
        return "".join(line + "\n" for line in filter(is_xml_tag, lines))


def _start_of_cell(line: str, word: str) -> int:
    """Where a word fills a cell of its row. Quoting may have changed its spelling: then, 0."""
    places, place = [], line.find(word)
    while place >= 0:
        if {*line[place - 1 : place], *line[place + len(word) :][:1]} <= {*'\t ,;|"\r\n'}:
            places.append(place)
        place = line.find(word, place + 1)
    # A number that comes again in its row is first the row's own number, and then the word.
    return places[word.isdigit() and len(places) > 1] if places else 0
