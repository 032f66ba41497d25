"""CSV, with a row for each entity."""

import csv
import re
from types import SimpleNamespace

from tagger.core.batch import Batch, look_up
from tagger.core.results import entity_table
from tagger.io.writers.layout import Style

HEADER = "id,start,end,text,label,confidence\n"

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def write(batch: Batch, style: Style) -> str:
    assert batch.documents
    table = entity_table(batch)
    ids = ["" if key is None else str(key) for key in look_up(batch.documents.ids, table["row"])]
    rows = zip(
        map(_as_text, ids),
        table["start"].tolist(),
        table["end"].tolist(),
        map(_as_text, table["text"]),
        map(_as_text, table["label"]),
        ("" if p is None else f"{p:.6g}" for p in table["confidence"]),
        strict=True,
    )
    # The writer is left to end rows with CRLF, so that it quotes a cell that holds either one.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def _as_text(cell: str) -> str:
    """The cell, with a leading ' if a spreadsheet would otherwise run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
