"""Many texts in, a batch at a time; and the batches' tables out, as one."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from tagger.core.batch import Batch
from tagger.core.jobs import in_groups
from tagger.core.results import DataTable
from tagger.errors import TaggerError

_BATCH_CHARACTERS = 1 << 19


def in_batches(texts: Iterable[Any]) -> Iterator[list[str]]:
    """The texts in lists that are tagged together. With no texts, there is one empty list."""
    is_table = isinstance(texts, Mapping) or hasattr(texts, "columns")
    if isinstance(texts, str | bytes) or is_table or not isinstance(texts, Iterable):
        advice = "pass its column of texts" if is_table else "for one text, use tag_text"
        raise TaggerError(f"expected many texts, not a {type(texts).__name__}: {advice}")

    def batches() -> Iterator[list[str]]:
        strings = (x if type(x) is str else _as_string(x, row) for row, x in enumerate(texts))
        groups = in_groups(strings, len, _BATCH_CHARACTERS)
        yield next(groups, [])
        yield from groups

    return batches()


def _as_string(text: Any, row: int) -> str:
    if isinstance(text, str):
        return text
    is_nan = isinstance(text, float | np.floating) and np.isnan(text)
    if text is None or is_nan or text is getattr(sys.modules.get("pandas"), "NA", None):
        return ""
    raise TaggerError(f"row {row:,} is not a text: expected a string, not {text!r:.60}")


def stack(table_of: Callable[[Batch], DataTable], batches: Iterable[Batch]) -> DataTable:
    """The batches' tables, one under another, with their rows counted from the first text."""
    tables, texts = [], 0
    for batch in batches:
        assert batch.documents
        tables.append(table_of(batch))
        tables[-1]["row"] += texts
        texts += len(batch.documents.ids)
    return {name: _joined([table[name] for table in tables]) for name in tables[0]}


def _joined(parts: list[Any]) -> Any:
    return reduce(iadd, parts) if isinstance(parts[0], list) else np.concatenate(parts)
