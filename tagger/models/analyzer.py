"""From one column of tags to all of a treebank's columns.

A word's analysis is its UPOS, XPOS and features together. There may be thousands, which are too
many to be the tags of one model. So the main model's tag puts each word in a group of analyses,
and each stage is a small tagger that narrows the group. What is left depends on the word alone,
and is looked up. Only analyses seen in training can be reached, so the columns agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagger.core.arrays import Ints, examples
from tagger.core.batch import Batch, Column, look_up
from tagger.core.vocabulary import Vocabulary
from tagger.kernels.hash_table import numbered
from tagger.models.decoder import Allowed, Decoder
from tagger.models.lemmatizer import Lemmatizer, lower, plain
from tagger.models.model import Model

LEMMA = "lemma"


@dataclass(frozen=True, eq=False)
class Stage:
    model: Model
    next_group: Ints
    """[groups, labels]: the narrower group that each label leads to, or -1 if there is none."""

    def narrow(self, batch: Batch, tags: Ints, groups: Ints) -> Ints:
        allowed = Allowed(self.next_group >= 0, groups)
        chosen = self._decoder.predict(with_decisions(batch, tags, groups), allowed=allowed)
        return self.next_group[groups, chosen.label_ids]

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.model)


@dataclass(frozen=True, eq=False)
class Analyzer:
    names: list[str]
    """The columns, in the order in which the user listed them."""
    stages: list[Stage]
    usual: Ints
    """The commonest analysis in each of the last stage's groups."""
    exceptions: dict[tuple[str, int], int]
    """The analysis of each (lower-case word, group) that has another than the usual one."""
    analyses: dict[str, tuple[list[str], Ints]]
    """For each column but the lemma: its labels, and which of them each analysis has."""
    lemmatizer: Lemmatizer | None

    def annotate(self, batch: Batch, tags: Ints) -> dict[str, Column]:
        """All the columns, given each word's label from the main model."""
        groups = tags
        for stage in self.stages:
            groups = stage.narrow(batch, tags, groups)
        words, positions, pair_ids = _distinct_pairs(batch, groups)
        pairs = zip(map(lower, plain(words)), groups[positions].tolist(), strict=True)
        usual = self.usual[groups[positions]].tolist()
        analyses = np.fromiter(map(self.exceptions.get, pairs, usual), np.int32)
        columns = {
            name: Column(labels, label_ids[analyses][pair_ids])
            for name, (labels, label_ids) in self.analyses.items()
        }
        if self.lemmatizer:
            lemmas = Vocabulary[str]()
            lemma_ids = lemmas.add(self.lemmatizer.lemmatize(words, analyses))
            columns[LEMMA] = Column(list(lemmas), lemma_ids[pair_ids])
        return columns

    def labels(self, name: str) -> list[str]:
        """The labels that a column had in training."""
        if name == LEMMA and self.lemmatizer:
            return sorted(set(self.lemmatizer.lemmas))
        return self.analyses[name][0]

    def describe(self) -> str:
        sizes = (f"{name} ({len(self.labels(name)):,} labels)" for name in self.names)
        return ", ".join(sizes)

    def check(self, tag_count: int) -> None:
        """Raise `ValueError` unless each of the main model's labels leads to an analysis."""
        groups = tag_count
        for stage in self.stages:
            shape = groups, len(stage.model.tagset.labels)
            if stage.next_group.shape != shape or stage.next_group.max(axis=1).min() < 0:
                raise ValueError("a stage does not follow from the one before")
            groups = int(stage.next_group.max()) + 1
        reached = np.append(self.usual, list(self.exceptions.values()))
        sound = [self.usual.shape == (groups,), reached.min() >= 0]
        for labels, ids in self.analyses.values():
            sound += (
                ids.ndim == 1,
                reached.max() < len(ids),
                0 <= ids.min() <= ids.max() < len(labels),
            )
        sound.append(not self.lemmatizer or reached.max() < len(self.lemmatizer.pos))
        filled = [*self.analyses, LEMMA] if self.lemmatizer else self.analyses
        if not all(sound) or not filled or sorted(filled) != sorted(self.names):
            raise ValueError("the columns do not match the analyses")


def with_decisions(batch: Batch, tags: Ints, groups: Ints) -> Batch:
    """What a stage reads: each word, with the numbers of its tag and group as feature columns."""
    words, positions, pair_ids = _distinct_pairs(batch, groups)
    numbers = list(map(str, range(max(tags.max(initial=0), groups.max(initial=0)) + 1)))
    decisions = (look_up(numbers, own[positions]) for own in (tags, groups))
    return Batch(list(zip(words, *decisions, strict=True)), pair_ids, batch.bounds)


def _distinct_pairs(batch: Batch, groups: Ints) -> tuple[list[str], Ints, Ints]:
    """Each distinct (word, group)'s word and one position that has it; and each position's pair."""
    pairs, pair_ids = numbered(groups.astype(np.int64) << 32 | batch.type_ids)
    positions = examples(pair_ids, len(pairs))
    return look_up(batch.type_words(), batch.type_ids[positions]), positions, pair_ids
