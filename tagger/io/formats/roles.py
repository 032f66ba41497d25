"""Telling from its name or its values what a column holds."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from tagger.core.spans import marks_spans, parse_label
from tagger.io.formats.base import key_of

Column = Sequence[str]


def _with_plurals(names: str) -> tuple[str, ...]:
    return tuple(name + plural for name in names.split() for plural in ("", "s"))


# Names as `key_of` spells them, the likeliest first.
WORD_NAMES = _with_plurals("word token form wordform tokentext text term")
SPAN_LABEL_NAMES = _with_plurals(
    "label tag nertag nerlabel ner ne netag entity entitytag biotag bio iobtag iob iob2 gold"
)
LABEL_NAMES = SPAN_LABEL_NAMES + _with_plurals(
    "upos postag pos partofspeech xpos chunktag chunk class annotation category"
)
SENTENCE_NAME = re.compile(r"(sentence|sent|utterance|s(?=id))(id|idx|index|no|nr|num|number)?")
DOCUMENT_NAME = re.compile(r"(document|doc|file|article|text(?=.))(id|idx|no|nr|num|number|name)?")

_NUMBER = re.compile(r"[-+]?\d+([-.,]\d+)?")
_NUMBERED_NAME = re.compile(r"([a-z]+[-_:# ]{0,3}\d+)?", re.IGNORECASE)  # Sentence: 12
_SEVERAL = re.compile(r"\S\s+\S|^\[.+,.+\]$")
_PART_OF_SPEECH = re.compile(
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|W(DT|P|RB)|DT|IN|CC|CD|MD|TO|RP|UH"
    r"|ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|VERB"
)


def names_columns(row: Sequence[str]) -> bool:
    """Whether this is a header, as `Word,Tag` is."""
    keys = set(map(key_of, row))
    words = keys.intersection(WORD_NAMES) or keys & {"sentence"}
    labels = keys.intersection(LABEL_NAMES)
    sentences = any(map(SENTENCE_NAME.fullmatch, keys - words))
    return bool(words) + bool(labels) + sentences >= 2


def find_named(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    keys = [key_of(name) for name in names]
    return next((keys.index(name) for name in wanted if name in keys), None)


def share(column: Column, test: Callable[[str], object]) -> float:
    """The fraction of the cells that pass."""
    return sum(n for cell, n in Counter(column).items() if test(cell)) / max(len(column), 1)


def is_empty(column: Column) -> bool:
    return set(column) <= {"", "_", "-", "*"}


def is_numeric(column: Column) -> bool:
    return share(column, _NUMBER.fullmatch) > 0.9


def is_index(column: Column) -> bool:
    """1, 2, 3, 1, 2: the number of each token."""
    numbers = [int(cell) for cell in column if cell.isdecimal() and len(cell) < 10]
    steps = sum(b == a + 1 for a, b in pairwise(numbers))
    counts_up = bool(numbers) and 3 * steps >= len(numbers) - 1
    return is_numeric(column) and counts_up and not in_runs(column)


def in_runs(column: Column) -> bool:
    """1, 1, 1, 2, 2, or the same with only the first of each run filled in."""
    filled = [cell for cell in column if cell]
    runs = 1 + sum(a != b for a, b in pairwise(filled))
    # Sentence numbers may start again in each document.
    distinct = runs == len(set(filled)) or (is_numeric(filled) and 3 * runs <= len(column))
    return bool(column[0]) and distinct and 3 * runs <= 2 * len(column)


def is_id(column: Column) -> bool:
    """Whether the column numbers or names the tokens, the sentences or the documents."""
    if is_numeric(column) or (any(column) and share(column, _NUMBERED_NAME.fullmatch) == 1):
        return True
    is_name = len(column) > 20 or "" in column or any(map(str.isdigit, column[0]))
    return is_name and in_runs(column) and not holds_spans(column)


def looks_like_label(cell: str) -> bool:
    """Whether this is spelled as tags are and words are not: `NN`, `,`, `B-person`."""
    return marks_spans(cell) or (cell == cell.upper() and cell.isascii() and not cell.isdigit())


def holds_spans(column: Column) -> bool:
    """B-PER and O; also bare B, I and O, or PER and O."""
    outside = column.count("O") / len(column)
    return outside > 0.4 or share(column, marks_spans) > 0.9 or set(column) in ({*"BIO"}, {*"BI"})


def span_types(column: Column) -> set[str]:
    return {parse_label(label)[1] or label for label in set(column)} - {"O"}


def holds_chunks(column: Column) -> bool:
    return holds_spans(column) and not span_types(column).isdisjoint(["NP", "VP", "PP"])


def holds_parts_of_speech(column: Column) -> bool:
    return share(column, _PART_OF_SPEECH.fullmatch) >= 0.5


def kinds(column: Column) -> tuple[str, ...]:
    """The names that a column answers to when it has none of its own."""
    if holds_spans(column):
        return ("chunk",) if holds_chunks(column) else ("ner",)
    return () if holds_words(column) else ("pos", "upos", "xpos")


def holds_known_labels(column: Column) -> bool:
    return holds_spans(column) or holds_parts_of_speech(column)


def holds_labels(column: Column) -> bool:
    """Whether the values are known tags, or repeat far more than words do."""
    few = len(column) >= 100 and len(set(column)) < len(column) ** 0.5
    return few or holds_known_labels(column)


def holds_words(column: Column) -> bool:
    wordy = share(column, lambda cell: cell.isalpha() and not looks_like_label(cell)) > 0.3
    return wordy and not holds_labels(column)


def hold_sentences(words: Column, labels: Column) -> bool:
    """Whether each row is a whole sentence, with its words in one cell and its tags in another."""
    several = min(share(words, _SEVERAL.search), share(labels, _SEVERAL.search)) >= 0.5
    return several or holds_prose(words)


def holds_prose(column: Column) -> bool:
    return share(column, lambda cell: cell.count(" ") > 1) > 0.5


def may_be_tags(column: Column, before: Column) -> bool:
    """Not numbers, notes, features, a name on every row, or the relation that follows a head."""
    return not (
        is_numeric(column)
        or share(column, lambda cell: not cell or "=" in cell) > 0.5
        or (len(column) > 5 and len(set(column)) == 1)
        or (is_numeric(before) and not {"root", "ROOT"}.isdisjoint(column))
    )


def echoes(column: Column, words: Column) -> bool:
    """Whether this is the lemma or another spelling of the word."""
    pairs = [(a, b) for a, b in zip(column, words, strict=True) if b[:1].isalpha()]
    same = sum(a.lower() == b.lower() and not a.isupper() for a, b in pairs)
    return 5 * same > 2 * len(pairs)
