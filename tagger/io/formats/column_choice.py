"""Choosing the columns of a table that hold the words, the labels and the sentences' ids."""

import warnings
from collections.abc import Container, Sequence

from tagger.errors import TaggerError, TaggerWarning
from tagger.io.formats import headers
from tagger.io.formats.base import UnclearError, find_column, key_of
from tagger.io.formats.column_values import IDS, Content, holds_lemmas, is_number, share, span_types
from tagger.io.formats.ontonotes import holds_brackets
from tagger.io.formats.table import Table

FeatureValues = Sequence[Container[str]]
"""For each feature column of a model, the values that it saw there in training."""


def named_column(table: Table, wanted: str) -> int:
    """A column by its name, its number, or its kind: `pos`, `chunk`, `ner` or `lemma`."""
    if (column := find_column(wanted, table.names)) is not None:
        return column
    word, kind = guess_words(table), wanted.lower().replace("upos", "pos").replace("xpos", "pos")
    for column in _beside(table, word):
        if kind_of(table, column, word) == kind:
            return column
    raise TaggerError(f"{table.name} has no column {wanted!r}; it has {table.listing()}")


def kind_of(table: Table, column: int, word: int) -> str:
    if table.contents[column] is Content.SPANS:
        return "chunk" if span_types(table.columns[column]) & {"NP", "VP", "PP"} else "ner"
    return "lemma" if holds_lemmas(table.columns[column], table.columns[word]) else "pos"


def guess_words(table: Table, taken: Container[int] = ()) -> int:
    """The column with a name such as `word`, or else the first that holds no ids and no labels."""
    named = headers.find_named(table.names, headers.WORD_NAMES)
    if named is not None and named not in taken:
        return named
    free = [i for i, column in enumerate(table.columns) if any(column) and i not in taken] or [0]
    contents = [table.contents[i] for i in free]
    if contents[0] is Content.EMPTY or (table.width == 2 and contents[0] is Content.NUMBERS):
        return free[0]
    wordy = (Content.OTHER, Content.FEW_VALUES)
    return next(
        (free[contents.index(content)] for content in wordy if content in contents), free[0]
    )


def label_candidates(table: Table, word: int) -> list[int]:
    """The columns that could hold labels: no ids, lemmas, notes, features, or one name alone."""
    beside = _beside(table, word)

    def could(i: int) -> bool:
        column = table.columns[i]
        return table.contents[i] is Content.SPANS or not (
            share(column, is_number) > 0.9
            or holds_lemmas(column, table.columns[word])
            or share(column, lambda cell: not cell or "=" in cell) > 0.5
            or (len(column) > 5 and len(set(column)) == 1)
            or (table.contents[i - 1] in IDS and {"root", "ROOT"} & {*column})  # a dependency
        )

    return beside if len(beside) == 1 else list(filter(could, beside))


def guess_labels(table: Table, word: int, features: Container[int]) -> int:
    """The column with a name such as `tag`, or else that of spans, or else that of tags."""
    free = [i for i in label_candidates(table, word) if i not in features]
    spans = [i for i in free if table.contents[i] is Content.SPANS]
    named = headers.find_named(
        table.names, headers.SPAN_LABEL_NAMES if spans else headers.LABEL_NAMES
    )
    if named is not None and named != word and named not in features:
        return named
    if spans:
        return _entities(table, spans, word)
    # Short lines of prose make a table too, but their last words do not repeat or look like tags.
    last = [cell for i in free[-1:] for cell in table.columns[i] if cell not in ".!?"]
    tags = table.dialect.delimiter != " " or len({*last}) < len(last) or any(map(str.isupper, last))
    if len(free) == 1 or (len(free) == 2 and tags):
        return free[-1]
    if known := [i for i in free if table.contents[i] is Content.PARTS_OF_SPEECH]:
        return known[0]
    raise unclear(table, "labels", "label")


def _entities(table: Table, spans: Sequence[int], word: int) -> int:
    """The last column of spans, unless it only adds nested spans or predictions to an earlier."""
    if holds_brackets(table.columns[spans[0]]):
        return spans[0]  # In OntoNotes, those after it hold the arguments of verbs.
    types = {i: span_types(table.columns[i]) for i in spans if kind_of(table, i, word) == "ner"}
    last = next(filter(None, reversed(types.values())), set()) if spans[-1] in types else set()
    return next((i for i in types if types[i] & last), spans[-1])


def guess_features(table: Table, word: int, features: FeatureValues) -> list[int]:
    """For each of a model's features, the first column with about as many known values as any."""
    free, chosen = _beside(table, word), []
    if len(free) < len(features):
        raise TaggerError(f"{table.name}: the model needs {len(features)} more column(s)")
    for known in features:
        shares = [share(table.columns[i], known.__contains__) for i in free]
        if not any(shares):
            message = f"{table.name}: no column holds a feature value that the model was trained on"
            warnings.warn(message, TaggerWarning, stacklevel=2)
        chosen.append(free.pop(next(at for at, x in enumerate(shares) if x >= 0.8 * max(shares))))
    return chosen


def sentence_ids(table: Table, taken: Container[int | None]) -> list[int]:
    """The columns in which a new value starts a sentence."""
    keys = {
        i: key_of(x) for i, x in enumerate(table.names) if i not in taken and any(table.columns[i])
    }
    if named := [i for i, key in keys.items() if headers.SENTENCE_NAME.fullmatch(key)]:
        return named + [i for i, key in keys.items() if headers.DOCUMENT_NAME.fullmatch(key)]
    # The ids of documents change less often than blank rows come.
    ids = [i for i in keys if table.contents[i] is Content.SENTENCE_IDS]
    return [i for i in ids if len(set(table.columns[i]) - {""}) > table.breaks + 1]


def _beside(table: Table, word: int) -> list[int]:
    """The columns that say something about each word, those after it first."""
    after = [i for i in range(word + 1, table.width) if table.contents[i] is not Content.EMPTY]
    return after + [i for i in range(word) if table.contents[i] not in (Content.EMPTY, *IDS)]


def unclear(table: Table, what: str, option: str) -> UnclearError:
    return UnclearError(
        f"cannot tell which column of {table.name} holds the {what}; "
        f"if one does, name it with `{option}=`: {table.listing()}"
    )
