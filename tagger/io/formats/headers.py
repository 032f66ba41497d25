"""The names that people give to columns, and finding the row that holds them."""

import re
from collections import Counter
from collections.abc import Sequence

from tagger.core.spans import marks_spans
from tagger.io.formats.base import key_of
from tagger.io.formats.column_values import is_number, looks_like_label, share

Row = list[str]


def _with_plurals(names: str) -> tuple[str, ...]:
    return tuple(name + plural for name in names.split() for plural in ("", "s"))


# Names as `key_of` spells them, the likeliest first.
WORD_NAMES = _with_plurals("word token form wordform tokentext text term")
SPAN_LABEL_NAMES = _with_plurals(
    "label tag nertag nerlabel ner ne netag entity entitytag biotag bio iobtag iob iob2 gold"
)
LABEL_NAMES = SPAN_LABEL_NAMES + _with_plurals(
    "upos postag pos partofspeech xpos chunktag chunk class annotation category"
)
SENTENCE_NAME = re.compile(r"(sentence|sent|utterance|s(?=id))(id|idx|index|no|nr|num|number)?")
DOCUMENT_NAME = re.compile(r"(document|doc|file|article|text(?=.))(id|idx|no|nr|num|number|name)?")
_LONE_HEADER = re.compile(r"(?i:word|token)|words|tokens|WORDS|Tokens|TOKENS|form|FORM|text")


def find_named(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The index among `names` of the first of the `wanted` names that is there."""
    keys = [key_of(name) for name in names]
    return next((keys.index(name) for name in wanted if name in keys), None)


def names_columns(row: Sequence[str]) -> bool:
    """Whether this row has familiar names for two kinds of column, as `Word,Tag` has."""
    keys = set(map(key_of, row))
    words = keys.intersection(WORD_NAMES) or keys & {"sentence"}
    labels = keys.intersection(LABEL_NAMES)
    sentences = any(map(SENTENCE_NAME.fullmatch, keys - words))
    return bool(words) + bool(labels) + sentences >= 2 and "=" not in "".join(row)


def find_header(rows: Sequence[Row], asked: Sequence[str]) -> int | None:
    """The index of the header, if there is one. `asked` has the names that the user gave."""
    width = max((widths := Counter(map(len, rows))), key=widths.__getitem__, default=0)
    for at, row in enumerate(rows[:20]):
        if names_columns(row) and abs(len(row) - width) <= 2:
            # Only a title may stand above it. Below other tokens, `Text NE` is a token too.
            labels = {below[-1] for below in rows[at + 1 :]} - {""}
            above = [x[-1] for x in rows[:at] if len(x) == len(row) and x[-1]]
            if not any(cell in labels or looks_like_label(cell) for cell in above):
                return at
    full = [at for at, row in enumerate(rows) if len(row) == width and not row[0].startswith("#")]
    if width == 1:
        return full[0] if full[1:] and _LONE_HEADER.fullmatch(rows[full[0]][0]) else None
    if (
        full
        and sum(map(bool, rows[full[0]])) == 1
        and find_named(rows[full[0]], WORD_NAMES) is None
    ):
        del full[0]  # a title, which a spreadsheet has padded with empty cells
    below = [rows[at] for at in full if rows[at] != rows[full[0]]]  # Joined files repeat it.
    return full[0] if below and full[0] < 5 and _is_unlike(rows[full[0]], below, asked) else None


def _is_unlike(row: Row, below: Sequence[Row], asked: Sequence[str]) -> bool:
    """Whether a row of unfamiliar names, such as `Wort;Wortart`, differs from all that follow."""
    if any(marks_spans(cell) or cell == "_" or is_number(cell) for cell in row):
        return False
    names_words = find_named(row, WORD_NAMES) is not None
    for cell, values in zip(row, zip(*below, strict=True), strict=True):
        if share(values, is_number) > 0.9 and (names_words or (len(row) > 2 and cell)):
            return True
        if cell in values or cell.upper() in values or not any(map(str.isalpha, cell)):
            continue
        named = cell in asked or (key_of(cell) in map(key_of, asked) and not looks_like_label(cell))
        tags = cell == row[-1] and sum(map(str.isupper, values)) > 2
        labels = all(map(marks_spans, values)) or (tags and all(map(looks_like_label, values)))
        if named or (labels and not looks_like_label(cell)):
            return True
    return False
