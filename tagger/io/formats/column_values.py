"""Telling from its values what a column holds."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import pairwise

from tagger.core.spans import marks_spans, parse_label
from tagger.io.formats.ontonotes import holds_brackets

Values = Sequence[str]

is_number = re.compile(r"[-+]?\d+([-.,]\d+)?").fullmatch
is_probability = re.compile(r"-?\d*[.,]\d{3,}(e-\d+)?|0[.,][1-9]\d?|[01][.,]\d\d").fullmatch
_NUMBERED_NAME = re.compile(r"([a-z]+[-_:# ]{0,3}\d+)?", re.IGNORECASE)  # Sentence: 12
_PART_OF_SPEECH = re.compile(
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|W(DT|P|RB)|DT|IN|CC|CD|MD|TO|RP|UH|LS|FW|SYM|NFP"
    r"|ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|VERB"
)


class Content(Enum):
    EMPTY = auto()
    SPANS = auto()  # B-PER and O; bare B, I and O; PER and O; or (PER* and *)
    SENTENCE_IDS = auto()  # 1, 1, 1, 2, 2, perhaps with only the first of each run filled in
    TOKEN_NUMBERS = auto()  # 1, 2, 3, 1, 2
    NUMBERS = auto()  # any other numbers, or numbered names
    PARTS_OF_SPEECH = auto()  # mostly the tags of Penn or of Universal Dependencies
    FEW_VALUES = auto()  # far more repetitive than words are
    OTHER = auto()


IDS = (Content.SENTENCE_IDS, Content.TOKEN_NUMBERS, Content.NUMBERS)


def content_of(values: Values) -> Content:
    """The first kind of content, in the order above, that fits a column."""
    marked = [cell for cell in values if cell not in ("", "_", "-")]
    if set(marked) <= {"*"}:
        return Content.EMPTY
    bare = values.count("O") > 0.4 * len(values) or set(values) in ({*"BIO"}, {*"BI"})
    if bare or share(marked, marks_spans) > 0.9 or holds_brackets(values):
        return Content.SPANS
    numeric = share(list(filter(None, values)), is_number) > 0.9
    if _comes_in_runs(values, numeric) and not is_probability(values[0]):
        return Content.SENTENCE_IDS
    if numeric or share(values, _NUMBERED_NAME.fullmatch) == 1:
        numbers = [int(cell) for cell in values if cell.isdecimal() and len(cell) < 10]
        counts_up = numbers and 3 * sum(b == a + 1 for a, b in pairwise(numbers)) + 1 >= len(
            numbers
        )
        return Content.TOKEN_NUMBERS if counts_up else Content.NUMBERS
    if share(values, _PART_OF_SPEECH.fullmatch) >= 0.5:
        return Content.PARTS_OF_SPEECH
    few = len(set(values)) < (len(values) ** 0.5 if len(values) >= 100 else min(len(values) - 2, 2))
    return Content.FEW_VALUES if few else Content.OTHER


def _comes_in_runs(values: Values, numeric: bool) -> bool:
    filled = [cell for cell in values if cell]
    runs = 1 + sum(a != b for a, b in pairwise(filled))
    # Sentence numbers may start again in each document. A few like tags in a row are no names.
    distinct = runs == len(set(filled)) or (numeric and 3 * runs <= len(values))
    may_be_name = len(values) > 20 or "" in values or any(map(str.isdigit, values[0]))
    return bool(values[0]) and may_be_name and distinct and 3 * runs <= 2 * len(values)


def share(values: Values, test: Callable[[str], object]) -> float:
    """The fraction of the cells that pass."""
    return sum(n for cell, n in Counter(values).items() if test(cell)) / max(len(values), 1)


def looks_like_label(cell: str) -> bool:
    """Whether this is spelled as tags are and words are not: `NN`, `,`, `B-person`."""
    return marks_spans(cell) or (cell == cell.upper() and cell.isascii() and not cell.isdigit())


def span_types(values: Values) -> set[str]:
    return {parse_label(label)[1] for label in set(values)} - {""}


def holds_known_labels(values: Values) -> bool:
    return content_of(values) in (Content.SPANS, Content.PARTS_OF_SPEECH)


def holds_prose(values: Values) -> bool:
    return share(values, lambda cell: cell.count(" ") > 1) > 0.5


def holds_lemmas(values: Values, words: Values) -> bool:
    """Whether the values are mostly the words again, perhaps with other endings."""
    pairs = [(a, b) for a, b in zip(values, words, strict=True) if b[:1].isalpha()]
    same = sum(a[:3].lower() == b[:3].lower() and not a.isupper() for a, b in pairs)
    return 5 * same > 2 * len(pairs)
