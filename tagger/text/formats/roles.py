"""Telling from its name or its values what a column holds."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from tagger.spans import parse_label
from tagger.text.formats.base import key_of, marks_spans

Column = Sequence[str]

# Names as `key_of` spells them, the likeliest first.
WORD_NAMES = ("word", "words", "token", "tokens", "form", "wordform", "tokentext", "text", "term")
LABEL_NAMES = tuple(
    name + plural
    for name in (
        *("label", "tag", "nertag", "nerlabel", "ner", "ne", "netag", "entity", "entitytag"),
        *("biotag", "bio", "iobtag", "iob", "iob2", "gold", "class", "annotation", "category"),
        *("upos", "postag", "pos", "partofspeech", "xpos", "chunktag", "chunk"),
    )
    for plural in ("", "s")
)
SENTENCE_NAME = re.compile(r"(sentence|sent|utterance|s(?=id))(id|idx|index|no|nr|num|number)?")
DOCUMENT_NAME = re.compile(r"(document|doc|file|article|text(?=.))(id|idx|no|nr|num|number|name)?")

_NUMBER = re.compile(r"[-+]?\d+([-.,]\d+)?")
_PART_OF_SPEECH = re.compile(
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|W(DT|P|RB)|DT|IN|CC|CD|MD|TO|RP|UH"
    r"|ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|VERB"
)
_PLACEHOLDERS = {"", "_", "-", "*"}


def names_columns(row: Sequence[str]) -> bool:
    """Whether this is a header, as `Word,Tag` is."""
    keys = set(map(key_of, row))
    words = keys.intersection([*WORD_NAMES, "sentence"])
    others = keys.intersection(LABEL_NAMES) or any(map(SENTENCE_NAME.fullmatch, keys - words))
    return bool(words and others)


def find_named(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    keys = [key_of(name) for name in names]
    return next((keys.index(name) for name in wanted if name in keys), None)


def share(column: Column, test: Callable[[str], object]) -> float:
    """The fraction of the cells that pass."""
    return sum(n for cell, n in Counter(column).items() if test(cell)) / max(len(column), 1)


def is_empty(column: Column) -> bool:
    return _PLACEHOLDERS.issuperset(column)


def is_numeric(column: Column) -> bool:
    return share(column, _NUMBER.fullmatch) > 0.9


def is_index(column: Column) -> bool:
    """1, 2, 3, 1, 2: the number of each token."""
    numbers = [int(cell) for cell in column if cell.isdecimal() and len(cell) < 10]
    steps = sum(b == a + 1 for a, b in zip(numbers, numbers[1:], strict=False))  # noqa: RUF007
    return is_numeric(column) and 3 * steps >= len(numbers) - 1 and not in_runs(column)


def in_runs(column: Column) -> bool:
    """1, 1, 1, 2, 2, or the same with only the first of each run filled in: a sentence's name."""
    filled = [cell for cell in column if cell]
    runs = 1 + sum(a != b for a, b in zip(filled, filled[1:], strict=False))  # noqa: RUF007
    return bool(column[0]) and runs == len(set(filled)) and 3 * runs <= 2 * len(column)


def holds_spans(column: Column) -> bool:
    """B-PER and O; also bare B, I and O, or PER and O."""
    outside = column.count("O") / len(column)
    return outside > 0.4 or share(column, marks_spans) > 0.9 or set(column) in ({*"BIO"}, {*"BI"})


def span_types(column: Column) -> set[str]:
    return {parse_label(label)[1] for label in set(column)} - {""}


def holds_parts_of_speech(column: Column) -> bool:
    return share(column, _PART_OF_SPEECH.fullmatch) >= 0.5


def looks_like_label(cell: str) -> bool:
    """Whether this is spelled as tags are and words are not: `NN`, `,`, `B-person`."""
    return marks_spans(cell) or (cell == cell.upper() and cell.isascii() and not cell.isdigit())


def holds_labels(column: Column) -> bool:
    """Whether the values are known tags, or repeat far more than words do."""
    few = len(column) >= 100 and len(set(column)) < len(column) ** 0.5
    return holds_spans(column) or holds_parts_of_speech(column) or few


def holds_words(column: Column) -> bool:
    return share(column, lambda cell: cell.isalpha() and not looks_like_label(cell)) > 0.3


def echoes(column: Column, words: Column) -> bool:
    """Whether this is the lemma or another spelling of the word."""
    pairs = [(a, b) for a, b in zip(column, words, strict=True) if b[:1].isalpha()]
    return 5 * sum(a.lower() == b.lower() for a, b in pairs) > 2 * len(pairs)
