"""Finding the row that names a table's columns."""

from collections import Counter
from collections.abc import Sequence

from tagger.core.spans import marks_spans
from tagger.io.formats import roles
from tagger.io.formats.base import Choice, key_of
from tagger.io.formats.table import Row


def find_header(rows: Sequence[tuple[int, Row]], choice: Choice) -> tuple[int, Row]:
    """The header's line and its cells, or 0 and none. What stands above it is a title."""
    cells = [row for _, row in rows]
    width = max((widths := Counter(map(len, cells))), key=widths.__getitem__, default=0)
    for at, row in enumerate(cells[:20]):
        if roles.names_columns(row) and "=" not in row and abs(len(row) - width) <= 2:
            # `Text NE` is a token if the rows above it have the labels of those below.
            labels = {below[-1] for below in cells[at + 1 :]} - {""}
            if not any(len(above) == len(row) and above[-1] in labels for above in cells[:at]):
                return rows[at]
    wanted = {x for x in (choice.word, choice.label, *choice.features) if x}
    for at, row in enumerate(cells[:5]):
        filled = sum(map(bool, row)) > 1 or (width > 1 and _names_words(row))
        if len(row) == width and filled and not row[0].startswith("#"):
            below = [x for x in cells[at + 1 :] if len(x) == width and not x[0].startswith("#")]
            return rows[at] if below and _stands_out(row, below, wanted) else (0, [])
    return 0, []


def _names_words(row: Row) -> bool:
    return roles.find_named(row, roles.WORD_NAMES) is not None


def _stands_out(row: Row, below: Sequence[Row], wanted: set[str]) -> bool:
    """Whether a row of unfamiliar names, such as `Wort;Wortart`, differs from all that follow."""
    if any(marks_spans(cell) or cell == "_" or cell.isdigit() for cell in row):
        return False
    for cell, values in zip(row, zip(*below, strict=True), strict=True):
        if _names_words(row) and roles.is_numeric(values) and not roles.is_numeric([cell]):
            return True  # `id,word`, with no labels
        if cell in values or cell.upper() in values or not any(map(str.isalpha, cell)):
            continue
        if cell in wanted or (len(row) > 2 and all(map(str.isdigit, values))):
            return True
        if roles.looks_like_label(cell):
            continue
        if key_of(cell) in map(key_of, wanted) or all(map(marks_spans, values)):
            return True
        tags = all(map(roles.looks_like_label, values)) and sum(map(str.isupper, values)) > 2
        if tags and cell == row[-1]:
            return True
    return False
