"""A token to a row: CoNLL column files, vertical files, CSV and TSV."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress

from tagger.core.batch import Observation
from tagger.core.corpus import UNNAMED, check_sentence_length
from tagger.errors import TaggerError, TaggerWarning
from tagger.io.formats import column_choice as choose
from tagger.io.formats import ontonotes, vertical
from tagger.io.formats.base import (
    Choice,
    LabelledWords,
    Report,
    UnclearError,
    check_distinct,
    key_of,
)
from tagger.io.formats.column_values import Content, Values, holds_prose, is_number, share
from tagger.io.formats.conllu_blocks import NOT_A_WORD
from tagger.io.formats.delimiters import Dialect, find_dialect
from tagger.io.formats.headers import Row
from tagger.io.formats.records import read_records
from tagger.io.formats.table import Table
from tagger.io.sources import Lines
from tagger.limits import MAX_SENTENCE_TOKENS

_ENTITY_LIST = ["start", "end", "text", "label", "confidence"]  # as `tagger tag` writes it
_SEVERAL = re.compile(r"\S\s+\S|^\[.+,.+\]$")


def recognise(head: Sequence[str]) -> bool:
    return find_dialect(head) is not None


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    asked = [name for name in (choice.word, *choice.labels, *choice.features) if name]
    table = Table(lines, find_dialect(lines.head) or Dialect(" "), asked)
    if not table.columns:
        return
    if table.header[1:] == _ENTITY_LIST:
        raise UnclearError(f"{table.name} lists entities, without the words around them")
    word, labels, features = _chosen_columns(table, choice)
    first, label = next(iter(labels.items()))
    words, tags = table.columns[word], table.columns[label]
    if (
        holds_prose(words)
        or min(share(words, _SEVERAL.search), share(tags, _SEVERAL.search)) >= 0.5
    ):
        keys = list(map(table.describe, range(table.width)))
        records = ((n, dict(zip(keys, x, strict=True))) for n, x in table.rows(word, label) if x)
        choice = replace(choice, word=keys[word], label=keys[label])
        choice = replace(choice, features=tuple(keys[i] for i in features))
        yield from read_records(records, "a sentence to a row", lines, choice, report)
        return
    report.recognised(
        f"columns parted by {table.dialect}{', with a header' * bool(table.header)}"
        f"{', among XML tags' * table.is_vertical}, words in {table.describe(word)}, "
        f"labels in {', '.join(map(table.describe, labels.values()))}"
    )
    bracketed = ontonotes.holds_brackets(tags)
    for numbers, columns in _sentences(table, word, label):
        found = {name: list(map(str.strip, columns[i])) for name, i in labels.items()}
        if bracketed:
            with lines.blame(numbers[0]):
                found[first] = list(ontonotes.as_iob2(found[first]))
        seen = [columns[i] for i in features]
        yield LabelledWords(numbers[0], columns[word], found, seen, numbers)


def _chosen_columns(table: Table, choice: Choice) -> tuple[int, dict[str, int], list[int]]:
    """The column of the words, each column of labels by its name, and those of the features."""
    features = [choose.named_column(table, wanted) for wanted in choice.features]
    labels = [choose.named_column(table, wanted) for wanted in choice.labels]
    word = choose.guess_words(table, [*labels, *features])
    if choice.word:
        word = choose.named_column(table, choice.word)
    elif table.contents[word] is Content.SENTENCE_IDS and is_number(table.columns[word][0]):
        raise choose.unclear(table, "words", "word_column")
    named: dict[str, int] = {}
    for label in labels or [choose.guess_labels(table, word, features)]:
        check_distinct(table.name, label, [word, *features])
        if named and choose.kind_of(table, label, word) == "lemma":
            named["lemma"] = label
        else:
            named[key_of(table.names[label]) or f"column{label + 1}" if named else UNNAMED] = label
    return word, named, features


def untagged(
    lines: Lines, features: choose.FeatureValues = ()
) -> Iterator[tuple[list[Observation], list[int]]]:
    """Each sentence's words, with any features that a model needs, and the line of each word."""
    table = Table(lines, find_dialect(lines.head) or Dialect("\t"))
    if not table.columns:
        return
    numbered = table.contents == [Content.NUMBERS, Content.OTHER] and not table.header
    word = 1 if numbered else choose.guess_words(table)
    if holds_prose(table.columns[word]):
        place = f"{table.name} has sentences in {table.describe(word)}"
        raise TaggerError(f"{place}, not a token to a row; name that column with `text_column=`")
    if table.breaks + 1 >= 0.9 * len(table.columns[word]) > 3:
        message = f"{table.name}: a blank line follows each token, so each is tagged as a sentence"
        warnings.warn(message, TaggerWarning, stacklevel=2)
    chosen = choose.guess_features(table, word, features)
    for numbers, columns in _sentences(table, word, word):
        words = columns[word]
        seen: Iterable[Observation] = words
        if chosen:
            seen = zip(words, *(columns[i] for i in chosen), strict=True)
        if "" in words:
            seen, numbers = compress(seen, words), list(compress(numbers, words))
        yield list(seen), numbers


def _sentences(table: Table, word: int, label: int) -> Iterator[tuple[list[int], list[Values]]]:
    """The lines and the columns of each sentence.

    A sentence ends where its id changes. Without ids, it ends at a break, where the tokens' numbers
    start again, or after TreeTagger's tag for a full stop.
    """
    ids = dict.fromkeys(choose.sentence_ids(table, (word, label)), "")
    numbered = [i for i in range(word) if i != label and table.contents[i] is Content.TOKEN_NUMBERS]
    index = numbered[-1] if numbered else None
    first = None if ids or index is None else {"0", "1"} & {table.columns[index][0]}
    stop = None if ids or first else vertical.column_of_stops(table.columns, word, table.breaks)
    numbers: list[int] = []
    rows: list[Row] = []
    only_breaks_end = not ids and index is None and stop is None
    for line, row in chain(table.rows(word, label), [(0, None)]):
        if not row:
            ends = row is None or not ids
        elif only_breaks_end:
            ends = False
        elif index is not None and NOT_A_WORD.fullmatch(row[index]):
            continue
        else:
            ends = bool(first and index is not None and row[index] in first)
            if stop is not None and rows:
                ends = rows[-1][stop] in vertical.FULL_STOPS and rows[-1][word] not in ":;"
            for column, name in ids.items():
                if row[column] and row[column] != name:
                    ids[column], ends = row[column], True
        if ends and rows:
            columns: list[Values] = list(zip(*rows, strict=True))
            yield numbers, list(map(vertical.unescape, columns)) if table.is_vertical else columns
            numbers, rows = [], []
        if row:
            numbers.append(line)
            rows.append(row)
            if len(rows) > MAX_SENTENCE_TOKENS:
                with table.lines.blame(numbers[0]):
                    check_sentence_length(len(rows))
