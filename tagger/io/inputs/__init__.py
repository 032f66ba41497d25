"""Reading what is to be tagged, a chunk at a time, so that memory does not grow with its size."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.io.inputs import raw
from tagger.io.inputs.chunk import Chunk, Reading
from tagger.io.sources import name_of, open_lines, open_text

if TYPE_CHECKING:
    from tagger.segment.segmenter import Segmenter

_FORMATS_BY_SUFFIX = {
    **dict.fromkeys([".conllu", ".conllup"], "conllu"),
    **dict.fromkeys([".conll", ".iob", ".iob2", ".bio", ".vrt", ".vert"], "columns"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "records"),
    **dict.fromkeys([".csv", ".tsv"], "records or columns"),
}


def format_of(path: PathLike, reading: Reading) -> str:
    """The format that the user named, or else the one that the file's extension suggests."""
    if reading.input:
        return reading.input
    if reading.text_column or reading.id_column:
        return "records"
    format = _FORMATS_BY_SUFFIX.get(Path(str(path).lower().removesuffix(".gz")).suffix, "text")
    if format != "records or columns":
        return format
    from tagger.io.text_records.recognition import holds_records

    if Path(path).is_fifo():  # Looking at its first lines would use them up.
        raise TaggerError(f"{path} is a pipe: name its format with `input=` or `text_column=`")
    with open_lines(path, reading.encoding) as lines:
        return "records" if holds_records(lines.head, lines.name) else "columns"


def read_chunks(
    path: PathLike, format: str, reading: Reading, segmenter: "Segmenter"
) -> Iterator[Chunk]:
    """The file's chunks. Each ends between sentences, so it can be tagged apart from the others."""
    with open_text(path, reading.encoding) as stream:
        if format in ("conllu", "columns"):
            from tagger.io.inputs.tokenized import table_chunks

            yield from table_chunks(stream, path, format, reading)
        elif format == "records":
            from tagger.io.inputs.records import record_chunks

            yield from record_chunks(stream, name_of(path), reading, segmenter)
        elif format == "text" and not (path == "-" and sys.stdin.isatty()):
            parts = raw.whole_sentences(stream, name_of(path), reading.size, segmenter)
            yield from raw.text_chunks(parts, path, format, reading)
        else:
            parts = raw.whole_lines(stream, name_of(path), reading.size)
            yield from raw.text_chunks(parts, path, format, reading)
