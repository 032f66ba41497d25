"""`word/TAG`, a sentence to a line; and tsv, a word to a line."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagger.core.batch import Batch, Column
from tagger.io.escapes import OWN_ESCAPE, escape, escape_cells, escape_slashes
from tagger.io.formats.column_values import holds_known_labels
from tagger.io.writers import notes
from tagger.io.writers.layout import Cells, Style, join, label_cells, probability_cells, word_cells

_COLOURS = (36, 33, 32, 35, 34, 31)
_USUAL_TYPES = ("PER", "ORG", "LOC", "MISC")


def write_slash(batch: Batch, style: Style) -> str:
    columns, first = _columns(batch, style, "/"), style.tags(batch)[0]
    has_notes = first.nbest is not None or first.explanations is not None
    after = _slash_notes(batch, first) if has_notes else "\n"
    return join(columns, batch.bounds, between=" ", after=after)


def write_tsv(batch: Batch, style: Style) -> str:
    comments = notes.comments(batch, style.tags(batch)[0])
    return join([*_columns(batch, style, "\t"), "\n"], batch.bounds, comments, after="\n")


def _columns(batch: Batch, style: Style, separator: str) -> list[Cells | str]:
    """The words, and each model's tags and their confidence."""
    spell = escape_slashes if separator == "/" else escape_cells
    words = word_cells(batch, _before_slash if separator == "/" else spell)
    columns: list[Cells | str] = [words]
    for column in style.tags(batch):
        columns.append(label_cells(column, spell, before=separator))
        if column.confidence is not None:
            columns += [separator, probability_cells(column.confidence)]
    if style.colour:
        columns.append(ends := np.full(len(words), "", object))
        for spans in (column.spans for column in style.tags(batch) if column.spans):
            for start, end, type_id in zip(spans.start, spans.end, spans.type_ids, strict=True):
                words[start] = _colour_of(spans.types[type_id]) + words[start]
                ends[end - 1] = f"{OWN_ESCAPE}[0m"
    return columns


def _before_slash(words: Sequence[str]) -> Sequence[str]:
    """Words keep their slashes, unless they all have one and some look tagged already."""
    endings = (part for word in words for part in word.split("/")[1:])
    if all("/" in word for word in words) and any(holds_known_labels([x]) for x in endings):
        return escape_slashes(words)
    return escape(words, spaces=True)


def _slash_notes(batch: Batch, column: Column) -> list[str]:
    """What follows each best tagging: a line for each other one and each reason, then a blank."""
    words, found = escape(batch.words(), spaces=True), []
    for sentence, (start, end) in enumerate(pairwise(batch.bounds.tolist())):
        lines = [] if column.nbest else [""]
        for tags, log_probability in column.nbest[sentence] if column.nbest else ():
            tagged = " ".join(map("{}/{}".format, words[start:end], escape_slashes(tags)))
            lines.append(f"{tagged if lines else ''}\t{log_probability:.4f}")
        lines += [f"  {notes.one_line(line)}" for line in notes.reasons(column, start, end)]
        found.append("\n".join(lines) + "\n\n" if start < end else "\n")
    return found


def _colour_of(name: str) -> str:
    number = _USUAL_TYPES.index(name) if name in _USUAL_TYPES else zlib.crc32(name.encode())
    return f"{OWN_ESCAPE}[1;{_COLOURS[number % len(_COLOURS)]}m"
