"""A passage with what the models made of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from tagger.core.arrays import Floats, Ints, split
from tagger.core.spans import Spans
from tagger.core.views import Entity, Sentence, Token
from tagger.io.passage import Passage


class Explanation(Protocol):
    @property
    def rival(self) -> str | None: ...
    @property
    def features(self) -> Sequence[tuple[str, float]]: ...


class Tagging(NamedTuple):
    """One model's answer."""

    labels: list[str]
    label_ids: Ints
    column: str
    """Where CoNLL-U holds these labels: a column or a MISC key."""
    spans: Spans | None = None
    confidence: Floats | None = None
    span_confidence: Floats | None = None

    def spelled(self, labels: Sequence[str] | None = None) -> list[str]:
        """Each token's label, or what stands at the label's place in another list."""
        tags: list[str] = np.array(labels or self.labels, object)[self.label_ids].tolist()
        return tags


@dataclass(frozen=True)
class TaggedPassage:
    passage: Passage
    taggings: list[Tagging]
    nbest: list[list[tuple[list[str], float]]] | None = None
    """The first model's best taggings of each sentence, with their log-probabilities."""
    explanations: Sequence[Explanation] | None = None
    """Why the first model gave each token its tag."""

    def sentence_ranges(self) -> Iterator[tuple[int, int]]:
        """The first token of each sentence, and the one after its last."""
        return pairwise(self.passage.bounds.tolist())

    def texts(self) -> list[str]:
        """Each sentence as it was typed."""
        text, starts, ends = self.passage.text, self.passage.starts, self.passage.ends
        return [text[starts[i] : ends[j - 1]] if i < j else "" for i, j in self.sentence_ranges()]

    def token_ends(self) -> Ints:
        return self.passage.places + self.passage.ends - self.passage.starts

    def entities(self) -> list[list[Entity]]:
        """The spans of every model in each sentence, in order of their starts."""
        passage, ends = self.passage, self.token_ends()
        found: list[list[Entity]] = [[] for _ in self.sentence_ranges()]
        for tagging in self.taggings:
            if (spans := tagging.spans) is None:
                continue
            first, last, confidence = spans.start, spans.end - 1, tagging.span_confidence
            slices = map(slice, passage.starts[first].tolist(), passage.ends[last].tolist())
            entities = map(
                Entity,
                map(passage.text.__getitem__, slices),
                map(spans.types.__getitem__, spans.type_ids.tolist()),
                passage.places[first].tolist(),
                ends[last].tolist(),
                [None] * len(first) if confidence is None else confidence.tolist(),
            )
            owners = np.searchsorted(passage.bounds, first, side="right") - 1
            for owner, entity in zip(owners.tolist(), entities, strict=True):
                found[owner].append(entity)
        return [sorted(x, key=lambda entity: entity.start) if x else x for x in found]

    def sentences(self) -> list[Sentence]:
        """Each token has the first model's tag. No sentence may be empty."""
        passage = self.passage
        starts, ends = passage.places.tolist(), self.token_ends().tolist()
        fields = zip(passage.words, self.taggings[0].spelled(), starts, ends, strict=True)
        tokens = split(list(map(Token._make, fields)), passage.bounds)
        return [
            Sentence(text, own[0].start, own[-1].end, own, entities)
            for text, own, entities in zip(self.texts(), tokens, self.entities(), strict=True)
        ]
