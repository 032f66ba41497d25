"""Tagged sentences, held as flat arrays of numbers."""

import warnings
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from operator import itemgetter
from types import NoneType
from typing import Any, overload

import numpy as np

from tagger.core.arrays import Ints, bounds_of, ranges
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError, TaggerWarning
from tagger.limits import MAX_SENTENCE_TOKENS, MAX_TAGS, MAX_TOKEN_CHARACTERS

# What a model sees of a token: its word, or (word, column, ...) where it has feature columns.
Observation = str | tuple[str, ...]
TaggedSentence = list[tuple[str, ...]]
Sentences = Iterable[Iterable[Sequence[str]]]


def word_of(observation: Observation) -> str:
    return observation if isinstance(observation, str) else observation[0]


@dataclass(frozen=True)
class Source:
    """Where a corpus came from."""

    name: str = ""
    column: str | None = None
    """The CoNLL-U column that held the labels: upos, xpos, feats or a MISC key."""


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Sequence[TaggedSentence]):
    """A sequence of sentences, each a list of (word, label) or (word, column, ..., label)."""

    types: Sequence[Observation]
    labels: Sequence[str]
    type_ids: Ints
    label_ids: Ints
    bounds: Ints
    source: Source = field(default_factory=Source)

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
        builder, untagged = CorpusBuilder(), []
        for number, sentence in enumerate(sentences, 1):
            try:
                seen, labels = _unzip(sentence)
                if NoneType in map(type, labels):  # NLTK's readers' tag for a word that has none.
                    kept = [label is not None for label in labels]
                    untagged += [number] * kept.count(False)
                    seen, labels = list(compress(seen, kept)), list(compress(labels, kept))
                builder.add(seen, labels)
            except TaggerError as error:
                raise TaggerError(f"sentence {number}: {error}") from None
        if untagged:
            message = f"skipped {len(untagged):,} tokens with the tag None, from sentence "
            warnings.warn(f"{message}{untagged[0]:,} on", TaggerWarning, stacklevel=2)
        return builder.build()

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """The sentences of all the parts, in order."""
        if len(parts) == 1:
            return parts[0]
        if len({part.feature_columns for part in parts if part.token_count}) > 1:
            raise TaggerError("the corpora have different numbers of feature columns")
        types, labels = Vocabulary[Observation](), Vocabulary[str]()
        type_ids = np.concatenate([types.add(part.types)[part.type_ids] for part in parts])
        label_ids = np.concatenate([labels.add(part.labels)[part.label_ids] for part in parts])
        bounds = bounds_of(chain.from_iterable(part.lengths.tolist() for part in parts))
        columns = {part.source.column for part in parts}
        names = dict.fromkeys(part.source.name for part in parts if part.source.name)
        source = Source(", ".join(names), columns.pop() if len(columns) == 1 else None)
        return cls(list(types), list(labels), type_ids, label_ids, bounds, source)

    @property
    def token_count(self) -> int:
        return len(self.type_ids)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def feature_columns(self) -> int:
        """How many columns stand between the word and the label."""
        return len(self.types[0]) - 1 if self.types and isinstance(self.types[0], tuple) else 0

    def observations(self) -> list[Observation]:
        """Every token without its label, end to end; `bounds` marks the sentences."""
        return list(map(self.types.__getitem__, self.type_ids.tolist()))

    def take(self, sentences: Ints) -> "Corpus":
        """The sentences at these indices, with only the types and labels that they use."""
        lengths = self.lengths[sentences]
        tokens = ranges(self.bounds[:-1][sentences], lengths)
        types, type_ids = np.unique(self.type_ids[tokens], return_inverse=True)
        labels, label_ids = np.unique(self.label_ids[tokens], return_inverse=True)
        return replace(
            self,
            types=[self.types[i] for i in types.tolist()],
            labels=[self.labels[i] for i in labels.tolist()],
            type_ids=type_ids.astype(np.int32),
            label_ids=label_ids.astype(np.int32),
            bounds=bounds_of(lengths.tolist()),
        )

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
        labels = map(self.labels.__getitem__, self.label_ids[tokens].tolist())
        return attach_labels(seen, labels, self.feature_columns > 0)

    def __iter__(self) -> Iterator[TaggedSentence]:
        return map(self.__getitem__, range(len(self)))

    def __add__(self, other: Sentences) -> "Corpus":
        return Corpus.join([self, Corpus.of(other)])

    def __radd__(self, other: Sentences) -> "Corpus":
        return Corpus.join([Corpus.of(other), self])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        name = f" {self.source.name}" if self.source.name else ""
        return f"<Corpus{name}: {len(self):,} sentences, {self.token_count:,} tokens>"


def attach_labels(seen: Iterable[Any], labels: Iterable[str], columns: bool) -> TaggedSentence:
    """(word, label) for each token, or (word, column, ..., label) if it has `columns`."""
    pairs = zip(seen, labels)  # noqa: B905 (`labels` may go on to later sentences)
    return [(*token, label) for token, label in pairs] if columns else list(pairs)


class CorpusBuilder:
    """Packs sentences as they arrive, so that no corpus is ever held as Python objects."""

    def __init__(self) -> None:
        self._types = Vocabulary[Observation]()
        self._labels = Vocabulary[str]()
        self._type_ids, self._label_ids, self._lengths = array("i"), array("i"), array("i")

    def add(self, observations: Sequence[Observation], labels: Sequence[str]) -> None:
        """Append one sentence."""
        check_sentence_length(len(labels))
        try:
            self._type_ids.extend(map(self._types.__getitem__, observations))
            self._label_ids.extend(map(self._labels.__getitem__, labels))
        except TypeError:
            raise TaggerError("words and tags must be strings") from None
        self._lengths.append(len(labels))
        if len(self._labels) > MAX_TAGS:
            raise TaggerError(
                f"more than {MAX_TAGS:,} distinct labels, such as {list(self._labels)[-3:]}: "
                "is the label column the wrong one?"
            )

    def build(self, source: Source | None = None) -> Corpus:
        types, labels = list(self._types), list(self._labels)
        if len({len(seen) if isinstance(seen, tuple) else 0 for seen in types}) > 1:
            raise TaggerError("the tokens do not all have the same number of columns")
        check_strings(chain.from_iterable(types) if types and type(types[0]) is tuple else types)
        check_strings(labels, "tag")
        if "" in self._labels:
            raise TaggerError("a token has an empty tag")
        ids = np.array(self._type_ids, np.int32), np.array(self._label_ids, np.int32)
        return Corpus(types, labels, *ids, bounds_of(self._lengths), source or Source())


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


def _unzip(sentence: Iterable[Sequence[str]]) -> tuple[Sequence[Observation], Sequence[str]]:
    if isinstance(sentence, str | bytes | Mapping) or not isinstance(sentence, Iterable):
        raise TaggerError(f"expected a list of (word, tag) pairs, not {sentence!r:.60}")
    tokens = list(sentence)
    if not set(map(type, tokens)) <= {tuple, list}:
        for token in tokens:
            if not isinstance(token, tuple | list | np.ndarray):
                raise TaggerError(f"expected a (word, tag) pair, not {token!r:.60}")
    widths = set(map(len, tokens))
    if len(widths) > 1 or min(widths, default=2) < 2:
        raise TaggerError(f"a token lacks its tag or a column: {min(tokens, key=len)!r:.60}")
    labels = list(map(itemgetter(-1), tokens))
    if widths == {2}:
        return list(map(itemgetter(0), tokens)), labels
    return [tuple(token[:-1]) for token in tokens], labels
