"""Viterbi's table as text, for a terminal."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from tagger.core.display import Table, clip
from tagger.inspection import layout
from tagger.inspection.viterbi_table import ViterbiTable

_KEY = "Each cell has its best log-score and ←the tag before. The best path is in [brackets]."
_GAP = "  │  "
_NARROWEST = 30


def as_text(tables: Sequence[ViterbiTable]) -> str:
    """The tables side by side, as far as the terminal is wide enough; and where they part."""
    width = shutil.get_terminal_size((120, 24)).columns
    share = max((width - len(_GAP) * (len(tables) - 1)) // len(tables), _NARROWEST)
    blocks, runs = [], list(_runs_of_words(tables, share))
    for row in zip(*(_blocks(table, runs, share) for table in tables), strict=True):
        if all(_width(block) <= share for block in row):
            blocks.append(_side_by_side(row, share) if any(row) else "")
        else:
            blocks += [f"{clip(x.name)}:\n{y}" for x, y in zip(tables, row, strict=True) if y]
    if len(tables) > 1:
        blocks.append(str(layout.parting_table(tables)))
    return "\n\n".join([*filter(str.strip, blocks), textwrap.fill(_KEY, width)])


def _blocks(table: ViterbiTable, runs: Sequence[range], width: int) -> Iterator[str]:
    yield textwrap.fill(layout.title(table), width)
    yield from (_grid(table, words) for words in runs)
    yield str(layout.path_table(table))
    yield "\n".join(textwrap.fill(line, width) for line in layout.remarks(table))


def _runs_of_words(tables: Sequence[ViterbiTable], width: int) -> Iterator[range]:
    """The sentence in parts, each of as many words as fit in every table's grid."""
    start, length = 0, len(tables[0].words)
    for end in range(1, length):
        if any(_width(_grid(table, range(start, end + 1))) > width for table in tables):
            yield range(start, end)
            start = end
    yield range(start, length)


def _grid(table: ViterbiTable, words: range) -> str:
    """Words across and tags down."""
    header = ["", *(" " + clip(table.words[i], 20) for i in words)]
    tags = layout.likeliest_tags(table, words)
    rows = [[clip(tag, 20), *(_cell(table, i, tag) for i in words)] for tag in tags]
    return str(Table(header, rows, range(len(header))))


def _cell(table: ViterbiTable, i: int, tag: str) -> str:
    if not layout.is_shown(table, i, tag):
        return " ·"
    back = table.back[i][tag]
    text = f"{table.scores[i][tag]:z.2f}" + (f" ←{clip(back, 20)}" if back else "")
    return f"[{text}]" if tag == table.best[i] else f" {text}"


def _side_by_side(blocks: Sequence[str], width: int) -> str:
    rows = zip_longest(*(block.splitlines() for block in blocks), fillvalue="")
    return "\n".join(_GAP.join(set_cell_size(x, width) for x in row).rstrip() for row in rows)


def _width(block: str) -> int:
    return max(map(cell_len, block.split("\n")))
