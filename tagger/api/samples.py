"""What the estimators accept as X and y, checked and turned into arrays."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from tagger.core.arrays import Floats, Ints
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.features.sparse import SparseFeatures
from tagger.limits import MAX_TAGS


def as_samples(X: Any) -> Any:
    """An array or a matrix as it is, and any other collection as a list."""
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise TaggerError(f"expected a list or an array with an item for each sample: {X!r:.60}")
    if hasattr(X, "__array__"):
        X = np.asarray(X)
        return X.tolist() if X.dtype == object and X.ndim == 1 else X
    return X if sparse.issparse(X) else list(X)


def has_named_features(X: Any) -> bool:
    """Whether the samples are dicts or collections of names, rather than rows of numbers."""
    if not isinstance(X, list):
        return False
    first = next((sample for sample in X if not isinstance(sample, Sequence | set) or sample), None)
    if isinstance(first, list | tuple | set):
        return all(isinstance(feature, str) for feature in first)
    return isinstance(first, Mapping)


def listed_matrix(listed: SparseFeatures, width: int) -> Any:
    start, column, value = listed
    matrix = sparse.csr_array((value, column, start), (len(start) - 1, width))
    matrix.sum_duplicates()
    return matrix


def numeric_matrix(X: Any) -> Any:
    X = X if sparse.issparse(X) else as_numbers(X, "X")
    if X.ndim != 2:
        raise TaggerError("X must have a row for each sample: for one feature, write [[1], [2]]")
    matrix = sparse.csr_array(X, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    as_numbers(matrix.data, "X")
    return matrix


def as_numbers(values: Any, name: str) -> Floats:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise TaggerError(f"{name} must hold numbers, in rows of one length: {error}") from None
    if not np.isfinite(numbers).all():
        raise TaggerError(f"{name} holds NaN or infinity: fill in or drop the missing values")
    return numbers


def number_labels(y: Iterable[Any]) -> tuple[Any, Ints]:
    """The distinct labels, sorted if they can be, and the number of each sample's."""
    labels = as_samples(y)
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
