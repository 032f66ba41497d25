"""A trained model of any kind: tags, features and weights."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagger.core.arrays import Bools, Floats
from tagger.core.tagset import TagSet
from tagger.features.featurizer import Featurizer
from tagger.features.templates import JOINED, PAIR, PREVIOUS
from tagger.inference.lattice import Transitions, width_for
from tagger.inference.pruning import Pruning, exact_pruning
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kernels.simd import IMPOSSIBLE, LANES, aligned_zeros
from tagger.kinds import Kind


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

    @cached_property
    def transitions(self) -> Transitions:
        width = width_for(len(self.tagset))
        # A dense row is added LANES columns at a time, and a sparse one entry by entry.
        dense = np.bincount(self.weights.row, minlength=len(self.featurizer.keys)) * LANES > width
        weights = HybridMatrix.lay_out(self.weights, dense, width)
        ending = self.extras.get("ending", 0.0)
        return build_transitions(self.featurizer, self.tagset, weights, self.kind.local, ending)

    @cached_property
    def pruning(self) -> Pruning:
        return exact_pruning(self.transitions)


def build_transitions(
    featurizer: Featurizer, tagset: TagSet, weights: HybridMatrix, local: bool, ending: Any = 0.0
) -> Transitions:
    """Find the rows of the features that read previous tags."""
    # As a feature's value, tag t is t + 1, and the start of the sentence is the edge, 0.
    last = np.roll(np.arange(len(tagset) + 1), -1)
    before = last[:, None] if PAIR in featurizer.templates else np.zeros((1, 1), np.int64)
    contexts = np.arange(
        len(featurizer.values["frequent"]) if JOINED in featurizer.templates else 1
    )
    final = mask(np.tile(tagset.may_end, (len(before), 1)))
    final[:, : len(tagset)] += ending
    return Transitions(
        weights,
        featurizer.rows(PREVIOUS, last),
        featurizer.rows(PAIR, before, last),
        featurizer.rows(JOINED, last, contexts[:, None]),
        mask(tagset.legal),
        final,
        local,
    )


def blank_scores(tagset: TagSet) -> Floats:
    """One token's scores before any feature counts."""
    return mask(np.ones((1, len(tagset)), bool)).ravel()


def mask(allowed: Bools) -> Floats:
    """Padded rows of scores: 0 where a tag is allowed, else IMPOSSIBLE."""
    height, tags = allowed.shape
    scores = aligned_zeros(height, width_for(tags))
    scores[:] = IMPOSSIBLE
    scores[:, :tags][allowed] = 0
    return scores
