"""The tags inside a model, and the user's labels that they stand for.

Plain labels are their own tags. Spans are tagged as BILOU inside, which learns better, and each
tag carries the label that the user's scheme writes for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagger.core.arrays import Bools, Ints, ranges
from tagger.core.corpus import Corpus
from tagger.core.spans import OUTSIDE, Scheme, detect_scheme, find_spans, follows_same_type
from tagger.core.uncertain import all_choices
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.limits import MAX_TAGS

_ROLES = "BILU"


class Tag(NamedTuple):
    label: str
    role: str = "O"
    type: str = ""
    touching: bool = False
    """In IOB1, it starts a span right after another of its type."""


@dataclass(frozen=True)
class TagSet:
    tags: tuple[Tag, ...]
    scheme: Scheme | None = None

    @classmethod
    def of(
        cls, labels: Sequence[str], label_ids: Ints, bounds: Ints, old: "TagSet | None" = None
    ) -> "TagSet":
        """The tags for a corpus. Those of an `old` set keep their numbers and their scheme."""
        scheme, real = detect_scheme(labels, label_ids, bounds), all_choices(labels)
        if old and old.scheme:
            if not scheme and not old.scheme.fits(real):
                raise TaggerError("cannot go on from span labels to plain tags")
            scheme = old.scheme
        elif old and scheme and len(old) > 1:
            if not set(real) & set(old.labels) - {scheme.outside}:
                raise TaggerError("cannot go on from plain tags to span labels")
            scheme = None
        if scheme is None:
            tags = [Tag(label) for label in sorted(real)]
        else:
            spans = find_spans([*labels, *real], label_ids, bounds)
            touching = set(spans.type_ids[follows_same_type(spans, bounds)].tolist())
            tags = [Tag(scheme.outside)]
            for number, name in enumerate(spans.types):
                for role, letter in zip(_ROLES, scheme.letters, strict=True):
                    tags.append(Tag(scheme.label(letter, name), role, name))
                if scheme.touching and number in touching:
                    tags += [Tag(scheme.label(scheme.touching, name), r, name, True) for r in "BU"]
        tags = list(dict.fromkeys([*(old.tags if old else ()), *tags]))
        if len(tags) > 2 * MAX_TAGS:
            raise TaggerError(f"more than {MAX_TAGS // 2:,} span types: is the label column wrong?")
        return cls(tuple(tags), scheme)

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def names(self) -> list[str]:
        """A name for each tag, for people to read."""
        return [
            tag.label if tag.role == "O" else f"{tag.role}{'+' * tag.touching}-{tag.type}"
            for tag in self.tags
        ]

    @cached_property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(tag.label for tag in self.tags))

    @cached_property
    def label_ids(self) -> Ints:
        """Each tag's label, as an index into `labels`."""
        return Vocabulary.of(self.labels).add(tag.label for tag in self.tags)

    @cached_property
    def label_of_tag(self) -> NDArray[np.object_]:
        """Each tag's label, in an array that a path can index."""
        return np.array([tag.label for tag in self.tags], object)

    def encode(self, labels: Sequence[str], label_ids: Ints, bounds: Ints) -> Ints:
        """The tag of each token, from labels in any scheme."""
        if self.scheme is None:
            numbers = {tag.label: number for number, tag in enumerate(self.tags)}
            return np.array([numbers[label] for label in labels], np.int32)[label_ids]
        spans = find_spans(labels, label_ids, bounds)
        number = {tag[1:]: number for number, tag in enumerate(self.tags)}
        table = [
            [number.get((role, name, touching), number[role, name, False]) for role in _ROLES]
            for name in spans.types
            for touching in (False, True)
        ]
        rows = 2 * spans.type_ids + follows_same_type(spans, bounds)
        begin, inner, last, unit = np.array(table, np.int32).reshape(-1, 4)[rows].T
        lengths = spans.end - spans.start
        tags = np.zeros(len(label_ids), np.int32)
        tags[ranges(spans.start, lengths)] = np.repeat(inner, lengths)
        tags[spans.end - 1] = last
        tags[spans.start] = np.where(lengths > 1, begin, unit)
        return tags

    @cached_property
    def legal(self) -> Bools:
        """[tags + 1, tags]: which tags may follow each tag, and the start of the sentence."""
        _, roles, types, touching = map(np.array, zip(*self.tags, Tag(""), strict=True))
        is_open, goes_on = np.isin(roles, ["B", "I"]), np.isin(roles, ["I", "L"])
        same_type = (types[:, None] == types) & (roles[:, None] != "O")
        legal = np.where(is_open[:, None], goes_on & same_type, ~goes_on)
        if self.scheme and self.scheme.touching:
            legal &= ~np.isin(roles, ["B", "U"]) | (same_type == touching)
        return legal[:, :-1]

    @cached_property
    def may_end(self) -> Bools:
        return np.array([tag.role not in "BI" for tag in self.tags])

    def rule_out_dead_ends(self, allowed: Bools, bounds: Ints) -> None:
        """In `allowed`, of the shape [words, tags], forbid each tag that no allowed tag may follow.

        Greedy decoding and a beam could not undo the choice of such a tag.
        """
        is_first = np.zeros(len(allowed) + 1, bool)
        is_first[bounds] = True
        allowed[is_first[1:]] &= self.may_end
        narrowed = np.flatnonzero(~allowed.all(axis=1))
        while len(narrowed := narrowed[~is_first[narrowed]] - 1):
            before = allowed[narrowed]
            allowed[narrowed] &= allowed[narrowed + 1] @ self.legal[:-1].T
            narrowed = narrowed[(allowed[narrowed] != before).any(axis=1)]
        allowed[is_first[:-1]] &= self.legal[-1]


def respell(corpus: Corpus, scheme: Scheme | None) -> Corpus:
    """The corpus with its spans, if it has any, written in this scheme."""
    labelled = corpus.labels, corpus.label_ids, corpus.bounds
    if scheme is None or (own := detect_scheme(*labelled)) == scheme:
        return corpus
    if own is None and not set(corpus.labels) <= set(OUTSIDE):
        return corpus
    tagset = TagSet.of(*labelled, old=TagSet((Tag(scheme.outside),), scheme))
    label_ids = tagset.label_ids[tagset.encode(*labelled)]
    return corpus.relabelled(tagset.labels, label_ids)
