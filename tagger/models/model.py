"""A trained model of any kind: tags, features and weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagger.core.arrays import Bools, Index, Ints
from tagger.core.tagset import TagSet
from tagger.core.vocabulary import Vocabulary
from tagger.features.featurizer import Featurizer
from tagger.features.templates import JOINED, PAIR, PREVIOUS
from tagger.inference.lattice import Transitions, mask, width_for
from tagger.inference.pruning import Pruning, exact_pruning
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kernels.simd import SIMD_WIDTH
from tagger.kinds import Kind

NEVER = -1e4
"""Stands for log 0 in an HMM with no smoothing. It is finite, so that sums stay numbers."""


@dataclass(eq=False)
class Model:
    kind: Kind
    tagset: TagSet
    featurizer: Featurizer
    weights: CooMatrix
    """Rows are the featurizer's features and columns are tags. An HMM's are log-probabilities."""
    extras: dict[str, Any] = field(default_factory=dict)
    """An HMM's `ending` scores and `trigrams`; or the weights' calibrating `scale`, and each
    feature's `log_counts` in training."""
    settings: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    """A description of the training data."""

    @property
    def is_smoothed(self) -> bool:
        """False for the textbook's HMM, under which some taggings are impossible."""
        return bool(self.settings.get("smoothing", True))

    @cached_property
    def emission_weights(self) -> HybridMatrix:
        """The weights of the features that read no tag, laid out for tagging."""
        return self._lay_out(self.weights.where(~self._reads_tags[self.weights.row]))

    @cached_property
    def transitions(self) -> Transitions:
        """The weights of the features that read previous tags, in a small matrix of their own."""
        own_row = np.cumsum(self._reads_tags, dtype=np.int32)
        entries = self.weights.where(self._reads_tags[self.weights.row])
        weights = self._lay_out(entries._replace(row=own_row[entries.row]), own_row[-1] + 1)
        rows = [own_row[table] for table in transition_rows(self.featurizer, len(self.tagset))]
        ending = self.extras.get("ending", 0.0)
        return build_transitions(weights, rows, self.tagset, self.kind.local, ending)

    @cached_property
    def pruning(self) -> Pruning:
        return exact_pruning(self.transitions)

    @cached_property
    def dictionary_tags(self) -> Bools:
        """The tags that each word of the dictionary may take, and last those of any other word.

        In a model of spans, a word that has had a type may stand anywhere in a span of that type.
        """
        words, lexicon, tags = self.featurizer.dictionary, self.featurizer.lexicon, self.tagset.tags
        group = Vocabulary[Any]().add(tag if tag.role == "O" else tag.type for tag in tags)
        place = Vocabulary.of(words).find(lexicon.words, -1)[lexicon.counts.row]
        allowed = np.zeros((len(words) + 1, len(tags)), bool)
        allowed[place, group[lexicon.counts.column]] = allowed[-1] = True
        return allowed[:, group]

    @cached_property
    def _reads_tags(self) -> Bools:
        return self.featurizer.made_by([PREVIOUS, PAIR, JOINED])

    def _lay_out(self, entries: CooMatrix, height: Index = 0) -> HybridMatrix:
        """A dense row is added a block at a time, so a row with an entry for each block is one."""
        width = width_for(len(self.tagset))
        counts = np.bincount(entries.row, minlength=height or len(self.featurizer.keys))
        return HybridMatrix.lay_out(entries, counts * SIMD_WIDTH > width, width)


def transition_rows(featurizer: Featurizer, tags: int) -> Sequence[Ints]:
    """The tables `previous`, `pair` and `joined` of `Transitions`, as the featurizer's rows."""
    # As a feature's value, tag t is t + 1, and the start of the sentence is the edge, 0.
    last = np.roll(np.arange(tags + 1), -1)
    before = last if PAIR in featurizer.templates else last[-1:]
    contexts = len(featurizer.values["frequent"]) if JOINED in featurizer.templates else 1
    return featurizer.history_rows(before[:, None], last, np.arange(contexts)[:, None])


def build_transitions(
    weights: HybridMatrix, rows: Sequence[Ints], tagset: TagSet, local: bool, ending: Any = 0.0
) -> Transitions:
    """Join the tables of `transition_rows` with the tag set's rules. `ending` scores the end."""
    previous, pair, joined = rows
    final = mask(np.tile(tagset.may_end, (len(pair), 1)))
    final[:, : len(tagset)] += ending
    return Transitions(weights, previous, pair, joined, mask(tagset.legal), final, local)
