"""Which (feature, tag) pairs get a weight in training, and which keep it afterwards."""

from dataclasses import replace

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.features.featurizer import Encoder
from tagger.features.templates import JOINED, PAIR, PREVIOUS
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import Entries, Rows
from tagger.training.design import Design, history

_DENSE_WEIGHTS = 1 << 24


def lay_out(design: Design, start: Entries) -> Rows:
    """Common features get a weight for every tag; the others, for the tags seen with them."""
    encoder, width = design.encoder, width_for(len(design.tagset))
    room = _DENSE_WEIGHTS // width
    too_rare = np.partition(design.counts, -room)[-room] if room < len(design.counts) else 0
    dense = (design.counts > too_rare) | encoder.made_by([PREVIOUS, PAIR])
    parts = [start]

    def support(rows: Ints, tags: Ints) -> None:
        sparse = np.flatnonzero(~dense[rows] & (rows > 0))
        parts.append(Entries(rows[sparse], tags[sparse], np.zeros(len(sparse), np.float32)))

    if too_rare:
        for tokens, features in design.batches():
            support(features.feature, np.repeat(design.gold[tokens], np.diff(features.start)))
        last, _ = history(design.gold, design.evidence.offsets)
        contexts = design.evidence.context[design.evidence.types]
        support(encoder.rows(JOINED, last, contexts), design.gold)
    return Rows.lay_out(Entries.join(parts), dense, width)


def is_real_valued(encoder: Encoder) -> Bools:
    """The rows whose features take any value, so that a small weight may still count."""
    return encoder.made_by([t.text for t in encoder.having("vector") + encoder.having("listed")])


def drop_unused(encoder: Encoder, weights: Entries) -> tuple[Encoder, Entries]:
    """Forget the features that have no weight left."""
    used = is_real_valued(encoder)
    used[weights.row] = used[0] = True
    rows = np.cumsum(used, dtype=np.int32)[weights.row] - 1
    return replace(encoder, keys=encoder.keys[used]), weights._replace(row=rows)
