"""Going on from an old model without its data, and without forgetting what that data taught."""

import numpy as np

from tagger.core.arrays import Floats, ranges
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.models.model import Model
from tagger.training.training_set import TrainingSet
from tagger.training.weights import is_real_valued

_SHARE_OF_LOWEST = 0.75
_SQUARED_GRADIENT = 0.1  # What one occurrence of a feature is taken to have added to AdaGrad's sum.


def old_weights(old: Model | None, data: TrainingSet) -> CooMatrix:
    """The old model's weights, before calibration, in the new rows; and those of new tags.

    If a new tag's weights started at 0, it would win wherever the old tags' scores are negative.
    So each feature gives it most of the lowest weight that it gives an old tag with the same role
    in a span, much as the old data, which never has the tag, would have taught it to.
    """
    if old is None:
        return CooMatrix.none()
    row, column, value = old.weights
    rows = np.searchsorted(data.featurizer.keys, old.featurizer.keys)
    parts = [CooMatrix(rows[row], column, value / np.float32(old.extras["scale"]))]
    roles = np.array([tag.role for tag in data.tagset.tags])
    is_flag = ~is_real_valued(old.featurizer)[row]
    for tag in range(len(old.tagset), len(roles)):
        alike = parts[0].where(is_flag & (roles == roles[tag])[column])
        lowest = np.zeros((len(data.featurizer.keys), 1), np.float32)
        np.minimum.at(lowest[:, 0], alike.row, _SHARE_OF_LOWEST * alike.value)
        against = CooMatrix.of(lowest)
        parts.append(against._replace(column=against.column + tag))
    return CooMatrix.join(parts)


def old_counts(old: Model | None, data: TrainingSet) -> Floats:
    """About how often each feature occurred in the old data."""
    counts = np.zeros(len(data.featurizer.keys))
    if old:
        rows = np.searchsorted(data.featurizer.keys, old.featurizer.keys)
        counts[rows] = 2.0 ** old.extras["log_counts"] - 1
    return counts


def resume_adagrad(memory: Floats, weights: HybridMatrix, old: Model, data: TrainingSet) -> None:
    """Estimate AdaGrad's sums from the old counts, so that common features change slowly."""
    counts = old_counts(old, data)
    (rows,) = counts.nonzero()
    row, column, _ = weights.entries_of(rows)
    slowed = counts[rows][row] * (column < len(old.tagset))
    memory[ranges(*weights.extent[rows].T)] += _SQUARED_GRADIENT * slowed
