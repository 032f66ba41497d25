"""A table with a token in each row: a preview of its columns, and its rows of tokens."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from tagger.errors import TaggerError
from tagger.io.formats import vertical
from tagger.io.formats.base import key_of, split_fields
from tagger.io.formats.column_values import IDS, Values, content_of, looks_like_label
from tagger.io.formats.conllu_blocks import NOT_A_WORD
from tagger.io.formats.delimiters import RAGGED_WIDTH, Dialect, QuoteError
from tagger.io.formats.headers import LABEL_NAMES, WORD_NAMES, Row, find_header, names_columns
from tagger.io.sources import Lines
from tagger.limits import MAX_COLUMNS

_PREVIEW_ROWS = 3_000
_BREAK = re.compile(r"EOS|sep=.?|#(begin|end) document.*|(.* )?-DOCSTART-( .*)?")
_METADATA = re.compile(r"# +([\w.]+( \w+)? *=|newdoc$|newpar$)|#[\w.]+ = ")


class Table:
    """`columns` has the values of the first tokens, and `contents` says what each column holds."""

    def __init__(self, lines: Lines, dialect: Dialect, asked: Sequence[str] = ()) -> None:
        """`asked` has the columns that the user named, which help to find the header."""
        self.lines, self.name, self.dialect, self.width = lines, lines.name, dialect, MAX_COLUMNS
        preview: dict[int, Row] = {}
        with suppress(QuoteError):  # It is raised again when the rows are read.
            preview.update(islice(dialect.rows(lines.head), _PREVIEW_ROWS))
        breaks = {line for line, row in preview.items() if self._is_break(row)}
        markup = {line for line, row in preview.items() if self._is_markup(row)}
        rows = {
            line: row for line, row in preview.items() if not (line in breaks or line in markup)
        }
        if wide := [line for line, row in rows.items() if len(row) > MAX_COLUMNS]:
            raise lines.error(wide[0], f"more than the limit of {MAX_COLUMNS:,} columns")
        at = find_header(list(rows.values()), asked)
        self._header_line, self.header = (0, []) if at is None else list(rows.items())[at]
        rows = {n: x for n, x in rows.items() if n > self._header_line and not self._is_header(x)}
        rows = {n: row for n, row in rows.items() if not row[0].startswith("#")} or rows
        self.is_vertical = bool(markup)
        self.breaks = sum(not breaks.isdisjoint(range(a, b)) for a, b in pairwise(rows))

        widths = Counter(map(len, rows.values()))
        steady = all(len(row) == len(rows.get(line - 1, row)) for line, row in rows.items())
        self._ragged = steady and not self.header and min(widths, default=0) >= RAGGED_WIDTH
        if self._ragged or (self.header and dialect.delimiter != " "):
            self.width = len(self.header) or min(widths)
            tokens = list(map(self._padded, rows.values()))
        else:
            self.width = max(widths, key=lambda n: (n > 1, widths[n], -n), default=1)
            tokens = [row for row in rows.values() if len(row) == self.width]
        tokens = [row for row in tokens if not NOT_A_WORD.fullmatch(row[0])] or tokens
        self.names = self.header if len(self.header) == self.width else [""] * self.width
        self.columns: list[Values] = list(zip(*tokens, strict=True))
        self.contents = list(map(content_of, self.columns))
        if not tokens and (late := next((line for line, row in self.rows(0, 0) if row), None)):
            raise lines.error(late, "the first token stands too far down: delete the rows above")

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({self.names[column]})" if self.names[column] else "")

    def listing(self) -> str:
        """Each column's number, with its name or else its first value."""
        shown = (
            a or next(filter(None, b), "") for a, b in zip(self.names, self.columns, strict=True)
        )
        return ", ".join(f"{i} ({text!r:.30})" for i, text in enumerate(islice(shown, 20), 1))

    def rows(self, word: int, label: int) -> Iterator[tuple[int, Row | None]]:
        """Each token's line and cells. A break has no cells, and a joined file's header is None."""
        # A full row is plainly a token, unless it starts or reads as other kinds of row do.
        width, starts, names = (
            self.width,
            frozenset("#-<"),
            (*WORD_NAMES, *LABEL_NAMES, *self.header),
        )
        words = {"-DOCSTART-", *names, *map(str.title, names), *map(str.upper, names)}
        try:
            for line, row in self.dialect.rows(self.lines):
                full = len(row) == width and row[label]
                if line <= self._header_line:
                    continue
                if full and row[0][:1] not in starts and row[word] not in words:
                    yield line, row
                elif self._is_break(row):
                    yield line, []
                elif self._is_header(row):
                    if self.header and list(map(key_of, row)) != list(map(key_of, self.header)):
                        raise self.lines.error(
                            line, "a second header has other columns than the first"
                        )
                    yield line, None
                elif not (self._is_markup(row) or self._is_comment(row, word, label)):
                    with self.lines.blame(line):
                        row = self._mended(row, word, label)
                    yield line, row
        except QuoteError as error:
            message = 'a quote opens a cell and does not close it; write the word " as """"'
            raise self.lines.error(error.args[0], message) from None

    def _is_markup(self, row: Row) -> bool:
        return bool(vertical.is_xml_tag(self.dialect.delimiter[0].join(filter(None, row))))

    def _is_break(self, row: Row) -> bool:
        """Whether this is a blank row, or one that opens or closes a sentence or a document."""
        if not (text := " ".join(row).strip()):  # But `,,,` is the word `,` with the tag `,`.
            return self.dialect.delimiter not in ",;" or len(row) <= self.width + 1
        return bool(
            _BREAK.fullmatch(text) or (vertical.ends_sentence(text) and self._is_markup(row))
        )

    def _is_header(self, row: Row) -> bool:
        """Whether this is the header of another file, which was joined on."""
        again = len(self.header) > 1 and set(map(key_of, row)) == set(map(key_of, self.header))
        return again or (not any(map(looks_like_label, row[1:])) and names_columns(row))

    def _is_comment(self, row: Row, word: int, label: int) -> bool:
        """`# a remark` is a comment, but `#` or `#topic` with a label is a token."""
        text = " ".join(row).strip()
        start = text if self.dialect.delimiter == " " else row[0]
        if not text.startswith("#") or (word and self.contents[0] in IDS) or _METADATA.match(start):
            return text.startswith("#")
        if len(row) == self.width and row[label]:
            return start.startswith("# ") and not self._fits(row, label)
        return " " in text and not self._fits(split_fields(text), label)

    def _fits(self, row: Row, label: int) -> bool:
        known = self.columns[label] if self.columns else ()
        return len(row) == self.width and (looks_like_label(row[label]) or row[label] in known)

    def _mended(self, row: Row, word: int, label: int) -> Row:
        """A token's row at the table's width, if its cells can be told."""
        if self._ragged and len(row) >= max(RAGGED_WIDTH, label + 1, word + 1):
            return self._padded(row)
        if len(row) < self.width and self._fits(cells := split_fields(" ".join(row)), label):
            return cells  # Spaces stand in the place of a tab.
        shown = f"{self.dialect.delimiter[0].join(row)!r:.60}"
        if self.columns and (any(row[self.width :]) or not any(row)):
            advice = (
                f"; put a word that holds {self.dialect} in quotes" if self.dialect.quoted else ""
            )
            expected = f"{self.width} columns parted by {self.dialect}"
            raise TaggerError(f"expected {expected}, not {len(row)}: {shown}{advice}")
        # Without a header, a short row may have lost any of its cells, the label among them.
        lost = not self.header and any(map(all, self.columns[len(row) :]))
        if lost or len(row) <= max(word, label) or (label != word and not row[label]):
            raise TaggerError(
                f"the row {shown} lacks its label or another column; "
                "if it is no token, delete it or start it with '# '"
            )
        return self._padded(row)

    def _padded(self, row: Row) -> Row:
        return (row + [""] * self.width)[: self.width]
