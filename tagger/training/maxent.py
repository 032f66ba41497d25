"""MaxEnt on the rows of a matrix: each is a sentence of one token, under the local loss."""

from typing import Any

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.tagset import Tag, TagSet
from tagger.features.conventions import Conventions
from tagger.features.design import DesignMatrix, Tokens
from tagger.features.featurizer import Featurizer
from tagger.features.lexicon import Lexicon
from tagger.features.sparse import NO_FEATURES, SparseFeatures
from tagger.features.templates import BIAS, CUSTOM
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.training.learner import Learner
from tagger.training.losses import Objective
from tagger.training.optimizers import lbfgs
from tagger.training.standardizer import Standardizer
from tagger.training.targets import Targets
from tagger.training.training_set import TrainingSet

_ITERATIONS = 1_000
_FIRST_COLUMN = 2  # Row 0 of the weights is empty, row 1 is the bias, and the columns follow.


def fit_maxent(matrix: Any, gold: Ints, classes: int, l2: float) -> tuple[Floats, Floats]:
    """The weights [classes, columns] and the unpenalised biases. Of two classes, the second's."""
    dense = np.arange(_FIRST_COLUMN + matrix.shape[1]) > 0
    rows = HybridMatrix.lay_out(CooMatrix.none(), dense, width_for(classes))
    learner = Learner(_training_set(matrix, gold, classes), rows, local=True)
    places = rows.extent[1:, :1] + np.arange(1 if classes == 2 else 0, classes)
    penalty = np.append(0.0, np.full(matrix.shape[1], l2))[:, None]
    # Each weight is searched in units of its own curvature, so columns may be of any scale.
    squares = np.append(len(gold), (matrix * matrix).sum(axis=0))[:, None]
    unit = np.where(squares > 0, (squares / 4 + penalty + 1e-300) ** -0.5, 0)

    def loss(point: Floats) -> tuple[float, Floats]:
        rows.value[places] = weights = point.reshape(places.shape) * unit
        value, gradient = learner.loss_and_gradient(learner.sentences, Objective())
        gradient = (gradient[places] + penalty * weights) * unit
        return value + float((penalty * weights**2).sum()) / 2, gradient.ravel()

    best = lbfgs.minimize(loss, places.size, 0.0, _ITERATIONS).reshape(places.shape) * unit
    return best[1:].T, best[0]


def _training_set(matrix: Any, gold: Ints, classes: int) -> TrainingSet:
    """The matrix's columns as the custom features of tokens that are all one blank word."""
    featurizer = Featurizer([BIAS, CUSTOM], Conventions(), Lexicon([], CooMatrix.none()))
    columns = featurizer.templates[CUSTOM].key(np.arange(matrix.shape[1]))
    featurizer.keys = np.append([-1, 0], columns)
    rows = matrix.indices.astype("i4") + _FIRST_COLUMN
    tokens = Tokens(
        types=np.ones(len(gold), np.int32),
        bounds=np.arange(len(gold) + 1),
        values=np.zeros((2, 0), np.int32),
        vectors=np.zeros((2, 0), np.float32),
        custom=SparseFeatures(matrix.indptr.astype("i8"), rows, matrix.data.astype("f4")),
        dense=np.zeros((len(gold), 0), np.int8),
    )
    targets = Targets(TagSet(tuple(Tag(str(number)) for number in range(classes))), gold)
    unscaled = Standardizer.of(NO_FEATURES, len(featurizer.keys))
    design = DesignMatrix.of(featurizer, tokens)
    return TrainingSet(featurizer, design, targets, unscaled, np.zeros(len(featurizer.keys)))
