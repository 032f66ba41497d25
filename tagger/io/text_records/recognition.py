"""Telling a table with a text in each row from one with a token in each row."""

import re
from collections.abc import Sequence

from tagger.errors import TaggerError
from tagger.io.formats import column_values, headers
from tagger.io.formats.base import find_column
from tagger.io.text_records.base import HEAD_LINES, listing
from tagger.io.text_records.objects import starts_as_json
from tagger.io.text_records.tables import commonest_shape, find_header, rows_of

# Two words, or a long run of Thai, Lao, Burmese, Khmer, Japanese or Chinese.
_SEVERAL_WORDS = re.compile(r"\S\s+\S|[\u0e00-\u109f\u1780-\u17ff]{15}|[\u3000-\u9fff]{6}")
_MARKUP = re.compile(r"# |#\w+ ?=|<.*>\s*$|-DOCSTART-")


def holds_records(head: Sequence[str], name: str) -> bool:
    """Whether a file that starts with these lines holds a text in each row, rather than a token.

    Where that is unclear, the error names the options that settle it.
    """
    head = [line.rstrip("\r\n") + "\n" for line in head[:HEAD_LINES] if not _MARKUP.match(line)]
    if starts_as_json("".join(head)):
        return True
    found = find_header(head, "text")
    table, start = found or (commonest_shape(head), 0)
    numbered = [(n, row) for n, row in rows_of(head[start:], table) if row and any(row)]
    rows = [row for _, row in numbered if len(row) == table.width]
    if not rows:
        return False
    words = headers.find_named(rows[0], [x for x in headers.WORD_NAMES if not x.startswith("text")])
    named = bool(found) or words is not None
    if table.width == 1 and not named and len(widths := {len(row[0].split()) for row in rows}) == 1:
        rows = [row[0].split() for row in rows] if min(widths) else rows  # columns parted by spaces
    columns = list(zip(*rows[named:], strict=True))
    if not columns:
        return bool(found)
    prose = [
        column_values.share([x for x in cells if x], _SEVERAL_WORDS.search) for cells in columns
    ]
    gaps = sum(not head[start + n - 2].strip() for n, _ in numbered[1:])
    has_sentence_breaks = 0 < gaps < len(numbered) / 2
    has_tags = any(map(_holds_tags, columns[1:]))
    has_stops = any({".", "。"}.intersection(cells) for cells in columns)
    if words is not None and prose[words] < 0.5:
        return False
    if found:
        text = find_column("text", rows[0]) or 0
        if (has_tags or has_stops or has_sentence_breaks) and prose[text] < 0.4:
            if has_tags or not prose[text]:
                return False
        elif headers.names_columns(rows[0]) and not prose[text]:
            return False
        if prose[text] or not any(columns[text]):
            return True
    elif max(prose) < 0.4 and (has_tags or has_stops or has_sentence_breaks or len(columns) == 1):
        return False
    sentences = ", or `input=lines` for sentences" if table.width == 1 else ""
    raise TaggerError(
        f"{name} may hold a text or a token in each row; it starts {listing(rows[0])}. "
        "Name the column of texts with `text_column=`, or pass `input=columns` for tokens"
        + sentences
    )


def _holds_tags(cells: Sequence[str]) -> bool:
    capitals = column_values.share(cells, lambda cell: cell.isupper() and " " not in cell)
    return column_values.holds_known_labels(cells) or (capitals > 0.5 and len(set(cells)) > 1)
