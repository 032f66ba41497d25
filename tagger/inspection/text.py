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


def as_text(tables: Sequence[ViterbiTable]) -> str:
    """The tables side by side, unless the terminal is too narrow for that; and where they part."""
    width = shutil.get_terminal_size((100, 24)).columns
    share = (width - len(_GAP) * (len(tables) - 1)) // len(tables)
    panels = [list(_blocks(table, share)) for table in tables]
    if all(_width(block) <= share for panel in panels for block in panel):
        blocks = [_side_by_side(row, share) for row in zip(*panels, strict=True)]
    else:
        blocks = [block for table in tables for block in _blocks(table, width)]
    if len(tables) > 1:
        blocks.append(str(layout.parting_table(tables)))
    return "\n\n".join([*filter(str.strip, blocks), textwrap.fill(_KEY, width)])


def _blocks(table: ViterbiTable, width: int) -> Iterator[str]:
    yield layout.title(table)
    yield "\n\n".join(_grids(table, width))
    yield str(layout.path_table(table))
    yield "\n".join(textwrap.fill(line, width) for line in layout.remarks(table))


def _grids(table: ViterbiTable, width: int) -> Iterator[str]:
    """Words across and tags down, with as many words in each grid as fit."""
    start = 0
    while start < len(table.words):
        end = start + 1
        while end < len(table.words) and _width(_grid(table, range(start, end + 1))) <= width:
            end += 1
        yield _grid(table, range(start, end))
        start = end


def _grid(table: ViterbiTable, words: range) -> str:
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
