"""Real-valued features in standard units, so that one learning rate suits a flag and a year."""

from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Floats
from tagger.features.sparse import SparseFeatures
from tagger.kernels.matrix import CooMatrix


class Standardizer(NamedTuple):
    """Training sees (value - centre) / scale. Each array runs over features."""

    centre: Floats
    scale: Floats
    binary: Bools
    """It is a custom feature, and its value is always 1."""

    @classmethod
    def of(cls, custom: SparseFeatures, features: int) -> "Standardizer":
        """Scale each feature down to a root mean square of 1 about its centre; scale none up."""
        counts = np.bincount(custom.feature, minlength=features)
        binary = counts > 0
        binary[custom.feature[custom.value != 1]] = False
        real = ~binary[custom.feature]
        feature, value = custom.feature[real], custom.value[real]
        centre = centres(SparseFeatures(custom.start, feature, value), features)
        squares = np.bincount(feature, (value - centre[feature]) ** 2, features)
        return cls(centre, np.sqrt(np.maximum(squares / np.maximum(counts, 1), 1)), binary)

    def standardize(self, custom: SparseFeatures) -> SparseFeatures:
        if not self.centre.any() and (self.scale == 1).all():
            return custom
        value = (custom.value - self.centre[custom.feature]) / self.scale[custom.feature]
        return custom._replace(value=value.astype(np.float32))

    def for_raw_values(self, weights: CooMatrix, bias: int) -> CooMatrix:
        """w (x - c) / s = (w / s) x - (w / s) c, and the second term joins the bias."""
        value = (weights.value / self.scale[weights.row]).astype(np.float32)
        return _shift(weights._replace(value=value), bias, -self.centre)

    def for_standard_values(self, weights: CooMatrix, bias: int) -> CooMatrix:
        """The inverse of `for_raw_values`."""
        row, column, value = _shift(weights, bias, self.centre)
        return CooMatrix(row, column, (value * self.scale[row]).astype(np.float32))


def centres(custom: SparseFeatures, features: int) -> Floats:
    """The mean of each feature that every token has; 0 for the others, which stay sparse."""
    feature, value, tokens = custom.feature, custom.value, max(len(custom.start) - 1, 1)
    everywhere, centre = np.bincount(feature, minlength=features) == tokens, np.zeros(features)
    for _ in range(2):  # The second pass takes up the rounding, and leaves a constant exactly 0.
        centre += everywhere * np.bincount(feature, value - centre[feature], features) / tokens
    return centre


def _shift(weights: CooMatrix, bias: int, by: Floats) -> CooMatrix:
    if not by.any():
        return weights
    row, column, value = weights.where(by[weights.row] != 0)
    return CooMatrix.join([weights, CooMatrix(np.full(len(row), bias), column, value * by[row])])
