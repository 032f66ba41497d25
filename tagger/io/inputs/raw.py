"""Running text, and text with a sentence on each line, in chunks."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TextIO, cast

import numpy as np

from tagger.core.arrays import bounds_of
from tagger.core.batch import Batch, Text
from tagger.core.corpus import check_sentence_length
from tagger.core.results import character_offsets, document_bounds
from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.io.inputs.chunk import Chunk, Part, Reading, check_is_text
from tagger.io.sources import LINE, name_of
from tagger.limits import MAX_LINE_CHARACTERS
from tagger.segment.segmenter import Segmenter

Parts = Iterable[tuple[str, str | None]]
"""Each part of a text, with the character after it if that is known. After the last comes None."""

_TAIL_CHARACTERS = 6_000
_NAME = r'(?:"[\w ]+"|\w+)'

# How a file starts that is not running text, whatever its name; and the option that reads it.
_OTHER_FORMATS = {
    "JSON, which `input=records` reads": r'[\s\[]*\{\s*"[^"\n]*"\s*:',
    "a table, which `input=records` reads": rf"(?i)(?=.*\btext\b){_NAME}?([,;\t]{_NAME})+\r*\n",
    "CoNLL-U, which `input=conllu` reads": r"(#.*\n)*1(-\d+)?(\t[^\t\n]+){9}\n",
}


def text_chunks(parts: Parts, path: PathLike, format: str, reading: Reading) -> Iterator[Chunk]:
    start, line, name = 0, 1, name_of(path)
    for text, following in parts:
        check_is_text(text[:1000], name)
        if not start and not reading.input:
            _check_is_prose(text[:10_000], name)
        part, last_line = Part(path, start, following is None), line + text.count("\n")
        lines = f"line {line}" if last_line <= line + 1 else f"between lines {line} and {last_line}"
        batch = partial(_batch, text, following or "", format, part, f"{name}, {lines}")
        yield Chunk(batch, len(text))
        start, line = start + len(text), last_line


def _check_is_prose(start: str, name: str) -> None:
    for format, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise TaggerError(f"{name} looks like {format}; if it is prose, say `input=text`")


def _batch(
    text: str, following: str, format: str, part: Part, where: str, segmenter: Segmenter
) -> Batch:
    try:
        if format == "text":
            batch = segmenter.segment([text])
            start, end = character_offsets(batch)
        else:
            lines = LINE.findall(text)
            segmenter = Segmenter(None) if format == "tokens" else segmenter
            batch = segmenter.segment(lines, one_sentence_each=True)
            line_starts = bounds_of(map(len, lines))[:-1].repeat(np.diff(document_bounds(batch)))
            start, end = (offsets + line_starts for offsets in character_offsets(batch))
    except TaggerError as error:
        raise TaggerError(f"{where}: {error}") from None
    return part.place(replace(batch, text=Text(text + following, start, end)))


def whole_sentences(stream: TextIO, name: str, size: int, segmenter: Segmenter) -> Parts:
    text = ""
    while len(more := stream.read(size)) == size:
        text += more
        try:
            cut = _last_safe_cut(text, segmenter)
        except TaggerError as error:
            raise TaggerError(f"{name}: {error}") from None
        if cut:
            yield text[:cut], text[cut : cut + 1]
            text = text[cut:]
    yield text + more, None


def _last_safe_cut(text: str, segmenter: Segmenter) -> int:
    """The end of a sentence near the end, yet so far from it that more text cannot move it.

    The end of a paragraph is best. Where no sentence ends, the end of a line or a word must do.
    """
    for skipped in (max(0, len(text) - _TAIL_CHARACTERS), 0):
        batch = segmenter.segment([tail := text[skipped:]])
        start, end = character_offsets(batch)
        if batch.token_count > 20:
            words = np.arange(len(start) // 5, len(start) - len(start) // 5)
            gaps = [tail[i:j] for i, j in zip(end[words - 1], start[words], strict=True)]
            merit = [2 * min(gap.count("\n"), 2) + bool(gap) for gap in gaps]
            best = np.argmax(merit + 8 * np.isin(words, batch.bounds))
            return skipped + int(end[words[best] - 1])
    return int(start[-1]) if batch.token_count and not text[-1].isspace() else len(text)


def whole_lines(stream: TextIO, name: str, size: int) -> Parts:
    """All the lines that have arrived, without waiting for more."""
    read = partial(cast(Any, stream.buffer).read1, size)
    held: list[str] = []
    line, characters, tokens = 1, 0, 0
    for text in codecs.iterdecode(iter(read, b""), stream.encoding):
        # Carriage returns at the very end may be the first half of a line end.
        cut = max(text.rfind("\n"), text.rstrip("\r").rfind("\r")) + 1
        if cut:
            yield "".join(held) + text[:cut], ""
            held, line, characters, tokens = [], line + text.count("\n"), 0, 0
        held.append(text[cut:])
        characters, tokens = characters + len(held[-1]), tokens + len(held[-1].split()[1:])
        try:
            check_sentence_length(tokens)
            if characters > MAX_LINE_CHARACTERS:
                raise TaggerError(f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
        except TaggerError as error:
            raise TaggerError(f"{name}, line {line}: {error}") from None
    yield "".join(held), None
