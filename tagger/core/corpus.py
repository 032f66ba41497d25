"""The corpus: a batch of labelled sentences that users can treat as a list."""

import warnings
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np

from tagger.core.arrays import Ints, bounds_from, bounds_of
from tagger.core.batch import NO_OFFSET, Batch, Column, Documents, Observation, Text
from tagger.core.jobs import in_groups
from tagger.core.uncertain import as_given, as_string
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError, TaggerWarning
from tagger.limits import MAX_SENTENCE_TOKENS, MAX_TAGS, MAX_TOKEN_CHARACTERS

T = TypeVar("T", bound=Observation)
TaggedSentence = list[tuple[str, ...]]
Sentences = Iterable[Iterable[Sequence[Any]]]

UNNAMED = "tag"
"""The name of a label column that is not one of CoNLL-U's columns or MISC keys."""

_TOKENS_AT_ONCE = 4096
_UNEQUAL_COLUMNS = "the tokens do not all have the same number of columns"


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Batch, Sequence[TaggedSentence]):
    """A sequence of sentences, each a list of (word, label) or (word, column, ..., label).

    The label is that of the first column. It is None where it is unknown, and a set where it is one
    of several. The documents are the files that the corpus was read from.
    """

    name: str = ""
    feature_names: tuple[str, ...] = ()
    """The feature columns as they were named to the reader."""

    @classmethod
    def of(cls, sentences: Sentences) -> "Corpus":
        """Check and pack any iterable of tagged sentences, reading it once."""
        if isinstance(sentences, Corpus):
            return sentences
        if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
            raise TaggerError(
                f"expected sentences of (word, tag) pairs, not {sentences!r:.60}; "
                "to read a file or a named corpus, pass it to tagger.read_corpus first"
            )
        # A generator may reuse its objects, so only a list's sentences are packed many at a time.
        builder, size = CorpusBuilder(), _TOKENS_AT_ONCE if type(sentences) is list else 0
        for group in in_groups(_checked(sentences), lambda item: len(item[1]), size):
            try:
                builder.add(*_unzip([tokens for _, tokens in group]))
            except TaggerError:
                for number, tokens in group:  # Find the one at fault.
                    try:
                        CorpusBuilder().add(*_unzip([tokens]))
                    except TaggerError as error:
                        raise TaggerError(f"sentence {number}: {error}") from None
                raise
        return builder.build()

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """The sentences of all the parts, in order."""
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        if len({part.feature_columns for part in parts if part.token_count}) > 1:
            raise TaggerError("the corpora have different numbers of feature columns")
        names = [name for name in parts[0].columns if all(name in x.columns for x in parts)]
        if {part.column for part in parts} != {parts[0].column}:
            names = [UNNAMED]
            parts = [part.relabelled(part.labels, part.label_ids, UNNAMED) for part in parts]
        columns = {
            name: Column(
                *_joined((x.columns[name].labels, x.columns[name].label_ids) for x in parts)
            )
            for name in names
        }
        lines = [np.zeros(x.token_count, np.int32) if x.lines is None else x.lines for x in parts]
        return cls(
            *_joined((part.types, part.type_ids) for part in parts),
            bounds_from(np.concatenate([part.lengths for part in parts])),
            columns,
            _joined_text(parts),
            _joined_documents(parts),
            np.concatenate(lines),
            name=", ".join(dict.fromkeys(part.name for part in parts if part.name)),
            feature_names=parts[0].feature_names,
        )

    @property
    def labels(self) -> Sequence[str]:
        return next(iter(self.columns.values())).labels

    @property
    def label_ids(self) -> Ints:
        return next(iter(self.columns.values())).label_ids

    @property
    def column(self) -> str | None:
        """The CoNLL-U column or MISC key that held the labels, if they came from one."""
        name = next(iter(self.columns))
        return None if name == UNNAMED else name

    def relabelled(self, labels: Sequence[str], label_ids: Ints, name: str = "") -> "Corpus":
        """The corpus with another first column, which keeps its name unless it is given one."""
        (old_name, _), *others = self.columns.items()
        return replace(self, columns=dict([(name or old_name, Column(labels, label_ids)), *others]))

    @cached_property
    def _given_labels(self) -> list[Any]:
        return list(map(as_given, self.labels))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @overload
    def __getitem__(self, index: int) -> TaggedSentence: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "TaggedSentence | Corpus":
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        index = range(len(self))[index]
        tokens = slice(self.bounds[index], self.bounds[index + 1])
        seen = map(self.types.__getitem__, self.type_ids[tokens].tolist())
        labels = map(self._given_labels.__getitem__, self.label_ids[tokens].tolist())
        return attach_labels(seen, labels, self.feature_columns > 0)

    def __iter__(self) -> Iterator[TaggedSentence]:
        return map(self.__getitem__, range(len(self)))

    def __add__(self, other: Sentences) -> "Corpus":
        return joined([self, Corpus.of(other)])

    def __radd__(self, other: Sentences) -> "Corpus":
        return joined([Corpus.of(other), self])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        name = f" {self.name}" if self.name else ""
        return f"<Corpus{name}: {len(self):,} sentences, {self.token_count:,} tokens>"


