"""Choosing the columns of a table that hold the words, the labels and the sentence breaks."""

import re
import warnings
from collections.abc import Container, Sequence
from dataclasses import dataclass

from tagger.errors import TaggerError, TaggerWarning
from tagger.io.formats import roles
from tagger.io.formats.base import Choice, UnclearError, check_distinct, find_column, key_of
from tagger.io.formats.sample import Sample

FeatureValues = Sequence[Container[str]]
"""For each feature column of a model, the values that it saw there in training."""

_PLAIN_WORD = re.compile(r"[^\W\d_A-Z]+[.!?]?")


@dataclass(frozen=True)
class Layout:
    word: int
    label: int | None
    features: list[int]


def labelled_layout(sample: Sample, choice: Choice) -> Layout:
    """The columns that the user chose, and for the others the likeliest."""
    features = [_find(sample, wanted) for wanted in choice.features]
    label = _find(sample, choice.label) if choice.label else None
    taken = features if label is None else [label, *features]
    word = _find(sample, choice.word) if choice.word else _guess_word(sample, taken)
    values = sample.columns[word]
    sentence_numbers = roles.is_numeric(values) and roles.in_runs(values) and len(set(values)) > 1
    if not choice.word and (sentence_numbers or not any(values)):
        raise _unclear(sample, "words", "`word_column=`")
    if label is None:
        label = _guess_label(sample, word, features)
    check_distinct(sample.name, label, [word, *features])
    return Layout(word, label, features)


def unlabelled_layout(sample: Sample, features: FeatureValues) -> Layout:
    """The words, and the columns that hold the features which a model needs."""
    first, last = sample.columns[0], sample.columns[-1]
    numbered = roles.is_index(first) or (roles.is_id(first) and not roles.holds_known_labels(last))
    word = 1 if numbered and sample.width == 2 else _guess_word(sample, [])
    if roles.holds_prose(sample.columns[word]):
        raise TaggerError(
            f"{sample.name} has sentences in {sample.describe(word)}, not a token to a row; "
            "save that column as text, and tag it with --input lines"
        )
    free = _beside(sample, word)
    if len(free) < len(features):
        raise TaggerError(
            f"{sample.name}: the model needs {len(features)} more than the word column"
        )
    return Layout(word, None, [free.pop(_likeliest(sample, free, known)) for known in features])


def _likeliest(sample: Sample, free: Sequence[int], known: Container[str]) -> int:
    """The place in `free` of the first column that has about as many known values as any."""
    shares = [roles.share(sample.columns[i], known.__contains__) for i in free]
    if not any(shares):
        message = f"{sample.name}: no column holds a feature value that the model saw in training"
        warnings.warn(message, TaggerWarning, stacklevel=2)
    return next(place for place, share in enumerate(shares) if share >= 0.8 * max(shares))


def sentence_columns(sample: Sample, layout: Layout) -> list[int]:
    """The columns in which a new value starts a sentence."""
    columns = sample.columns
    free = [i for i, x in enumerate(columns) if any(x) and i not in (layout.word, layout.label)]
    if named := [i for i in free if roles.SENTENCE_NAME.fullmatch(key_of(sample.names[i]))]:
        return named + [i for i in free if roles.DOCUMENT_NAME.fullmatch(key_of(sample.names[i]))]
    runs = [i for i in free if roles.is_id(columns[i]) and roles.in_runs(columns[i])]
    return [i for i in runs if len(set(columns[i]) - {""}) > sample.breaks + 1]


def index_column(sample: Sample, layout: Layout) -> int | None:
    """The column that numbers the tokens."""
    before = [i for i in range(layout.word) if i != layout.label]
    return next((i for i in reversed(before) if roles.is_index(sample.columns[i])), None)


def _find(sample: Sample, wanted: str) -> int:
    """A column by its name, its number, or its kind: `pos`, `chunk` or `ner`."""
    if (column := find_column(wanted, sample.names)) is not None:
        return column
    for column in _beside(sample, _guess_word(sample, [])):
        if wanted.lower() in roles.kinds(sample.columns[column]):
            return column
    raise TaggerError(f"{sample.name} has no column {wanted!r}; it has {sample.listing()}")


def _beside(sample: Sample, word: int) -> list[int]:
    """The columns that say something about each word, those after it first."""
    columns = sample.columns
    after = [i for i in range(word + 1, sample.width) if not roles.is_empty(columns[i])]
    return after + [i for i in range(word) if any(columns[i]) and not roles.is_id(columns[i])]


def _guess_word(sample: Sample, taken: Sequence[int]) -> int:
    columns = sample.columns
    named = roles.find_named(sample.names, roles.WORD_NAMES)
    if named is not None and named not in taken:
        return named
    free = [i for i, values in enumerate(columns) if any(values) and i not in taken] or [0]
    if len(free) + len(taken) > 2:
        free = [i for i in free if not roles.is_numeric(columns[i])] or free
        rest = [i for i in free if not roles.is_id(columns[i])]
        # What looks like an ID, such as `A4`, is the word after all if only tags stand beside it.
        free = rest if any(not roles.holds_known_labels(columns[i]) for i in rest) else free
    # Words come first, unless that column plainly holds labels and a later one holds words.
    first = columns[free[0]]
    for i in free[1:] if roles.holds_labels(first) else ():
        if roles.holds_words(columns[i]) and len(set(columns[i])) >= len(set(first)):
            return i
    return free[0]


def _guess_label(sample: Sample, word: int, features: Sequence[int]) -> int:
    columns = sample.columns
    free = [i for i in _beside(sample, word) if i not in features]
    spans = [i for i in free if roles.holds_spans(columns[i])]
    named = roles.find_named(sample.names, roles.SPAN_LABEL_NAMES if spans else roles.LABEL_NAMES)
    if named is not None and named not in (word, *features):
        return named
    if spans:
        return _best_spans(columns, spans)
    tags = [i for i in free if not roles.echoes(columns[i], columns[word])]
    if len(free) > 1:
        tags = [i for i in tags if roles.may_be_tags(columns[i], columns[i - 1])]
    if roles.is_index(columns[word]):  # numbered words, unless it is numbers that are tagged
        tags = [i for i in tags if roles.share(columns[i], roles.looks_like_label) > 0.5]
    if 1 <= len(tags) <= 2 and not _is_prose(sample, columns[tags[-1]]):
        return tags[-1]
    if known := [i for i in tags if roles.holds_parts_of_speech(columns[i])]:
        return known[0]
    raise _unclear(sample, "labels", "`label=`")


def _best_spans(columns: Sequence[roles.Column], spans: Sequence[int]) -> int:
    """The last, unless it only adds nested spans or predictions to one before it."""
    types = {i: roles.span_types(columns[i]) for i in spans if not roles.holds_chunks(columns[i])}
    last = next((i for i in reversed(types) if types[i]), None)
    if last is None or spans[-1] not in types:
        return spans[-1]
    return next(i for i in types if types[i] & types[last])


def _is_prose(sample: Sample, last: roles.Column) -> bool:
    """Whether these are just the last words of lines that happen to be equally long."""
    spaced = sample.width > 2 and sample.dialect.delimiter == " "
    if spaced and set(last) <= set(".!?"):
        return True
    varied = len(set(last)) > 0.8 * len(last) and (spaced or len(last) >= 20)
    return varied and roles.share(last, _PLAIN_WORD.fullmatch) > 0.5


def _unclear(sample: Sample, what: str, option: str) -> UnclearError:
    return UnclearError(
        f"cannot tell which column of {sample.name} holds the {what}; "
        f"if one does, name it with {option}: {sample.listing()}"
    )
