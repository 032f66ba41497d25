"""Viterbi's table as a drawing, for a notebook or a web page. It needs no script and no network."""

from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len

from tagger.core.display import Table, clip
from tagger.inspection import layout
from tagger.inspection.viterbi_table import ViterbiTable

# In pixels.
_CELL_WIDTH, _CELL_HEIGHT, _COLUMN, _ROW, _LETTER = 56, 22, 92, 32, 8

_KEY = (
    "Each cell has the best log-score of a path that ends there, and a line back to the cell "
    "before it. The best path is blue. Point at a cell to see the factors of its last step."
)
_STYLE = """
.trellis { font: 14px/1.5 system-ui, sans-serif; color: #1d2433; background: #fff; padding: 12px }
.trellis .models { display: flex; gap: 32px; overflow-x: auto }
.trellis section { flex: 0 1 auto; min-width: 400px }
.trellis section p { width: 0; min-width: 100%; color: #5d6679 }
.trellis .drawing { overflow-x: auto; margin-bottom: 12px }
.trellis svg { max-width: none; font-size: 12px; text-anchor: middle; dominant-baseline: central }
.trellis svg text { fill: #1d2433 }
.trellis .word { font-size: 14px; font-weight: 600 }
.trellis .tag { text-anchor: end; font-weight: 600 }
.trellis .parting { fill: #fff1d6 }
.trellis path { fill: none; stroke: #b4bccb }
.trellis g rect { fill: #f3f5f9; stroke: #cfd5e1 }
.trellis g:hover path { stroke: #e08a00; stroke-width: 2.5 }
.trellis path.best { stroke: #2b5fd9; stroke-width: 3 }
.trellis g.best rect { fill: #2b5fd9; stroke: #2b5fd9 }
.trellis g.best text { fill: #fff; font-weight: 600 }
.trellis table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.trellis th, .trellis td { padding: 2px 10px; text-align: right; border-bottom: 1px solid #e6e9ef }
"""


def as_page(tables: Sequence[ViterbiTable]) -> str:
    title = escape(clip(" ".join(tables[0].words), 80))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Trellis: {title}</title>\n{as_html(tables)}\n</html>\n"
    )


def as_html(tables: Sequence[ViterbiTable]) -> str:
    partings = layout.partings(tables)
    sections = "".join(
        f"<section><h3>{escape(layout.title(table))}</h3>"
        f'<div class="drawing">{_drawing(table, partings)}</div>'
        + _block(layout.path_table(table))
        + "".join(map(_block, layout.remarks(table)))
        + "</section>"
        for table in tables
    )
    parting = _block(layout.parting_table(tables)) if len(tables) > 1 else ""
    # Two of the classes keep a notebook from reading the text between two `$` as mathematics.
    return (
        f'<div class="trellis tex2jax_ignore mathjax_ignore"><style>{_STYLE}</style>'
        f'{_block(_KEY)}{parting}<div class="models">{sections}</div></div>'
    )


def _block(block: Table | str) -> str:
    return block.__html__() if isinstance(block, Table) else f"<p>{escape(block)}</p>"


def _drawing(table: ViterbiTable, partings: Sequence[int]) -> str:
    words = range(len(table.words))
    tags = layout.likeliest_tags(table, words)
    left = _LETTER * (1 + max(cell_len(clip(tag, 20)) for tag in tags))
    column = max(_COLUMN, _LETTER * max(cell_len(clip(word, 20)) for word in table.words))
    x = [left + column * i + column // 2 for i in words]
    y = {tag: _ROW * row + _ROW // 2 for row, tag in enumerate(tags, 1)}
    width, height = left + column * len(words), _ROW * (len(tags) + 1)

    def line(i: int, previous: str | None, tag: str, kind: str = "") -> str:
        if previous not in y or not layout.is_shown(table, i - 1, previous):
            return ""
        start, end = x[i - 1] + _CELL_WIDTH // 2, x[i] - _CELL_WIDTH // 2
        return f'<path class="{kind}" d="M{start},{y[previous]} L{end},{y[tag]}"/>'

    def shapes() -> Iterator[str]:
        for i in partings:
            yield f'<rect class="parting" x="{x[i] - column // 2}" width="{column}" height="100%"/>'
        for tag in tags:
            yield f'<text class="tag" x="{left}" y="{y[tag]}">{escape(clip(tag, 20))}</text>'
        for i, word in enumerate(table.words):
            yield f'<text class="word" x="{x[i]}" y="{_ROW // 2}">{escape(clip(word, 20))}</text>'
            for tag in tags:
                if layout.is_shown(table, i, tag) and (step := table.step(i, tag)):
                    factors = "\n".join(map(" = ".join, layout.step_cells(step).items()))
                    yield (
                        f'<g class="{"best" * (tag == table.best[i])}">'
                        f"<title>{escape(factors)}</title>{line(i, table.back[i][tag], tag)}"
                        f'<rect x="{x[i] - _CELL_WIDTH // 2}" y="{y[tag] - _CELL_HEIGHT // 2}" '
                        f'width="{_CELL_WIDTH}" height="{_CELL_HEIGHT}" rx="6"/>'
                        f'<text x="{x[i]}" y="{y[tag]}">{step.score:z.2f}</text></g>'
                    )
        yield from (line(i, table.best[i - 1], table.best[i], "best") for i in words[1:])

    return f'<svg width="{width}" height="{height}">{"".join(shapes())}</svg>'