def joined(parts: Sequence[Corpus]) -> Corpus:
    """The parts as one corpus, with a warning if a label column is lost."""
    corpus = Corpus.join(parts)
    names = chain.from_iterable(list(part.columns)[1:] for part in parts)
    if lost := [name for name in dict.fromkeys(names) if name not in corpus.columns]:
        message = f"{corpus.name}: left out {', '.join(lost)}, which only some of the parts hold"
        warnings.warn(message, TaggerWarning, stacklevel=3)
    return corpus


def attach_labels(seen: Iterable[Any], labels: Iterable[str], columns: bool) -> TaggedSentence:
    """(word, label) for each token, or (word, column, ..., label) if it has `columns`."""
    pairs = zip(seen, labels)  # noqa: B905 (`labels` may go on to later sentences)
    return [(*token, label) for token, label in pairs] if columns else list(pairs)


class SentenceText(NamedTuple):
    """Some sentences' raw text, and where each word's token starts and ends, or NO_OFFSET."""

    string: str
    start: Sequence[int] | Ints
    end: Sequence[int] | Ints
    gap: str = "\n\n"
    """What stands before it: a blank line if it opens a paragraph, else a space or nothing."""


class TooManyLabelsError(TaggerError):
    label: str
    """The first one past the limit."""


class CorpusBuilder:
    """Packs sentences as they arrive, so that no corpus is ever held as Python objects."""

    def __init__(self, max_labels: int | None = MAX_TAGS) -> None:
        self._max_labels = max_labels
        self._types, self._type_ids = Vocabulary[Observation](), array("i")
        self._columns = [(Vocabulary[str](), array("i"))]
        self._lengths, self._lines = array("i"), array("i")
        self._files: list[str] = []
        self._first_sentences: list[int] = []
        self._texts: list[str] = []
        self._characters = 0
        self._start, self._end, self._shifts = array("i"), array("i"), array("q")

    def start_file(self, name: str) -> None:
        self._files.append(name)
        self._first_sentences.append(len(self._lengths))

    def add(
        self,
        observations: Sequence[Observation],
        columns: Sequence[Sequence[str]],
        lengths: Sequence[int],
        lines: Sequence[int] | Ints = (),
        text: SentenceText | None = None,
    ) -> None:
        """Append sentences of these `lengths`: their words, labels and, in a file, words' lines."""
        check_sentence_length(max(lengths))
        while len(self._columns) < len(columns):
            self._columns.append((Vocabulary[str](), array("i")))
        try:
            _extend(self._type_ids, self._types.add(observations))
            for (numbers, label_ids), labels in zip(self._columns, columns, strict=True):
                _extend(label_ids, numbers.add(labels))
        except TypeError:
            raise TaggerError("words and tags must be strings") from None
        self._lengths.extend(lengths)
        _extend(self._lines, lines)
        shift = self._characters + len(text.gap) if text else NO_OFFSET
        self._shifts.extend([shift] * len(lengths))
        if text:
            self._texts += [text.gap, text.string]
            self._characters += len(text.gap) + len(text.string)
            _extend(self._start, text.start)
            _extend(self._end, text.end)
        if self._max_labels and len(tags := self._columns[0][0]) > self._max_labels:
            examples = list(tags)[: self._max_labels + 1][-3:]
            error = TooManyLabelsError(
                f"more than {self._max_labels:,} distinct labels, such as {examples}: "
                "is the label column the wrong one?"
            )
            error.label = examples[-1]
            raise error

    def build(
        self, name: str = "", column_names: Sequence[str] = (UNNAMED,), text_is_gold: bool = False
    ) -> Corpus:
        types = list(self._types)
        if len({len(seen) if isinstance(seen, tuple) else 0 for seen in types}) > 1:
            raise TaggerError(_UNEQUAL_COLUMNS)
        check_strings(chain.from_iterable(types) if types and type(types[0]) is tuple else types)
        columns = {}
        for column_name, (labels, label_ids) in zip(column_names, self._columns, strict=True):
            check_strings(labels, "tag")
            if "" in labels:
                raise TaggerError("a token has an empty tag")
            columns[column_name] = Column(list(labels), np.array(label_ids, np.int32))
        files = Documents(self._files, np.array([*self._first_sentences, len(self._lengths)]))
        return Corpus(
            types,
            np.array(self._type_ids, np.int32),
            bounds_of(self._lengths),
            columns,
            self._text(text_is_gold) if self._texts else None,
            files if self._files else None,
            np.array(self._lines, np.int32) if self._files else None,
            name=name,
        )

    def _text(self, is_gold: bool) -> Text:
        shifts = np.repeat(self._shifts, self._lengths)
        places, has_text = np.full((2, len(shifts)), NO_OFFSET), shifts != NO_OFFSET
        places[:, has_text] = self._start, self._end
        start, end = np.where(places == NO_OFFSET, NO_OFFSET, places + shifts)
        return Text("".join(self._texts), start, end, is_gold)


