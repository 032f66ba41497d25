"""The vertical format of CQP and Sketch Engine: a word to a line, between lines of XML."""

import html
import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from tagger.core.batch import Batch
from tagger.io.escapes import escape_cells
from tagger.io.writers.layout import (
    Cells,
    Style,
    cells,
    join,
    label_cells,
    probability_cells,
    word_cells,
)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BLANK_LINE = re.compile(r"(?>\r+\n|\r|\n)[^\r\n]*[\r\n]|\u2029")


def write(batch: Batch, style: Style) -> str:
    lemmas = [batch.columns["lemma"]] if any("lemma" in x[1:] for x in style.models) else []
    columns: list[Cells | str] = [word_cells(batch, _escaped)]
    for column in (*style.tags(batch), *lemmas):
        columns.append(label_cells(column, _escaped, before="\t"))
        if column.confidence is not None:
            columns += ["\t", probability_cells(column.confidence)]
    columns.append("\n")
    if isinstance(batch.markup, list):  # The input's own lines before each word, and after all.
        return join([cells(batch.markup[:-1]), *columns], batch.bounds) + str(batch.markup[-1])
    *before, last = _structure(batch)
    filled = (batch.lengths > 0).tolist()
    before = [
        x + ("<s>\n" if has_words else "") for x, has_words in zip(before, filled, strict=True)
    ]
    after = ["</s>\n" if has_words else "" for has_words in filled]
    return join(columns, batch.bounds, before, after=after) + last


def _structure(batch: Batch) -> list[str]:
    """The tags of texts and paragraphs that stand before each sentence, and after the last."""
    text, documents = batch.text, batch.documents
    assert text and documents and documents.start is not None
    lines = [""] * len(batch.bounds)
    first_words, bounds = batch.bounds[:-1][batch.lengths > 0], documents.bounds.tolist()
    gaps = map(
        slice, np.append(0, text.end)[first_words].tolist(), text.start[first_words].tolist()
    )
    for sentence, gap in zip(np.flatnonzero(batch.lengths).tolist(), gaps, strict=True):
        if _BLANK_LINE.search(text.string[gap]):
            lines[sentence] = "</p>\n<p>\n"
    starts_here = (documents.start >= 0).tolist()
    for first in compress(bounds, starts_here):
        lines[first] = ""
    for number, name in enumerate(_escaped(list(map(str, documents.ids)))):
        first, end = bounds[number], bounds[number + 1]
        ends_here = not documents.unfinished or number < len(documents.ids) - 1
        has_paragraphs = first < end or not (starts_here[number] and ends_here)
        if starts_here[number]:
            name = name.replace('"', "&quot;")
            lines[first] += f'<text id="{name}">\n' + ("<p>\n" if has_paragraphs else "")
        if ends_here:
            lines[end] += ("</p>\n" if has_paragraphs else "") + "</text>\n"
    return lines


def _escaped(strings: Sequence[str]) -> list[str]:
    """XML cannot hold most control characters in any form, so they are replaced."""
    return [
        x if x.isalnum() else _NOT_XML.sub("\ufffd", html.escape(x, quote=False))
        for x in escape_cells(strings)
    ]
