"""Results as tables, in plain text for a terminal and in HTML for a notebook."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest

from rich.cells import cell_len

from tagger.core.corpus import Corpus

WIDTH = 80
MISSING = "-"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    """A heading may hold a line break."""
    rows: Sequence[Sequence[str]]
    left: Sequence[int] = (0,)
    """The columns of words; the others hold numbers."""

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str]]) -> "Table":
        """The table of these rows, each a dict from headings to cells."""
        header = list(dict.fromkeys(heading for row in rows for heading in row))
        return cls(header, [[row.get(heading, MISSING) for heading in header] for row in rows])

    def __str__(self) -> str:
        headings = (reversed(heading.split("\n")) for heading in self.header)
        lines = [*reversed(list(zip_longest(*headings, fillvalue=""))), *self.rows]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        gaps, room = len(widths) - 1, WIDTH - sum(widths)
        gap = " " if gaps <= room < 2 * gaps else "  "  # Narrow if that makes it fit.
        return "\n".join(gap.join(self._padded(line, widths)).rstrip() for line in lines)

    def _padded(self, line: Sequence[str], widths: Sequence[int]) -> list[str]:
        spaces = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        return [c + spaces[i] if i in self.left else spaces[i] + c for i, c in enumerate(line)]

    def __html__(self) -> str:
        body = "".join(self._row("td", row) for row in self.rows)
        return f"<table><thead>{self._row('th', self.header)}</thead><tbody>{body}</tbody></table>"

    def _row(self, tag: str, cells: Sequence[str]) -> str:
        left = ' style="text-align:left"'
        marked = (
            f"<{tag}{left * (i in self.left)}>{escape(c)}</{tag}>" for i, c in enumerate(cells)
        )
        return f"<tr>{''.join(marked)}</tr>"


class Printable:
    """A result that shows itself as paragraphs and tables."""

    def blocks(self) -> Sequence[str | Table]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            str(block) if isinstance(block, Table) else _wrapped(block) for block in self.blocks()
        )

    def _repr_html_(self) -> str:
        parts = (
            block.__html__() if isinstance(block, Table) else f"<p>{escape(block)}</p>"
            for block in self.blocks()
        )
        # The classes keep a notebook from reading the text between two `$` as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def clip(text: str, limit: int = 60) -> str:
    """Text from a corpus, cut short if it is long, with its control characters spelled out."""
    shown = text if len(text) <= limit else text[: limit - 3] + "..."
    if shown.isprintable():
        return shown
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)


def percent(fraction: float | None, places: int = 2) -> str:
    return MISSING if fraction is None else f"{100 * fraction:.{places}f}"


def percent_range(bounds: tuple[float, float]) -> str:
    return "-".join(percent(bound, 1) for bound in bounds)


def figure(number: float | None) -> str:
    """Three digits or so: 0.25, 12.3, 450k, 2.10M."""
    if number is None:
        return MISSING
    size, suffix = (1e6, "M") if number >= 999_500 else (1e3, "k") if number >= 999.5 else (1, "")
    number /= size
    return f"{number:.{(number < 9.995) + (number < 99.95)}f}{suffix}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def name_and_size(corpus: Corpus, more: str = "") -> str:
    size = f"{counted(len(corpus), 'sentence')}, {counted(corpus.token_count, 'token')}{more}"
    return f"{clip(corpus.name, 200)} ({size})" if corpus.name else size


def listed(names: Sequence[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, WIDTH, break_long_words=False, break_on_hyphens=False)
