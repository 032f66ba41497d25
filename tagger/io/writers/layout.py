"""What the writers share: their options, and joining columns of strings into one text."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagger.core.arrays import Floats, Ints, split
from tagger.core.batch import Batch, Column

Cells = NDArray[np.object_]
"""A string for each word. Equal strings are one object, so no string is made for a token."""

Spelling = Callable[[Sequence[str]], Sequence[str]]

_THOUSANDTHS = np.array([f"{n / 1000:.3f}" for n in range(1001)], object)
_LAST_DIGITS = np.array([*map(str, range(1000)), *(f"{n:03}" for n in range(1000))], object)


class Style(NamedTuple):
    """What a writer needs to know beside the batch."""

    models: Sequence[Sequence[str]]
    """The names of the columns that each model wrote. A model's first column holds its tags."""
    colour: bool = False
    records: bool = False
    """The documents are records rather than files."""
    several_files: bool = False

    def tags(self, batch: Batch) -> list[Column]:
        return [batch.columns[names[0]] for names in self.models]


def cells(strings: Sequence[str]) -> Cells:
    return np.fromiter(strings, object, len(strings))


def word_cells(batch: Batch, spell: Spelling) -> Cells:
    return cells(spell(batch.type_words()))[batch.type_ids]


def label_cells(column: Column, spell: Spelling, before: str = "", after: str = "") -> Cells:
    return cells([before + label + after for label in spell(column.labels)])[column.label_ids]


def probability_cells(values: Floats) -> Cells:
    return _THOUSANDTHS.take(np.rint(values * 1000).astype(int), mode="clip")


def number_cells(values: Ints) -> list[Cells]:
    """Whole numbers as two columns: their thousands, and their last three digits."""
    thousands, rest = np.divmod(values, 1000)
    least, most = (int(thousands.min()), int(thousands.max())) if len(values) else (0, 0)
    spelled = cells([str(n or "") for n in range(least, most + 1)])
    return [spelled[thousands - least], _LAST_DIGITS[rest + 1000 * (thousands > 0)]]


def join(
    columns: Sequence[Cells | str],
    bounds: Ints,
    before: Sequence[str] | str = "",
    between: str = "",
    after: Sequence[str] | str = "",
) -> str:
    """The words' cells, row by row. A column that is one string is the same for every word.

    `bounds` divides the words into groups, such as sentences. Each group has its own text `before`
    and `after` it, and the text `between` parts its words.
    """
    merged: list[Cells | str] = [between]
    for column in columns:
        if isinstance(column, str) and isinstance(merged[-1], str) and len(merged) > 1:
            merged[-1] += column
        else:
            merged.append(column)
    width = len(merged)
    flat = [""] * (bounds[-1] * width + 1)
    for i, column in enumerate(merged):
        flat[i:-1:width] = [column] * bounds[-1] if isinstance(column, str) else column.tolist()
    # What stands between two groups takes the place of `between`. Some groups may be empty.
    edges: Any = np.full((len(bounds), 2), "", object)
    edges[1:, 0], edges[:-1, 1] = after, before
    places, firsts = np.unique(bounds * width, return_index=True)
    texts = split(edges.ravel().tolist(), 2 * np.append(firsts, len(bounds)))
    for place, text in zip(places.tolist(), texts, strict=True):
        flat[place] = "".join(text)
    return "".join(flat)
