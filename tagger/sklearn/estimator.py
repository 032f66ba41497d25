"""A scikit-learn estimator over sequences of feature dicts, to stand in for sklearn-crfsuite's."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from tagger.api.model import Tagger
from tagger.core.arrays import Ints, bounds_of, split
from tagger.core.batch import Batch
from tagger.core.corpus import Corpus, CorpusBuilder
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.features.templates import CUSTOM, PREVIOUS
from tagger.kinds import kind_named
from tagger.training.dev import dev_scorer
from tagger.training.fit import fit
from tagger.training.settings import applicable, settings_for
from tagger.training.templates import new_featurizer

Sequences = Iterable[Iterable[Any]]

# Users' features overlap less than the built-in ones do, and need less regularisation.
_LIGHT = {"dropout": 0.05, "l2": 0.05}


class SequenceTagger(BaseEstimator):  # type: ignore[misc]
    """Tags sequences whose tokens are given as features, and adds none of its own.

    `X` is a list of sequences, each a list with a dict of features for each token. `y` has a list
    of labels for each sequence. A setting that is left at None takes a default for the kind.

    Args:
        kind: The kind of model: any that reads features, so not "baseline" or "hmm".
        order: How many previous tags a score depends on.
        optimizer: "adagrad" or "lbfgs".
        epochs: The most passes to make over the data.
        l1: The penalty on the sizes of the weights, which makes many of them zero.
        l2: The penalty on the squares of the weights.
        dropout: The share of features that are hidden at each step.
        seed: Decides the order of the sequences and the dropout.
    """

    def __init__(
        self,
        kind: str = "crf",
        *,
        order: int | None = None,
        optimizer: str | None = None,
        epochs: int | None = None,
        l1: float | None = None,
        l2: float | None = None,
        dropout: float | None = None,
        seed: int | None = None,
    ) -> None:
        self.kind = kind
        self.order = order
        self.optimizer = optimizer
        self.epochs = epochs
        self.l1 = l1
        self.l2 = l2
        self.dropout = dropout
        self.seed = seed

    def fit(
        self,
        X: Sequences,
        y: Sequences,
        X_dev: Sequences | None = None,
        y_dev: Sequences | None = None,
    ) -> Self:
        """Learn to give the sequences `X` the labels `y`.

        With `X_dev` and `y_dev`, the epoch that scores best on those is kept, by F1 for spans.
        """
        given = self.get_params()
        kind = kind_named(given.pop("kind"))
        if not kind.reads_features:
            raise TaggerError(f"{kind.name} counts words and reads no features: use tagger.train")
        features, corpus = _labelled(X, y)
        light = applicable(kind.name, _LIGHT)
        if "dropout" in light and self.optimizer != "lbfgs":
            given |= {name: value for name, value in light.items() if given[name] is None}
        settings = settings_for(kind, given | {"dev": X_dev}, corpus.token_count)
        dev_metric = None
        if X_dev is not None or y_dev is not None:
            dev_features, dev = _labelled(X_dev, y_dev)
            dev_metric = dev_scorer(dev, dev_features)
        featurizer = new_featurizer(kind, settings, corpus, [CUSTOM])
        self._tagger = Tagger(
            fit(kind, settings, featurizer, corpus, features=features, dev_metric=dev_metric)
        )
        self._tagger.decoder.prepare()
        self.classes_ = list(self._tagger.labels)
        return self

    def predict(self, X: Sequences) -> list[list[str]]:
        """The best labels for each sequence of `X`."""
        check_is_fitted(self)
        features, bounds = _flattened(X)
        column = self._tagger.decoder.predict(_blank(bounds), features=features)
        return _Predictions(split(column.strings(), bounds))

    def predict_marginals(self, X: Sequences) -> list[list[dict[str, float]]]:
        """P(label | sequence) for each token of each sequence of `X`."""
        check_is_fitted(self)
        self._tagger.model.kind.check_probabilistic()
        features, bounds = _flattened(X)
        decoder = self._tagger.decoder
        lattices = decoder.lattices(_blank(bounds), features=features)
        rows = [row for _, lattice in lattices for row in decoder.marginals(lattice).tolist()]
        return split([dict(zip(self.classes_, row, strict=True)) for row in rows], bounds)

    def predict_single(self, xseq: Iterable[Any]) -> list[str]:
        """The best labels for the one sequence `xseq`."""
        return self.predict([xseq])[0]

    def predict_marginals_single(self, xseq: Iterable[Any]) -> list[dict[str, float]]:
        """P(label | sequence) for each token of the one sequence `xseq`."""
        return self.predict_marginals([xseq])[0]

    def score(self, X: Sequences, y: Sequences) -> float:
        """The fraction of the tokens of `X` that get their label in `y`."""
        check_is_fitted(self)
        features, gold = _labelled(X, y)
        column = self._tagger.decoder.predict(gold, features=features)
        true_ids = Vocabulary.of(column.labels).add(gold.labels)[gold.label_ids]
        return float(np.mean(column.label_ids == true_ids))

    @property
    def state_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each (feature, tag). Span tags are BILOU, as the model holds them."""
        check_is_fitted(self)
        return self._weights(CUSTOM, self._tagger.model.featurizer.values["listed"])

    @property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each (previous tag, tag)."""
        check_is_fitted(self)
        return self._weights(PREVIOUS, self._tagger.model.tagset.names, first_value=1)

    def _weights(
        self, template: str, names: list[str], first_value: int = 0
    ) -> dict[tuple[str, str], float]:
        model = self._tagger.model
        rows = model.featurizer.rows(template, np.arange(len(names)) + first_value)
        name_of, tags = dict(zip(rows.tolist(), names, strict=True)), model.tagset.names
        entries = model.weights.where(np.isin(model.weights.row, rows))
        return {
            (name_of[row], tags[tag]): weight
            for row, tag, weight in zip(*(part.tolist() for part in entries), strict=True)
        }


class _Predictions(list[list[str]]):
    """A list of sequences that numpy can join to others, as `cross_val_predict` does."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.fromiter(self, object, len(self))


