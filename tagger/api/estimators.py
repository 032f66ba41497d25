"""MaxEnt and linear regression for independent samples, on the taggers' loss and solvers."""

import contextlib
import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse, special

from tagger.arrays import Floats, Ints
from tagger.errors import TaggerError
from tagger.features.listed import Listed, find_features, index_names, list_features
from tagger.limits import MAX_TAGS
from tagger.optimize.linear import Scatter, ridge
from tagger.training.maxent import fit_maxent
from tagger.training.units import centres
from tagger.vocabulary import Vocabulary

_TOLERANCE, _ITERATIONS = 1e-13, 10_000


class _Linear:
    """Scores X w + b, where X is a list of feature dicts, an array or a sparse matrix."""

    coef_: Floats
    intercept_: Any
    _index: Ints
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
        X, names = _samples(X), Vocabulary[str]()
        if named := _has_named_features(X):
            matrix = _listed_matrix(list_features(X, names, np.float64), len(names))
        else:
            matrix = _numeric_matrix(X)
        if not targets or targets != matrix.shape[0]:
            raise TaggerError(f"X has {matrix.shape[0]:,} samples, and y has {targets:,}")
        self._index = index_names(list(names), np.arange(len(names)) + 1)
        self.feature_names_ = list(names) if named else None
        centre = centres(Listed(matrix.indptr, matrix.indices, matrix.data), matrix.shape[1])
        matrix.data -= centre[matrix.indices]
        matrix.eliminate_zeros()
        return matrix, centre

    def _scores(self, X: Any) -> Floats:
        if not hasattr(self, "coef_"):
            raise TaggerError(f"this {type(self).__name__} has learned nothing yet: call fit first")
        X, width = _samples(X), self.coef_.shape[-1]
        if isinstance(X, list) and not X:
            matrix = np.zeros((0, width))
        elif _has_named_features(X) != (self.feature_names_ is not None):
            wanted = "an array" if self.feature_names_ is None else "feature dicts"
            raise TaggerError(f"this model learned from {wanted}, so X must be the same")
        elif self.feature_names_ is not None:
            # Column 0 takes the features that training never saw.
            matrix = _listed_matrix(find_features(X, self._index, np.float64), width + 1)[:, 1:]
        elif (matrix := _numeric_matrix(X)).shape[1] != width:
            raise TaggerError(f"X has {matrix.shape[1]} columns; the model learned from {width}")
        return np.asarray(matrix @ self.coef_.T + self.intercept_)


class MaxEnt(_Linear):
    """Logistic regression: P(class | x) = exp(w·x + b) / Z(x).

    It minimises -Σ log P(class | x) + l2 |w|² / 2. With two classes there is one row of weights,
    which gives the log-odds of the second.
    """

    def __init__(self, l2: float = 1.0) -> None:
        super().__init__(l2)

    def fit(self, X: Any, y: Iterable[Any]) -> Self:
        classes, gold = _numbered(y)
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
        y = _numbers(_samples(y), "y")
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


def _samples(X: Any) -> Any:
    """An array or a matrix as it is, and any other collection as a list."""
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise TaggerError(f"expected a list or an array with an item for each sample: {X!r:.60}")
    if hasattr(X, "__array__"):
        X = np.asarray(X)
        return X.tolist() if X.dtype == object and X.ndim == 1 else X
    return X if sparse.issparse(X) else list(X)


def _has_named_features(X: Any) -> bool:
    """Whether the samples are dicts or collections of names, rather than rows of numbers."""
    if not isinstance(X, list):
        return False
    first = next((sample for sample in X if not isinstance(sample, Sequence | set) or sample), None)
    if isinstance(first, list | tuple | set):
        return all(isinstance(feature, str) for feature in first)
    return isinstance(first, Mapping)


def _listed_matrix(listed: Listed, width: int) -> Any:
    start, column, value = listed
    matrix = sparse.csr_array((value, column, start), (len(start) - 1, width))
    matrix.sum_duplicates()
    return matrix


def _numeric_matrix(X: Any) -> Any:
    X = X if sparse.issparse(X) else _numbers(X, "X")
    if X.ndim != 2:
        raise TaggerError("X must have a row for each sample: for one feature, write [[1], [2]]")
    matrix = sparse.csr_array(X, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    _numbers(matrix.data, "X")
    return matrix


def _numbers(values: Any, name: str) -> Floats:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise TaggerError(f"{name} must hold numbers, in rows of one length: {error}") from None
    if not np.isfinite(numbers).all():
        raise TaggerError(f"{name} holds NaN or infinity: fill in or drop the missing values")
    return numbers


def _numbered(y: Iterable[Any]) -> tuple[Any, Ints]:
    """The distinct labels, sorted if they can be, and the number of each sample's."""
    labels = _samples(y)
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    try:
        classes = list(dict.fromkeys(labels))
    except TypeError:
        raise TaggerError("y must hold one label, such as a string, for each sample") from None
    if any(label != label for label in classes):
        raise TaggerError("y holds NaN: drop the samples that have no label")
    if len(classes) > MAX_TAGS:
        raise TaggerError(f"y has over {MAX_TAGS:,} labels: for a quantity, use LinearRegression")
    with contextlib.suppress(TypeError):
        classes = sorted(classes)
    plain = len(set(map(type, classes))) == 1 and np.isscalar(classes[0])
    array = np.array(classes) if plain else np.fromiter(classes, object)
    return array, Vocabulary.of(classes).add(labels)
