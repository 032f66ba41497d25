"""Which (feature, tag) pairs get a weight in training, and which keep it afterwards."""

from dataclasses import replace

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.features.featurizer import Featurizer
from tagger.features.templates import JOINED, PAIR, PREVIOUS
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.training.design import TrainingSet, history

_DENSE_WEIGHTS = 1 << 24


def lay_out(design: TrainingSet, start: CooMatrix) -> HybridMatrix:
    """Common features get a weight for every tag; the others, for the tags seen with them."""
    featurizer, width = design.featurizer, width_for(len(design.tagset))
    room = _DENSE_WEIGHTS // width
    too_rare = np.partition(design.counts, -room)[-room] if room < len(design.counts) else 0
    dense = (design.counts > too_rare) | featurizer.made_by([PREVIOUS, PAIR])
    parts = [start]

    def support(rows: Ints, tags: Ints) -> None:
        sparse = np.flatnonzero(~dense[rows] & (rows > 0))
        parts.append(CooMatrix(rows[sparse], tags[sparse], np.zeros(len(sparse), np.float32)))

    if too_rare:
        for tokens, features in design.batches():
            support(features.feature, np.repeat(design.gold[tokens], np.diff(features.start)))
        last, _ = history(design.gold, design.evidence.bounds)
        contexts = design.evidence.context[design.evidence.types]
        support(featurizer.rows(JOINED, last, contexts), design.gold)
    return HybridMatrix.lay_out(CooMatrix.join(parts), dense, width)


def is_real_valued(featurizer: Featurizer) -> Bools:
    """The rows whose features take any value, so that a small weight may still count."""
    return featurizer.made_by(
        [t.text for t in featurizer.having("vector") + featurizer.having("listed")]
    )


def drop_unused(featurizer: Featurizer, weights: CooMatrix) -> tuple[Featurizer, CooMatrix]:
    """Forget the features that have no weight left."""
    used = is_real_valued(featurizer)
    used[weights.row] = used[0] = True
    rows = np.cumsum(used, dtype=np.int32)[weights.row] - 1
    return replace(featurizer, keys=featurizer.keys[used]), weights._replace(row=rows)