def _lists(sequences: Any, name: str, items: str) -> list[list[Any]]:
    def listed(sequence: Any) -> list[Any]:
        if isinstance(sequence, str | bytes | Mapping) or not isinstance(sequence, Iterable):
            raise TaggerError(
                f"{name} must be a list of sequences, each a list of {items}; "
                f"found {sequence!r:.60}"
            )
        return sequence.tolist() if isinstance(sequence, np.ndarray) else list(sequence)

    return list(map(listed, listed(sequences)))


def _flattened(X: Sequences | None) -> tuple[list[Any], Ints]:
    sequences = _lists(X, "X", "feature dicts")
    return list(chain.from_iterable(sequences)), bounds_of(map(len, sequences))


def _labelled(X: Sequences | None, y: Sequences | None) -> tuple[list[Any], Corpus]:
    """Each token's features, and a corpus of their labels in which every word is blank."""
    (features, bounds), sequences = _flattened(X), _lists(y, "y", "labels")
    if len(sequences) != len(bounds) - 1:
        raise TaggerError(f"X has {len(bounds) - 1:,} sequences, and y has {len(sequences):,}")
    if not features:
        raise TaggerError("X is empty: it has no tokens")
    builder = CorpusBuilder()
    for i, (length, labels) in enumerate(zip(np.diff(bounds).tolist(), sequences, strict=True)):
        if length != len(labels):
            raise TaggerError(f"X[{i}] has {length} tokens, and y[{i}] has {len(labels)} labels")
        builder.add([""] * length, [labels], [length])
    return features, builder.build()


def _blank(bounds: Ints) -> Batch:
    """A batch of empty words, since the model sees only the features that come with it."""
    return Batch([""], np.zeros(bounds[-1], np.int32), bounds)
