"""The tokens and entities of a tagged batch, as columns. Writers and Python results show these."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import Batch, look_up

DataTable = dict[str, Any]
"""Columns of equal length: numpy arrays of integers, and lists of anything else."""


class Entities(NamedTuple):
    """The spans of all a batch's columns, in the order of their first words."""

    first_word: Ints
    text: list[str]
    label: list[str]
    start: Ints
    end: Ints
    confidence: list[float | None]


def document_bounds(batch: Batch) -> Ints:
    """Document d holds the words `bounds[d] : bounds[d + 1]`."""
    assert batch.documents
    return batch.bounds[batch.documents.bounds]


def character_offsets(batch: Batch) -> tuple[Ints, Ints]:
    """Where each word's token starts and ends, counted from the start of its document."""
    text, documents = batch.text, batch.documents
    assert text and documents and documents.start is not None
    start = text.file_offsets
    if start is None:
        start = text.start - documents.start.repeat(np.diff(document_bounds(batch)))
    return start, start + text.end - text.start


def excerpts(batch: Batch, first: Ints, after: Ints) -> list[str]:
    """For each pair, the text as typed from the word `first` up to the word `after`."""
    assert batch.text
    if not batch.token_count:
        return [""] * len(first)
    start = batch.text.start.take(first, mode="clip")
    end = np.where(first < after, batch.text.end[after - 1], start)
    return list(map(batch.text.string.__getitem__, map(slice, start.tolist(), end.tolist())))


def find_entities(batch: Batch) -> Entities:
    first, after = np.zeros((2, 0), np.int64)
    labels: list[str] = []
    confidences: list[float | None] = []
    for column in batch.columns.values():
        if (spans := column.spans) is not None:
            first, after = np.append(first, spans.start), np.append(after, spans.end)
            labels += look_up(spans.types, spans.type_ids)
            known = column.span_confidence
            confidences += [None] * len(spans.start) if known is None else known.tolist()
    order = np.argsort(first, kind="stable")
    first, after, (start, end) = first[order], after[order], character_offsets(batch)
    return Entities(
        first,
        excerpts(batch, first, after),
        look_up(labels, order),
        start[first],
        end[after - 1],
        look_up(confidences, order),
    )


def label_fields(names: Sequence[str]) -> dict[str, str]:
    """The column behind each field of a token, for a model that writes the columns `names`."""
    return {"tag": names[0]} | ({name: name for name in names} if len(names) > 1 else {})


def token_table(batch: Batch, names: Sequence[str]) -> DataTable:
    """A row for each word, with the labels of a model that writes the columns `names`."""
    assert batch.documents
    row, (start, end) = batch.documents.of_sentences(), character_offsets(batch)
    sentence = np.arange(len(row)) - batch.documents.bounds[row]
    return {
        "row": row.repeat(batch.lengths),
        "sentence": sentence.repeat(batch.lengths),
        "start": start,
        "end": end,
        "text": batch.words(),
        **{field: batch.columns[name].strings() for field, name in label_fields(names).items()},
    }


def entity_table(batch: Batch) -> DataTable:
    """A row for each entity."""
    found = find_entities(batch)
    row = document_bounds(batch).searchsorted(found.first_word, "right") - 1
    fields = ("start", "end", "text", "label", "confidence")
    return {"row": row} | {field: getattr(found, field) for field in fields}
