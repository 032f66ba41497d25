"""MaxEnt and linear regression for independent samples, on the taggers' loss and solvers."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import special

from tagger.api.samples import (
    as_numbers,
    as_samples,
    has_named_features,
    listed_matrix,
    number_labels,
    numeric_matrix,
)
from tagger.core.arrays import Floats
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.features.sparse import SparseFeatures, find_features, index_names, number_features
from tagger.kernels.hash_table import Table
from tagger.training.maxent import fit_maxent
from tagger.training.optimizers.linear import Scatter, ridge
from tagger.training.standardizer import centres

_TOLERANCE, _ITERATIONS = 1e-13, 10_000


class _Linear:
    """Scores X w + b, where X is a list of feature dicts, an array or a sparse matrix."""

    coef_: Floats
    intercept_: Any
    _index: Table
    feature_names_: list[str] | None
    """The feature of each column of `coef_`, if the model learned from dicts."""

    def __init__(self, l2: float) -> None:
        self.l2 = l2

    def __repr__(self) -> str:
        return f"{type(self).__name__}(l2={self.l2!r})"

    def _training_matrix(self, X: Any, targets: int) -> tuple[Any, Floats]:
        """X with its dense columns centred, which keeps large values precise; and their centres."""
        if not isinstance(self.l2, Real) or not 0 <= self.l2 < math.inf:
            raise TaggerError(f"l2 must be a number from 0, not {self.l2!r}")
        X, names = as_samples(X), Vocabulary[str]()
        if named := has_named_features(X):
            matrix = listed_matrix(number_features(X, names, np.float64), len(names))
        else:
            matrix = numeric_matrix(X)
        if not targets or targets != matrix.shape[0]:
            raise TaggerError(f"X has {matrix.shape[0]:,} samples, and y has {targets:,}")
        self._index = index_names(list(names), np.arange(len(names)) + 1)
        self.feature_names_ = list(names) if named else None
        centre = centres(
            SparseFeatures(matrix.indptr, matrix.indices, matrix.data), matrix.shape[1]
        )
        matrix.data -= centre[matrix.indices]
        matrix.eliminate_zeros()
        return matrix, centre

    def _scores(self, X: Any) -> Floats:
        if not hasattr(self, "coef_"):
            raise TaggerError(f"this {type(self).__name__} has learned nothing yet: call fit first")
        X, width = as_samples(X), self.coef_.shape[-1]
        if isinstance(X, list) and not X:
            matrix = np.zeros((0, width))
        elif has_named_features(X) != (self.feature_names_ is not None):
            wanted = "an array" if self.feature_names_ is None else "feature dicts"
            raise TaggerError(f"this model learned from {wanted}, so X must be the same")
        elif self.feature_names_ is not None:
            # Column 0 takes the features that training never saw.
            matrix = listed_matrix(find_features(X, self._index, np.float64), width + 1)[:, 1:]
        elif (matrix := numeric_matrix(X)).shape[1] != width:
            raise TaggerError(f"X has {matrix.shape[1]} columns; the model learned from {width}")
        return np.asarray(matrix @ self.coef_.T + self.intercept_)


class MaxEnt(_Linear):
    """Logistic regression: P(class | x) = exp(w·x + b) / Z(x).

    It minimises -Σ log P(class | x) + l2 |w|² / 2. With two classes there is one row of weights,
    which gives the log-odds of the second.
    """

    def __init__(self, l2: float = 1.0) -> None:
        super().__init__(l2)

    @classmethod
    def from_weights(
        cls, weights: Mapping[Any, Mapping[str, float]], bias: Mapping[Any, float] | None = None
    ) -> Self:
        """A model with given weights, and no training. It takes feature dicts.

        Args:
            weights: For each class, the weight of each feature. Those left out are 0.
            bias: What each class adds to w·x. Those left out are 0.
        """
        bias = {} if bias is None else bias
        is_table = isinstance(weights, Mapping) and has_named_features(list(weights.values()))
        if not is_table or len(weights) < 2:
            raise TaggerError("give weights for two classes or more, as {class: {feature: weight}}")
        if not isinstance(bias, Mapping) or bias.keys() - weights.keys():
            raise TaggerError("give the bias as {class: number}, for classes that have weights")
        model = cls()
        model.classes_, places = number_labels(list(weights))
        matrix, centre = model._training_matrix(list(weights.values()), len(weights))
        offsets = as_numbers([bias.get(name, 0) for name in weights], "the bias")
        rows = np.column_stack([matrix.toarray() + centre, offsets])[np.argsort(places)]
        if len(rows) == 2:
            rows = rows[1:] - rows[0]
        model.coef_, model.intercept_ = rows[:, :-1], rows[:, -1]
        return model

    def fit(self, X: Any, y: Iterable[Any]) -> Self:
        classes, gold = number_labels(y)
        matrix, centre = self._training_matrix(X, len(gold))
        self.coef_, bias = fit_maxent(matrix, gold, len(classes), self.l2)
        self.intercept_, self.classes_ = bias - self.coef_ @ centre, classes
        return self

    def decision_function(self, X: Any) -> Floats:
        """[samples, classes] of w·x + b; with two classes, each sample's log-odds."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def log_odds(self, X: Any) -> Floats:
        """log P(classes_[1] | x) - log P(classes_[0] | x) for each sample."""
        if (scores := self.decision_function(X)).ndim > 1:
            raise TaggerError(f"log-odds need two classes, and there are {len(self.classes_)}")
        return scores

    def predict_proba(self, X: Any) -> Floats:
        """[samples, classes], in the order of `classes_`."""
        scores = self._scores(X)
        if len(self.classes_) == 2:
            scores = np.hstack([np.zeros_like(scores), scores])
        return special.softmax(scores, axis=1)

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class LinearRegression(_Linear):
    """Least squares: it minimises |Xw + b - y|² + l2 |w|², for one target or several."""

    def __init__(self, l2: float = 0.0) -> None:
        super().__init__(l2)

    def fit(self, X: Any, y: Any) -> Self:
        y = as_numbers(as_samples(y), "y")
        if y.ndim not in (1, 2):
            raise TaggerError("y must hold a number, or a row of numbers, for each sample")
        matrix, centre = self._training_matrix(X, len(y))
        mean = y.mean(axis=0)
        residuals = (y - mean).reshape(len(y), -1)
        scatter = Scatter(matrix, np.zeros(len(y), np.int64), self.l2)
        products, rest = matrix.T @ residuals, residuals.mean(axis=0)
        weights, bias = ridge(scatter, products, rest, _TOLERANCE, _ITERATIONS)
        if y.ndim == 1:
            weights, bias = weights[:, 0], bias[0]
        self.coef_, self.intercept_ = weights.T, mean + bias - centre @ weights
        return self

    def predict(self, X: Any) -> Floats:
        return self._scores(X)
