"""The design matrix: which features each token has, and with what values.

A token's features are of five sorts, and its emission scores are the sum of a term for each:

    templates of one word       suffix3[0], lower[-1]       stored once for each word type
    word vectors                vector[-1]                  stored once for each word type
    templates of several words  lower[-1] lower[0]          stored for each token
    custom features             a function's, a gazetteer's stored for each token
    dense features              an encoder's                stored for each token

Training and explaining list them with `active_features`. Tagging adds up the same terms, with the
first two cached for each word type, in `tagger.models.emissions`.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import Observation
from tagger.features.encoder import DENSE_STEP
from tagger.features.featurizer import Featurizer, Window
from tagger.features.keys import feature_keys, neighbour_table, type_at
from tagger.features.sparse import SparseFeatures
from tagger.features.templates import DENSE, Template
from tagger.kernels.hash_table import numbers_of
from tagger.kernels.jit import inline, kernel, unsigned

_ENTRIES_AT_ONCE = 1 << 20


class Tokens(NamedTuple):
    """All that features read of some sentences. Type 0 is the edge of a sentence."""

    types: Ints  # [tokens]
    bounds: Ints  # [sentences + 1]
    values: Ints  # [types, attributes]
    vectors: Floats  # [types, dimensions]
    custom: SparseFeatures  # Numbered as rows of weights.
    dense: Ints  # int8 [tokens, dimensions], in units of DENSE_STEP

    @classmethod
    def read(cls, featurizer: Featurizer, words: list[Observation], bounds: Ints) -> "Tokens":
        """Read sentences with a trained featurizer. Each word is a type of its own."""
        values, vectors = featurizer.read_types(featurizer.spelled(words, bounds))
        values, vectors = np.insert(values, 0, 0, axis=0), np.insert(vectors, 0, 0, axis=0)
        custom = featurizer.custom_features(words, bounds)
        types = np.arange(1, len(words) + 1, dtype=np.int32)
        return cls(types, bounds, values, vectors, custom, featurizer.dense_features(words, bounds))

    def keys(self, featurizer: Featurizer, templates: Sequence[Template]) -> Iterator[Ints]:
        """Each template's keys: for each type if it reads one word, and else for each token."""
        each_type = np.arange(len(self.values), dtype=np.int32), np.array([0, len(self.values)])
        near = neighbour_table(featurizer.reach)
        for template in templates:
            types, bounds = each_type if template.role == "word" else (self.types, self.bounds)
            keys = np.empty(len(types), np.int64)
            feature_keys(featurizer.code([template]), self.values, types, bounds, near, keys)
            yield keys


class DesignMatrix(NamedTuple):
    """[tokens, features], held in parts. Features are rows of weights, and 0 is no feature."""

    tokens: Tokens
    window: Window
    word_rows: Ints  # [types, templates of one word]
    token_rows: Ints  # [tokens, templates of several words]
    dense_rows: Ints  # [dimensions]
    context: Ints  # [types]: the value that is joined with the previous tag

    @classmethod
    def of(cls, featurizer: Featurizer, tokens: Tokens) -> "DesignMatrix":
        def rows(role: str, height: int) -> Ints:
            templates = featurizer.having(role)
            table = np.empty((height, len(templates)), np.int32)
            for column, keys in enumerate(tokens.keys(featurizer, templates)):
                table[:, column] = numbers_of(featurizer.index, keys)
            return table

        return cls(
            tokens,
            featurizer.window,
            rows("word", len(tokens.values)),
            rows("words", len(tokens.types)),
            featurizer.rows(DENSE, np.arange(tokens.dense.shape[1])),
            featurizer.context_of(tokens.values),
        )

    @property
    def most_features(self) -> int:
        """No token has more features than this."""
        templates = self.word_rows.shape[1] + self.token_rows.shape[1]
        custom = int(np.diff(self.tokens.custom.start).max(initial=0))
        return int(templates + self.window.vector_rows.size + custom + len(self.dense_rows))

    def rows(self, first: int, last: int) -> SparseFeatures:
        """The features of each token of the sentences `first : last`."""
        count = self.tokens.bounds[last] - self.tokens.bounds[first]
        out, start = ActiveFeatures.empty(count * self.most_features), np.zeros(count + 1, np.int64)
        _list_sentences(self, first, last, out, start)
        return SparseFeatures(start, out.row[: start[-1]], out.value[: start[-1]])

    def chunks(self) -> Iterator[tuple[slice, SparseFeatures]]:
        """All the `rows`, a few sentences at a time, each with the slice of its tokens."""
        bounds = self.tokens.bounds
        marks = np.arange(0, bounds[-1], _ENTRIES_AT_ONCE // self.most_features + 1)
        for first, last in pairwise(np.unique([*bounds.searchsorted(marks), len(bounds) - 1])):
            yield slice(bounds[first], bounds[last]), self.rows(first, last)


class ActiveFeatures(NamedTuple):
    """A buffer for features, each a row of weights and a value."""

    row: Ints
    value: Floats

    @classmethod
    def empty(cls, capacity: int) -> "ActiveFeatures":
        return cls(np.empty(capacity + 1, np.int32), np.empty(capacity + 1, np.float32))


@inline
def active_features(
    matrix: DesignMatrix, sentence: int, token: int, out: ActiveFeatures, count: int
) -> int:
    """Append a token's features to the `count` that `out` holds, and return the new count."""
    tokens, window = matrix.tokens, matrix.window
    for row in matrix.token_rows[token]:
        count = _append(out, count, row, 1.0)
    if len(tokens.custom.start):
        for i in range(tokens.custom.start[token], tokens.custom.start[token + 1]):
            count = _append(out, count, tokens.custom.feature[i], tokens.custom.value[i])
    start, end = tokens.bounds[sentence], tokens.bounds[sentence + 1]
    for slot in range(len(window.offset)):
        word = type_at(tokens.types, token + window.offset[slot], start, end)
        for template in range(window.first[slot], window.first[slot + 1]):
            count = _append(out, count, matrix.word_rows[word, unsigned(template)], 1.0)
        count = _append_all(out, count, window.vector_rows[slot], tokens.vectors[word], 1.0)
    return _append_all(out, count, matrix.dense_rows, tokens.dense[token], DENSE_STEP)


@inline
def _append(out: ActiveFeatures, count: int, row: Any, value: Any) -> int:
    """Row 0 is written too, and then overwritten: that is quicker than testing for it."""
    out.row[unsigned(count)], out.value[unsigned(count)] = row, value
    return count + int(row != 0)


@inline
def _append_all(out: ActiveFeatures, count: int, rows: Ints, values: Any, unit: float) -> int:
    """Append a vector's dimensions, which either all have a row or all have none."""
    if len(rows) == 0 or rows[0] == 0:
        return count
    for d in range(len(rows)):
        _append(out, count + d, rows[d], np.float32(unit) * np.float32(values[d]))
    return count + len(rows)


@kernel
def _list_sentences(
    matrix: DesignMatrix, first: int, last: int, out: ActiveFeatures, start: Ints
) -> None:
    bounds = matrix.tokens.bounds
    for sentence in range(first, last):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            t = token - bounds[first]
            start[t + 1] = active_features(matrix, sentence, token, out, start[t])
