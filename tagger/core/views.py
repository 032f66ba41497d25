"""The sentences, tokens and entities that users see. They are made from a batch when asked for.

Offsets count characters, so `text[start:end]` is the piece as it was typed. The one exception is a
word of a multiword token, which has the offsets of the whole token.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

from tagger.core.arrays import Ints, split
from tagger.core.batch import Batch
from tagger.core.jobs import collector_paused
from tagger.core.results import character_offsets, excerpts, find_entities

T = TypeVar("T", bound=tuple[Any, ...])

_CONLLU_FIELDS = ("upos", "xpos", "feats", "lemma")


class Token(NamedTuple):
    """A word and its labels. Those that the model does not give are None."""

    text: str
    tag: str
    start: int
    end: int
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None
    lemma: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The token as plain values, ready for JSON."""
        fields = {name: value for name, value in self._asdict().items() if value is not None}
        has_several_labels = len(fields.keys() & _CONLLU_FIELDS) > 1
        return {x: fields[x] for x in fields if has_several_labels or x not in _CONLLU_FIELDS}

    def __repr__(self) -> str:
        return f"Token({', '.join(f'{name}={x!r}' for name, x in self.to_dict().items())})"


class Entity(NamedTuple):
    text: str
    label: str
    start: int
    end: int
    confidence: float | None
    """The probability of this exact span and label; None if the model gives no probabilities."""

    def to_dict(self) -> dict[str, Any]:
        """The entity as plain values, ready for JSON."""
        return self._asdict()


class Sentence:
    """One tagged sentence of a text."""

    __slots__ = ("_all", "_number")

    def __init__(self, all_sentences: "_Sentences | SimpleNamespace", number: int) -> None:
        self._all, self._number = all_sentences, number

    @property
    def text(self) -> str:
        return self._all.texts[self._number]

    @property
    def start(self) -> int:
        return self._all.extents[self._number][0]

    @property
    def end(self) -> int:
        return self._all.extents[self._number][1]

    @property
    def tokens(self) -> list[Token]:
        return self._all.tokens[self._number]

    @property
    def entities(self) -> list[Entity]:
        return self._all.entities[self._number]

    def to_dict(self) -> dict[str, Any]:
        """The sentence as plain values, ready for JSON."""
        return {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "tokens": [token.to_dict() for token in self.tokens],
            "entities": [entity.to_dict() for entity in self.entities],
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and self.to_dict() == other.to_dict()

    def __str__(self) -> str:
        return " ".join(f"{token.text}/{token.tag}" for token in self.tokens)

    def __repr__(self) -> str:
        return f"<Sentence {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle holds this sentence alone, without the rest of its batch."""
        alone = SimpleNamespace(texts=[self.text], extents=[(self.start, self.end)])
        alone.tokens, alone.entities = [self.tokens], [self.entities]
        return Sentence, (alone, 0)


def sentences_of(batch: Batch, names: Sequence[str]) -> list[list[Sentence]]:
    """Each document's sentences, with the labels of a model that writes the columns `names`."""
    assert batch.documents
    sentences = map(Sentence, repeat(_Sentences(batch, names)), range(len(batch.bounds) - 1))
    return split(list(sentences), batch.documents.bounds)


class _Sentences:
    """Makes a field for all of a batch's sentences at once, which is far quicker than singly."""

    def __init__(self, batch: Batch, names: Sequence[str]) -> None:
        self._batch, self._names = batch, names

    @cached_property
    def texts(self) -> list[str]:
        return excerpts(self._batch, self._batch.bounds[:-1], self._batch.bounds[1:])

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        (start, end), bounds = character_offsets(self._batch), self._batch.bounds
        return list(zip(start[bounds[:-1]].tolist(), end[bounds[1:] - 1].tolist(), strict=True))

    @cached_property
    def tokens(self) -> list[list[Token]]:
        batch, (start, end) = self._batch, character_offsets(self._batch)
        labels = {name: batch.columns[name].strings() for name in self._names}
        fields = [batch.words(), labels[self._names[0]], start.tolist(), end.tolist()]
        others = [labels.get(name, repeat(None)) for name in _CONLLU_FIELDS]
        return _rows(Token, [*fields, *others], batch.bounds)

    @cached_property
    def entities(self) -> list[list[Entity]]:
        first_word, text, label, start, end, confidence = find_entities(self._batch)
        fields = text, label, start.tolist(), end.tolist(), confidence
        return _rows(Entity, fields, first_word.searchsorted(self._batch.bounds))


@collector_paused()
def _rows(kind: type[T], columns: Sequence[Iterable[Any]], bounds: Ints) -> list[list[T]]:
    """Each sentence's rows of the columns as named tuples, made without a call to Python code."""
    return split(list(map(tuple.__new__, repeat(kind), zip(*columns, strict=False))), bounds)