def _extend(numbers: "array[int]", more: Sequence[int] | Ints) -> None:
    numbers.frombytes(np.asarray(more, np.intc).tobytes())


def _joined(parts: Iterable[tuple[Sequence[T], Ints]]) -> tuple[list[T], Ints]:
    """Several lists of values, each with indices into it, as one list and indices into that."""
    values = Vocabulary[T]()
    ids = np.concatenate([values.add(own)[own_ids] for own, own_ids in parts])
    return list(values), ids


def _joined_text(parts: Sequence[Corpus]) -> Text | None:
    texts = [part.text for part in parts if part.text]
    if not texts:
        return None
    places, shift = [], 0
    for part in parts:
        if part.text:
            own = np.array([part.text.start, part.text.end])
            places.append(np.where(own == NO_OFFSET, own, own + shift))
            shift += len(part.text.string) + len("\n\n")
        else:
            places.append(np.full((2, part.token_count), NO_OFFSET))
    start, end = np.hstack(places)
    string = "\n\n".join(text.string for text in texts)
    return Text(string, start, end, all(text.is_gold for text in texts))


def _joined_documents(parts: Sequence[Corpus]) -> Documents:
    each = [part.documents or Documents([None], np.array([0, len(part)])) for part in parts]
    sizes = np.concatenate([np.diff(documents.bounds) for documents in each])
    return Documents([name for documents in each for name in documents.ids], bounds_from(sizes))


def check_sentence_length(tokens: int) -> None:
    if tokens > MAX_SENTENCE_TOKENS:
        raise TaggerError(
            f"a sentence is longer than the limit of {MAX_SENTENCE_TOKENS:,} tokens: "
            "are the sentence breaks missing?"
        )


def check_strings(items: Iterable[object], what: str = "word") -> None:
    for item in items:
        if not isinstance(item, str):
            raise TaggerError(f"a {what} must be a string, not {item!r:.60}")
        if len(item) > MAX_TOKEN_CHARACTERS:
            raise TaggerError(
                f"the {what} {item[:20]!r}... is longer than the limit of "
                f"{MAX_TOKEN_CHARACTERS:,} characters"
            )


def _checked(sentences: Sentences) -> Iterator[tuple[int, list[Any]]]:
    """Each sentence's number from 1, and its tokens."""
    for number, sentence in enumerate(sentences, 1):
        if type(sentence) is not list and (
            isinstance(sentence, str | bytes | Mapping) or not isinstance(sentence, Iterable)
        ):
            raise TaggerError(
                f"sentence {number}: expected a list of (word, tag) pairs, not {sentence!r:.60}"
            )
        yield number, list(sentence)


def _unzip(sentences: Sequence[list[Any]]) -> tuple[list[Observation], list[list[str]], list[int]]:
    """The sentences' words end to end, their one column of labels, and their lengths."""
    tokens = list(chain.from_iterable(sentences))
    if not set(map(type, tokens)) <= {tuple, list}:
        for token in tokens:
            if not isinstance(token, tuple | list | np.ndarray):
                raise TaggerError(f"expected a (word, tag) pair, not {token!r:.60}")
    widths = set(map(len, tokens))
    if len(widths) > 1 and all(len(set(map(len, own))) < 2 for own in sentences):
        raise TaggerError(_UNEQUAL_COLUMNS)
    if len(widths) > 1 or min(widths, default=2) < 2:
        raise TaggerError(f"a token lacks its tag or a column: {min(tokens, key=len)!r:.60}")
    labels = list(map(itemgetter(-1), tokens))
    if set(map(type, labels)) != {str}:
        labels = list(map(as_string, labels))
    seen = map(itemgetter(0), tokens) if widths == {2} else (tuple(x[:-1]) for x in tokens)
    return list(seen), [labels], list(map(len, sentences))
