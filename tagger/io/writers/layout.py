"""What the writers share: their options, and joining columns of strings into one text."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import Batch, Column, word_of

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
    return cells(spell(list(map(word_of, batch.types))))[batch.type_ids]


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
    table = np.empty((bounds[-1], len(merged)), object)
    for i, column in enumerate(merged):
        table[:, i] = column
    table[bounds[bounds < len(table)], 0] = ""
    edges: Any = np.full((len(bounds), 2), "", object)
    edges[1:, 0], edges[:-1, 1] = after, before
    places = (bounds * table.shape[1]).repeat(2)
    return "".join(np.insert(table.ravel(), places, edges.ravel()).tolist())
