"""The batch: some documents' words and labels, held as columns.

A reader or the segmenter makes a batch, each model adds its columns, and a writer or the Python
result shows it. Every array runs over all the words, end to end, unless its comment says otherwise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar, cast

import numpy as np

from tagger.core.arrays import Floats, Ints, bounds_from, ranges
from tagger.core.spans import Spans

T = TypeVar("T")

Observation = str | tuple[str, ...]
"""What a model sees at one position: the word, or (word, column, ...) with feature columns."""

NO_OFFSET = -1
"""The start and end of a word whose raw text is not known."""


def word_of(observation: Observation) -> str:
    return observation if isinstance(observation, str) else observation[0]


def look_up(values: Sequence[T], ids: Ints) -> list[T]:
    """`[values[i] for i in ids]`, without a loop in Python."""
    found: list[T] = np.fromiter(values, object, len(values))[ids].tolist()
    return found


@dataclass(frozen=True, eq=False)
class Column:
    """A label for each word, such as its tag or its lemma: word i has `labels[label_ids[i]]`."""

    labels: Sequence[str]
    label_ids: Ints
    confidence: Floats | None = None
    """The probability of each word's label, if a model was asked for it."""
    spans: Spans | None = None
    """The entities that the labels mark, if a model of spans wrote them."""
    span_confidence: Floats | None = None
    nbest: Sequence[list[tuple[list[str], float]]] | None = None
    """Each sentence's best taggings, with their log-probabilities, if they were asked for."""
    explanations: Sequence[Any] | None = None
    """Each word's `Explanation`, if they were asked for."""

    def strings(self) -> list[str]:
        return look_up(self.labels, self.label_ids)

    def take(self, words: Ints) -> "Column":
        return Column(*_compacted(self.labels, self.label_ids[words]))


@dataclass(frozen=True, eq=False)
class Text:
    """The raw text. Word i was read from the token `string[start[i] : end[i]]`.

    A token is nearly always one word. The words of a multiword token, as `à` and `le` are of the
    French `au`, share its start and end. A blank line parts paragraphs, and so documents.
    """

    string: str
    start: Ints
    end: Ints
    is_gold: bool = False
    """People chose the tokens and sentences, as in a treebank, so a segmenter may learn them."""
    file_offsets: Ints | None = None
    """If the words came from a table and were joined to make `string`: their places in the file."""

    def take(self, words: Ints) -> "Text":
        return replace(self, start=self.start[words], end=self.end[words])


@dataclass(frozen=True, eq=False)
class Documents:
    """Which file or record the sentences are from."""

    ids: Sequence[Any]
    bounds: Ints
    """Document d holds the sentences `bounds[d] : bounds[d + 1]`."""
    start: Ints | None = None
    end: Ints | None = None
    """Where each document lies in the batch's text. Character offsets count from its start, which
    is negative if the batch holds a later part of a long file."""
    unfinished: bool = False
    """The last document goes on in the next batch."""

    def of_sentences(self) -> Ints:
        """The number of each sentence's document."""
        return np.repeat(np.arange(len(self.ids)), np.diff(self.bounds))

    def take(self, sentences: Ints) -> "Documents":
        numbers = self.of_sentences()[sentences]
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
        return Documents(look_up(self.ids, numbers[firsts]), np.append(firsts, len(numbers)))


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """Word i is `types[type_ids[i]]`, so that work on a word is done once for all its uses."""

    types: Sequence[Observation]
    type_ids: Ints
    bounds: Ints
    """Sentence s holds the words `bounds[s] : bounds[s + 1]`."""
    columns: Mapping[str, Column] = field(default_factory=dict)
    text: Text | None = None
    documents: Documents | None = None
    lines: Ints | None = None
    """The line of its file on which each word stands."""
    markup: Any = None
    """What else stood in the file, which the writer of the same format puts back."""

    @property
    def token_count(self) -> int:
        return len(self.type_ids)

    @property
    def lengths(self) -> Ints:
        """The number of words in each sentence."""
        return np.diff(self.bounds)

    @property
    def feature_columns(self) -> int:
        """How many feature columns go with each word."""
        return len(self.types[0]) - 1 if self.types and isinstance(self.types[0], tuple) else 0

    def observations(self) -> list[Observation]:
        return look_up(self.types, self.type_ids)

    def type_words(self) -> Sequence[str]:
        """The word of each type, without its feature columns."""
        if self.feature_columns:
            return list(map(word_of, self.types))
        return cast(Sequence[str], self.types)

    def words(self) -> list[str]:
        return look_up(self.type_words(), self.type_ids)

    def sentence_of(self, words: Ints) -> Ints:
        """The number of the sentence that holds each of these words."""
        return self.bounds.searchsorted(words, "right") - 1

    def with_columns(self, columns: Mapping[str, Column]) -> Self:
        """The batch with these columns added, or in the place of those with the same names."""
        return replace(self, columns={**self.columns, **columns})

    def take(self, sentences: Ints) -> Self:
        """The sentences at these indices, with only the types and labels that they use."""
        lengths = self.lengths[sentences]
        words = ranges(self.bounds[:-1][sentences], lengths)
        types, type_ids = _compacted(self.types, self.type_ids[words])
        return replace(
            self,
            types=types,
            type_ids=type_ids,
            bounds=bounds_from(lengths),
            columns={name: column.take(words) for name, column in self.columns.items()},
            text=self.text and self.text.take(words),
            documents=self.documents and self.documents.take(sentences),
            lines=None if self.lines is None else self.lines[words],
        )


def _compacted(values: Sequence[T], ids: Ints) -> tuple[list[T], Ints]:
    """Only the values that `ids` uses, and `ids` as indices into those."""
    used, new_ids = np.unique(ids, return_inverse=True)
    return [values[i] for i in used.tolist()], new_ids.astype(np.int32)
