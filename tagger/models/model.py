"""A trained model of any kind: tags, features and weights."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagger.core.arrays import Bools, Floats
from tagger.core.tagset import TagSet
from tagger.features.featurizer import Encoder
from tagger.features.templates import JOINED, PAIR, PREVIOUS
from tagger.inference.lattice import Chain, width_for
from tagger.inference.pruning import Bounds, exact_bounds
from tagger.kernels.matrix import Entries, Rows
from tagger.kernels.simd import IMPOSSIBLE, LANES, aligned_zeros
from tagger.kinds import Kind


@dataclass(eq=False)
class Model:
    kind: Kind
    tagset: TagSet
    encoder: Encoder
    weights: Entries
    """Rows are the encoder's features and columns are tags. An HMM's are log-probabilities."""
    extras: dict[str, Any] = field(default_factory=dict)
    """An HMM's `ending` scores and `trigrams`; or the weights' calibrating `scale`, and each
    feature's `log_counts` in training."""
    settings: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    """A description of the training data."""

    @cached_property
    def chain(self) -> Chain:
        width = width_for(len(self.tagset))
        # A dense row is added LANES columns at a time, and a sparse one entry by entry.
        dense = np.bincount(self.weights.row, minlength=len(self.encoder.keys)) * LANES > width
        weights = Rows.lay_out(self.weights, dense, width)
        ending = self.extras.get("ending", 0.0)
        return build_chain(self.encoder, self.tagset, weights, self.kind.local, ending)

    @cached_property
    def bounds(self) -> Bounds:
        return exact_bounds(self.chain)


def build_chain(
    encoder: Encoder, tagset: TagSet, weights: Rows, local: bool, ending: Any = 0.0
) -> Chain:
    """Find the rows of the features that read previous tags."""
    # As a feature's value, tag t is t + 1, and the start of the sentence is the edge, 0.
    last = np.roll(np.arange(len(tagset) + 1), -1)
    before = last[:, None] if PAIR in encoder.templates else np.zeros((1, 1), np.int64)
    contexts = np.arange(len(encoder.values["frequent"]) if JOINED in encoder.templates else 1)
    final = mask(np.tile(tagset.may_end, (len(before), 1)))
    final[:, : len(tagset)] += ending
    return Chain(
        weights,
        encoder.rows(PREVIOUS, last),
        encoder.rows(PAIR, before, last),
        encoder.rows(JOINED, last, contexts[:, None]),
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
