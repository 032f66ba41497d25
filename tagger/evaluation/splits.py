"""Repeatable ways to divide data into training and test sentences."""

from dataclasses import dataclass, replace

import numpy as np

from tagger.core.arrays import Ints, ranges
from tagger.core.corpus import Corpus
from tagger.errors import TaggerError
from tagger.evaluation.tables import describe


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    """Indices of sentences in the experiment's `train`."""
    test: Corpus
    test_tokens: Ints
    """Where the tokens of `test` lie in the experiment's `gold`."""


@dataclass(frozen=True, eq=False)
class Experiment:
    """What to train and test on. The folds' test sets together are `gold`."""

    train: Corpus
    gold: Corpus
    folds: list[Fold]
    description: str

    @classmethod
    def given(cls, train: Corpus, test: Corpus) -> "Experiment":
        fold = Fold(np.arange(len(train)), test, np.arange(test.token_count))
        return cls(
            train, test, [fold], f"Trained on {describe(train)}; tested on {describe(test)}."
        )

    @classmethod
    def held_out(cls, corpus: Corpus) -> "Experiment":
        """The 10th, 20th, 30th ... sentences are the test."""
        if len(corpus) < 10:
            raise TaggerError(f"{describe(corpus)}: too few to hold out a tenth; name a test set")
        fold = _fold(corpus, 9, 10)
        size = describe(replace(fold.test, name=""))
        description = (
            f"Split {describe(corpus)}: tested on every tenth sentence ({size}), "
            "and trained on the others."
        )
        return replace(cls.given(corpus.take(fold.train), fold.test), description=description)

    @classmethod
    def cross_validated(cls, corpus: Corpus, folds: int) -> "Experiment":
        """Each sentence is tested once, by models that were trained on the other folds."""
        if not isinstance(folds, int | np.integer) or not 2 <= folds <= len(corpus):
            raise TaggerError(
                f"cannot make {folds!r} folds of {describe(corpus)}; "
                "ask for at least 2, and no more than there are sentences"
            )
        description = (
            f"Cross-validated on {describe(corpus)}, "
            f"whose sentences were dealt in turn into {folds} folds."
        )
        return cls(corpus, corpus, [_fold(corpus, i, folds) for i in range(folds)], description)


def sample(sentences: Ints, size: int) -> Ints:
    """Some of these indices, in order. A larger sample holds every smaller one."""
    return np.sort(np.random.default_rng(0).permutation(sentences)[:size])


def _fold(corpus: Corpus, number: int, folds: int) -> Fold:
    test = np.arange(number, len(corpus), folds)
    tokens = ranges(corpus.bounds[test], corpus.lengths[test])
    return Fold(np.delete(np.arange(len(corpus)), test), corpus.take(test), tokens)
