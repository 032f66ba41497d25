"""MaxEnt on the rows of a matrix: each is a sentence of one token, under the local softmax."""

from typing import Any

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.tagset import Tag, TagSet
from tagger.features.conventions import Conventions
from tagger.features.featurizer import Featurizer
from tagger.features.lexicon import Lexicon
from tagger.features.sparse import SparseFeatures
from tagger.features.templates import BIAS, LISTED
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.training.attributes import Description
from tagger.training.design import build_design
from tagger.training.optimizers import lbfgs
from tagger.training.optimizers.online import NO_STEP, Online
from tagger.training.passes import Learner, Objective

_ITERATIONS = 1_000


def fit_maxent(matrix: Any, gold: Ints, classes: int, l2: float) -> tuple[Floats, Floats]:
    """The weights [classes, columns] and the unpenalised biases. Of two classes, the second's."""
    learner = _learner(matrix, gold, classes)
    featurizer, rows = learner.design.featurizer, learner.transitions.weights
    features = np.append(featurizer.rows(BIAS), featurizer.rows(LISTED, np.arange(matrix.shape[1])))
    free = np.arange(1 if classes == 2 else 0, classes)
    places = rows.extent[features, :1] + free
    penalty = np.append(0.0, np.full(matrix.shape[1], l2))[:, None]
    # Each weight is searched in units of its own curvature, so columns may be of any scale.
    squares = np.append(len(gold), (matrix * matrix).sum(axis=0))[:, None]
    unit = np.where(squares > 0, (squares / 4 + penalty + 1e-300) ** -0.5, 0)
    best, no_step = np.zeros(places.shape), Online.start(NO_STEP, rows)

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = point.reshape(places.shape) * unit
        rows.value[places], learner.tally.value[:] = weights, 0
        value = learner.run(learner.sentences, Objective(), no_step)
        gradient = (learner.tally.value[places] + penalty * weights) * unit
        return value + float((penalty * weights**2).sum()) / 2, gradient.ravel()

    def keep(point: Floats) -> bool:
        best[:] = point.reshape(places.shape) * unit
        return True

    lbfgs.minimize(loss, best.size, 0.0, _ITERATIONS, keep)
    return best[1:].T, best[0]


def _learner(matrix: Any, gold: Ints, classes: int) -> Learner:
    featurizer = Featurizer([BIAS, LISTED], Conventions(), Lexicon([], CooMatrix.none()))
    featurizer.keys = np.append(
        [-1, 0], featurizer.templates[LISTED].key(np.arange(matrix.shape[1]))
    )
    listed = SparseFeatures(
        matrix.indptr.astype("i8"), matrix.indices.astype("i4"), matrix.data.astype("f4")
    )
    blank_word = np.ones(len(gold), np.int32), np.zeros((2, 0), np.int32), np.zeros((2, 0), "f4")
    tagset = TagSet(tuple(Tag(str(number)) for number in range(classes)))
    described = Description(featurizer, *blank_word, listed)
    design = build_design(described, tagset, gold, np.arange(len(gold) + 1), 1)
    dense = np.arange(len(design.featurizer.keys)) > 0
    return Learner(
        design, HybridMatrix.lay_out(CooMatrix.none(), dense, width_for(classes)), local=True
    )
