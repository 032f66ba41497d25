"""Going on from an old model without its data, and without forgetting what that data taught."""

import numpy as np

from tagger.core.arrays import Floats, ranges
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.models.model import Model
from tagger.training.layout import is_real_valued
from tagger.training.training_set import TrainingSet

_RELUCTANCE = 0.75
_SQUARED_GRADIENT = 0.1  # What one occurrence of a feature is taken to have added to AdaGrad's sum.


def old_weights(old: Model | None, design: TrainingSet) -> CooMatrix:
    """The old model's weights in the design's rows, before calibration, and some for new tags.

    The old data never showed a new tag, so it would have taught every feature to vote against it.
    From 0, the tag would win wherever the model was unsure. Each feature therefore starts with
    most of the lowest weight that it gives any old tag of the same place in a span.
    """
    if old is None:
        return CooMatrix.none()
    row, column, value = old.weights
    rows = np.searchsorted(design.featurizer.keys, old.featurizer.keys)
    parts = [CooMatrix(rows[row], column, value / np.float32(old.extras["scale"]))]
    roles = np.array([tag.role for tag in design.tagset.tags])
    unsigned = ~is_real_valued(old.featurizer)[row]
    for tag in range(len(old.tagset), len(roles)):
        alike = parts[0].where(unsigned & (roles == roles[tag])[column])
        lowest = np.zeros((len(design.featurizer.keys), 1), np.float32)
        np.minimum.at(lowest[:, 0], alike.row, _RELUCTANCE * alike.value)
        against = CooMatrix.of(lowest)
        parts.append(against._replace(column=against.column + tag))
    return CooMatrix.join(parts)


def old_counts(old: Model | None, design: TrainingSet) -> Floats:
    """About how often each of the design's features occurred in the old data."""
    counts = np.zeros(len(design.featurizer.keys))
    if old:
        rows = np.searchsorted(design.featurizer.keys, old.featurizer.keys)
        counts[rows] = 2.0 ** old.extras["log_counts"] - 1
    return counts


def resume_adagrad(memory: Floats, weights: HybridMatrix, old: Model, design: TrainingSet) -> None:
    """Slow the old tags' weights as the old data would have. Rare features stay quick."""
    counts = old_counts(old, design)
    (rows,) = counts.nonzero()
    row, column, _ = weights.entries_of(rows)
    slowed = counts[rows][row] * (column < len(old.tagset))
    memory[ranges(*weights.extent[rows].T)] += _SQUARED_GRADIENT * slowed
