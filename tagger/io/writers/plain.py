"""`word/TAG`, a sentence to a line; and tsv, a token to a line."""

import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tagger.io.escapes import OWN_ESCAPE, escape
from tagger.io.tagged import TaggedPassage
from tagger.io.writers import notes

_COLOURS = (36, 33, 32, 35, 34, 31)
_USUAL_TYPES = ("PER", "ORG", "LOC", "MISC")


def slash(tagged: TaggedPassage, colour: bool = False) -> str:
    cells = _cells(tagged, "/", " ", "\n", colour)
    if tagged.nbest is None and tagged.explanations is None:
        return _joined(tagged, cells)
    return "".join(_annotated_lines(tagged, cells))


def tsv(tagged: TaggedPassage, colour: bool = False) -> str:
    cells = _cells(tagged, "\t", "\n", "\n\n", colour)
    for (start, _), comments in zip(tagged.sentence_ranges(), notes.comments(tagged), strict=True):
        if comments:
            cells[start, 0] = comments + cells[start, 0]
    return _joined(tagged, cells)


def _cells(
    tagged: TaggedPassage, joint: str, between: str, after: str, colour: bool
) -> NDArray[np.object_]:
    """The strings of the output, a row to a token: its word, its tags, and what follows it."""
    passage, spaces = tagged.passage, between == " "
    columns = [escape(passage.words, spaces)]
    for tagging in tagged.taggings:
        columns.append(tagging.spelled([joint + x for x in escape(tagging.labels, spaces)]))
        if tagging.confidence is not None:
            columns.append([joint + x for x in notes.probabilities(tagging.confidence)])
    cells = np.empty((len(passage.words), len(columns) + 1), object)
    for i, column in enumerate(columns):
        cells[:, i] = column
    cells[:, -1] = between
    cells[passage.bounds[passage.bounds > 0] - 1, -1] = after
    for tagging in tagged.taggings:
        if colour and (spans := tagging.spans) is not None:
            for start, end, type_id in zip(spans.start, spans.end, spans.type_ids, strict=True):
                cells[start, 0] = _colour_of(spans.types[type_id]) + cells[start, 0]
                cells[end - 1, -2] += f"{OWN_ESCAPE}[0m"
    return cells


def _joined(tagged: TaggedPassage, cells: NDArray[np.object_]) -> str:
    """All the cells, with a blank line in the place of each empty sentence."""
    bounds = tagged.passage.bounds
    empty = bounds[:-1][np.diff(bounds) == 0]
    flat = np.insert(cells.ravel(), empty * cells.shape[1], "\n") if len(empty) else cells.ravel()
    return "".join(flat.tolist())


def _annotated_lines(tagged: TaggedPassage, cells: NDArray[np.object_]) -> Iterator[str]:
    """For each sentence a line for each tagging, one for each reason, and a blank line."""
    for number, (start, end) in enumerate(tagged.sentence_ranges()):
        best = "".join(cells[start:end].ravel().tolist())
        if tagged.nbest is None:
            yield best
        else:
            words = escape(tagged.passage.words[start:end], spaces=True)
            for rank, (tags, log_probability) in enumerate(tagged.nbest[number]):
                other = " ".join(map("{}/{}".format, words, escape(tags, spaces=True)))
                yield f"{other if rank else best[:-1]}\t{log_probability:.4f}\n"
        yield from (f"  {notes.one_line(line)}\n" for line in notes.reasons(tagged, start, end))
        yield "\n"


def _colour_of(name: str) -> str:
    number = _USUAL_TYPES.index(name) if name in _USUAL_TYPES else zlib.crc32(name.encode())
    return f"{OWN_ESCAPE}[1;{_COLOURS[number % len(_COLOURS)]}m"
