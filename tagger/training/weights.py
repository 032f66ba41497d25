"""Which (feature, tag) pairs get a weight in training, and which keep it in the model."""

from dataclasses import replace

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints, ranges
from tagger.features.featurizer import Featurizer, history
from tagger.features.templates import BIAS, JOINED, PAIR, PREVIOUS
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kinds import Kind
from tagger.models.model import Model
from tagger.training.training_set import TrainingSet

_DENSE_WEIGHTS = 1 << 24


def lay_out(data: TrainingSet, counts: Floats, start: CooMatrix, share_zeros: bool) -> HybridMatrix:
    """Common features get a weight for every tag; the others, for the tags seen with them.

    `counts` says how common each feature is, and `start` has the weights that are not zero. With
    `share_zeros`, a dense row takes no memory of its own until training first changes it.
    """
    featurizer, gold, width = data.featurizer, data.targets.gold, width_for(len(data.tagset))
    most_dense = _DENSE_WEIGHTS // width
    too_rare = np.partition(counts, -most_dense)[-most_dense] if most_dense < len(counts) else 0
    dense = (counts > too_rare) | featurizer.made_by([PREVIOUS, PAIR])
    parts = [start]

    def give_weights(rows: Ints, tags: Ints) -> None:
        sparse = np.flatnonzero(~dense[rows] & (rows > 0) & (tags >= 0))
        parts.append(CooMatrix(rows[sparse], tags[sparse], np.zeros(len(sparse), np.float32)))

    if too_rare:
        for tokens, features in data.matrix._replace(dense_rows=np.zeros(0, np.int32)).chunks():
            give_weights(features.feature, np.repeat(gold[tokens], np.diff(features.start)))
        types, bounds = data.matrix.tokens.types, data.matrix.tokens.bounds
        last, _ = history(gold, bounds)
        give_weights(featurizer.rows(JOINED, last, data.matrix.context[types]), gold)
    return HybridMatrix.lay_out(CooMatrix.join(parts), dense, width, share_zeros)


def is_real_valued(featurizer: Featurizer) -> Bools:
    """The rows whose features may take any value, so that a small weight may still count."""
    roles = "vector", "encoder", "listed"
    return featurizer.made_by([t.text for role in roles for t in featurizer.having(role)])


def kept_exact(data: TrainingSet) -> Bools:
    """The rows whose weights are neither dropped nor rounded."""
    return is_real_valued(data.featurizer) & ~data.standardizer.binary


def large_weights(data: TrainingSet, weights: HybridMatrix, least: float) -> CooMatrix:
    """The weights that are further than `least` from zero, and all those that are kept exact."""
    values = weights.used
    keep = values > least
    keep |= values < -least
    keep[ranges(*weights.extent[kept_exact(data)].T)] = True
    return weights.entries(keep)


def build_model(
    kind: Kind, data: TrainingSet, counts: Floats, weights: CooMatrix, scale: float, step: float
) -> Model:
    """A model with these weights times `scale`, and without the features that have none.

    The weights of binary features are first rounded to multiples of `step`, which compress well.
    """
    featurizer, exact = data.featurizer, kept_exact(data)[weights.row]
    value = np.where(exact, weights.value, np.rint(weights.value / step) * step) * scale
    weights = weights._replace(value=value.astype(np.float32, copy=False)).where(value != 0)
    weights = data.standardizer.for_raw_values(weights, int(featurizer.rows(BIAS)))
    used = is_real_valued(featurizer)
    used[weights.row] = used[0] = True
    weights = weights._replace(row=np.cumsum(used, dtype=np.int32)[weights.row] - 1)
    extras = {"scale": scale, "log_counts": np.rint(np.log2(counts[used] + 1)).astype(np.int8)}
    featurizer = replace(featurizer, keys=featurizer.keys[used])
    return Model(kind, data.tagset, featurizer, weights, extras)
