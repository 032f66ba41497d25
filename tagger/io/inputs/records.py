"""Records to tag, in chunks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TextIO

from tagger.core.batch import Batch
from tagger.core.jobs import in_groups
from tagger.errors import TaggerError
from tagger.io.inputs.chunk import Chunk, Reading
from tagger.io.text_records import read_text_records
from tagger.io.text_records.base import Record
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.segment.segmenter import Segmenter


def record_chunks(
    stream: TextIO, name: str, reading: Reading, segmenter: Segmenter
) -> Iterator[Chunk]:
    records = read_text_records(stream, name, reading.text_column, reading.id_column)
    for group in in_groups(records, _size, reading.size):
        ids, texts, errors = [], [], []
        for record in group:
            if isinstance(record, TaggerError):
                errors.append(str(record))
                continue
            try:
                if len(record.text) > MAX_TOKEN_CHARACTERS:
                    segmenter.segment([record.text])  # A token past the limit spoils only this one.
                ids.append(record.id)
                texts.append(record.text)
            except TaggerError as error:
                errors.append(f"{name}, line {record.line}: {error}")
        yield Chunk(partial(_batch, ids, texts), sum(map(len, texts)), errors)


def _size(record: Record | TaggerError) -> int:
    return len(record.text if isinstance(record, Record) else str(record))


def _batch(ids: list[Any], texts: list[str], segmenter: Segmenter) -> Batch:
    batch = segmenter.segment(texts)
    assert batch.documents
    return replace(batch, documents=replace(batch.documents, ids=ids))
